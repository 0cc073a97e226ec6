import type { EChartsCoreOption } from "echarts/core";

import { axisStyle, type DataPlace, frame, type Palette, seriesColour } from "./style";
import { logScale } from "./ticks";

export interface ScatterAxis {
  name: string;
  log: boolean;
  format: (value: number) => string;
}

export interface Mark {
  /** Its entry in the legend. */
  name: string;
  colour: number;
  shape: "circle" | "rect" | "diamond" | "cross";
  hollow?: boolean;
}

export interface Scatter<Point extends { x: number; y: number }> {
  x: ScatterAxis;
  y: ScatterAxis;
  points: readonly Point[];
  front: readonly Point[];
  mark: (point: Point) => Mark;
  label: (point: Point) => string;
  describe: (point: Point) => string[];
}

// Beyond this only the front is labelled, and the rest is drawn in one pass for each series.
const CROWD = 150;
const FRONT = "Pareto front";
const DASHES = "path://M0 0H4V1.5H0ZM6 0H10V1.5H6Z";
const CROSS = "path://M2 0L5 3L8 0L10 2L7 5L10 8L8 10L5 7L2 10L0 8L3 5L0 2Z";

const wrapped = (label: string): string => (label.length > 24 ? label.replace(":", ":\n") : label);

function axis(palette: Palette, { name, log, format }: ScatterAxis, values: number[]) {
  const style = axisStyle(palette, name, format);
  // Zero has no place on a logarithmic axis, and dropping its points would hide the best ones.
  if (!log || values.some((value) => value <= 0)) {
    return { ...style, type: "value", scale: true, boundaryGap: [0, "6%"] };
  }
  const { min, max, ticks } = logScale(values);
  return {
    ...style,
    name: `${name}, log scale`,
    type: "log",
    min,
    max,
    axisTick: { show: true, customValues: ticks },
    axisLabel: { ...style.axisLabel, customValues: ticks },
  };
}

/** Points that share a mark, in the order of the chart's series. */
function groupByMark<Point extends { x: number; y: number }>(scatter: Scatter<Point>) {
  const groups = new Map<string, { mark: Mark; points: Point[] }>();
  for (const point of scatter.points) {
    const mark = scatter.mark(point);
    const group = groups.get(mark.name) ?? { mark, points: [] };
    group.points.push(point);
    groups.set(mark.name, group);
  }
  return [...groups.values()].sort(
    (a, b) => a.mark.colour - b.mark.colour || a.mark.name.length - b.mark.name.length,
  );
}

export function scatterOption<Point extends { x: number; y: number }>(
  scatter: Scatter<Point>,
  palette: Palette,
): { option: EChartsCoreOption; pointAt: (place: DataPlace) => Point | undefined } {
  const { points, front } = scatter;
  const groups = groupByMark(scatter);
  const crowded = points.length > CROWD;
  const onFront = new Set(front);
  const labelled = [...front, ...(crowded ? [] : points.filter((point) => !onFront.has(point)))];
  const pointAt = (place: DataPlace) => groups[place.seriesIndex]?.points[place.dataIndex];
  const data = (some: readonly Point[]): number[][] => some.map(({ x, y }) => [x, y]);
  const across = points.map(({ x }) => x);
  const [least, most] = [Math.min(...across), Math.max(...across)];
  const middle = scatter.x.log ? Math.sqrt(least * most) : (least + most) / 2;
  const base = frame(palette, (place) => {
    const point = pointAt(place);
    return point ? scatter.describe(point) : [];
  });
  const option = {
    ...base,
    grid: { ...base.grid, top: groups.length > 3 ? 52 : 36 },
    legend: {
      top: 0,
      left: 0,
      itemWidth: 12,
      itemHeight: 12,
      selectedMode: false,
      data: [
        ...groups.map(({ mark }) => mark.name),
        ...(front.length ? [{ name: FRONT, icon: DASHES }] : []),
      ],
      textStyle: { color: palette.text },
    },
    xAxis: axis(palette, scatter.x, across),
    yAxis: axis(
      palette,
      scatter.y,
      points.map(({ y }) => y),
    ),
    series: [
      ...groups.map(({ mark, points: members }) => {
        const color = seriesColour(palette, mark.colour);
        return {
          type: "scatter",
          name: mark.name,
          data: data(members),
          symbol: mark.shape === "cross" ? CROSS : mark.shape,
          symbolSize: crowded ? 6 : 11,
          large: crowded && !mark.hollow,
          largeThreshold: 1,
          progressive: 0,
          itemStyle: mark.hollow
            ? { color: palette.background, borderColor: color, borderWidth: 2, opacity: 1 }
            : { color, opacity: 0.9 },
        };
      }),
      {
        type: "line",
        name: FRONT,
        data: data(front),
        step: "end",
        symbol: "none",
        silent: true,
        z: 1,
        color: palette.muted,
        lineStyle: { type: "dashed", width: 1.25 },
      },
      {
        type: "scatter",
        silent: true,
        symbolSize: 11,
        itemStyle: { color: "transparent", opacity: 1 },
        labelLayout: { hideOverlap: true },
        data: labelled.map((point) => ({
          value: [point.x, point.y],
          label: {
            show: true,
            // A string would be read as a template.
            formatter: () => wrapped(scatter.label(point)),
            position: point.x > middle ? "left" : "right",
            // Clear of the line, which leaves a point of the front to the right and upwards.
            verticalAlign: point.x > middle && onFront.has(point) ? "top" : "bottom",
            color: onFront.has(point) ? palette.text : palette.muted,
            fontWeight: onFront.has(point) ? 600 : 400,
            fontSize: 11,
            lineHeight: 14,
            textBorderColor: palette.background,
            textBorderWidth: 3,
          },
        })),
      },
    ],
  };
  return { option, pointAt };
}
