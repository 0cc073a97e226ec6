import type { Schemas } from "../api/client";
import { OPERATION_LABELS, OPERATIONS, type OperationName } from "../figures/row";

export type Result = Schemas["StoredResult"];
export type NamedOperation<Figures = Schemas["Operation"]> = Figures & {
  name: OperationName;
  label: string;
};

export function operationsOf<Figures extends object>(result: {
  operations: Record<string, Figures>;
}): NamedOperation<Figures>[] {
  return OPERATIONS.flatMap((name) => {
    const operation = result.operations[name];
    return operation ? { ...operation, name, label: OPERATION_LABELS[name] } : [];
  });
}
