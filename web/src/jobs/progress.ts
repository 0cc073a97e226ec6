import type { Schemas } from "../api/client";

const STATES = ["done", "running", "queued", "failed", "cancelled"] as const;

export function unfinished({ queued, running }: Schemas["Progress"]): number {
  return queued + running;
}

export function describeProgress(progress: Schemas["Progress"]): string {
  return STATES.filter((state) => progress[state])
    .map((state) => `${progress[state]} ${state}`)
    .join(", ");
}
