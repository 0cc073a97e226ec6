import { expect, test } from "vitest";

import { estimateMean } from "../src/figures/analysis";
import { FIGURES, findFigure } from "../src/figures/catalogue";
import { ratioTo } from "../src/figures/ratios";
import { OPERATIONS } from "../src/figures/row";
import { row } from "./rows";

const signing = (count, changes) => row(1, 0, { operations: { sign: { count } }, ...changes });
const BASELINE = signing({ value: 100, interval: [95, 105] });

test.each([
  [{ value: 108, interval: [106, 110] }, "worse"],
  [{ value: 90, interval: [88, 94] }, "better"],
  [{ value: 108, interval: [104, 110] }, "noise"],
  [{ value: 100, interval: [99, 101] }, "equal"],
  [{ value: 108, samples: 3 }, "unknown"],
  [{ value: 108 }, "unknown"],
])("against 95 to 105, %j is %s", (count, verdict) => {
  const ratio = ratioTo(BASELINE, signing(count), findFigure("sign"));
  expect(ratio).toEqual({ value: count.value / 100, verdict });
});

test("a baseline of zero gives no ratio", () => {
  expect(ratioTo(row(1, 0), BASELINE, findFigure("sign"))).toBeUndefined();
});

/** A row that has every figure, each from three samples that differ. */
function sampledThrice(value) {
  const size = { mean: estimateMean(value, 5, 3), max: value, deviation: 5 };
  const operation = {
    ...{ count: { value, samples: 3 }, nanoseconds: value, randomBytes: value },
    ...{ stackBytes: value, heapBytes: value, peakMemoryBytes: value },
  };
  return row(0, 0, {
    ...{ signature: size, exchanged: size, masking: { overhead: value } },
    ...{ publicKeyBytes: value, secretKeyBytes: value, codeBytes: value, staticBytes: value },
    operations: Object.fromEntries(OPERATIONS.map((name) => [name, operation])),
  });
}

test.each(FIGURES)("from three samples, $key is called worse only if it cannot vary", (figure) => {
  const fixed =
    figure.group === "Memory" || ["public-key", "secret-key", "random"].includes(figure.key);
  const { verdict } = ratioTo(sampledThrice(1000), sampledThrice(1010), figure);
  expect(verdict).toBe(fixed ? "worse" : "unknown");
});

test.each(["signature", "key-and-signature", "tls-handshake"])(
  "a fixed %s is held against the interval of one that varies",
  (key) => {
    const sized = (...sample) => row(0, 0, { signature: { mean: estimateMean(...sample) } });
    const verdict = (size) =>
      ratioTo(sized(1000, 50, 10), sized(size, 0, 3), findFigure(key)).verdict;
    expect([900, 1010, 1100].map(verdict)).toEqual(["better", "noise", "worse"]);
  },
);

test.each([
  [{ caveats: ["Disturbed run"] }, "worse"],
  [{ caveats: ["Flagged"], origin: "published" }, "unknown"],
  [{ retraction: "Wrong" }, "unknown"],
])("%j settles no timing, on either side of a ratio", (doubt, ofKeys) => {
  const doubted = signing({ value: 200, interval: [190, 210] }, { ...doubt, publicKeyBytes: 60 });
  expect(ratioTo(BASELINE, doubted, findFigure("sign")).verdict).toBe("unknown");
  expect(ratioTo(doubted, BASELINE, findFigure("sign")).verdict).toBe("unknown");
  expect(ratioTo(BASELINE, doubted, findFigure("public-key")).verdict).toBe(ofKeys);
});
