/** Cells for rows of figures, shared by the comparison and a set's page. */

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { describeMargin } from "../figures/analysis";
import { type Figure, FORMATS } from "../figures/catalogue";
import { doubtsOf, hasFailed, type Ranking, unitOf } from "../figures/rankings";
import { type Ratio, ratioTo } from "../figures/ratios";
import type { Row } from "../figures/row";
import { formatRatio, formatWhole, UNKNOWN } from "../text/units";
import { Popover } from "./controls";
import type { Column } from "./DataTable";
import { Badge } from "./layout";
import { StatusBadge } from "./sets";

export function OriginBadge({ origin }: { origin: Row["origin"] | "mixed" }): ReactNode {
  const tones = { measured: "good", imported: "info", published: "info", mixed: "warn" } as const;
  return <Badge tone={tones[origin]}>{origin}</Badge>;
}

/** The implementation, leading to the result's page, with whatever casts doubt on its figures. */
function RowSource({ row }: { row: Row }): ReactNode {
  const remarks = [...doubtsOf(row), ...row.notes];
  return (
    <span className="row unbroken">
      {row.origin === "measured" ? (
        <Link to="/results/$id" params={{ id: row.id }} title="How this was measured">
          {row.implementation}
        </Link>
      ) : (
        row.implementation
      )}
      {row.from && <span className="muted small">{row.from}</span>}
      {row.retraction !== null && <Badge tone="bad">retracted</Badge>}
      {hasFailed(row) && <StatusBadge status={row.status ?? ""} />}
      {remarks.length > 0 && (
        <Popover
          name={`Notes on ${row.spec}`}
          className="plain"
          label={
            <Badge tone={row.caveats.length ? "warn" : "neutral"}>
              {row.caveats.length ? (row.origin === "measured" ? "disturbed" : "flagged") : "notes"}
            </Badge>
          }
        >
          {remarks.map((remark) => (
            <p key={remark} className="small">
              {remark}
            </p>
          ))}
        </Popover>
      )}
    </span>
  );
}

export const IMPLEMENTATION_COLUMN: Column<Row> = {
  id: "implementation",
  label: "Implementation",
  cell: (row) => <RowSource row={row} />,
};

const compilersOf = (rows: readonly Row[]) => [...new Set(rows.map(({ compiler }) => compiler))];

/** One compiler is named with the ranking's conditions; several need a column. */
export function compilerColumns(rows: readonly Row[]): Column<Row>[] {
  if (compilersOf(rows).length < 2) return [];
  return [{ id: "compiler", label: "Compiler", cell: (row) => row.compiler ?? UNKNOWN }];
}

export function Conditions({ ranking, brief }: { ranking: Ranking; brief?: boolean }): ReactNode {
  const [compiler, ...others] = compilersOf(ranking.rows);
  return (
    <>
      <OriginBadge origin={ranking.origin} /> {ranking.conditions}
      {compiler && !others.length && ` · ${compiler}`}
      {!brief && <span className="under">{ranking.description}</span>}
    </>
  );
}

function RatioText({ value, verdict }: Ratio): ReactNode {
  const text = formatRatio(value);
  if (verdict === "noise") return <span className="under">≈ {text} noise</span>;
  if (verdict === "unknown") {
    return (
      <span className="under" title="These figures cannot tell whether the difference is noise.">
        {text} ?
      </span>
    );
  }
  return <span className={`under ${verdict}`}>{text}</span>;
}

function FigureCell(props: { figure: Figure; row: Row; baseline?: Row }): ReactNode {
  const { figure, row, baseline } = props;
  const estimate = figure.read(row);
  if (!estimate) return UNKNOWN;
  const margin = describeMargin(estimate);
  const ratio = baseline !== row && ratioTo(baseline, row, figure);
  const interval = estimate.interval?.map(formatWhole).join(" to ");
  return (
    <span title={interval && `${formatWhole(estimate.value)}; 95% interval ${interval}`}>
      {FORMATS[figure.kind](estimate.value)}
      {margin && <span className="under">{margin}</span>}
      {ratio && <RatioText {...ratio} />}
    </span>
  );
}

export function figureColumn(figure: Figure, counterUnit: string, baseline?: Row): Column<Row> {
  return {
    id: figure.key,
    label: figure.label,
    unit: unitOf(figure, counterUnit),
    explanation: figure.explanation,
    numeric: true,
    sortBy: (row) => figure.read(row)?.value,
    cell: (row) => <FigureCell figure={figure} row={row} baseline={baseline} />,
  };
}
