import type { Mark, Scatter, ScatterAxis } from "../charts/scatter";
import { type Figure, FORMATS } from "../figures/catalogue";
import {
  counterName,
  describeLevel,
  describeRanking,
  doubtsOf,
  isBelowLevel,
  unitOf,
} from "../figures/rankings";
import type { Row } from "../figures/row";
import { counted, humanise } from "../text/units";
import type { Point, Standings } from "./standings";
import type { Axis } from "./view";

const SHAPES = { measured: "circle", imported: "rect", published: "diamond" } as const;
// The legend and the palette have room for this many.
const MOST_SCHEMES = 6;

/** Schemes take colours in the order of `schemes`, so that a filter repaints nothing. */
export function toScatter(standings: Standings, schemes: readonly string[]): Scatter<Point> {
  const { points, fronts, x, y } = standings;
  const present = new Set(points.map(({ row }) => row.scheme));
  const common = schemes.slice(0, MOST_SCHEMES);
  const coloured = [...present].every((scheme) => common.includes(scheme))
    ? common
    : schemes.filter((scheme) => present.has(scheme)).slice(0, MOST_SCHEMES);
  const mark = ({ row }: Point): Mark => {
    const index = coloured.indexOf(row.scheme);
    const origin = row.origin === "measured" ? "" : `, ${row.origin}`;
    return {
      name:
        (index < 0 ? "others" : row.scheme) +
        origin +
        (isBelowLevel(row) ? ", below level" : "") +
        (row.retraction === null ? "" : ", retracted"),
      colour: index < 0 ? MOST_SCHEMES : index,
      shape: isBelowLevel(row) || row.retraction !== null ? "cross" : SHAPES[row.origin],
      hollow: row.origin !== "measured",
    };
  };
  const axis = ({ figure, log }: Axis): ScatterAxis => ({
    name: `${figure.label} (${unitOf(figure, standings.unit)})`,
    format: FORMATS[figure.kind],
    log,
  });
  const reading = (figure: Figure, value: number, row: Row): string =>
    `${figure.label}: ${FORMATS[figure.kind](value)} ${unitOf(figure, counterName(row.counter))}`;
  const several = new Set(points.map(({ row }) => row.implementation)).size > 1;
  const hasNamesake = (row: Row): boolean =>
    several && points.some((other) => other.row !== row && other.row.spec === row.spec);
  return {
    x: axis(x),
    y: axis(y),
    points,
    fronts,
    mark,
    label: ({ row }) =>
      row.spec +
      (hasNamesake(row) ? ` ${row.implementation}` : "") +
      (row.warnings.length ? " †" : "") +
      (row.caveats.length ? " ‡" : ""),
    describe: (point) => {
      const { row } = point;
      return [
        row.spec,
        `${row.implementation}, ${describeLevel(row)}`,
        reading(x.figure, point.x, row),
        reading(y.figure, point.y, row),
        `${humanise(row.origin)}: ${row.testbed}`,
        ...doubtsOf(row),
        ...row.warnings.map(({ id }) => `Warning: ${id}`),
      ];
    },
  };
}

/** Undefined where the plot has no front, or only one level. */
export function describeFronts({ points, fronts }: Standings): string | undefined {
  if (!fronts.length || points.every(({ row }) => row.level === points[0]?.row.level)) return;
  const levels = fronts.map(([point]) => point?.row.level ?? "none stated");
  return `${levels.length > 1 ? "Each" : "The"} front is of one security level: ${levels.join(", ")}.`;
}

export function describeDoubts({ points }: Standings): string | undefined {
  const count = points.filter(({ row }) => row.caveats.length).length;
  return count ? `‡ From a disturbed run, or flagged: ${counted(count, "point")}.` : undefined;
}

const MOST_NAMED = 6;

/** What a picture must say once it has left the page. */
export function pictureCaption(standings: Standings): string[] {
  const rows = standings.points.map(({ row }) => row);
  const compilers = new Set(rows.map(({ compiler }) => compiler ?? "unknown"));
  const warned = new Map<string, Set<string>>();
  for (const { spec, warnings } of rows) {
    for (const { id } of warnings) warned.set(id, (warned.get(id) ?? new Set()).add(spec));
  }
  return [
    describeRanking(standings),
    `Compiler: ${[...compilers].join("; ")}`,
    describeFronts(standings) ?? "",
    describeDoubts(standings) ?? "",
    ...[...warned].map(([id, specs]) => {
      const more = specs.size > MOST_NAMED ? ` and ${specs.size - MOST_NAMED} more` : "";
      return `† Warning "${id}": ${[...specs].slice(0, MOST_NAMED).join("; ")}${more}`;
    }),
  ];
}
