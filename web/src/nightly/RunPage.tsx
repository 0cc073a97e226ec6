import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { answer, api, type Schemas } from "../api/client";
import type { Column } from "../components/DataTable";
import { Card, Notice, Page } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { Loaded } from "../components/states";
import { formatChange, formatCount, formatMoment } from "../text/units";
import { counterName } from "../text/words";
import {
  AlertLink,
  describeTally,
  type Finding,
  FINDING_COLUMNS,
  NIGHTLY_MILLISECONDS,
  resultLink,
  ShortCommit,
  SubjectTable,
} from "./parts";

const CELL_COLUMNS: Column<Schemas["Cell"]>[] = [
  {
    id: "outcome",
    label: "Outcome",
    cell: ({ outcome, detail }) => (
      <>
        <StatusBadge status={outcome} /> <span className="under">{detail}</span>
      </>
    ),
  },
  {
    id: "cost",
    label: "Sign or prove",
    unit: "median",
    numeric: true,
    cell: ({ cost, counter }) => (
      <>
        {formatCount(cost)} <span className="under">{counter && counterName(counter)}</span>
      </>
    ),
  },
  {
    id: "result",
    label: "Result",
    cell: ({ result_id: id }) => id !== null && resultLink(id, `Result ${id}`),
  },
];

type Listed = Finding & { remaining?: number | null };

const REMAINING_COLUMN: Column<Listed> = {
  id: "remaining",
  label: "In this run",
  numeric: true,
  cell: ({ remaining }) => formatChange(remaining),
};

function Findings({ title, items }: { title: string; items: Listed[] }): ReactNode {
  if (!items.length) return null;
  return (
    <Card title={title}>
      <SubjectTable
        name={title}
        items={items}
        columns={[
          ...FINDING_COLUMNS,
          ...(items.some((item) => "remaining" in item) ? [REMAINING_COLUMN] : []),
          { id: "alert", label: "Alert", cell: ({ alert_id }) => <AlertLink id={alert_id} /> },
        ]}
      />
    </Card>
  );
}

export function RunPage(): ReactNode {
  const run_id = Number(useParams({ from: "/nightly/runs/$id" }).id);
  const query = useQuery({
    queryKey: ["run", run_id],
    queryFn: () => answer(api.GET("/api/v1/runs/{run_id}", { params: { path: { run_id } } })),
    refetchInterval: ({ state }) => state.data?.finished_at === null && NIGHTLY_MILLISECONDS,
  });
  return (
    <Loaded query={query} what="the run">
      {(run) => (
        <Page
          title={`Run ${run.id} of ${run.schedule}`}
          lead={
            <>
              <StatusBadge status={run.state} /> {formatMoment(run.due_at)} ({run.trigger}) ·{" "}
              {run.ref} <ShortCommit commit={run.commit} /> {run.commit_subject}
            </>
          }
          actions={
            run.submission_id !== null && (
              <Link
                to="/submissions/$id"
                params={{ id: String(run.submission_id) }}
                className="button"
              >
                Its jobs
              </Link>
            )
          }
        >
          {run.problem && <Notice tone="bad">{run.problem}</Notice>}
          {run.state === "waiting" && (
            <Notice tone="info">It waits for the scheduler to read the repository.</Notice>
          )}
          <Findings title="What changed" items={run.findings} />
          <Findings title="Still outstanding" items={run.outstanding} />
          {run.cells.length > 0 && (
            <Card title="The suite" lead={describeTally(run.tally)}>
              <SubjectTable name="Suite" items={run.cells} columns={CELL_COLUMNS} />
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}
