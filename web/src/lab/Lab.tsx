import { Link, Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { Page } from "../components/layout";

export function Lab(): ReactNode {
  return (
    <Page
      title="Lab"
      lead="The machines that measure, the work that waits, and who may ask for it."
    >
      <nav className="tabs" aria-label="Lab">
        <Link to="/lab" activeOptions={{ exact: true, includeSearch: false }}>
          Agents
        </Link>
        <Link to="/lab/queue">Queue</Link>
        <Link to="/lab/engines">Engines</Link>
        <Link to="/lab/imports">Imports</Link>
        <Link to="/lab/retractions">Retractions</Link>
        <Link to="/lab/tokens">Tokens</Link>
      </nav>
      <Outlet />
    </Page>
  );
}
