import fc from "fast-check";
import { expect, test } from "vitest";

import { pictureCaption, toScatter } from "../src/compare/plot";
import { rowsToPin, select } from "../src/compare/standings";
import { matcher, readView, writeView } from "../src/compare/view";
import { parseQuery, stringifyQuery } from "../src/text/query";
import { answerOf, estimate, row } from "./rows";

const viewOf = (search = "") => readView(parseQuery(search));
const shown = (rows, search) => select(answerOf(rows), viewOf(search)).shown;
const placesIn = (tables) => tables.map(({ entries }) => entries.map(({ place }) => place));
const caveat = (id, severity = "warning") => ({ id, label: id, text: `It is ${id}.`, severity });

test("rankings stand apart, with no ratio between them, until they are asked for together", () => {
  const rows = [row(1, 1), row(2, 2, { ranking: "laptop" })];
  const apart = shown(rows, `baseline=${rows[0].series}`);
  expect(placesIn(apart)).toEqual([[1], [1]]);
  expect(apart.map(({ baseline }) => baseline)).toEqual([rows[0], undefined]);
  const [together] = shown(rows, "together=yes");
  expect([together.origin, placesIn([together])]).toEqual(["mixed", [[1, 2]]]);
  expect(pictureCaption(together).join()).toMatch(/Not a fair.*About desk.*About laptop/);
});

test("places count from the least, are shared by equals and pass over weak sets", () => {
  const rows = [row(1, 30), row(1, 5, { placing: "on-request" }), row(1, 10), row(1, 10)];
  const places = (search) => placesIn(shown(rows, search))[0];
  expect(places()).toEqual([1, 1, 3, undefined]);
  expect(places("sort=-sign")).toEqual([3, 1, 1, undefined]);
  expect(places("below=ranked")).toEqual([1, 2, 2, 4]);
  expect(places("sort=nonsense&x=__proto__")).toEqual(places());
});

test("a row that is never placed is still shown", () => {
  const [{ entries, points, fronts }] = shown([row(1, 1, { placing: "never" })], "below=ranked");
  expect([entries[0].place, points.length, fronts]).toEqual([undefined, 1, []]);
});

test.each(["sort=keygen", "sort=keygen&together=yes"])(
  "an identification never shares a table with signatures: %s",
  (search) => {
    const figures = { keygen: estimate(1), prover: estimate(1), exchanged: estimate(1) };
    const proof = row(0, 0, { ranking: "proofs", kind: "identification", figures });
    const tables = shown([row(0, 0, { figures: { keygen: estimate(9) } }), proof], search);
    expect(placesIn(tables)).toEqual([[1], [1]]);
    expect([tables[1].x.figure.key, tables[1].y.figure.key]).toEqual(["exchanged", "prover"]);
  },
);

test("a source with only times is shown in times", () => {
  const [{ y, figures }] = shown([row(0, 0, { figures: { "sign-time": estimate(5) } })]);
  expect([y.figure, ...figures].map(({ key }) => key)).toEqual(["sign-time", "sign-time"]);
});

test("a baseline still counts when a filter hides it, and is missed once it is retracted", () => {
  const rows = [row(1, 1, { spec: "hidden" }), row(2, 2, { spec: "kept" })];
  const view = viewOf(`q=kept&baseline=${rows[0].series}`);
  expect(select(answerOf(rows), view)).toMatchObject({
    shown: [{ baseline: rows[0] }],
    lostBaselines: [],
  });
  rows[0].caveats = [caveat("retracted")];
  expect(select(answerOf(rows), view)).toMatchObject({
    shown: [{ baseline: undefined }],
    lostBaselines: [rows[0].series],
  });
});

test("pinning a masked row pins the row that its overhead is taken against", () => {
  const masking = { implementation: "masked", against: "portable" };
  const rows = [
    row(1, 2, { spec: "a", implementation: "masked", masking }),
    row(1, 1, { spec: "a" }),
    row(1, 1, { spec: "b" }),
    row(1, 1, { spec: "a", ranking: "laptop" }),
  ];
  expect(rowsToPin(shown(rows, "impl=masked"), rows)).toEqual([rows[0].id, rows[1].id]);
});

test("a search takes words, alternatives and whole specs", () => {
  const rows = ["a-L1", "a-L1:N=32,M=258", "b128"].map((spec) => row(1, 1, { spec }));
  const found = (text) => rows.filter(matcher({ ...viewOf(), text })).map(({ spec }) => spec);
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

test("any caveat but a note is marked in the plot and in its picture's caption", () => {
  const [ranking] = shown([
    row(1, 1, { spec: "a", caveats: [caveat("unheard of")] }),
    row(2, 2, { spec: "b", caveats: [caveat("old", "note")] }),
  ]);
  expect(ranking.points.map(toScatter(ranking, []).label)).toEqual(["a ‡", "b"]);
  expect(pictureCaption(ranking)).toContain("‡ unheard of: a (portable).");
});

test("a picture says each point's implementation and level", () => {
  const caption = (...rows) => pictureCaption(shown(rows)[0]).join(" ");
  const [a, b] = ["a", "b"].map((spec) => row(1, 1, { spec, level: 1 }));
  expect(caption(a, b)).toContain("Implementation: portable. Intended level: 1.");
  expect(caption(a, b, row(2, 2, { spec: "c", implementation: "masked", level: 2 }))).toContain(
    "Implementation portable: a; b. Implementation masked: c. Intended level 1: a; b. Intended level 2: c.",
  );
});

test("rows of one set have the server's labels in a plot, and its figures as they were sent", () => {
  const rows = ["gcc", "clang"].map((name) => row(1, 7, { spec: "a", label: `a (${name})` }));
  const [ranking] = shown(rows);
  const { label, describe } = toScatter(ranking, []);
  expect(ranking.points.map(label)).toEqual(["a (gcc)", "a (clang)"]);
  expect(describe(ranking.points[0])).toContain("sign: 7 as sent ticks");
});
