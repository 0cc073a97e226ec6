import type { ReactNode } from "react";

import { usualFigures } from "../figures/catalogue";
import { splitIntoRankings } from "../figures/rankings";
import type { Row } from "../figures/row";
import { type Column, DataTable } from "./DataTable";
import { compilerColumns, Conditions, figureColumn, IMPLEMENTATION_COLUMN } from "./rows";
import { SetName } from "./sets";

const SET_COLUMN: Column<Row> = {
  id: "set",
  label: "Set",
  lead: true,
  cell: (row) => <SetName set={row} linked={row.linked} />,
};

/** The usual figures, a table for each ranking. `named` adds each row's set. */
export function RowTables({ rows, named }: { rows: readonly Row[]; named?: boolean }): ReactNode {
  return splitIntoRankings(rows).map((ranking) => (
    <div key={ranking.key} className="stack tight">
      <h3>{ranking.title}</h3>
      <p className="muted small">
        <Conditions ranking={ranking} />
      </p>
      <DataTable
        name={`Figures on ${ranking.title}`}
        items={ranking.rows}
        itemKey={({ id }) => id}
        rowClass={({ origin }) => (origin === "measured" ? "" : "reported")}
        columns={[
          ...(named ? [SET_COLUMN] : []),
          { ...IMPLEMENTATION_COLUMN, lead: !named },
          ...compilerColumns(ranking.rows),
          ...usualFigures(ranking.rows).map((figure) => figureColumn(figure, ranking.unit)),
        ]}
      />
    </div>
  ));
}
