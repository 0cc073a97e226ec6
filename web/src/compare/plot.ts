import type { Mark, Scatter, ScatterAxis } from "../charts/scatter";
import { graveCaveats, type Row } from "../figures/row";
import {
  formatCount,
  formatRatio,
  formatTime,
  formatWhole,
  humanise,
  naturalOrder,
} from "../text/units";
import { type Axis, type Point, rankingOf, type Standings } from "./standings";
import { FACETS } from "./view";

const SHAPES = { measured: "circle", imported: "rect", published: "diamond" } as const;
const PLACINGS = { always: "", "on-request": ", below level", never: ", not ranked" };
const TICKS = {
  count: formatCount,
  time: formatTime,
  bytes: formatWhole,
  kilobytes: formatWhole,
  instructions: formatCount,
  ratio: formatRatio,
  number: formatWhole,
};
// The legend and the palette have room for this many.
const MOST_SCHEMES = 6;

const schemeOf = FACETS.scheme.read;

/** Colours are few: our own schemes get them first, then measured ones that have a level. */
export function schemesByColour(rows: readonly Row[]): string[] {
  const measured = rows.filter(({ origin }) => origin === "measured");
  const levelled = measured.filter(({ level }) => level !== null);
  const ours = levelled.filter(({ verdict }) => verdict !== "claimed");
  const groups = [ours, levelled, measured, rows.filter(({ linked }) => linked), rows];
  return [...new Set(groups.flatMap((some) => some.map(schemeOf).sort(naturalOrder)))];
}

/** Only rows of several rankings can have the same label. */
export function nameIn(standings: Standings, row: Row): string {
  const ranking = standings.origin === "mixed" && rankingOf(standings, row);
  return ranking ? `${row.label} on ${ranking.title}` : row.label;
}

/** Schemes take colours in the order of `schemes`, so that a filter repaints nothing. */
export function toScatter(standings: Standings, schemes: readonly string[]): Scatter<Point> {
  const { points, fronts, x, y } = standings;
  const present = new Set(points.map(({ row }) => schemeOf(row)));
  const common = schemes.slice(0, MOST_SCHEMES);
  const coloured = [...present].every((scheme) => common.includes(scheme))
    ? common
    : schemes.filter((scheme) => present.has(scheme)).slice(0, MOST_SCHEMES);
  const mark = ({ row }: Point): Mark => {
    const index = coloured.indexOf(schemeOf(row));
    const origin = row.origin === "measured" ? "" : `, ${row.origin}`;
    return {
      name: (coloured[index] ?? "others") + origin + PLACINGS[row.placing],
      colour: index < 0 ? MOST_SCHEMES : index,
      shape: row.placing === "always" ? SHAPES[row.origin] : "cross",
      hollow: row.origin !== "measured",
    };
  };
  const axis = ({ figure, log }: Axis): ScatterAxis => ({
    name: `${figure.label} (${figure.unit ?? standings.unit})`,
    format: TICKS[figure.quantity],
    log,
  });
  const hasNamesake = (row: Row): boolean =>
    points.some((other) => other.row !== row && other.row.spec === row.spec);
  return {
    x: axis(x),
    y: axis(y),
    points,
    fronts,
    mark,
    label: ({ row }) =>
      (standings.names.get(row.series) ?? (hasNamesake(row) ? nameIn(standings, row) : row.spec)) +
      (row.warnings.length ? " †" : "") +
      (graveCaveats(row).length ? " ‡" : ""),
    describe: ({ row }) => {
      const { title, unit } = rankingOf(standings, row) ?? standings;
      return [
        row.label,
        `Level: ${row.level_text}`,
        ...[x.figure, y.figure].map(
          (each) => `${each.label}: ${row.figures[each.key]?.text ?? ""} ${each.unit ?? unit}`,
        ),
        `${humanise(row.origin)}: ${title}`,
        ...row.caveats.map(({ text }) => text),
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

const MOST_NAMED = 6;

/** A line for each remark, with the first few of those that it is made of. */
function listed(remarks: [remark: string, name: string][]): string[] {
  const named = new Map<string, Set<string>>();
  for (const [remark, name] of remarks)
    named.set(remark, (named.get(remark) ?? new Set()).add(name));
  return [...named].map(([remark, names]) => {
    const more = names.size > MOST_NAMED ? ` and ${names.size - MOST_NAMED} more` : "";
    return `${remark}: ${[...names].slice(0, MOST_NAMED).join("; ")}${more}.`;
  });
}

export function describeCaveats(standings: Standings): string[] {
  return listed(
    standings.points.flatMap(({ row }) =>
      graveCaveats(row).map(({ label }): [string, string] => [
        `‡ ${label}`,
        nameIn(standings, row),
      ]),
    ),
  );
}

/** What a table has a column for, and a point does not show. */
function describeTrait(rows: Row[], title: string, key: "implementation" | "level"): string[] {
  const first = rows[0]?.[key];
  if (rows.every((row) => row[key] === first)) return first ? [`${title}: ${first}.`] : [];
  return listed(rows.map((row) => [`${title} ${row[key] ?? "not stated"}`, row.spec]));
}

/** What a picture must say once it has left the page. */
export function pictureCaption(standings: Standings): string[] {
  const rows = standings.points.map(({ row }) => row);
  const compilers = new Set(rows.map(({ compiler }) => compiler ?? "unknown"));
  return [
    ...[...(standings.origin === "mixed" ? [standings] : []), ...standings.rankings].map(
      ({ title, origin, description, conditions }) =>
        `${title} (${origin}): ${[description, conditions].filter(Boolean).join(" · ")}`,
    ),
    `Compiler: ${[...compilers].join("; ")}`,
    ...describeTrait(rows, "Implementation", "implementation"),
    ...describeTrait(rows, "Intended level", "level"),
    ...listed(
      rows.flatMap((row): [string, string][] => {
        const name = standings.names.get(row.series);
        return name ? [["Labels", `${name} is ${row.label}`]] : [];
      }),
    ),
    describeFronts(standings) ?? "",
    ...describeCaveats(standings),
    ...listed(
      rows.flatMap(({ spec, warnings }) =>
        warnings.map(({ id }): [string, string] => [`† Warning "${id}"`, spec]),
      ),
    ),
  ];
}
