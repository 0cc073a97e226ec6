/** The comparison as it is shown, in files. Each says where and how its figures were obtained. */

import { ratioTo } from "../figures/analysis";
import { type Figure, FIGURES, fitsTls, FORMATS } from "../figures/catalogue";
import {
  counterName,
  describeLevel,
  describeRanking,
  doubtsOf,
  hasFailed,
  isBelowLevel,
  unitOf,
} from "../figures/rankings";
import type { Row } from "../figures/row";
import { formatRatio, UNKNOWN } from "../text/units";
import type { Standings } from "./standings";

type Cell = string | number | boolean | null | undefined;

/** Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const CSV_FACTS: Record<string, (row: Row) => Cell> = {
  spec: (row) => row.spec,
  implementation: (row) => row.implementation,
  level: (row) => row.level,
  meets_level: (row) => row.meets_level,
  status: (row) => row.status,
  origin: (row) => row.origin,
  source: (row) => row.source,
  from: (row) => row.from,
  testbed: (row) => row.testbed,
  counter: (row) => row.counter,
  counter_version: (row) => row.counterVersion,
  statistic: (row) => row.statistic,
  compiler: (row) => row.compiler,
  message_bytes: (row) => row.messageBytes,
  fits_tls: fitsTls,
  warnings: (row) => row.warnings.map(({ id }) => id).join(" "),
  notes: (row) => row.notes.join("; "),
  caveats: (row) => doubtsOf(row).join(" "),
};

function csvColumns(figure: Figure, withRatio: boolean) {
  const base = figure.key.replaceAll("-", "_");
  const name = base + { count: "", time: "_ns", bytes: "_bytes" }[figure.kind];
  const columns: [string, (row: Row, baseline?: Row) => Cell][] = [
    [name, (row) => figure.read(row)?.value],
  ];
  if (figure.kind === "count") {
    columns.push([`${base}_ci_low`, (row) => figure.read(row)?.interval?.[0]]);
    columns.push([`${base}_ci_high`, (row) => figure.read(row)?.interval?.[1]]);
  }
  if (withRatio) {
    columns.push([
      `${base}_ratio`,
      (row, baseline) => ratioTo(baseline && figure.read(baseline), figure.read(row))?.value,
    ]);
  }
  return columns;
}

/** Unrounded, one line for each row of every ranking. */
export function toCsv(rankings: readonly Standings[]): string {
  const withRatio = rankings.some(({ baseline }) => baseline);
  const columns: [string, (row: Row, baseline?: Row) => Cell][] = [
    ...Object.entries(CSV_FACTS),
    ...FIGURES.filter((figure) => rankings.some(({ figures }) => figures.includes(figure))).flatMap(
      (figure) => csvColumns(figure, withRatio),
    ),
  ];
  const lines = rankings.flatMap(({ entries, baseline }) =>
    entries.map(({ row }) => columns.map(([, read]) => csvCell(read(row, baseline)))),
  );
  return [columns.map(([name]) => name), ...lines].map((line) => `${line.join()}\r\n`).join("");
}

interface Sheet {
  caption: string;
  header: string[];
  /** The columns before this one hold text, and the rest figures. */
  firstFigure: number;
  lines: string[][];
  notes: string[];
}

function figureText(figure: Figure, row: Row, baseline: Row | undefined): string {
  const estimate = figure.read(row);
  const text = FORMATS[figure.kind](estimate?.value);
  const ratio = row !== baseline && ratioTo(baseline && figure.read(baseline), estimate);
  return ratio ? `${text} (${ratio.withinNoise ? "≈" : ""}${formatRatio(ratio.value)})` : text;
}

