import fc from "fast-check";
import { expect, test } from "vitest";

import { toLines, toTable } from "../src/compare/exports";
import { pictureCaption, toScatter } from "../src/compare/plot";
import { select } from "../src/compare/standings";
import { filterRows, readView, writeView } from "../src/compare/view";
import { splitIntoRankings } from "../src/figures/rankings";
import { UNKNOWN_TESTBED } from "../src/figures/row";
import { parseQuery, stringifyQuery } from "../src/text/query";
import { row } from "./rows";

const viewOf = (search = "") => readView(parseQuery(search));
const shown = (rows, search) => select(splitIntoRankings(rows), viewOf(search)).shown;

test.each([
  { testbed: "other" },
  { counter: "core-cycles" },
  { counterVersion: "2" },
  { messageBytes: 32 },
  { origin: "imported" },
  { source: "a file" },
  { statistic: "mean" },
])("rows that differ in %o are ranked apart, with no ratio between them", (difference) => {
  const rows = [row(1, 1), row(2, 2, difference)];
  const apart = shown(rows, `rankings=all&baseline=${rows[0].series}`);
  expect(apart.map(({ entries }) => entries.map(({ place }) => place))).toEqual([[1], [1]]);
  expect(apart.filter(({ baseline }) => baseline).map((each) => each.rows)).toEqual([[rows[0]]]);
  expect(shown(rows, "rankings=all&together=yes")).toMatchObject([{ origin: "mixed" }]);
});

test("places count from the least, are shared by equals and pass over weak sets", () => {
  const rows = [row(1, 30), row(1, 5, { meets_level: false }), row(1, 10), row(1, 10)];
  const places = (search) => shown(rows, search)[0].entries.map(({ place }) => place);
  expect(places()).toEqual([1, 1, 3, undefined]);
  expect(places("sort=-sign")).toEqual([3, 1, 1, undefined]);
  expect(places("below=ranked")).toEqual([1, 2, 2, 4]);
});

test("figures from unnamed machines are shown, but not ranked", () => {
  const [{ entries, points, fronts }] = shown([row(1, 1, { testbed: UNKNOWN_TESTBED })]);
  expect([entries[0].place, points.length, fronts]).toEqual([undefined, 1, []]);
});

test("an identification is not ranked against signatures", () => {
  const proof = row(0, 0, { signature: null, operations: { prover: { count: { value: 1 } } } });
  const [{ entries, points }] = shown([proof, row(9, 9)]);
  expect(entries.at(-1)).toEqual({ row: proof });
  expect(points).toHaveLength(1);
});

test("a source with only times is shown in times", () => {
  const [{ y, figures }] = shown([row(1, 0, { operations: { sign: { nanoseconds: 5 } } })]);
  expect(y.figure.label).toBe("Sign time");
  expect(figures.map(({ kind }) => kind)).not.toContain("count");
});

test("a baseline still counts when a filter hides it", () => {
  const rows = [row(1, 1, { spec: "hidden" }), row(2, 2, { spec: "kept" })];
  expect(shown(rows, `q=kept&baseline=${rows[0].series}`)[0].baseline).toBe(rows[0]);
});

test("a search takes words, alternatives and whole specs", () => {
  const rows = ["a-L1", "a-L1:N=32,M=258", "b128"].map((spec) => row(1, 1, { spec }));
  const found = (text) => filterRows(rows, { ...viewOf(), text }).map(({ spec }) => spec);
  expect(found("A-l1 258")).toEqual(["a-L1:N=32,M=258"]);
  expect(found("a-L1:N=32,M=258")).toEqual(["a-L1:N=32,M=258"]);
  expect(found("N=32, b128")).toEqual(["a-L1:N=32,M=258", "b128"]);
});

test("any link opens, and the view that it gives survives being linked again", () => {
  const key = fc.constantFrom(...Object.keys(writeView(viewOf())));
  const words = ["linear", "yes", "all", "ranked", "-code", "verify,code", "2,3", "__proto__"];
  const value = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom(...words));
  fc.assert(
    fc.property(fc.array(fc.tuple(key, value)), (pairs) => {
      const view = viewOf(String(new URLSearchParams(pairs)));
      expect(viewOf(stringifyQuery(writeView(view)))).toEqual(view);
    }),
  );
  expect(stringifyQuery(writeView(viewOf()))).toBe("");
});

test("each level has its own front, unless one set is alone there", () => {
  const rows = [row(1, 1), row(2, 2), row(5, 5, { level: 5 }), row(6, 6, { level: 5 })];
  const fronts = shown([...rows, row(9, 9, { level: 3 })])[0].fronts.map((front) =>
    front.map((point) => point.row),
  );
  expect(fronts).toEqual([[rows[0]], [rows[2]]]);
});

test("a disturbed run is marked in the plot and in its picture's caption", () => {
  const [ranking] = shown([row(1, 1, { spec: "a", caveats: ["Busy"] }), row(2, 2, { spec: "b" })]);
  expect(ranking.points.map(toScatter(ranking, []).label)).toEqual(["a ‡", "b"]);
  expect(pictureCaption(ranking)).toContain("‡ From a disturbed run, or flagged: 1 point.");
});

test("every export names testbed, counter, compiler, weakness and warnings", () => {
  const warnings = [{ id: "broken", text: "It is broken." }];
  const rankings = shown([row(1, 1, { meets_level: false, warnings })]);
  expect(toLines(rankings)[1].join()).toMatch(/,false,.*desk,tsc-ticks,.*gcc 12,.*broken/);
  expect(JSON.stringify(toTable(rankings[0], false))).toMatch(
    /desk.*TSC ticks.*mean signature sizes.*gcc 12.*below level 1.*It is broken/,
  );
});

test("exports keep the table's order, places, columns, intervals and ratios", () => {
  const signing = (value) => ({ sign: { count: { value, interval: [value - 10, value + 10] } } });
  const rows = [200, 100, 110].map((value) => row(1, 0, { operations: signing(value) }));
  const rankings = shown(rows, `columns=sign&sort=-sign&baseline=${rows[1].series}`);
  expect(toTable(rankings[0], false).rows.map((each) => [each.labels[0], ...each.figures])).toEqual(
    [
      ["3", "200 ±5% (2.00×)"],
      ["2", "110 ±9.1% (≈1.10×)"],
      ["1", "100 ±10%"],
    ],
  );
  expect(toLines(rankings).map((line) => [line[1], ...line.slice(-4)])).toEqual([
    ["place", "sign", "sign_ci_low", "sign_ci_high", "sign_ratio"],
    [3, 200, 190, 210, 2],
    [2, 110, 100, 120, 1.1],
    [1, 100, 90, 110, 1],
  ]);
});

test("exports name a hidden baseline, and mark a ratio that may be noise", () => {
  const rows = [row(1, 100, { spec: "hidden", from: "Table 2" }), row(1, 110, { spec: "kept" })];
  const rankings = shown(rows, `q=kept&columns=sign&baseline=${rows[0].series}`);
  const [titles, line] = toLines(rankings);
  expect(line[titles.indexOf("baseline")]).toBe("hidden (portable, Table 2)");
  expect(toTable(rankings[0], false).rows[0].figures).toEqual(["110 (1.10×?)"]);
});

test("a paper's figures say how they were copied, wherever they go", () => {
  const [ranking] = shown([row(1, 1, { origin: "published" })]);
  expect(toTable(ranking, false).caption).toContain("model-transcribed");
  expect(pictureCaption(ranking).join()).toContain("model-transcribed");
});
