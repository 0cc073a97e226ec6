/** One line of a comparison, in the same shape whether it was measured, imported or published. */

export const OPERATIONS = ["keygen", "sign", "verify", "prover", "verifier"] as const;
export type OperationName = (typeof OPERATIONS)[number];
export type Origin = "measured" | "imported" | "published";

export const OPERATION_LABELS: Record<OperationName, string> = {
  keygen: "Keygen",
  sign: "Sign",
  verify: "Verify",
  prover: "Prover",
  verifier: "Verifier",
};

/** A value, with its 95% confidence interval where there is one. */
export interface Estimate {
  value: number;
  interval?: readonly [number, number];
  /** How many samples it rests on, where they were too few for an interval. */
  samples?: number;
  /** Measuring again would give the same value, so it needs no interval. */
  exact?: boolean;
}

export interface OperationFigures {
  count?: Estimate;
  nanoseconds?: number | null;
  stackBytes?: number | null;
  heapBytes?: number | null;
  peakMemoryBytes?: number | null;
  randomBytes?: number | null;
  /** As a source prints it, without saying whether its KB is 1000 or 1024 bytes. */
  randomKilobytes?: number | null;
}

export interface SizeFigures {
  mean: Estimate;
  min?: number | null;
  max?: number | null;
  /** Given where `max` is only the largest of our samples, and null where there was just one. */
  deviation?: number | null;
}

export interface MaskingFigures {
  /** Our implementation: the row's own, or the one that masks in the same way as a paper's. */
  variant: string;
  /** What a measured row's overhead is taken against. A paper's is against its own code. */
  against: string | null;
  /** The cost of signing over that of the unmasked code, where both are known. */
  overhead: number | null;
}

export interface SetFacts {
  spec: string;
  level: number | null;
  /** Null where the level is only its authors' claim. */
  meets_level: boolean | null;
  superseded?: boolean;
  warnings: readonly { id: string; text: string }[];
}

/** Figures with no platform may each be from another machine. */
export const UNKNOWN_TESTBED = "platform not stated";

export interface Row extends SetFacts {
  /** Names these very figures for good. */
  id: string;
  /** Stays the same when the row is measured again. */
  series: string;
  /** Whether `spec` is a set that this service knows, and so has a page. */
  linked: boolean;
  scheme: string;
  implementation: string;
  origin: Origin;
  /** Null for figures that did not pass through our gate. */
  status: string | null;
  target: string | null;
  testbed: string;
  /** What the testbed is or, for a paper, its citation. */
  testbedDescription: string;
  counter: string | null;
  counterVersion: string | null;
  messageBytes: number | null;
  compiler: string | null;
  /** What its timings are of their samples: medians, means, or unknown. */
  statistic: string | null;
  /** Where a figure that was not measured here comes from. */
  source: string | null;
  /** What tells it from its namesakes: a paper's table, or the git ref that a schedule tracks. */
  from: string | null;
  /** What else the source says of it. */
  notes: string[];
  /** Why an admin withdrew it. Only pinned links still show such a row. */
  retraction: string | null;
  /** Reasons to doubt its figures, such as a disturbed run or a misprint. */
  caveats: string[];
  publicKeyBytes: number | null;
  secretKeyBytes: number | null;
  signature: SizeFigures | null;
  exchanged: SizeFigures | null;
  codeBytes: number | null;
  staticBytes: number | null;
  masking?: MaskingFigures;
  operations: Partial<Record<OperationName, OperationFigures>>;
}
