import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { Bars, Card } from "../components/layout";
import { formatShare, formatWhole, humanise } from "../text/units";
import { operationsOf, type Result } from "./operations";

export function Phases({ result }: { result: Result }): ReactNode {
  const profiled = operationsOf(result).flatMap(({ label, profile }) =>
    profile ? { label, ...profile } : [],
  );
  const { spec, target, implementation } = result;
  return (
    <Card
      title="Time by phase"
      lead={
        profiled.length > 0 && "Shares of each operation, from a build apart from the timed one."
      }
    >
      {profiled.map(({ label, phases, hashing_share, permutations }) => (
        <div key={label} className="stack tight">
          <h3>{label}</h3>
          <p className="muted small">
            {hashing_share !== null && `Hashing takes ${formatShare(hashing_share)}. `}
            {permutations !== null && `Permutations: ${formatWhole(permutations)}.`}
          </p>
          {Object.keys(phases).length > 1 && (
            <Bars
              bars={Object.entries(phases)
                .sort(([, a], [, b]) => b - a)
                .map(([name, share]) => ({
                  label: humanise(name),
                  share,
                  text: formatShare(share),
                }))}
            />
          )}
        </div>
      ))}
      {!profiled.length && (
        <p className="muted">
          This result has no profile.{" "}
          <Link to="/design" search={{ spec, target, implementation, profile: "yes" }}>
            Measure it with one
          </Link>
          .
        </p>
      )}
    </Card>
  );
}
