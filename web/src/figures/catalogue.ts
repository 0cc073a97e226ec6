/** Every figure that can be a column or an axis. For all of them, less is better. */

import { formatCount, formatRatio, formatTime, formatWhole, UNKNOWN } from "../text/units";
import { type Estimate, OPERATION_LABELS, OPERATIONS, type OperationName, type Row } from "./row";

/** A count is in the unit of its row's counter. */
export type FigureKind = "count" | "time" | "bytes" | "ratio";

export interface Figure {
  key: string;
  label: string;
  kind: FigureKind;
  group: "Size" | "Speed" | "Time" | "Memory";
  explanation?: string;
  read: (row: Row) => Estimate | undefined;
}

export const FORMATS: Record<FigureKind, (value: number | null | undefined) => string> = {
  count: formatCount,
  time: formatTime,
  bytes: formatWhole,
  ratio: (value) => (value == null ? UNKNOWN : formatRatio(value)),
};

const exact = (value: number | null | undefined): Estimate | undefined =>
  value == null ? undefined : { value, exact: true };

/** A figure that varies from run to run, by an amount that is not known. */
const inexact = (value: number | null | undefined): Estimate | undefined =>
  value == null ? undefined : { value };

/** Adding the ends of the intervals errs on the wide side, since the noise of terms partly cancels. */
function sum(...terms: (Estimate | undefined)[]): Estimate | undefined {
  let [value, low, high] = [0, 0, 0];
  for (const term of terms) {
    if (!term) return undefined;
    value += term.value;
    low += term.interval?.[0] ?? NaN;
    high += term.interval?.[1] ?? NaN;
  }
  return Number.isNaN(low)
    ? { value, samples: terms[0]?.samples }
    : { value, interval: [low, high] };
}

function keysAndSignatures(row: Row, keys: number, signatures: number): Estimate | undefined {
  const { publicKeyBytes, signature } = row;
  if (publicKeyBytes === null || !signature) return undefined;
  const total = (size: number): number => keys * publicKeyBytes + signatures * size;
  const { value, interval } = signature.mean;
  return {
    ...signature.mean,
    value: total(value),
    interval: interval && [total(interval[0]), total(interval[1])],
  };
}

/** The largest of our samples is the largest of all only where they do not vary. */
const isMaximumKnown = (size: Row["signature"]): boolean =>
  size?.deviation === undefined || size.deviation === 0;

function family(group: Figure["group"], kind: FigureKind) {
  return (key: string, label: string, read: Figure["read"], explanation?: string): Figure => ({
    key,
    label,
    kind,
    group,
    read,
    explanation,
  });
}
const size = family("Size", "bytes");
const speed = family("Speed", "count");
const time = family("Time", "time");
const memory = family("Memory", "bytes");

const countOf = (name: OperationName) => (row: Row) => row.operations[name]?.count;
const timeOf = (name: OperationName) => (row: Row) => inexact(row.operations[name]?.nanoseconds);

export const SIGNATURE = size(
  "signature",
  "Signature",
  (row) => row.signature?.mean,
  "The mean where it was measured here, else the size that the source gives.",
);
export const SIGN = speed("sign", "Sign", countOf("sign"));

export const provingOf = ({ operations }: Row) => operations.sign ?? operations.prover;
export const OVERHEAD = family("Speed", "ratio")(
  "masking-overhead",
  "Masking overhead",
  (row) => inexact(row.masking?.overhead),
  "The cost of signing over that of the unmasked implementation, measured in the same way.",
);
export const RANDOM_BYTES = size(
  "random",
  "Randomness",
  (row) => exact(provingOf(row)?.randomBytes),
  "What one signature draws: the signer's coins and any masks.",
);

