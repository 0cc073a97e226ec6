import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { targetsQuery } from "../api/queries";
import { type Bar, Bars, Card, type Fact, Facts } from "../components/layout";
import { formatShare, formatWhole } from "../text/units";
import { memoryNeed } from "./footprint";
import { operationsOf, type Result } from "./operations";

const inBytes = (label: string, value: number | null): Fact => [
  label,
  value !== null && `${formatWhole(value)} bytes`,
];

export function Memory({ result }: { result: Result }): ReactNode {
  const targets = useQuery(targetsQuery).data ?? [];
  const need = memoryNeed(result);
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
    <Card title="Memory">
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
            {formatWhole(need.bytes)} bytes, against each board’s RAM
          </h3>
          <Bars bars={bars} />
          <p className="muted small">
            The largest operation’s stack and heap, with static data and buffers.
            {result.target === "host" &&
              " This is a host build: one for a board may need far less, and only a run there tells."}
          </p>
        </div>
      )}
    </Card>
  );
}