function toSheet(standings: Standings, withTls: boolean): Sheet {
  const { entries, rows, figures, baseline } = standings;
  const distinct = (values: (string | null)[]): string[] => [
    ...new Set(values.filter((value) => value !== null)),
  ];
  const remarksOf = (row: Row): string[] => [
    ...(isBelowLevel(row) ? ["Below the security level that it aims at."] : []),
    ...row.warnings.map(({ text }) => text),
    ...doubtsOf(row),
    ...row.notes,
  ];
  const remarks = distinct(entries.flatMap(({ row }) => remarksOf(row)));
  const compilers = distinct(rows.map((row) => row.compiler));
  const texts: [string, (row: Row) => string][] = [
    ["Set", (row) => row.spec],
    ["Implementation", (row) => row.implementation],
    ["Security", describeLevel],
  ];
  if (standings.origin === "mixed") {
    texts.push(["Testbed", (row) => `${row.testbed} (${row.source ?? row.origin})`]);
    texts.push(["Counter", (row) => counterName(row.counter)]);
  }
  if (rows.some((row) => row.from)) texts.push(["From", (row) => row.from ?? UNKNOWN]);
  if (compilers.length > 1) texts.push(["Compiler", (row) => row.compiler ?? UNKNOWN]);
  if (rows.some(hasFailed)) texts.push(["Status", (row) => row.status ?? UNKNOWN]);
  if (withTls) texts.push(["Fits TLS", (row) => fitsTls(row) ?? UNKNOWN]);
  if (remarks.length) {
    const numbers = (row: Row): number[] => remarksOf(row).map((text) => remarks.indexOf(text) + 1);
    texts.push(["Notes", (row) => numbers(row).join(", ")]);
  }
  const ratios = baseline
    ? ` Ratios are to ${baseline.spec} (${baseline.implementation}); ≈ marks overlapping 95% intervals.`
    : "";
  return {
    caption:
      `${describeRanking(standings)}. ` +
      `Compiler: ${compilers.join("; ") || "unknown"}.${ratios}`,
    header: [
      ...texts.map(([label]) => label),
      ...figures.map((figure) => `${figure.label} (${unitOf(figure, standings.unit)})`),
    ],
    firstFigure: texts.length,
    lines: entries.map(({ row }) => [
      ...texts.map(([, read]) => read(row)),
      ...figures.map((figure) => figureText(figure, row, baseline)),
    ]),
    notes: remarks,
  };
}

const markdownText = (text: string): string =>
  text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&~$#]/g, "\\$&");

export function toMarkdown(rankings: readonly Standings[], withTls: boolean): string {
  const line = (cells: string[]): string => `| ${cells.map(markdownText).join(" | ")} |\n`;
  return rankings
    .map((standings) => {
      const { caption, header, firstFigure, lines, notes } = toSheet(standings, withTls);
      const rule = line(header.map((_, index) => (index < firstFigure ? "---" : "---:")));
      const table = line(header) + rule + lines.map(line).join("");
      const list = notes.map((note, index) => `${index + 1}. ${markdownText(note)}\n`).join("");
      return [`${markdownText(caption)}\n`, table, list].filter(Boolean).join("\n");
    })
    .join("\n");
}

const LATEX_SYMBOLS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // At the start of a line these would be read as arguments of the \\ before them.
  "[": "{[}",
  "*": "{*}",
  µ: "$\\mu$",
  τ: "$\\tau$",
  "×": "$\\times$",
  "≈": "$\\approx$",
  "·": "$\\cdot$",
  "–": "--",
};

/** pdfLaTeX stops at a character that it has no glyph for, so those are spelt as code points. */
function latexText(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\~^<>|[*#$%&_{}]|[^ -~]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (character in LATEX_SYMBOLS) return LATEX_SYMBOLS[character] ?? "";
    if ("#$%&_{}".includes(character)) return `\\${character}`;
    if (/[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]/.test(character)) return character;
    return `(U+${code.toString(16).toUpperCase().padStart(4, "0")})`;
  });
}

export function toLatex(rankings: readonly Standings[], withTls: boolean): string {
  const line = (cells: string[]): string => `      ${cells.map(latexText).join(" & ")} \\\\`;
  const tables = rankings.flatMap((standings) => {
    const { caption, header, firstFigure, lines, notes } = toSheet(standings, withTls);
    return [
      "\\begin{table}",
      `  \\caption{${latexText(caption)}}`,
      "  \\resizebox{\\linewidth}{!}{%",
      `    \\begin{tabular}{${"l".repeat(firstFigure).padEnd(header.length, "r")}}`,
      ...["      \\toprule", line(header), "      \\midrule", ...lines.map(line)],
      "      \\bottomrule",
      "    \\end{tabular}}",
      ...notes.map((note, index) => `  \\par{\\footnotesize (${index + 1}) ${latexText(note)}}`),
      "\\end{table}",
    ];
  });
  return ["% Needs \\usepackage{booktabs,graphicx}.", ...tables, ""].join("\n");
}
