import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { Page } from "../components/layout";
import { useQueryState } from "../shell/useQueryState";
import { one } from "../text/query";
import { Batch } from "./Batch";
import { Designer } from "./Designer";
import { Explorer } from "./Explorer";

const MODES = [
  { mode: undefined, label: "Parameters" },
  { mode: "explore", label: "Explore" },
  { mode: "list", label: "List or file" },
];

export function DesignPage(): ReactNode {
  const [query] = useQueryState();
  const mode = one(query.mode);
  return (
    <Page
      title="Design"
      lead="Vary a set, see its size and security at once, and have it measured."
    >
      <nav className="tabs" aria-label="Ways to choose sets">
        {MODES.map((each) => (
          <Link
            key={each.label}
            to="/design"
            search={{ ...query, mode: each.mode }}
            activeOptions={{ explicitUndefined: true }}
          >
            {each.label}
          </Link>
        ))}
      </nav>
      {mode === "list" ? <Batch /> : mode === "explore" ? <Explorer /> : <Designer />}
    </Page>
  );
}
