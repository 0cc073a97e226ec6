"""Sends a submission to the service and follows it to its results."""

import base64
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from mpcbench.comparison.masking import with_overheads
from mpcbench.errors import MpcbenchError
from mpcbench.protocol import API_PREFIX
from mpcbench.protocol.client import Client
from mpcbench.protocol.common import Page
from mpcbench.protocol.results import StoredResult
from mpcbench.protocol.submissions import (
    UNFINISHED_STATES,
    Job,
    JobState,
    NewSubmission,
    RetriedSubmission,
    SetFile,
    Submission,
    SubmissionPreview,
    SubmissionRequest,
)
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench.sets.description import flags_of
from mpcbench_cli.remote.polling import polling
from mpcbench_cli.terminal.output import print_json, print_line, tell, tell_of_skipped
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_cli.terminal.results import print_results

_BLOCKED_SECONDS = 30
_JOBS_WATCHED = 20


def make_request(
    specs: Sequence[str], file: Path | None, options: RunOptions, **details: Any
) -> SubmissionRequest:
    sets = SetFile(name=file.name, content=base64.b64encode(file.read_bytes())) if file else None
    return SubmissionRequest(specs=specs, file=sets, options=options, **details)


def preview(client: Client, request: SubmissionRequest, *, as_json: bool) -> None:
    plan = client.ask(SubmissionPreview, "POST", "/submissions/preview", request)
    tell_of_skipped(plan.skipped)
    if as_json:
        print_json(plan)
        return
    for entry in plan.sets:
        notes = [
            *flags_of(entry.verdict, entry.meets_level),
            f"reuses result {entry.reused_result_id}" if entry.reused_result_id else entry.blocked,
            f"joins job {entry.joined_job_id}" if entry.joined_job_id else None,
        ]
        print_line("  ".join(filter(None, [entry.spec, *notes])))
    counts = f"{plan.job_count:,} to measure, {plan.reused_count:,} reused"
    joined = f", {plan.joined_count:,} under way already" if plan.joined_count else ""
    click.echo(f"{counts}{joined}; nothing was queued")


def send(client: Client, request: SubmissionRequest) -> Submission:
    submission = client.ask(NewSubmission, "POST", "/submissions", request)
    tell_of_skipped(submission.skipped)
    if reused := submission.progress.done:
        tell(f"{reused:,} measured already and reused; --again measures anew")
    return submission


def retry(client: Client, submission_id: int) -> Submission:
    submission = client.ask(RetriedSubmission, "POST", f"/submissions/{submission_id}/retry")
    if count := submission.retried:
        tell(f"queued {count:,} failed or cancelled {'job' if count == 1 else 'jobs'} again")
    else:
        tell("queued nothing, since none of its jobs has failed or been cancelled")
    for job in _jobs(client, submission, JobState.DONE):
        if job.result_status not in (None, Status.OK):
            tell(
                f"{job.spec} is not retried: {job.result_status} is its result; "
                "submitting the set again measures it anew"
            )
    return submission


def summary(submission: Submission) -> str:
    counts = submission.progress.model_dump(exclude={"total"})
    states = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    return f"submission {submission.id} ({submission.name}): {states}"


def _jobs(client: Client, submission: Submission, *states: JobState) -> list[Job]:
    return list(client.get_all(Job, "/jobs", submission_id=submission.id, state=states))


def _unfinished(client: Client, submission: Submission) -> Page[Job]:
    return client.get(
        Page[Job],
        "/jobs",
        submission_id=submission.id,
        state=UNFINISHED_STATES,
        order="oldest",
        limit=_JOBS_WATCHED,
    )


def _obstacles(jobs: Iterable[Job]) -> set[str]:
    return {f"waiting: {job.blocked}" for job in jobs if job.blocked}


def tell_of_blocked_jobs(client: Client, submission: Submission) -> None:
    tell(*sorted(_obstacles(_unfinished(client, submission).items)))


def _watch(client: Client, submission: Submission) -> Iterator[Page[Job]]:
    """Its unfinished jobs, again and again, for as long as there are any."""
    return takewhile(lambda page: page.items, polling(lambda: _unfinished(client, submission)))


def _activity(running: Sequence[Job]) -> str:
    if not running:
        return "waiting for an agent"
    return f"{running[0].spec}: {running[0].stage or running[0].kind}"


def _wait(client: Client, submission: Submission) -> int:
    total = submission.progress.total
    told: set[str] = set()
    moved_at = time.monotonic()
    with progress_bar() as show:
        for unfinished in _watch(client, submission):
            obstacles = _obstacles(unfinished.items)
            tell(*sorted(obstacles - told))
            told |= obstacles
            running = [job for job in unfinished.items if job.state is JobState.RUNNING]
            show(_activity(running), total - unfinished.total, total)
            if not all(job.blocked for job in unfinished.items):
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > _BLOCKED_SECONDS:
                # Only the oldest are watched, and later ones may be moving.
                if all(job.blocked for job in _jobs(client, submission, *UNFINISHED_STATES)):
                    return unfinished.total
                moved_at = time.monotonic()
    return 0


def wait_for(client: Client, submission: Submission) -> int:
    """The number of jobs that are left because no agent can take them."""
    tell(summary(submission))
    try:
        return _wait(client, submission)
    except KeyboardInterrupt:
        tell("", f"its jobs go on; `mpcbench submit --cancel {submission.id}` stops them")
        raise


def wait_and_show(client: Client, submission: Submission, *, as_json: bool) -> None:
    """Exits with status 1 unless every job ends in a result that is `ok`."""
    stuck = wait_for(client, submission)
    results = list(client.get_all(StoredResult, "/results", submission_id=submission.id))
    lost = _jobs(client, submission, JobState.FAILED, JobState.CANCELLED)
    if as_json:
        print_json(results)
    elif results:
        rows = [result.row() for result in results]
        print_results(results, with_overheads(rows, rows))
    failures = [result for result in results if result.status is not Status.OK]
    for r in failures:
        tell(f"{r.spec}: its log is at {client.url}{API_PREFIX}/results/{r.id}/log")
    for job in lost:
        tell(f"{job.spec}: {job.state}{f' ({job.fault})' if job.fault else ''}")
    if stuck:
        raise MpcbenchError(
            f"no agent can take the remaining jobs ({stuck:,}); they stay queued, and "
            f"`mpcbench submit --status {submission.id} --wait` waits again"
        )
    if lost or failures:
        raise click.exceptions.Exit(1)
