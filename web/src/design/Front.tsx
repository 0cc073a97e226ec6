import { Link } from "@tanstack/react-router";
import { type ReactNode, useMemo } from "react";

import type { Schemas } from "../api/client";
import { SavePicture } from "../charts/SavePicture";
import { type Scatter, scatterOption } from "../charts/scatter";
import { ScatterPlot } from "../charts/ScatterPlot";
import { type Column, DataTable } from "../components/DataTable";
import { Card, Notice } from "../components/layout";
import { SetName } from "../components/sets";
import { Empty } from "../components/states";
import { useQueryState } from "../shell/useQueryState";
import { all, toggled } from "../text/query";
import { counted, formatCount, formatShare, formatWhole } from "../text/units";
import { counterName, hasWeakness } from "../text/words";

type Exploration = Schemas["Exploration"];
type Point = Schemas["Point"];

const INCOMPLETE = "The search ran out of time, so better sets may exist.";

function describeCost({ model, cost_unit }: Exploration): string {
  const count = cost_unit === "permutations" ? "the number of permutations" : cost_unit;
  if (!model) return `Cost is ${count}, since no stored result could be fitted.`;
  const error =
    model.median_error === null || model.worst_error === null
      ? "too few to tell its error"
      : `with a median error of ${formatShare(model.median_error)}, and ${formatShare(model.worst_error)} at worst, on sets left out of the fit`;
  const sources = [
    model.result_count && counted(model.result_count, "result"),
    model.reference_count && counted(model.reference_count, "shipped reference"),
  ].filter(Boolean);
  const version = model.counter_version ? `, cycle model ${model.counter_version}` : "";
  return (
    `Cost is predicted, not measured: from ${sources.join(" and ")} of ` +
    `${model.implementation} (${model.toolchain}${version}) on ${model.testbed}, ${error}.`
  );
}

const unitOf = ({ predicted, cost_unit }: Exploration): string =>
  predicted ? `predicted ${counterName(cost_unit)}` : cost_unit;

function toScatter(
  exploration: Exploration,
  picked: string[],
): Scatter<Point & { x: number; y: number }> {
  const unit = unitOf(exploration);
  const points = exploration.front.map((point) => ({
    ...point,
    x: point.signature_bytes,
    y: point.cost,
  }));
  return {
    x: { name: "Mean signature (bytes)", log: true, format: formatWhole },
    y: { name: `Sign (${unit})`, log: true, format: formatCount },
    points,
    fronts: [points.toSorted((a, b) => a.x - b.x)],
    mark: ({ spec, verdict, level_text }) =>
      picked.includes(spec)
        ? { name: "picked", colour: 1, shape: "rect" }
        : hasWeakness({ verdict })
          ? { name: level_text, colour: 2, shape: "diamond" }
          : {
              name: exploration.claimed ? "claims the level" : "meets the level",
              colour: 0,
              shape: "circle",
            },
    label: ({ parameters }) =>
      Object.keys(exploration.searched)
        .map((name) => `${name}=${String(parameters[name])}`)
        .join(),
    describe: ({ spec, x, y, warnings }) => [
      spec,
      `${formatWhole(x)} bytes`,
      `${formatCount(y)} ${unit}`,
      ...warnings.map((id) => `Warning: ${id}`),
    ],
  };
}

export function Front({ exploration }: { exploration: Exploration }): ReactNode {
  const { front, front_count, searched, notes, warnings, complete } = exploration;
  const [query, change] = useQueryState();
  const picked = useMemo(
    () => all(query.pick).filter((spec) => front.some((point) => point.spec === spec)),
    [query.pick, front],
  );
  const scatter = useMemo(() => toScatter(exploration, picked), [exploration, picked]);
  const pick = ({ spec }: Point): void =>
    change({ pick: toggled(picked, spec) }, { replace: true });
  if (!front.length) {
    return (
      <Empty title="No set was found">
        {notes.join(" ")} Loosen a limit, or free another parameter.
      </Empty>
    );
  }
  const chosen = picked.length
    ? picked
    : front.filter((point) => point.within_limits).map(({ spec }) => spec);
  const numeric = (
    label: string,
    unit: string,
    read: (point: Point) => number,
    format = formatWhole,
  ) => ({
    id: label,
    label,
    unit,
    numeric: true,
    sortBy: read,
    cell: (point: Point) => format(read(point)),
  });
  const columns: Column<Point>[] = [
    {
      id: "pick",
      label: "Pick",
      cell: (point) => (
        <input
          type="checkbox"
          aria-label={`Pick ${point.spec}`}
          checked={picked.includes(point.spec)}
          onChange={() => pick(point)}
        />
      ),
    },
    {
      id: "set",
      label: "Set",
      lead: true,
      cell: (point) => (
        <>
          <SetName
            set={{
              spec: point.spec,
              verdict: point.verdict,
              level_text: point.level_text,
              warnings: warnings.filter(({ id }) => point.warnings.includes(id)),
            }}
          />
          {!point.within_limits && <span className="under">Too large to be measured here.</span>}
        </>
      ),
    },
    numeric("Signature", "bytes, mean", (point) => point.signature_bytes),
    numeric("Largest", "bytes", (point) => point.max_signature_bytes),
    numeric("Sign", unitOf(exploration), (point) => point.cost, formatCount),
    numeric(
      "RAM",
      exploration.ram_basis === "predicted" ? "predicted bytes" : "bytes at least",
      (point) => point.ram_bytes,
    ),
  ];
  const space = Object.entries(searched).map(([name, values]) => `${name}: ${values}`);
  const lead = `${describeCost(exploration)} Searched ${space.join("; ")}. Shown: ${front.length} of ${counted(front_count, "set")} on the front.`;
  const caption = [
    `Each point is ${exploration.spec} with the values beside it.`,
    lead,
    ...(complete ? [] : [INCOMPLETE]),
    ...notes,
    ...warnings.map(({ text }) => text),
  ];
  return (
    <Card
      title="Pareto front"
      lead={lead}
      actions={
        <>
          <SavePicture
            name="front"
            what="the front"
            draw={(paper) => ({ option: scatterOption(scatter, paper).option, caption })}
          />
          <Link
            to="/design"
            search={{ ...query, pick: undefined, mode: "list", specs: chosen.join("\n") }}
            className="button primary"
          >
            Measure {picked.length ? `the ${picked.length} picked` : `all ${chosen.length}`}
          </Link>
        </>
      }
    >
      {!complete && <Notice tone="warn">{INCOMPLETE}</Notice>}
      {notes.length > 0 && <Notice tone="info">{notes.join(" ")}</Notice>}
      <ScatterPlot scatter={scatter} onPick={pick} />
      <DataTable
        name="Sets on the front"
        items={front}
        columns={columns}
        itemKey={({ spec }) => spec}
      />
    </Card>
  );
}
