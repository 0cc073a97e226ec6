/** What masking costs for one set, with a paper's figures for the same variants beside ours. */

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { setQuery } from "../api/queries";
import { type Column, DataTable } from "../components/DataTable";
import { Card } from "../components/layout";
import { Conditions, figureColumn, IMPLEMENTATION_COLUMN } from "../components/rows";
import { Warnings } from "../components/sets";
import { findFigure, FORMATS, OVERHEAD, provingOf, RANDOM_BYTES } from "../figures/catalogue";
import { type Ranking, splitIntoRankings } from "../figures/rankings";
import type { Row } from "../figures/row";
import { formatCount, formatWhole } from "../text/units";

const OVERHEAD_COLUMN: Column<Row> = {
  ...figureColumn(OVERHEAD, ""),
  cell: ({ masking, status }) => (
    <>
      {FORMATS.ratio(masking?.overhead)}
      {status === "ok" && (
        <span className="under">
          {masking?.overhead ? `over ${masking.against}` : `needs ${masking?.against}, built alike`}
        </span>
      )}
    </>
  ),
};

function paperColumns(published: readonly Row[]): Column<Row>[] {
  const column = (label: string, unit: string, read: (row?: Row) => string): Column<Row> => ({
    id: `paper-${label}`,
    label: `Paper: ${label}`,
    unit,
    numeric: true,
    cell: ({ implementation }) => (
      <em>{read(published.find(({ masking }) => masking?.variant === implementation))}</em>
    ),
  });
  return [
    column("sign", "cycles on a board", (row) => formatCount(row?.operations.sign?.count?.value)),
    column("overhead", "over its own code", (row) => FORMATS.ratio(row?.masking?.overhead)),
    column("randomness", "KB", (row) => formatWhole(row?.operations.sign?.randomKilobytes)),
    column("stack", "bytes", (row) => formatWhole(row?.operations.sign?.stackBytes)),
  ];
}

function Costs({ ranking, published }: { ranking: Ranking; published: Row[] }): ReactNode {
  const { rows, title, unit } = ranking;
  const step = rows.some(({ operations }) => operations.prover) ? "prover" : "sign";
  const ours = (key: string): Column<Row>[] => {
    const figure = findFigure(key);
    return figure ? [figureColumn(figure, unit)] : [];
  };
  const cost = (row: Row): number => provingOf(row)?.count?.value ?? Number.MAX_VALUE;
  // The papers' figures are of a Cortex-M4, and say nothing about a host.
  const paper = rows[0]?.target === "host" ? undefined : published[0];
  return (
    <div className="stack tight">
      <h3>{title}</h3>
      <p className="muted small">
        <Conditions ranking={ranking} brief />
      </p>
      <DataTable
        name={`Cost of masking on ${title}`}
        items={rows.toSorted((a, b) => cost(a) - cost(b))}
        itemKey={({ id }) => id}
        columns={[
          { ...IMPLEMENTATION_COLUMN, lead: true },
          ...ours(step),
          OVERHEAD_COLUMN,
          ...ours(RANDOM_BYTES.key),
          ...ours(`${step}-stack`),
          ...(paper ? paperColumns(published) : []),
        ]}
      />
      {paper && (
        <p className="muted small">
          The columns in italics are published figures of other code that masks in the same way, on{" "}
          {paper.testbed}, and are not to be ranked against ours. They are model-transcribed from{" "}
          {paper.from} of: {paper.testbedDescription}
        </p>
      )}
    </div>
  );
}

export function Masking({ spec, rows }: { spec: string; rows: readonly Row[] }): ReactNode {
  const masked = rows.filter(({ masking }) => masking);
  const measured = masked.filter(({ origin }) => origin === "measured");
  const published = masked.filter(({ origin }) => origin === "published");
  const set = useQuery(setQuery(spec)).data;
  if (!measured.length || !set) return null;
  const warnings = new Map(measured.flatMap((row) => row.warnings).map((each) => [each.id, each]));
  for (const { id } of set.warnings) warnings.delete(id);
  return (
    <Card
      title="Cost of masking"
      lead="Each overhead is over the unmasked implementation from the same sources and compiler, with the same testbed, counter, toolchain and message length."
    >
      <Warnings warnings={[...warnings.values()]} />
      {splitIntoRankings(measured).map((ranking) => (
        <Costs key={ranking.key} ranking={ranking} published={published} />
      ))}
    </Card>
  );
}
