import type { Schemas } from "../api/client";
import { OPERATION_LABELS, OPERATIONS, type OperationName } from "../figures/row";

export type Result = Schemas["StoredResult"];
export type NamedOperation = Schemas["Operation"] & { name: OperationName; label: string };

export function operationsOf(result: Result): NamedOperation[] {
  return OPERATIONS.flatMap((name) => {
    const operation = result.operations[name];
    return operation ? { ...operation, name, label: OPERATION_LABELS[name] } : [];
  });
}
