import type { ReactNode } from "react";

import { Badge, Notice, type Tone } from "../components/layout";
import type { Verdict } from "./words";

const VERDICTS: Record<Verdict, readonly [label: string, tone: Tone]> = {
  leaks: ["leaks", "bad"],
  "none-found": ["none found", "good"],
  inconclusive: ["inconclusive", "warn"],
};

export function VerdictBadge({ verdict }: { verdict: Verdict }): ReactNode {
  const [label, tone] = VERDICTS[verdict];
  return <Badge tone={tone}>{label}</Badge>;
}

export function SimulationNotice(): ReactNode {
  return (
    <Notice tone="info">
      <strong>This is a simulation, and no evidence about a physical chip.</strong> The traces hold
      register values on an emulated board. A real chip also leaks through its buses, its pipeline
      and its memory.
    </Notice>
  );
}
