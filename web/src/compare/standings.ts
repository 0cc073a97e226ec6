/** A ranking as the view arranges it. The table, the plot and the exports all read this. */

import { paretoFront } from "../figures/analysis";
import { available, type Figure, FIGURES, findFigure, usualFigures } from "../figures/catalogue";
import { isRanked, mergeRankings, type Ranking, TOGETHER } from "../figures/rankings";
import type { Row } from "../figures/row";
import { naturalOrder } from "../text/units";
import { type Axis, filterRows, NAME_COLUMN, type View } from "./view";

export interface Entry {
  row: Row;
  /** Its place by the sorted figure, the least first. Equal figures share a place. */
  place?: number;
}

export interface Point {
  row: Row;
  x: number;
  y: number;
}

export interface Standings extends Ranking {
  entries: Entry[];
  figures: Figure[];
  sort: View["sort"];
  baseline: Row | undefined;
  x: Axis;
  y: Axis;
  points: Point[];
  /** One for each security level, since a higher level is not beaten by a lower one. */
  fronts: Point[][];
}

function rank(rows: readonly Row[], sort: View["sort"], rankBelowLevel: boolean): Entry[] {
  const figure = findFigure(sort.column);
  const direction = sort.descending ? -1 : 1;
  if (!figure) {
    return rows
      .toSorted((a, b) => direction * naturalOrder(a.spec, b.spec))
      .map((row) => ({ row }));
  }
  const [ranked, unranked]: [(Entry & { value: number })[], (Entry & { value: number })[]] = [
    [],
    [],
  ];
  const blank: Entry[] = [];
  for (const row of rows) {
    const value = figure.read(row)?.value;
    if (value === undefined) blank.push({ row });
    else (isRanked(row, rankBelowLevel) ? ranked : unranked).push({ row, value });
  }
  ranked.sort((a, b) => a.value - b.value);
  ranked.forEach((entry, index) => {
    const before = ranked[index - 1];
    entry.place = before?.value === entry.value ? before.place : index + 1;
  });
  if (sort.descending) ranked.reverse();
  return [...ranked, ...unranked.sort((a, b) => direction * (a.value - b.value)), ...blank];
}

/** A set that is alone at its level has beaten nothing, and makes no front. */
function frontsOf(points: Point[]): Point[][] {
  return [...new Set(points.map(({ row }) => row.level))]
    .sort()
    .map((level) => points.filter(({ row }) => row.level === level))
    .filter((rivals) => rivals.length > 1)
    .map(paretoFront);
}

/** `candidates` are the ranking's rows before any filter: hiding a baseline changes no ratio. */
function arrange(ranking: Ranking, view: View, candidates: readonly Row[]): Standings {
  const { rows } = ranking;
  const x = { ...view.x, figure: available(view.x.figure, rows) };
  const y = { ...view.y, figure: available(view.y.figure, rows) };
  const points: Point[] = [];
  for (const row of rows) {
    const [across, up] = [x.figure.read(row), y.figure.read(row)];
    if (across && up) points.push({ row, x: across.value, y: up.value });
  }
  const sorted = findFigure(view.sort.column);
  const sort = { ...view.sort, column: sorted ? available(sorted, rows).key : NAME_COLUMN };
  return {
    ...ranking,
    entries: rank(rows, sort, view.rankBelowLevel),
    figures: view.columns
      ? FIGURES.filter(({ key }) => view.columns?.includes(key))
      : usualFigures(rows),
    sort,
    baseline: candidates.find(
      (row) => row.retraction === null && view.baselines.includes(row.series),
    ),
    x,
    y,
    points,
    fronts: frontsOf(points.filter(({ row }) => isRanked(row, view.rankBelowLevel))),
  };
}

const MOST_SHOWN = 6;

/** Others' figures fill many small rankings, which wait behind a button until they are asked for. */
function foremost(rankings: Ranking[], view: View): Ranking[] {
  if (view.allRankings || view.pinned.length) return rankings;
  const measured = rankings.filter(({ origin }) => origin === "measured");
  const asked = view.facets.origin.length > 0 || view.facets.testbed.length > 0;
  if (measured.length && !asked) return measured.slice(0, MOST_SHOWN);
  const largest = rankings.toSorted((a, b) => b.rows.length - a.rows.length);
  const kept = [...new Set([...measured, ...largest])].slice(0, MOST_SHOWN);
  return rankings.filter((ranking) => kept.includes(ranking));
}

/** `rankings` hold every row, whatever the filters. */
export function select(
  rankings: Ranking[],
  view: View,
): { shown: Standings[]; withheld: Ranking[] } {
  const filtered = rankings
    .map((ranking) => ({ ...ranking, rows: filterRows(ranking.rows, view) }))
    .filter(({ rows }) => rows.length);
  const chosen = foremost(filtered, view);
  const unfiltered = (key: string): Row[] =>
    rankings.filter((each) => key === TOGETHER || each.key === key).flatMap(({ rows }) => rows);
  return {
    shown: (view.rankTogether ? mergeRankings(chosen) : chosen).map((ranking) =>
      arrange(ranking, view, unfiltered(ranking.key)),
    ),
    withheld: filtered.filter((ranking) => !chosen.includes(ranking)),
  };
}
