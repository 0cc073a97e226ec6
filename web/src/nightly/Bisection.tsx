import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { type Column, DataTable } from "../components/DataTable";
import { Badge, Card, Notice } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { counted, formatChange, formatShare } from "../text/units";
import { ShortCommit } from "./parts";

// In a longer range, only the commits that were tried say anything.
const MOST_LISTED = 30;

const CONTRIBUTION_COLUMNS: Column<Schemas["Contribution"]>[] = [
  {
    id: "commit",
    label: "Moved by",
    lead: true,
    cell: ({ commit, subject, among }) => (
      <>
        <ShortCommit commit={commit} /> {subject}
        {among > 1 && <span className="under">or {counted(among - 1, "commit")} before it</span>}
      </>
    ),
  },
  { id: "change", label: "Change", numeric: true, cell: ({ change }) => formatChange(change) },
  { id: "share", label: "Share", numeric: true, cell: ({ share }) => formatShare(share) },
];

export function Bisection({ bisection }: { bisection: Schemas["Bisection"] }): ReactNode {
  const { state, detail, commits, suspects, culprit, label, spec, testbed, target } = bisection;
  const suspected = new Set(suspects.map(({ commit }) => commit));
  const columns: Column<Schemas["BisectionCommit"]>[] = [
    {
      id: "commit",
      label: "Commit",
      lead: true,
      cell: (each) => (
        <>
          <ShortCommit commit={each.commit} /> {each.subject}
        </>
      ),
    },
    {
      id: "verdict",
      label: "Verdict",
      cell: ({ commit, verdict, detail }) => (
        <>
          {verdict && <StatusBadge status={verdict} />}{" "}
          {suspected.has(commit) && <Badge tone="warn">{culprit ? "culprit" : "suspect"}</Badge>}
          <span className="under">{detail}</span>
        </>
      ),
    },
    {
      id: "change",
      label: "Change",
      unit: "from the first commit",
      numeric: true,
      cell: ({ change }) => formatChange(change),
    },
  ];
  return (
    <Card
      title="Bisection"
      lead={`By ${label} of ${spec} on ${testbed ?? target}.`}
      actions={<StatusBadge status={state} />}
    >
      {culprit && (
        <Notice tone="info">
          The culprit is <ShortCommit commit={culprit.commit} />: <strong>{culprit.subject}</strong>
          {bisection.culprit_change !== null &&
            ` (${formatChange(bisection.culprit_change)} by itself, which is not the whole change)`}
        </Notice>
      )}
      {state === "running" && (
        <p role="status">
          Of {counted(commits.length, "commit")}, {suspects.length} may still be the culprit.
        </p>
      )}
      {!culprit && detail && <p>{detail}</p>}
      {bisection.contributions.length > 0 && (
        <DataTable
          name="Contributions"
          items={bisection.contributions}
          columns={CONTRIBUTION_COLUMNS}
          itemKey={({ commit }) => commit}
        />
      )}
      {commits.length > 0 && (
        <DataTable
          name="Commits"
          items={commits.filter(({ verdict }) => verdict ?? commits.length <= MOST_LISTED)}
          columns={columns}
          itemKey={({ commit }) => commit}
        />
      )}
    </Card>
  );
}
