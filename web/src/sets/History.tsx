import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { answer, api } from "../api/client";
import { Chart } from "../charts/Chart";
import { axisStyle, frame, PALETTES, seriesColour } from "../charts/style";
import { type Column, DataTable } from "../components/DataTable";
import { Card } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { Loaded } from "../components/states";
import { counterName } from "../figures/rankings";
import { operationsOf, type Result } from "../results/operations";
import { useTheme } from "../shell/theme";
import { counted, formatCount, formatMoment } from "../text/units";

const MOST_POINTS = 200;

/** What differs from the point before, and so may explain a step. */
function changesOf(result: Result, before: Result | undefined): string[] {
  if (!before) return [];
  return [
    result.snapshot !== before.snapshot &&
      `source ${(result.commit ?? result.snapshot).slice(0, 10)}`,
    result.compiler !== before.compiler && `compiler ${result.compiler}`,
    result.flags.join() !== before.flags.join() && "flags",
    result.seed !== before.seed && `seed ${result.seed}`,
  ].filter((change) => change !== false);
}

function Points({ points, of }: { points: Result[]; of: Result }): ReactNode {
  const palette = PALETTES[useTheme()];
  const navigate = useNavigate();
  const unit = counterName(of.counter);
  const operations = operationsOf(points.find(({ status }) => status === "ok") ?? of).filter(
    ({ name }) => name !== "keygen",
  );
  const changes = (point: Result): string[] => changesOf(point, points[points.indexOf(point) + 1]);
  const base = frame(palette, ({ dataIndex }) => {
    const point = points[dataIndex];
    if (!point) return [];
    return [
      formatMoment(point.measured_at),
      ...operationsOf(point).map(({ label, median }) => `${label}: ${formatCount(median)} ${unit}`),
      ...changes(point).map((change) => `New ${change}`),
    ];
  });
  const option = {
    ...base,
    grid: { ...base.grid, top: 36 },
    legend: { top: 0, left: 0, textStyle: { color: palette.text } },
    xAxis: { ...axisStyle(palette, ""), type: "time", splitLine: { show: false } },
    yAxis: { ...axisStyle(palette, unit, formatCount), type: "value", splitNumber: 3 },
    series: operations.map(({ name, label }, index) => ({
      type: "line",
      name: label,
      color: seriesColour(palette, index),
      lineStyle: { type: index ? "dashed" : "solid" },
      data: points.map((point) => ({
        value: [point.measured_at, point.operations[name]?.median],
        ...(changes(point).length ? { symbol: "diamond", symbolSize: 13 } : { symbolSize: 7 }),
      })),
    })),
  };
  const columns: Column<Result>[] = [
    {
      id: "when",
      label: "Measured",
      lead: true,
      cell: ({ id, measured_at }) => (
        <Link to="/results/$id" params={{ id: String(id) }}>
          {formatMoment(measured_at)}
        </Link>
      ),
    },
    { id: "status", label: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
    ...operations.map(({ name, label }) => ({
      id: name,
      label,
      unit,
      numeric: true,
      cell: (point: Result) => formatCount(point.operations[name]?.median),
    })),
    { id: "changes", label: "What changed", cell: (point) => changes(point).join(", ") },
  ];
  return (
    <>
      <Chart
        short
        option={option}
        description={`Medians in ${unit} over ${counted(points.length, "result")}.`}
        onPick={({ dataIndex }) =>
          void navigate({ to: "/results/$id", params: { id: String(points[dataIndex]?.id) } })
        }
      />
      <details>
        <summary>As a table</summary>
        <DataTable name="History" items={points} columns={columns} itemKey={({ id }) => id} />
      </details>
    </>
  );
}

export function History({ result }: { result: Result }): ReactNode {
  const params = { path: { series_id: result.series_id }, query: { limit: MOST_POINTS } };
  const query = useQuery({
    queryKey: ["history", result.series_id],
    queryFn: () => answer(api.GET("/api/v1/series/{series_id}/history", { params })),
  });
  return (
    <Card
      title="History"
      lead={`Medians on ${result.testbed}, the last ${MOST_POINTS} at most. A diamond marks a new source, compiler, flags or seed.`}
    >
      <Loaded query={query} what="the history">
        {({ items }) =>
          items.length > 1 ? (
            <Points points={items} of={result} />
          ) : (
            <p className="muted">A history begins when this series is measured a second time.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
