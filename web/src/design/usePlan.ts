import { useQuery } from "@tanstack/react-query";

import { answer, api, type Schemas } from "../api/client";
import { useToken } from "../api/queries";
import { useSettled } from "../components/useSettled";
import { useQueryState } from "../shell/useQueryState";
import { readSettings } from "./options";

export type Request = Schemas["SubmissionRequest"];

export interface Plan {
  /** Undefined while there is nothing sound to submit. */
  request?: Request;
  /** Like `error`, it is always of this very request. */
  preview?: Schemas["SubmissionPreview"];
  error: Error | null;
}

/** What submitting these sets would do, with the options in the URL. */
export function usePlan(sets: Pick<Request, "specs" | "file"> | undefined): Plan {
  const [query] = useQueryState();
  const token = useToken();
  const settings = readSettings(query);
  const request = sets && settings && { ...sets, ...settings };
  const typed = JSON.stringify(request ?? null);
  const settled = useSettled(typed, 300) === typed;
  const { data, error } = useQuery({
    queryKey: ["preview", typed],
    queryFn: ({ signal }) =>
      answer(api.POST("/api/v1/submissions/preview", { body: request as Request, signal })),
    enabled: Boolean(token && request) && settled,
    gcTime: 0,
  });
  return { request, preview: data, error };
}
