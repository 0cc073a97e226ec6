import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { answer, api, type Schemas } from "../api/client";
import { LIVE_MILLISECONDS } from "../api/queries";
import { Pager } from "../components/controls";
import { type Column, DataTable } from "../components/DataTable";
import { Badge } from "../components/layout";
import { SetName, StatusBadge } from "../components/sets";
import { Loaded } from "../components/states";
import { usePage } from "../shell/usePage";
import { counted } from "../text/units";

export type Job = Schemas["Job"];

function JobState({ job }: { job: Job }): ReactNode {
  const attempts = job.fault && `after ${counted(job.attempt_count, "attempt")}`;
  return (
    <>
      <StatusBadge status={job.result_status ?? job.state} />{" "}
      {job.kind === "leakage" && <Badge tone="info">leakage</Badge>}
      {job.kind === "tls" && <Badge tone="info">TLS</Badge>}
      {job.kind === "device" && <Badge tone="info">device</Badge>}
      {job.reused && <Badge tone="neutral">reused</Badge>}
      {job.joined_job_id !== null && <Badge tone="neutral">joined job {job.joined_job_id}</Badge>}
      {job.blocked && <Badge tone="warn">blocked</Badge>}
      <span className="under">{job.blocked ?? job.stage}</span>
      {job.state !== "done" && job.fault && (
        <span className="under">
          Fault of the lab, {attempts}: {job.fault}
        </span>
      )}
    </>
  );
}

const COLUMNS: Column<Job>[] = [
  {
    id: "set",
    label: "Set",
    lead: true,
    cell: (job) => <SetName set={job} result={job.result_id} />,
  },
  { id: "state", label: "State", cell: (job) => <JobState job={job} /> },
  {
    id: "where",
    label: "Where",
    cell: ({ options, testbed, testbed_title }) => (
      <>
        {testbed_title ?? testbed ?? options.target}
        <span className="under">{options.implementation}</span>
      </>
    ),
  },
];

export const RESULT_COLUMN: Column<Job> = {
  id: "result",
  label: "Result",
  cell: ({ id, kind, result_id }) =>
    kind === "leakage" ? (
      <Link to="/leakage/$id" params={{ id: String(id) }} className="unbroken">
        Assessment {id}
      </Link>
    ) : kind === "tls" ? (
      <Link to="/tls" search={{ job: String(id) }} className="unbroken">
        Handshakes {id}
      </Link>
    ) : kind === "device" ? (
      <a href={`/api/v1/device-jobs/${id}`} className="unbroken">
        Round trips {id} (JSON)
      </a>
    ) : (
      result_id !== null && (
        <Link to="/results/$id" params={{ id: String(result_id) }} className="unbroken">
          Result {result_id}
        </Link>
      )
    ),
};

interface Props {
  filter: { submission_id?: number; state?: Schemas["JobState"][] };
  /** Once the jobs have settled, their last state is read and polling stops. */
  settled?: boolean;
  extra: Column<Job>[];
  empty?: ReactNode;
}

export function JobTable({ filter, settled = false, extra, empty }: Props): ReactNode {
  const page = usePage("jobs", 50);
  const query = { ...filter, ...page.window, order: "oldest" as const };
  const jobs = useQuery({
    queryKey: ["jobs", query, settled],
    queryFn: () => answer(api.GET("/api/v1/jobs", { params: { query } })),
    refetchInterval: !settled && LIVE_MILLISECONDS,
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  return (
    <Loaded query={jobs} what="the jobs">
      {({ items, total }) =>
        total ? (
          <>
            <DataTable
              name="Jobs"
              items={items}
              columns={[...COLUMNS, ...extra]}
              itemKey={({ id }) => id}
            />
            <Pager {...page.pager} total={total} />
          </>
        ) : (
          empty
        )
      }
    </Loaded>
  );
}
