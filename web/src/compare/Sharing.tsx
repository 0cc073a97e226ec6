import type { ReactNode } from "react";

import { MOST_PINNED } from "../api/rows";
import { CopyButton, Popover } from "../components/controls";
import { counted } from "../text/units";
import type { Standings } from "./standings";
import type { ViewProps } from "./useView";

export function Sharing({ shown, view, change }: ViewProps & { shown: Standings[] }): ReactNode {
  const ids = new Set(
    shown.flatMap(({ rows, baseline }) =>
      [...rows, ...(baseline ? [baseline] : [])].map(({ id }) => id),
    ),
  );
  return (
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
        <p className="muted small">A link can pin {MOST_PINNED} rows: narrow the filters first.</p>
      )}
    </Popover>
  );
}
