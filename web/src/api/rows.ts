/** Fetches figures of every origin, as rows. */

import { useQuery } from "@tanstack/react-query";

import { measuredRows } from "../figures/measured";
import { quotedRow } from "../figures/quoted";
import type { Row } from "../figures/row";
import { counted, formatWhole } from "../text/units";
import { answer, api } from "./client";

export interface Rows {
  rows: Row[];
  /** Why some rows are missing. */
  remarks: string[];
}

export interface Wanted {
  spec?: string;
  /** Fixed rows, in place of the latest. */
  ids?: string[];
}

// Servers and proxies commonly refuse an address of more than 8 KB.
export const MOST_PINNED = 400;
const MOST_ROWS = 10_000;
const WHILE_EMPTY_MILLISECONDS = 3000;

const NOTHING = { rows: [], total: 0 };

async function fetchMeasured(spec: string[], id: number[]) {
  const query = { limit: MOST_ROWS, spec, id };
  const { items, total } = await answer(
    api.GET("/api/v1/comparison/overview", { params: { query } }),
  );
  return { rows: measuredRows(items), total };
}

async function fetchQuoted(spec: string[], retracted: boolean) {
  const query = { limit: MOST_ROWS, spec, retracted };
  const { items, total } = await answer(api.GET("/api/v1/quotations", { params: { query } }));
  return { rows: items.map(quotedRow), total };
}

export async function fetchRows({ spec, ids = [] }: Wanted): Promise<Rows> {
  const specs = spec ? [spec] : [];
  const pinned = new Set(ids);
  const results = ids.filter((id) => /^[1-9]\d{0,14}$/.test(id)).map(Number);
  const parts = await Promise.all([
    !pinned.size || results.length ? fetchMeasured(specs, results) : NOTHING,
    !pinned.size || results.length < ids.length ? fetchQuoted(specs, pinned.size > 0) : NOTHING,
  ]);
  const rows = parts
    .flatMap((part) => part.rows)
    .filter(({ id }) => !pinned.size || pinned.has(id));
  const remarks = parts
    .filter((part) => part.rows.length < part.total)
    .map(
      (part) =>
        `Only the first ${formatWhole(MOST_ROWS)} ${part === parts[0] ? "measured" : "imported and published"} rows are loaded.`,
    );
  if (rows.length < pinned.size) {
    remarks.push(`This server lacks ${counted(pinned.size - rows.length, "pinned row")}.`);
  }
  return { rows, remarks };
}

export function useRows(wanted: Wanted) {
  return useQuery({
    queryKey: ["rows", wanted],
    queryFn: () => fetchRows(wanted),
    // Comparing thousands of rows with their last copy takes longer than using them afresh.
    structuralSharing: false,
    refetchInterval: ({ state }) =>
      state.data &&
      !wanted.ids?.length &&
      !state.data.rows.some(({ origin }) => origin === "measured")
        ? WHILE_EMPTY_MILLISECONDS
        : false,
  });
}