export const FIGURES: readonly Figure[] = [
  size("public-key", "Public key", (row) => exact(row.publicKeyBytes)),
  size("secret-key", "Secret key", (row) => exact(row.secretKeyBytes)),
  SIGNATURE,
  size(
    "signature-max",
    "Largest signature",
    ({ signature }) => (isMaximumKnown(signature) ? exact : inexact)(signature?.max),
    "Of those seen here, else the maximum that the source gives.",
  ),
  size("key-and-signature", "Public key + signature", (row) => keysAndSignatures(row, 1, 1)),
  size(
    "tls-handshake",
    "TLS handshake",
    (row) => keysAndSignatures(row, 2, 3),
    "Two certificates and the handshake's own signature: 2 public keys and 3 mean signatures.",
  ),
  size("exchanged", "Exchanged", (row) => row.exchanged?.mean, "All moves of an identification."),
  RANDOM_BYTES,
  ...OPERATIONS.map((name) =>
    name === "sign" ? SIGN : speed(name, OPERATION_LABELS[name], countOf(name)),
  ),
  speed("sign-and-verify", "Sign + verify", (row) =>
    sum(countOf("sign")(row), countOf("verify")(row)),
  ),
  OVERHEAD,
  ...OPERATIONS.map((name) => time(`${name}-time`, `${OPERATION_LABELS[name]} time`, timeOf(name))),
  time("sign-and-verify-time", "Sign + verify time", (row) =>
    sum(timeOf("sign")(row), timeOf("verify")(row)),
  ),
  ...OPERATIONS.flatMap((name) => [
    memory(`${name}-stack`, `${OPERATION_LABELS[name]} stack`, (row) =>
      exact(row.operations[name]?.stackBytes),
    ),
    memory(`${name}-heap`, `${OPERATION_LABELS[name]} heap`, (row) =>
      exact(row.operations[name]?.heapBytes),
    ),
  ]),
  ...(["sign", "verify"] as const).map((name) =>
    memory(
      `${name}-peak`,
      `${OPERATION_LABELS[name]} peak memory`,
      (row) => exact(row.operations[name]?.peakMemoryBytes),
      "From sources that do not tell stack from heap.",
    ),
  ),
  memory("static", "Static data", (row) => exact(row.staticBytes)),
  memory(
    "code",
    "Code",
    (row) => exact(row.codeBytes),
    "Text and constants. Ours include hashing; pqm4's do not.",
  ),
];

const BY_KEY = new Map(FIGURES.map((figure) => [figure.key, figure]));

export function findFigure(key: string | undefined): Figure | undefined {
  return BY_KEY.get(key ?? "");
}

export function hasFigure(rows: readonly Row[], figure: Figure): boolean {
  return rows.some((row) => figure.read(row));
}

/** A source that gives only times is shown in times, under that name: cycles are never derived. */
export function available(figure: Figure, rows: readonly Row[]): Figure {
  const inTime = findFigure(`${figure.key}-time`);
  return inTime && !hasFigure(rows, figure) && hasFigure(rows, inTime) ? inTime : figure;
}

const USUAL = ["public-key", "signature", "exchanged", ...OPERATIONS]
  .concat("sign-time", "verify-time", "sign-stack", "sign-heap", "sign-peak")
  .flatMap((key) => findFigure(key) ?? []);

/** The columns of a table whose reader has chosen none. */
export function usualFigures(rows: readonly Row[]): Figure[] {
  const wanted = new Set(USUAL.map((figure) => available(figure, rows)));
  if (rows.some(({ masking }) => masking)) wanted.add(OVERHEAD).add(RANDOM_BYTES);
  return FIGURES.filter((figure) => wanted.has(figure) && hasFigure(rows, figure));
}

const TLS_SIGNATURE_LIMIT = 65_535;
const SAFE_DEVIATIONS = 6;

/** Neither a mean nor a few samples close under the limit show that all signatures fit. */
export function fitsTls({ signature }: Row): "yes" | "marginal" | "not always" | "no" | undefined {
  if (!signature) return undefined;
  const { min, max, mean, deviation } = signature;
  if (max != null && max <= TLS_SIGNATURE_LIMIT) {
    // One sample tells nothing of the others.
    if (deviation === null) return undefined;
    const reach = mean.value + SAFE_DEVIATIONS * (deviation ?? 0);
    return reach <= TLS_SIGNATURE_LIMIT ? "yes" : "marginal";
  }
  if ((min ?? mean.value) > TLS_SIGNATURE_LIMIT) return "no";
  return max != null || mean.value > TLS_SIGNATURE_LIMIT ? "not always" : undefined;
}
