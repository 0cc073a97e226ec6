import { useQuery } from "@tanstack/react-query";
import { BarChart } from "echarts/charts";
import { use as register } from "echarts/core";
import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { histogramsQuery, samplesQuery } from "../api/queries";
import { Chart } from "../charts/Chart";
import { SavePicture } from "../charts/SavePicture";
import { axisStyle, frame, type Palette, PALETTES, seriesColour } from "../charts/style";
import { Card } from "../components/layout";
import { Loaded } from "../components/states";
import { useTheme } from "../shell/theme";
import { counted, formatWhole } from "../text/units";
import { counterName } from "../text/words";
import { operationsOf, type Result, testbedOf } from "./operations";
import { aboutResult } from "./picture";

register(BarChart);

const FEWEST_FOR_A_CHART = 6;

interface Props {
  result: Result;
  label: string;
  unit: string;
  samples: number[];
  spread: Schemas["Histogram"] | undefined;
}

function Histogram({ result, label, unit, samples, spread }: Props): ReactNode {
  const theme = useTheme();
  const { bins = [], beyond = 0 } = spread ?? {};
  const distinct = new Set(samples).size;
  const range = `${formatWhole(Math.min(...samples))} to ${formatWhole(Math.max(...samples))} ${unit}`;
  const remark = `${range}.${beyond > 0 ? ` Not drawn: ${counted(beyond, "far outlier")}.` : ""}`;
  const optionIn = (palette: Palette) => ({
    ...frame(palette, ({ dataIndex }) => {
      const bin = bins[dataIndex];
      return bin
        ? [
            counted(bin.count, "sample"),
            `${formatWhole(bin.low)} to ${formatWhole(bin.high)} ${unit}`,
          ]
        : [];
    }),
    xAxis: {
      ...axisStyle(palette, unit),
      type: "category",
      // In full, since a board's samples may differ only in their last digits.
      data: bins.map(({ low, high }) => formatWhole((low + high) / 2)),
    },
    yAxis: { ...axisStyle(palette, "samples"), type: "value", minInterval: 1, splitNumber: 3 },
    series: {
      type: "bar",
      barCategoryGap: "8%",
      color: seriesColour(palette, 0),
      data: bins.map(({ count }) => count),
    },
  });
  return (
    <div className="stack tight">
      <h3>{label}</h3>
      {distinct === 1 ? (
        <p>
          Always {formatWhole(samples[0])} {unit}, in {counted(samples.length, "sample")}.
        </p>
      ) : samples.length < FEWEST_FOR_A_CHART ? (
        <p>
          {samples.map(formatWhole).join("; ")} {unit}.
        </p>
      ) : (
        <>
          <Chart
            option={optionIn(PALETTES[theme])}
            short
            description={`Histogram of ${label}: ${range}.`}
          />
          <div className="row">
            <p className="muted small">{remark}</p>
            <SavePicture
              name={`${result.spec}-${label}-samples`}
              what={`the samples of ${label}`}
              draw={(paper) => ({
                option: optionIn(paper),
                ...aboutResult(result, `${label}: ${remark}`),
              })}
            />
          </div>
        </>
      )}
    </div>
  );
}

export function Samples({ result }: { result: Result }): ReactNode {
  const query = useQuery(samplesQuery(String(result.id)));
  const spreads = useQuery(histogramsQuery(String(result.id)));
  return (
    <Card
      title="Distribution of samples"
      lead={`On ${testbedOf(result)}. Each sample has a fresh key and message.`}
      actions={<a href={`/api/v1/results/${result.id}/samples`}>Raw samples</a>}
    >
      <Loaded query={query} what="the samples">
        {({ operations, signature_bytes }) => (
          <Loaded query={spreads} what="the histograms">
            {(spread) => (
              <div className="columns small-charts">
                {operationsOf(result).map(({ name, label }) => (
                  <Histogram
                    key={name}
                    result={result}
                    label={label}
                    unit={counterName(result.counter)}
                    samples={operations[name]?.samples ?? []}
                    spread={spread.operations[name]}
                  />
                ))}
                <Histogram
                  result={result}
                  label={result.sizes.exchanged ? "Exchanged" : "Signature"}
                  unit="bytes"
                  samples={signature_bytes}
                  spread={spread.signature_bytes}
                />
              </div>
            )}
          </Loaded>
        )}
      </Loaded>
    </Card>
  );
}
