/** What every chart has in common. Colours are literal, so that an exported file keeps them. */

import type { Theme } from "../shell/theme";

export interface Palette {
  background: string;
  text: string;
  muted: string;
  grid: string;
  /** Okabe and Ito's colours, which readers with any common colour blindness tell apart. */
  series: readonly string[];
}

export const PALETTES: Record<Theme, Palette> = {
  light: {
    background: "#ffffff",
    text: "#17202b",
    muted: "#525e6d",
    grid: "#e8ecf0",
    series: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"],
  },
  dark: {
    background: "#171c23",
    text: "#e6ebf1",
    muted: "#a3afbd",
    grid: "#28303b",
    series: ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#ffffff"],
  },
};

export function seriesColour(palette: Palette, index: number): string | undefined {
  return palette.series[index % palette.series.length];
}

export function axisStyle(palette: Palette, name: string, format?: (value: number) => string) {
  return {
    name,
    nameLocation: "middle" as const,
    nameGap: 28,
    nameTextStyle: { color: palette.text },
    axisLine: { show: true, onZero: false, lineStyle: { color: palette.muted } },
    axisLabel: { color: palette.muted, hideOverlap: true, lineHeight: 15, formatter: format },
    splitLine: { lineStyle: { color: palette.grid } },
  };
}

/** Given a string, the chart library would read it as HTML. */
function textLines(lines: readonly string[]): HTMLElement {
  const box = document.createElement("div");
  box.className = "chart-tip";
  for (const line of lines) box.appendChild(document.createElement("div")).textContent = line;
  return box;
}

export interface DataPlace {
  seriesIndex: number;
  dataIndex: number;
}

export function frame(palette: Palette, describe: (place: DataPlace) => readonly string[]) {
  return {
    animation: false,
    backgroundColor: palette.background,
    textStyle: { fontFamily: "system-ui, sans-serif" },
    grid: { left: 8, right: 16, top: 16, bottom: 8, outerBoundsMode: "same" as const },
    tooltip: {
      confine: true,
      backgroundColor: palette.background,
      textStyle: { color: palette.text, fontSize: 13 },
      formatter: (place: DataPlace) => textLines(describe(place)),
    },
  };
}
