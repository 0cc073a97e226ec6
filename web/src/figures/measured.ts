import type { Schemas } from "../api/client";
import { estimateMean } from "./analysis";
import { OPERATIONS, type Row, type SizeFigures } from "./row";

function measuredRow({
  id,
  series_id,
  tracked_ref,
  retraction,
  masking_overhead: overhead,
  masking_baseline_disturbed,
  result,
}: Schemas["OverviewEntry"]): Row {
  const { sizes, unmasked_implementation: against } = result;
  const operations: Row["operations"] = {};
  let samples = 0;
  for (const name of OPERATIONS) {
    const operation = result.operations[name];
    if (!operation) continue;
    const { median, ci_low, ci_high } = operation;
    samples = operation.sample_count;
    operations[name] = {
      count:
        ci_low === null || ci_high === null
          ? { value: median, samples }
          : { value: median, interval: [ci_low, ci_high] },
      nanoseconds: operation.median_nanoseconds,
      stackBytes: operation.stack_bytes,
      heapBytes: operation.heap_bytes,
      randomBytes: operation.random_bytes,
    };
  }
  const size = (seen: Schemas["SizeDistribution"] | null): SizeFigures | null =>
    seen && {
      mean: estimateMean(seen.mean, seen.stddev, samples),
      min: seen.min,
      max: seen.max,
      deviation: seen.stddev,
    };
  return {
    id: String(id),
    series: String(series_id),
    spec: result.spec,
    linked: true,
    level: result.level,
    meets_level: result.meets_level,
    superseded: result.superseded,
    warnings: result.warnings,
    scheme: result.scheme,
    implementation: result.implementation,
    origin: "measured",
    status: result.status,
    target: result.target,
    testbed: result.testbed,
    testbedDescription: result.testbed_description,
    counter: result.counter,
    counterVersion: result.counter_version,
    messageBytes: result.message_bytes,
    // Toolchains with other flags may share a compiler.
    compiler: result.compiler.includes(result.toolchain)
      ? result.compiler
      : `${result.compiler} (${result.toolchain})`,
    statistic: "median",
    source: null,
    from: tracked_ref,
    notes: [],
    retraction: retraction?.reason ?? null,
    caveats: [
      ...(result.conditions?.disturbances ?? []).map((cause) => `Disturbed run: ${cause}`),
      ...(masking_baseline_disturbed
        ? [`Its overhead is over a disturbed run of ${against}.`]
        : []),
    ],
    publicKeyBytes: sizes.public_key,
    secretKeyBytes: sizes.secret_key,
    signature: size(sizes.signature),
    exchanged: size(sizes.exchanged),
    codeBytes: result.code_bytes,
    staticBytes: result.static_bytes,
    masking: against ? { variant: result.implementation, against, overhead } : undefined,
    operations,
  };
}

/** Two versions of an added engine spell their sets alike, so those rows name theirs. */
export function measuredRows(entries: readonly Schemas["OverviewEntry"][]): Row[] {
  const first = new Map(entries.map(({ result }) => [result.spec, result.version]));
  const ambiguous = new Set(
    entries.flatMap(({ result: { spec, version } }) => (first.get(spec) === version ? [] : spec)),
  );
  return entries.map((entry) => {
    const row = measuredRow(entry);
    if (!ambiguous.has(row.spec)) return row;
    return {
      ...row,
      from: [`version ${entry.result.version}`, row.from].filter(Boolean).join(", "),
    };
  });
}
