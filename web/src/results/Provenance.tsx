/** Exactly how a figure was obtained. */

import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { Card, type Fact, Facts, Notice } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { formatMoment, formatShare, formatWhole, humanise } from "../text/units";
import { counterName } from "../text/words";

type Detail = Schemas["ResultDetail"];

const COUNTER_MEANINGS: Record<Schemas["Counter"], string> = {
  "core-cycles": "counted by the core itself",
  "tsc-ticks": "they pass at a fixed rate whatever the core’s clock, so they are not core cycles",
  "timer-ticks": "they pass at a fixed rate whatever the core’s clock, so they are not core cycles",
  "modelled-cycles": "estimated by an emulator, not counted on a chip",
};

const code = (text: string | null): ReactNode => text && <code>{text}</code>;

export function NoFigures({ result: { status, detail } }: { result: Detail }): ReactNode {
  return <Notice tone="bad">This run gave no figures: {detail || status}</Notice>;
}

export function Method({ result }: { result: Detail }): ReactNode {
  return (
    <Card title="How it was obtained">
      <Facts
        facts={[
          ["Counter", `${counterName(result.counter)}: ${COUNTER_MEANINGS[result.counter]}`],
          ["Cycle model", result.counter_version && `version ${result.counter_version}`],
          ["Target", result.target],
          ["Testbed", `${result.testbed_title}: ${result.testbed_description}`],
          ["Engine", `${result.engine}, specification ${result.version}`],
          ["Implementation", result.implementation],
          ["Toolchain", `${result.toolchain}: ${result.compiler}`],
          ["Flags", code(result.flags.join(" "))],
          ["Sandbox", result.sandbox],
          ["Message", `${formatWhole(result.message_bytes)} bytes`],
          ["Seed", String(result.seed)],
          ["Snapshot", code(result.snapshot)],
          ["Commit", code(result.commit)],
          ["Tracked ref", result.tracked_ref],
          ["Binary", code(result.binary_digest)],
          ["Agent", `${result.agent}, job ${result.job_id}`],
          ["Received", formatMoment(result.received_at)],
        ]}
      />
      {Object.keys(result.testbed_facts).length > 0 && (
        <details>
          <summary>More about the testbed</summary>
          <Facts
            facts={Object.entries(result.testbed_facts).map(([key, fact]) => [humanise(key), fact])}
          />
        </details>
      )}
    </Card>
  );
}

export function Choice({ result: { choice, spec } }: { result: Detail }): ReactNode {
  if (!choice) return null;
  const where = choice.spec === spec ? "" : ` They were tried on ${choice.spec}.`;
  return (
    <Card
      title="What was tried"
      lead={`Ratios are of signing plus verifying on a few inputs, so only a guide.${where}`}
    >
      <Facts
        facts={choice.tried.map(({ implementation, toolchain, outcome, relative_cost, detail }) => [
          `${implementation} with ${toolchain}`,
          outcome === "timed" ? (
            relative_cost !== null && `${relative_cost.toFixed(2)}×`
          ) : (
            <>
              <StatusBadge status={outcome} /> <span className="muted small">{detail}</span>
            </>
          ),
        ])}
      />
    </Card>
  );
}

export function Gate({ result: { gate } }: { result: Detail }): ReactNode {
  return (
    <Card
      title="Correctness gate"
      lead={
        gate
          ? `The ${gate.name} gate, which ran before any timing.`
          : "The run ended before the gate."
      }
    >
      {gate && (
        <Facts
          facts={gate.checks.map(({ name, outcome, detail }) => [
            humanise(name),
            <>
              <StatusBadge status={outcome} /> <span className="muted small">{detail}</span>
            </>,
          ])}
        />
      )}
    </Card>
  );
}

export function RunConditions(props: {
  conditions: NonNullable<Detail["conditions"]>;
  unit: string;
}): ReactNode {
  const { conditions, unit } = props;
  const { load, steal_share, counter_overhead } = conditions;
  const switched = (label: string, on: boolean | null): Fact => [
    label,
    on !== null && (on ? "on" : "off"),
  ];
  return (
    <Card title="The machine during the run" lead="What it does not tell is left out.">
      <Facts
        facts={[
          ["Core", conditions.core],
          ["Load", load?.toFixed(2)],
          ["Steal time", steal_share !== null && formatShare(steal_share)],
          ["Context switches", conditions.context_switches],
          ["Governor", conditions.governor],
          switched("Turbo", conditions.turbo),
          switched("SMT", conditions.smt),
          [
            "Empty measurement",
            counter_overhead !== null && `${formatWhole(counter_overhead)} ${unit}`,
          ],
          ["Rounds", conditions.attempts],
          ["Notes", conditions.notes.join("; ")],
        ]}
      />
    </Card>
  );
}
