import { skipToken, useQuery } from "@tanstack/react-query";

import type { Row } from "../figures/row";
import { counted, formatWhole } from "../text/units";
import { answer, api, type Schemas } from "./client";

export type Rows = Schemas["Rows"];

interface Wanted {
  spec?: string[];
  name?: string[];
  origin?: Row["origin"][];
  /** Fixed rows, in place of the latest. */
  id?: string[];
}

// Servers and proxies commonly refuse an address of more than 8 KB.
export const MOST_PINNED = 400;
const MOST_ROWS = 10_000;
const WHILE_EMPTY_MILLISECONDS = 3000;

export function fetchRows(wanted: Wanted): Promise<Rows> {
  return answer(api.GET("/api/v1/rows", { params: { query: { ...wanted, limit: MOST_ROWS } } }));
}

export function useRows(wanted: Wanted) {
  const awaitsResults = !wanted.id?.length && !wanted.origin;
  return useQuery({
    queryKey: ["rows", wanted],
    queryFn: () => fetchRows(wanted),
    // Comparing thousands of rows with their last copy takes longer than using them afresh.
    structuralSharing: false,
    refetchInterval: ({ state: { data } }) =>
      awaitsResults && data && data.rankings[0]?.origin !== "measured"
        ? WHILE_EMPTY_MILLISECONDS
        : false,
  });
}

/** A link also pins the reports that gave its rows figures, as `r` and a number. */
export const pinnedRows = (pinned: readonly string[]): number =>
  new Set(pinned.filter((id) => !id.startsWith("r"))).size;

/** Why an answer lacks some of the rows that were asked for. */
export function describeMissing({ total }: Rows, pinned: readonly string[]): string | undefined {
  if (total > MOST_ROWS) return `Only the first ${formatWhole(MOST_ROWS)} rows are loaded.`;
  const missing = pinnedRows(pinned) - total;
  return missing > 0 ? `This server lacks ${counted(missing, "pinned row")}.` : undefined;
}

export function useRatios(baseline: Row | undefined, rows: readonly Row[], pinned: string[]) {
  const query = baseline && { baseline: baseline.id, id: rows.map(({ id }) => id), pinned };
  return useQuery({
    queryKey: ["ratios", query],
    queryFn: query
      ? ({ signal }) => answer(api.GET("/api/v1/rows/ratios", { params: { query }, signal }))
      : skipToken,
    placeholderData: (before) => (before?.baseline === baseline?.id ? before : undefined),
  });
}
