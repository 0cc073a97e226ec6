import type { MethodResponse } from "openapi-fetch";

import type { api } from "../api/client";
import { OPERATIONS, type Row, UNKNOWN_TESTBED } from "./row";

type Quoted = MethodResponse<typeof api, "get", "/api/v1/quotations">["items"][number];

export function quotedRow(quoted: Quoted): Row {
  const operations: Row["operations"] = {};
  const statistics = new Set<string>();
  for (const name of OPERATIONS) {
    const operation = quoted.operations[name];
    if (!operation) continue;
    if (operation.statistic) statistics.add(operation.statistic);
    operations[name] = {
      count: operation.cycles === null ? undefined : { value: operation.cycles },
      nanoseconds: operation.nanoseconds,
      stackBytes: operation.stack_bytes,
      heapBytes: operation.heap_bytes,
      peakMemoryBytes: operation.peak_memory_bytes,
      randomKilobytes: operation.random_kilobytes,
    };
  }
  const { typical, min, max } = quoted.sizes.signature;
  // A size that comes alone may be the mean of a few runs.
  const exact = min !== null && min === max;
  const size = typical === null ? null : { mean: { value: typical, exact }, min, max };
  const interactive = "prover" in operations || "verifier" in operations;
  const { our_implementation: variant, masking_overhead: overhead } = quoted;
  const id = `q${quoted.id}`;
  return {
    id,
    series: id,
    spec: quoted.spec,
    linked: quoted.set_fingerprint !== null,
    level: quoted.level,
    meets_level: quoted.meets_level,
    warnings: quoted.warnings,
    scheme: quoted.scheme?.toLowerCase() ?? "not stated",
    implementation: quoted.implementation ?? "not stated",
    origin: quoted.origin,
    status: null,
    target: null,
    testbed: quoted.testbed ?? UNKNOWN_TESTBED,
    testbedDescription: quoted.citation ?? (quoted.licence ? `Licence: ${quoted.licence}` : ""),
    counter: quoted.counter,
    counterVersion: null,
    messageBytes: quoted.message_bytes,
    compiler: quoted.compiler,
    statistic: [...statistics].sort().join(" and ") || null,
    source: quoted.source,
    from: quoted.table,
    notes: [
      ...(quoted.name.toLowerCase() === quoted.spec.toLowerCase()
        ? []
        : [`The source calls it ${quoted.name}.`]),
      ...(quoted.version ? [`Version ${quoted.version}.`] : []),
      ...quoted.notes,
    ],
    retraction: quoted.retraction?.reason ?? null,
    caveats: quoted.flags.map((flag) => `A figure of this row is flagged: ${flag}.`),
    publicKeyBytes: quoted.sizes.public_key,
    secretKeyBytes: quoted.sizes.secret_key,
    signature: interactive ? null : size,
    exchanged: interactive ? size : null,
    codeBytes: quoted.code_bytes,
    staticBytes: quoted.static_bytes,
    masking: variant ? { variant, against: null, overhead } : undefined,
    operations,
  };
}
