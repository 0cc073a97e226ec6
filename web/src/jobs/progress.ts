import { queryOptions, useQuery } from "@tanstack/react-query";

import { answer, api, type Schemas } from "../api/client";
import { LIVE_MILLISECONDS, useToken } from "../api/queries";

const STATES = ["running", "queued", "failed", "cancelled"] as const;

export function unfinished({ queued, running }: Schemas["Progress"]): number {
  return queued + running;
}

/** A job is done once it has a result, even one that says that the set does not fit. */
export function describeProgress({ progress, unsuccessful }: Schemas["Submission"]): string {
  const failures = Object.entries(unsuccessful);
  const done = failures.reduce((left, [, count]) => left - count, progress.done);
  return [
    ["done", done] as const,
    ...failures,
    ...STATES.map((state) => [state, progress[state]] as const),
  ]
    .filter(([, count]) => count)
    .map(([outcome, count]) => `${count} ${outcome.replaceAll("-", " ")}`)
    .join(", ");
}

export function useMayChange(submission: Schemas["Submission"] | undefined): boolean {
  const token = useToken();
  return token?.role === "admin" || (token != null && token.id === submission?.submitter_id);
}

export const submissionQuery = (id: number) =>
  queryOptions({
    queryKey: ["submission", id],
    queryFn: () =>
      answer(
        api.GET("/api/v1/submissions/{submission_id}", { params: { path: { submission_id: id } } }),
      ),
  });

/** Asks again until its jobs have ended. */
export function useFollowedSubmission(id: number) {
  return useQuery({
    ...submissionQuery(id),
    refetchInterval: ({ state }) =>
      state.data && unfinished(state.data.progress) ? LIVE_MILLISECONDS : false,
  });
}
