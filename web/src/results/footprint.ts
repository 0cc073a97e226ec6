import { operationsOf, type Result } from "./operations";

export interface MemoryNeed {
  bytes: number;
  /** False where a part is unknown, so that more may be needed. */
  complete: boolean;
}

/** The hungriest operation's stack and heap, with the static data and the caller's buffers. */
export function memoryNeed(result: Result): MemoryNeed | undefined {
  if (result.needed_bytes !== null) return { bytes: result.needed_bytes, complete: false };
  const operations = operationsOf(result);
  if (!operations.length) return undefined;
  const fixed = [result.static_bytes, result.buffer_bytes];
  const needs = operations.map((each) => [each.stack_bytes, each.heap_bytes, ...fixed]);
  const totals = needs.map((parts) => parts.reduce<number>((sum, part) => sum + (part ?? 0), 0));
  return { bytes: Math.max(...totals), complete: !needs.flat().includes(null) };
}
