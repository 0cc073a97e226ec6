import { use as register } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { expect, test } from "vitest";

import { init } from "../src/charts/library";
import { scatterOption } from "../src/charts/scatter";
import { PALETTES } from "../src/charts/style";
import { formatCount } from "../src/text/units";

register(SVGRenderer);

/** The labels that the chart library draws on the y axis. */
function tickLabels(values: number[], log: boolean): string[] {
  const { option } = scatterOption(
    {
      x: { name: "x", log, format: () => "" },
      y: { name: "y", log, format: (value) => `[${formatCount(value)}]` },
      points: values.map((y) => ({ x: 1, y })),
      fronts: [],
      mark: () => ({ name: "point", colour: 0, shape: "circle" }),
      label: () => "",
      describe: () => [],
    },
    PALETTES.light,
  );
  const chart = init(null, null, { width: 600, height: 400, renderer: "svg", ssr: true });
  chart.setOption({ ...option, tooltip: undefined });
  const labels = chart.renderToSVGString().match(/\[[^\]<]*\](?=<\/text>)/g);
  chart.dispose();
  return labels;
}

test.each([
  [35, 36],
  [115, 115],
  [999_000, 1_001_000],
  [1_000_001, 1_020_000],
  [57_552_273, 57_552_813],
  [6_000, 9_000_000],
])("an axis from %i to %i has ticks, and no two read alike", (...values) => {
  for (const log of [false, true]) {
    const labels = tickLabels(values, log);
    expect(labels.length).toBeGreaterThan(1);
    expect(labels).toEqual([...new Set(labels)]);
  }
});
