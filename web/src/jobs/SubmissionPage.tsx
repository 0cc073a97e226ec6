import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";

import { allPages, answer, api, type Schemas } from "../api/client";
import { queryClient, useWrite } from "../api/queries";
import { fetchRows, MOST_PINNED } from "../api/rows";
import { Card, Page } from "../components/layout";
import { RowTables } from "../components/RowTables";
import { Loaded, Refusal } from "../components/states";
import { formatMoment } from "../text/units";
import { JobTable, RESULT_COLUMN } from "./JobTable";
import { describeProgress, unfinished, useFollowedSubmission, useMayChange } from "./progress";

type Submission = Schemas["Submission"];

const ofSubmission = (id: number) => ({ params: { path: { submission_id: id } } });

function Results({ submission: { id, progress } }: { submission: Submission }): ReactNode {
  const results = useQuery({
    queryKey: ["submission-results", id, progress.done],
    queryFn: async () => {
      const done = await allPages((window) =>
        api.GET("/api/v1/jobs", {
          params: { query: { ...window, submission_id: id, state: ["done"], order: "oldest" } },
        }),
      );
      const ids = done.flatMap((job) => job.result_id ?? []).map(String);
      // A leakage assessment has no result, and naming none would fetch them all.
      return ids.length ? fetchRows({ id: ids.slice(0, MOST_PINNED) }) : null;
    },
    placeholderData: keepPreviousData,
  });
  useEffect(() => void queryClient.invalidateQueries({ queryKey: ["rows"] }), [progress.done]);
  return (
    <Loaded query={results} what="the results">
      {(found) =>
        found && (
          <Card
            title="Results"
            lead={progress.done > MOST_PINNED && `The first ${MOST_PINNED}.`}
            actions={
              <>
                <Link
                  to="/"
                  search={{
                    pin: found.rankings.flatMap(({ rows }) => rows.map((row) => row.id)).join(),
                  }}
                  className="button"
                >
                  Plot these
                </Link>
                <Link to="/" className="button primary">
                  Compare with all
                </Link>
              </>
            }
          >
            <RowTables {...found} named />
          </Card>
        )
      }
    </Loaded>
  );
}

function Followed({ submission }: { submission: Submission }): ReactNode {
  const { id, progress } = submission;
  const mayChange = useMayChange(submission);
  const act = useWrite((action: "cancel" | "retry") =>
    answer(api.POST(`/api/v1/submissions/{submission_id}/${action}`, ofSubmission(id))),
  );
  const waiting = unfinished(progress);
  const allWell = progress.done === progress.total && !Object.keys(submission.unsuccessful).length;
  const button = (action: "cancel" | "retry", label: string): ReactNode => (
    <button disabled={act.isPending} onClick={() => act.mutate(action)}>
      {label}
    </button>
  );
  return (
    <Page
      title={submission.name}
      lead={`Submission ${id}, by ${submission.submitter ?? "the service"}, ${formatMoment(submission.created_at)}`}
      actions={
        mayChange && (
          <>
            {waiting > 0 && button("cancel", "Cancel")}
            {progress.failed + progress.cancelled > 0 && button("retry", "Retry")}
          </>
        )
      }
    >
      <Refusal error={act.error} />
      <Card
        title={waiting ? "In progress" : allWell ? "Finished" : "Finished, but not all went well"}
      >
        <div className="stack tight">
          <progress
            aria-label="Jobs finished"
            max={progress.total}
            value={progress.total - waiting}
          />
          <p role="status">{describeProgress(submission)}</p>
        </div>
        <JobTable filter={{ submission_id: id }} settled={!waiting} extra={[RESULT_COLUMN]} />
      </Card>
      {progress.done > 0 && <Results submission={submission} />}
    </Page>
  );
}

export function SubmissionPage(): ReactNode {
  const id = Number(useParams({ from: "/submissions/$id" }).id);
  const query = useFollowedSubmission(id);
  return (
    <Loaded query={query} what="the submission">
      {(submission) => <Followed submission={submission} />}
    </Loaded>
  );
}
