/** The comparison as it is shown, in plain cells. The server writes the files from them. */

import type { Schemas } from "../api/client";
import { describeMargin } from "../figures/analysis";
import { type Figure, FIGURES, fitsTls, FORMATS } from "../figures/catalogue";
import {
  describeCounting,
  describeLevel,
  describeRanking,
  doubtsOf,
  hasFailed,
  nameOf,
  unitOf,
} from "../figures/rankings";
import { type Ratio, ratioTo } from "../figures/ratios";
import type { Row } from "../figures/row";
import { formatRatio, UNKNOWN } from "../text/units";
import type { Entry, Standings } from "./standings";

type Cell = string | number | null;
type CsvColumn = [title: string, read: (entry: Entry, ranking: Standings) => Cell | undefined];

const FACTS: Record<string, (row: Row) => Cell | undefined> = {
  spec: (row) => row.spec,
  implementation: (row) => row.implementation,
  level: (row) => row.level,
  meets_level: (row) => row.meets_level?.toString(),
  status: (row) => row.status,
  origin: (row) => row.origin,
  source: (row) => row.source,
  from: (row) => row.from,
  testbed: (row) => row.testbed,
  description: (row) => row.testbedDescription,
  counter: (row) => row.counter,
  counter_version: (row) => row.counterVersion,
  statistic: (row) => row.statistic,
  compiler: (row) => row.compiler,
  message_bytes: (row) => row.messageBytes,
  fits_tls: fitsTls,
  superseded: (row) => row.superseded?.toString(),
  warnings: (row) => row.warnings.map(({ id }) => id).join(" "),
  notes: (row) => row.notes.join(" "),
  caveats: (row) => doubtsOf(row).join(" "),
};

/** A filter may have hidden the baseline's own line. */
const BASELINE: CsvColumn = ["baseline", (_, { baseline }) => baseline && nameOf(baseline)];

const SUFFIXES: Partial<Record<Figure["kind"], string>> = { time: "_ns", bytes: "_bytes" };

function csvColumns(figure: Figure, rankings: readonly Standings[]): CsvColumn[] {
  const base = figure.key.replaceAll("-", "_");
  const columns: CsvColumn[] = [
    [base + (SUFFIXES[figure.kind] ?? ""), ({ row }) => figure.read(row)?.value],
  ];
  if (rankings.some(({ rows }) => rows.some((row) => figure.read(row)?.interval))) {
    columns.push([`${base}_ci_low`, ({ row }) => figure.read(row)?.interval?.[0]]);
    columns.push([`${base}_ci_high`, ({ row }) => figure.read(row)?.interval?.[1]]);
  }
  if (rankings.some(({ baseline }) => baseline)) {
    columns.push([
      `${base}_ratio`,
      ({ row }, { baseline }) => ratioTo(baseline, row, figure)?.value,
    ]);
  }
  return columns;
}

/** Titles, then one unrounded line for each row of every ranking. */
export function toLines(rankings: readonly Standings[]): Cell[][] {
  const shown = FIGURES.filter((each) => rankings.some(({ figures }) => figures.includes(each)));
  const columns: CsvColumn[] = [
    ["ranking", (_, ranking) => rankings.indexOf(ranking) + 1],
    ["place", ({ place }) => place],
    ...Object.entries(FACTS).map(([title, read]): CsvColumn => [title, ({ row }) => read(row)]),
    ...(rankings.some(({ baseline }) => baseline) ? [BASELINE] : []),
    ...shown.flatMap((figure) => csvColumns(figure, rankings)),
  ];
  const lines = rankings.flatMap((ranking) =>
    ranking.entries.map((entry) => columns.map(([, read]) => read(entry, ranking) ?? null)),
  );
  return [columns.map(([title]) => title), ...lines];
}

const ratioText = ({ value, verdict }: Ratio): string =>
  `(${verdict === "noise" ? "≈" : ""}${formatRatio(value)}${verdict === "unknown" ? "?" : ""})`;

function figureText(figure: Figure, row: Row, baseline: Row | undefined): string {
  const estimate = figure.read(row);
  const ratio = row !== baseline && ratioTo(baseline, row, figure);
  return [
    FORMATS[figure.kind](estimate?.value),
    estimate && describeMargin(estimate),
    ratio && ratioText(ratio),
  ]
    .filter(Boolean)
    .join(" ");
}

export function toTable(standings: Standings, withTls: boolean): Schemas["Table"] {
  const { entries, rows, figures, baseline } = standings;
  const compilers = [...new Set(rows.map(({ compiler }) => compiler ?? "unknown"))];
  const labels: [string, (entry: Entry) => string][] = [
    ["#", ({ place }) => String(place ?? UNKNOWN)],
    ["Set", ({ row }) => row.spec],
    ["Implementation", ({ row }) => row.implementation],
    ["Security", ({ row }) => describeLevel(row)],
  ];
  if (standings.origin === "mixed") {
    labels.push(["Testbed", ({ row }) => `${row.testbed} (${row.source ?? row.origin})`]);
    labels.push(["Counter", ({ row }) => describeCounting(row)]);
  }
  if (rows.some((row) => row.from)) labels.push(["From", ({ row }) => row.from ?? UNKNOWN]);
  if (compilers.length > 1) labels.push(["Compiler", ({ row }) => row.compiler ?? UNKNOWN]);
  if (withTls) labels.push(["Fits TLS", ({ row }) => fitsTls(row) ?? UNKNOWN]);
  const placedBy = FIGURES.find(({ key }) => key === standings.sort.column);
  const caption = [
    `${describeRanking(standings)}.`,
    `Compiler: ${compilers.join("; ")}.`,
    placedBy && `Places are by: ${placedBy.label}.`,
    figures.some(({ read }) => rows.some((row) => read(row)?.interval)) &&
      "Percentages are 95% confidence intervals.",
    figures.some(({ read }) => rows.some((row) => read(row)?.samples)) &&
      "n is the number of samples, where too few for an interval.",
    baseline &&
      `Ratios are to ${nameOf(baseline)}; ≈ marks overlapping intervals, and ? a missing one or a doubtful figure.`,
  ];
  return {
    caption: caption.filter(Boolean).join(" "),
    label_titles: labels.map(([title]) => title),
    figure_titles: figures.map((figure) => `${figure.label} (${unitOf(figure, standings.unit)})`),
    rows: entries.map((entry) => {
      const { row } = entry;
      return {
        labels: labels.map(([, read]) => read(entry)),
        figures: figures.map((figure) => figureText(figure, row, baseline)),
        remarks: [hasFailed(row) && row.status, row.superseded && "superseded"].filter(
          (remark) => typeof remark === "string",
        ),
        footnotes: [...row.warnings.map(({ text }) => text), ...doubtsOf(row), ...row.notes],
      };
    }),
  };
}
