import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { answer, api } from "../api/client";
import { MOST_PINNED } from "../api/rows";
import { Popover } from "../components/controls";
import { download } from "../components/download";
import { Refusal } from "../components/states";
import { toLines, toTable } from "./exports";
import type { Standings } from "./standings";

const TABLES = [
  { format: "csv", label: "CSV", file: "mpcbench.csv" },
  { format: "markdown", label: "Markdown", file: "mpcbench.md" },
  { format: "latex", label: "LaTeX", file: "mpcbench.tex" },
] as const;
const LAYOUTS = [
  { format: "supercop", label: "SUPERCOP", file: "mpcbench-supercop.data" },
  { format: "pqm4", label: "pqm4", file: "mpcbench-pqm4.csv" },
] as const;

interface Props {
  shown: Standings[];
  withTls: boolean;
}

function writeTables({ shown, withTls }: Props, format: (typeof TABLES)[number]["format"]) {
  const body =
    format === "csv"
      ? { format, lines: toLines(shown) }
      : { format, tables: shown.map((ranking) => toTable(ranking, withTls)) };
  return answer(api.POST("/api/v1/tables", { body, parseAs: "blob" }));
}

function writeLayout({ rows }: Standings, format: (typeof LAYOUTS)[number]["format"]) {
  const query = { format, id: rows.map(({ id }) => Number(id)) };
  return answer(api.GET("/api/v1/comparison/export", { params: { query }, parseAs: "blob" }));
}

export function Exporting(props: Props): ReactNode {
  const save = useMutation({
    mutationFn: async ([file, write]: [string, () => Promise<Blob>]) =>
      download(file, await write()),
  });
  const measured = props.shown.filter(({ origin }) => origin === "measured");
  return (
    <Popover label="Export" name="Export the tables">
      <p className="small">Every row of the tables below, with the chosen columns.</p>
      <div className="row">
        {TABLES.map(({ format, label, file }) => (
          <button
            key={format}
            onClick={() => save.mutate([file, () => writeTables(props, format)])}
          >
            {label}
          </button>
        ))}
      </div>
      {measured.length > 0 && (
        <p className="small">One ranking of up to {MOST_PINNED} rows, in another tool’s layout.</p>
      )}
      {measured.map((ranking) => (
        <div key={ranking.key} className="row spread small" title={ranking.conditions}>
          {ranking.title}
          <span className="row">
            {LAYOUTS.map(({ format, label, file }) => (
              <button
                key={format}
                className="compact"
                aria-label={`${ranking.title} as ${label}`}
                disabled={ranking.rows.length > MOST_PINNED}
                onClick={() => save.mutate([file, () => writeLayout(ranking, format)])}
              >
                {label}
              </button>
            ))}
          </span>
        </div>
      ))}
      <Refusal error={save.error} />
    </Popover>
  );
}
