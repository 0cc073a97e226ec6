import fc from "fast-check";

import type { Row } from "../src/figures/row";

fc.configureGlobal({ seed: 1, numRuns: 200 });

let made = 0;

export function row(signature: number, sign: number, changes: Partial<Row> = {}): Row {
  const id = String(++made);
  return {
    ...{ id, series: id, spec: `set-${id}`, linked: true, level: 1, meets_level: true },
    ...{ warnings: [], scheme: "toy", implementation: "portable", origin: "measured" },
    ...{ status: "ok", target: "host", testbed: "desk", testbedDescription: "A desk" },
    ...{ counter: "tsc-ticks", counterVersion: null, messageBytes: 59, compiler: "gcc 12" },
    ...{ statistic: "median", source: null, from: null, notes: [], retraction: null, caveats: [] },
    ...{ publicKeyBytes: 50, secretKeyBytes: 100, codeBytes: null, staticBytes: null },
    signature: { mean: { value: signature } },
    exchanged: null,
    operations: { sign: { count: { value: sign } } },
    ...changes,
  } as Row;
}
