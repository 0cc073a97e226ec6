import { one } from "../text/query";
import { useQueryState } from "./useQueryState";

/** A page of a list, kept in the URL under `key`: what to ask the server, and to give a pager. */
export function usePage(key: string, size: number) {
  const [query, change] = useQueryState();
  const offset = size * (Math.max(1, parseInt(one(query[key]) ?? "") || 1) - 1);
  const onChange = (next: number): void =>
    change({ [key]: next ? String(next / size + 1) : undefined });
  return { window: { offset, limit: size }, pager: { offset, size, onChange } };
}
