import fc from "fast-check";
import { expect, test } from "vitest";

import { logScale } from "../src/charts/ticks";
import { paretoFront } from "../src/compare/standings";
import { formatCount, formatStrength, formatTime, formatWhole, humanise } from "../src/text/units";
import "./rows";

test("the front is exactly the points that nothing dominates", () => {
  const small = fc.nat(8);
  fc.assert(
    fc.property(fc.array(fc.record({ x: small, y: small })), (points) => {
      const undominated = points.filter(
        (p) => !points.some((q) => q.x <= p.x && q.y <= p.y && (q.x < p.x || q.y < p.y)),
      );
      expect(paretoFront(points)).toEqual(undominated.sort((a, b) => a.x - b.x));
    }),
  );
});

test("a log axis holds its points, and has ticks to read them by", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1 }), { minLength: 1 }), (values) => {
      const { min, max, ticks } = logScale(values);
      expect(values.every((value) => min < value && value < max)).toBe(true);
      expect(ticks.length).toBeGreaterThanOrEqual(2);
    }),
  );
});

test("figures are rounded before their unit is chosen", () => {
  expect([0, 999.4, 999.6, 999_999, 12_345_678, null].map(formatCount)).toEqual([
    "0",
    "999",
    "1.00 k",
    "1.00 M",
    "12.3 M",
    "–",
  ]);
  expect([12, 1_370_000, 999_999_999].map(formatTime)).toEqual(["12.0 ns", "1.37 ms", "1.00 s"]);
  expect(formatWhole(12_594.6)).toBe("12,595");
});

test("a tie goes to the even digit, as on the command line", () => {
  fc.assert(
    fc.property(fc.integer({ min: 100, max: 999 }), fc.nat(9), (below, power) => {
      const [tie, even] = [below + 0.5, below + (below % 2)];
      for (const format of [formatCount, formatTime]) {
        expect(format(tie * 10 ** power)).toBe(format(even * 10 ** power));
      }
      expect(formatWhole(tie)).toBe(formatWhole(even));
    }),
  );
});

test("a strength is never rounded up to its goal", () => {
  expect([127.999, 128, 128.001, 130.126].map((bits) => formatStrength(bits, 128))).toEqual([
    "127.99900",
    "128.00",
    "128.00100",
    "130.13",
  ]);
});

test("an identifier's initials keep their capitals", () => {
  expect(["logical_cpus", "ram_bytes", "framing"].map(humanise)).toEqual([
    "Logical CPUs",
    "RAM bytes",
    "Framing",
  ]);
});
