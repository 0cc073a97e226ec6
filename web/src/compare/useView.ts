import { useCallback, useMemo } from "react";

import { useQueryState } from "../shell/useQueryState";
import { readView, type View, writeView } from "./view";

export interface ViewProps {
  view: View;
  change: (changes: Partial<View>, options?: { replace?: boolean }) => void;
}

export function useView(): ViewProps {
  const [query, changeQuery] = useQueryState();
  const view = useMemo(() => readView(query), [query]);
  const change = useCallback<ViewProps["change"]>(
    (changes, options) => {
      // A page number means nothing once the rows have changed.
      changeQuery(writeView({ ...view, pages: [], ...changes }), options);
    },
    [view, changeQuery],
  );
  return { view, change };
}
