import fc from "fast-check";
import { expect, test } from "vitest";

import { toCsv, toLatex, toMarkdown } from "../src/compare/exports";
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
  const [{ entries, points, front }] = shown([row(1, 1, { testbed: UNKNOWN_TESTBED })]);
  expect([entries[0].place, points.length, front]).toEqual([undefined, 1, []]);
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

test.each(["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])("%j is no formula in CSV", (spec) => {
  expect(toCsv(shown([row(1, 1, { spec })])).split("\r\n")[1]).toMatch(/^"?'/);
});

test("no name can add a cell, a line or a command to an exported table", () => {
  const special = fc.constantFrom(..."\\{}$&#^_~%|<>[]*`\n\r\"',τ漢 a");
  fc.assert(
    fc.property(fc.string({ unit: special, minLength: 1 }), (text) => {
      const [plain, odd] = ["a", text].map((spec) => shown([row(1, 1, { spec, testbed: spec })]));
      const csv = (rankings) => toCsv(rankings).replace(/"[^"]*"|[^,\r\n]/g, "");
      const markdown = (rankings) => toMarkdown(rankings, true).replace(/\\.|[^|<[`*\n]/g, "");
      const latex = (rankings) =>
        toLatex(rankings, true)
          .replace(/\\text\w+\{\}|\$\\\w+\$|\{[[*]\}|\\[#$%&_{}]/g, "")
          .replace(/[\w (),+'"`\]]/g, (character) => (character === "_" ? "_" : ""));
      for (const skeleton of [csv, markdown, latex]) expect(skeleton(odd)).toBe(skeleton(plain));
    }),
  );
});

test("every export names testbed, counter, compiler, weakness and warnings", () => {
  const warnings = [{ id: "broken", text: "It is broken." }];
  const rankings = shown([row(1, 1, { meets_level: false, warnings })]);
  expect(toCsv(rankings)).toMatch(/,false,.*desk,tsc-ticks,.*gcc 12,.*broken/);
  for (const text of [toMarkdown(rankings, false), toLatex(rankings, false)]) {
    expect(text).toMatch(/desk.*TSC ticks.*gcc 12[^]*below level 1[^]*It is broken/);
  }
});
