import { Link, Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { Page } from "../components/layout";

export function Nightly(): ReactNode {
  return (
    <Page title="Nightly" lead="Suites measured on a repository’s latest commit, and what changed.">
      <nav className="tabs" aria-label="Nightly">
        <Link to="/nightly" activeOptions={{ exact: true, includeSearch: false }}>
          Runs
        </Link>
        <Link to="/nightly/alerts">Alerts</Link>
        <Link to="/nightly/schedules">Schedules</Link>
        <Link to="/nightly/webhooks">Webhooks</Link>
      </nav>
      <Outlet />
    </Page>
  );
}
