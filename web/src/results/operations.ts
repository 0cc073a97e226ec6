import type { Schemas } from "../api/client";
import { humanise } from "../text/units";

const OPERATIONS = ["keygen", "sign", "verify", "prover", "verifier"] as const;

export type Result = Schemas["StoredResult"];

/** In plain words where the answer has them, as that on a single result does. */
export const testbedOf = (result: Result & { testbed_title?: string }): string =>
  result.testbed_title ?? result.testbed;

export type NamedOperation<Figures = Schemas["Operation"]> = Figures & {
  name: (typeof OPERATIONS)[number];
  label: string;
};

export function operationsOf<Figures extends object>(result: {
  operations: Record<string, Figures>;
}): NamedOperation<Figures>[] {
  return OPERATIONS.flatMap((name) => {
    const operation = result.operations[name];
    return operation ? { ...operation, name, label: humanise(name) } : [];
  });
}
