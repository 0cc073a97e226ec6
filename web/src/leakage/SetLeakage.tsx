import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { setQuery } from "../api/queries";
import { Card } from "../components/layout";
import { AssessmentTable } from "./AssessmentTable";

/** Shown on the page of a set that has a masked implementation. */
export function SetLeakage({ spec }: { spec: string }): ReactNode {
  const implementations = useQuery(setQuery(spec)).data?.implementations ?? [];
  if (!implementations.some(({ unmasked }) => unmasked.length)) return null;
  return (
    <Card
      title="Leakage"
      lead="Simulated on an emulated board, and no evidence about a physical chip."
      actions={
        <Link to="/leakage" search={{ spec }} className="button">
          Assess it
        </Link>
      }
    >
      <AssessmentTable
        spec={spec}
        empty={
          <p className="muted">
            This very set has not been assessed. Assessments are often of a set with M and tau cut
            down; <Link to="/leakage">see them all</Link>.
          </p>
        }
      />
    </Card>
  );
}
