import { useNavigate, useSearch } from "@tanstack/react-router";
import { useCallback } from "react";

import type { Query } from "../text/query";

type Change = (changes: Query, options?: { replace?: boolean }) => void;

/** The page's query string, and a way to change some of its keys. Undefined removes a key. */
export function useQueryState(): [Query, Change] {
  const query: Query = useSearch({ strict: false });
  const navigate = useNavigate();
  const change = useCallback<Change>(
    (changes, options) => {
      void navigate({
        to: ".",
        search: (before: Query) => ({ ...before, ...changes }),
        replace: options?.replace,
        resetScroll: false,
      });
    },
    [navigate],
  );
  return [query, change];
}
