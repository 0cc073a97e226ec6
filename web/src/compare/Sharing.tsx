import type { ReactNode } from "react";

import { MOST_PINNED } from "../api/rows";
import { CopyButton, Popover } from "../components/controls";
import { download } from "../components/download";
import { counted } from "../text/units";
import { toCsv, toLatex, toMarkdown } from "./exports";
import type { Standings } from "./standings";
import type { ViewProps } from "./useView";
import { TLS_COLUMN } from "./view";

const FORMATS = [
  { label: "CSV", extension: "csv", type: "text/csv", write: toCsv },
  { label: "Markdown", extension: "md", type: "text/markdown", write: toMarkdown },
  { label: "LaTeX", extension: "tex", type: "application/x-tex", write: toLatex },
];

export function Sharing({ shown, view, change }: ViewProps & { shown: Standings[] }): ReactNode {
  const withTls = view.columns?.includes(TLS_COLUMN) ?? false;
  const ids = new Set(
    shown.flatMap(({ rows, baseline }) =>
      [...rows, ...(baseline ? [baseline] : [])].map(({ id }) => id),
    ),
  );
  return (
    <>
      <Popover label="Share" name="Share this comparison">
        <p className="small">
          {view.pinned.length
            ? "This link is pinned: it will always show these very figures."
            : "This link shows the latest figures. For a paper, pin it to the ones shown now."}
        </p>
        <div className="row">
          <CopyButton label="Copy link" text={() => location.href} />
          {view.pinned.length === 0 && (
            <button disabled={ids.size > MOST_PINNED} onClick={() => change({ pinned: [...ids] })}>
              Pin {counted(ids.size, "row")}
            </button>
          )}
        </div>
        {ids.size > MOST_PINNED && (
          <p className="muted small">
            A link can pin {MOST_PINNED} rows: narrow the filters first.
          </p>
        )}
      </Popover>
      <Popover label="Export" name="Export the tables">
        <p className="small">Every row of the tables below, with the chosen columns.</p>
        <div className="row">
          {FORMATS.map(({ label, extension, type, write }) => (
            <button
              key={label}
              onClick={() =>
                download(`mpcbench.${extension}`, new Blob([write(shown, withTls)], { type }))
              }
            >
              {label}
            </button>
          ))}
        </div>
      </Popover>
    </>
  );
}
