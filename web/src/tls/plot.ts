/** Handshake time against round-trip time. */

import type { EChartsCoreOption } from "echarts/core";

import type { Schemas } from "../api/client";
import { legendHeight } from "../charts/scatter";
import { axisStyle, frame, type Palette, seriesColour } from "../charts/style";
import { formatTime } from "../text/units";

export type Table = Schemas["HandshakeTable"];
export type Entry = Schemas["Handshake"];

const SHAPES = ["circle", "rect", "diamond", "triangle", "roundRect"];
const MOST_LINES = 14;

export const formatMilliseconds = (value: number | null | undefined): string =>
  formatTime(value == null ? value : 1e6 * value);

/** Each scheme's entries, one for each round-trip time: a handshake is the same before any page. */
function linesOf({ entries }: Table): Entry[][] {
  const lines = new Map<string, Map<number | null, Entry>>();
  for (const entry of entries) {
    const line = lines.get(entry.label) ?? new Map<number | null, Entry>();
    if (!line.has(entry.rtt_ms)) line.set(entry.rtt_ms, entry);
    lines.set(entry.label, line);
  }
  return [...lines.values()].map((line) => [...line.values()]);
}

const nameOf = ({ label, flags }: Entry): string =>
  [label, ...flags.map((flag) => `(${flag})`)].join(" ");

export function plotCaption(table: Table): string[] {
  const left = linesOf(table).length - MOST_LINES;
  return [
    "Medians, from TCP’s being connected. Dashed lines are OpenSSL’s own schemes.",
    table.entries.some(({ disturbed }) => disturbed) &&
      "Hollow marks are too high, since the machine was busy.",
    left > 0 && `The ${left} schemes with the most bytes are not drawn.`,
  ].filter((sentence) => sentence !== false);
}

export function plotOption(table: Table, palette: Palette, width: number): EChartsCoreOption {
  const lines = linesOf(table).slice(0, MOST_LINES);
  const names = lines.map(([first]) => (first ? nameOf(first) : ""));
  const base = frame(palette, ({ seriesIndex, dataIndex }) => {
    const entry = lines[seriesIndex]?.[dataIndex];
    if (!entry) return [];
    const time = formatMilliseconds(entry.handshake_ms);
    return [nameOf(entry), `${time} at ${entry.rtt_ms} ms`, `Round trips: ${entry.round_trips}`];
  });
  const time = table.network === "model" ? "Modelled handshake (ms)" : "Handshake (ms)";
  return {
    ...base,
    grid: { ...base.grid, top: legendHeight(names, width) },
    legend: {
      top: 0,
      left: 0,
      itemWidth: 12,
      itemHeight: 12,
      selectedMode: false,
      textStyle: { color: palette.text },
    },
    xAxis: { type: "value", min: 0, ...axisStyle(palette, "Round-trip time (ms)") },
    yAxis: { type: "value", min: 0, ...axisStyle(palette, time) },
    series: lines.map((line, index) => {
      const color = seriesColour(palette, index);
      const hollow = { color: palette.background, borderColor: color, borderWidth: 2 };
      return {
        type: "line",
        name: names[index],
        color,
        symbol: SHAPES[index % SHAPES.length],
        symbolSize: 9,
        lineStyle: { type: line[0]?.baseline ? "dashed" : "solid", width: 1.5 },
        data: line.map(({ rtt_ms, handshake_ms, disturbed }) => ({
          value: [rtt_ms, handshake_ms],
          itemStyle: disturbed ? hollow : undefined,
        })),
      };
    }),
  };
}
