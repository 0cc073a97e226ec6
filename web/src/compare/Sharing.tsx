import type { ReactNode } from "react";

import { MOST_PINNED, pinnedRows } from "../api/rows";
import { CopyButton, Popover } from "../components/controls";
import type { Row } from "../figures/row";
import { counted } from "../text/units";
import { rowsToPin, type Standings } from "./standings";
import type { ViewProps } from "./useView";

interface Props extends ViewProps {
  shown: Standings[];
  rows: readonly Row[];
}

/** Drawn only once its popover opens, which spares every keystroke of a search the count. */
function Links({ shown, rows, view, change }: Props): ReactNode {
  const ids = rowsToPin(shown, rows);
  return (
    <>
      <p className="small">
        {view.pinned.length
          ? "This link is pinned: it will always show these very figures."
          : "This link shows the latest figures. For a paper, pin it to the ones shown now."}
      </p>
      <div className="row">
        <CopyButton label="Copy link" text={() => location.href} />
        {view.pinned.length === 0 && (
          <button disabled={ids.length > MOST_PINNED} onClick={() => change({ pinned: ids })}>
            Pin {counted(pinnedRows(ids), "row")}
          </button>
        )}
      </div>
      {ids.length > MOST_PINNED && (
        <p className="muted small">A link can pin {MOST_PINNED} rows: narrow the filters first.</p>
      )}
    </>
  );
}

export function Sharing(props: Props): ReactNode {
  return (
    <Popover label="Share" name="Share this comparison">
      <Links {...props} />
    </Popover>
  );
}
