import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { targetsQuery } from "../api/queries";
import { SaveBars } from "../charts/SaveBars";
import { type Bar, Bars, Card, type Fact, Facts } from "../components/layout";
import { formatShare, formatWhole } from "../text/units";
import { operationsOf, type Result, testbedOf } from "./operations";
import { aboutResult } from "./picture";

const inBytes = (label: string, value: number | null): Fact => [
  label,
  value !== null && `${formatWhole(value)} bytes`,
];

/** The RAM of the hungriest operation, or the least that a set which did not fit would need. */
function memoryNeed(result: Result): { bytes: number; complete: boolean } | undefined {
  if (result.needed_bytes !== null) return { bytes: result.needed_bytes, complete: false };
  const needs = operationsOf(result).map(({ ram_bytes }) => ram_bytes);
  const known = needs.filter((bytes) => bytes !== null);
  return known.length ? { bytes: Math.max(...known), complete: !needs.includes(null) } : undefined;
}

export function Memory({ result }: { result: Result }): ReactNode {
  const targets = useQuery(targetsQuery).data ?? [];
  const need = memoryNeed(result);
  // A host's build keeps far more in memory than a board's, so it says nothing of what fits there.
  const onHost = result.target === "host";
  const bars = targets.flatMap(({ kind, description, ram_bytes }): Bar[] => {
    if (kind !== "board" || !ram_bytes || !need) return [];
    const share = need.bytes / ram_bytes;
    const amount = `${need.complete ? "" : "≥ "}${formatShare(share)}`;
    const label = `${description}, ${ram_bytes / 1024} KiB`;
    return [
      {
        label,
        share,
        text: share > 1 ? `${amount}, too much` : amount,
        tone: share > 1 ? "bad" : "info",
      },
    ];
  });
  return (
    <Card
      title="Memory"
      lead={`Of ${result.implementation} on ${testbedOf(result)}.`}
      actions={
        need &&
        !onHost && (
          <SaveBars
            name={`${result.spec}-memory`}
            what="the memory"
            axis="Share of each board’s RAM"
            bars={bars}
            about={aboutResult(
              result,
              `${need.complete ? "" : "At least "}${formatWhole(need.bytes)} bytes of RAM in all.`,
            )}
          />
        )
      }
    >
      <Facts
        facts={[
          ...operationsOf(result).map(({ label, stack_bytes, heap_bytes }): Fact => [
            label,
            `${formatWhole(stack_bytes)} bytes of stack, ${formatWhole(heap_bytes)} of heap`,
          ]),
          inBytes("Static data", result.static_bytes),
          inBytes("Caller’s buffers", result.buffer_bytes),
          inBytes("Code", result.code_bytes),
          inBytes("of it tables", result.table_bytes),
          inBytes("of it hashing", result.hashing_code_bytes),
        ]}
      />
      {need && (
        <div className="stack tight">
          <h3>
            {need.complete ? "" : "At least "}
            {formatWhole(need.bytes)} bytes{onHost ? " in all" : ", against each board’s RAM"}
          </h3>
          {!onHost && <Bars bars={bars} />}
          <p className="muted small">
            The largest operation’s stack and heap, with static data and buffers.
            {onHost &&
              " This is a host’s build. One for a board may need far less, so only a run there tells whether the set fits."}
          </p>
        </div>
      )}
    </Card>
  );
}
