/** Which rows may be compared with which, and how that is said. */

import { naturalOrder } from "../text/units";
import type { Figure } from "./catalogue";
import { type Row, type SetFacts, UNKNOWN_TESTBED } from "./row";

export interface Ranking {
  key: string;
  title: string;
  /** The testbed in words, or the source's citation. */
  description: string;
  /** The conditions that its rows share, or the warning that they share none. */
  conditions: string;
  /** The unit of its counts. */
  unit: string;
  origin: Row["origin"] | "mixed";
  rows: Row[];
}

const COUNTER_NAMES = new Map([
  ["core-cycles", "core cycles"],
  ["tsc-ticks", "TSC ticks"],
  ["timer-ticks", "timer ticks"],
  ["modelled-cycles", "modelled cycles"],
]);

export function counterName(counter: string | null): string {
  return counter === null ? "cycles, counter unknown" : (COUNTER_NAMES.get(counter) ?? counter);
}

export function unitOf(figure: Figure, counterUnit: string): string {
  return { count: counterUnit, time: "wall clock", bytes: "bytes", ratio: "over unmasked" }[
    figure.kind
  ];
}

const keys = new WeakMap<Row, string>();

function rankingKey(row: Row): string {
  const { origin, source, testbed, counter, counterVersion, messageBytes, statistic } = row;
  const key =
    keys.get(row) ??
    JSON.stringify([origin, source, testbed, counter, counterVersion, messageBytes, statistic]);
  keys.set(row, key);
  return key;
}

export function describeCounting(row: Row): string {
  const model = row.counterVersion ? ` (model ${row.counterVersion})` : "";
  return [
    row.counter && counterName(row.counter) + model,
    `statistic: ${row.statistic ?? "unknown"}`,
    row.messageBytes === null ? "message length unknown" : `${row.messageBytes}-byte messages`,
    row.origin === "published" && "model-transcribed",
    row.testbed === UNKNOWN_TESTBED && "not ranked, since the machines may differ",
  ]
    .filter(Boolean)
    .join(" · ");
}

const WITHOUT_WAITING = "masked rows leave out waiting for the chip’s generator";

function omitsGeneratorWait({ warnings }: Row): boolean {
  return warnings.some(({ id }) => id === "generator-wait");
}

const ORIGIN_ORDER = ["measured", "imported", "published", "mixed"];

/** Measured ones come first, and of those the hosts. The order does not depend on any filter. */
export function splitIntoRankings(rows: readonly Row[]): Ranking[] {
  const rankings = new Map<string, Ranking>();
  for (const row of rows) {
    const key = rankingKey(row);
    const ranking = rankings.get(key) ?? {
      key,
      title: row.source ? `${row.source}: ${row.testbed}` : row.testbed,
      description: row.testbedDescription,
      conditions: describeCounting(row),
      unit: counterName(row.counter),
      origin: row.origin,
      rows: [],
    };
    ranking.rows.push(row);
    rankings.set(key, ranking);
  }
  for (const ranking of rankings.values()) {
    if (ranking.rows.some(omitsGeneratorWait)) ranking.conditions += ` · ${WITHOUT_WAITING}`;
  }
  const place = ({ origin, rows }: Ranking): number =>
    2 * ORIGIN_ORDER.indexOf(origin) + (rows[0]?.target === "host" ? 0 : 1);
  return [...rankings.values()].sort((a, b) => place(a) - place(b) || naturalOrder(a.key, b.key));
}

/** Everything that a table or a picture must say of its ranking once it has left the page. */
export function describeRanking({ title, origin, description, conditions }: Ranking): string {
  const sizes = origin === "measured" && "mean signature sizes";
  return `${title} (${origin}): ${[description, conditions, sizes].filter(Boolean).join(" · ")}`;
}

export const TOGETHER = "together";

export function mergeRankings(rankings: Ranking[]): Ranking[] {
  if (rankings.length < 2) return rankings;
  const units = [...new Set(rankings.map(({ unit }) => unit))];
  return [
    {
      key: TOGETHER,
      description: "",
      title: `${rankings.length} rankings together`,
      conditions: "Not a fair comparison: testbeds, counters, sources or message lengths differ",
      unit: units.length > 1 ? "mixed counters" : units.join(),
      origin: "mixed",
      rows: rankings.flatMap(({ rows }) => rows),
    },
  ];
}

/** A source's tables, or two tracked refs, may each hold the same set and implementation. */
export function nameOf({ spec, implementation, from }: Row): string {
  return `${spec} (${[implementation, from].filter(Boolean).join(", ")})`;
}

export function isBelowLevel(set: Pick<SetFacts, "meets_level">): boolean {
  return set.meets_level === false;
}

export function hasFailed({ status }: Row): boolean {
  return status !== null && status !== "ok";
}

/** Everything that casts doubt on a row's figures. */
export function doubtsOf({ retraction, caveats }: Row): string[] {
  return retraction === null ? caveats : [`Retracted: ${retraction}`, ...caveats];
}

export function isRanked(row: Row, rankBelowLevel: boolean): boolean {
  if (row.testbed === UNKNOWN_TESTBED || row.retraction !== null) return false;
  return !hasFailed(row) && (rankBelowLevel || !isBelowLevel(row));
}

export function describeLevel({ level, meets_level }: Omit<SetFacts, "spec" | "warnings">): string {
  if (level === null) return "no level stated";
  if (meets_level === null) return `level ${level}, claimed`;
  return meets_level ? `level ${level}` : `below level ${level}`;
}
