/** A figure against a baseline's, and how much the two show of which is better. */

import type { Figure } from "./catalogue";
import { doubtsOf } from "./rankings";
import type { Estimate, Row } from "./row";

export interface Ratio {
  value: number;
  /** "noise" where the intervals overlap; "unknown" where one is missing or cannot be trusted. */
  verdict: "better" | "worse" | "equal" | "noise" | "unknown";
}

const rangeOf = ({ value, interval, exact }: Estimate): Estimate["interval"] =>
  interval ?? (exact ? [value, value] : undefined);

/** A disturbance moves every timing at once, which no interval shows, but leaves sizes alone. */
function isDoubted(figure: Figure, row: Row): boolean {
  const onlyDisturbed = row.origin === "measured" && row.retraction === null;
  return doubtsOf(row).length > 0 && !(onlyDisturbed && figure.kind === "bytes");
}

export function ratioTo(baseline: Row | undefined, row: Row, figure: Figure): Ratio | undefined {
  const [base, own] = [baseline && figure.read(baseline), figure.read(row)];
  if (!baseline || !base?.value || !own) return undefined;
  const value = own.value / base.value;
  const [theirs, ours] = [rangeOf(base), rangeOf(own)];
  if (!theirs || !ours) return { value, verdict: "unknown" };
  if (theirs[0] <= ours[1] && ours[0] <= theirs[1]) {
    return { value, verdict: value === 1 ? "equal" : "noise" };
  }
  if (isDoubted(figure, baseline) || isDoubted(figure, row)) return { value, verdict: "unknown" };
  return { value, verdict: value < 1 ? "better" : "worse" };
}
