"""Has the service run jobs that end in reports, and follows them to those."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from mpcbench.protocol import API_PREFIX
from mpcbench.protocol.client import Client
from mpcbench.protocol.reports import ReportJob, ReportJobs, ReportRequest
from mpcbench.protocol.submissions import UNFINISHED_STATES, Job, JobState, Submission
from mpcbench_cli.remote import submitting
from mpcbench_cli.terminal.output import print_json, print_line, tell, tell_of_skipped

Answer = TypeVar("Answer", bound=ReportJob)


def queue_jobs(client: Client, path: str, request: ReportRequest) -> list[Job]:
    asked = client.ask(ReportJobs, "POST", path, request)
    tell_of_skipped(asked.skipped)
    if asked.reused:
        tell(f"{asked.reused:,} measured already and reused; --again measures anew")
    if asked.joined:
        tell(f"{asked.joined:,} under way already; --again queues them anew")
    return asked.jobs


def _submissions(client: Client, jobs: Iterable[Job]) -> list[Submission]:
    ids = sorted({job.submission_id for job in jobs})
    return [client.get(Submission, f"/submissions/{each}") for each in ids]


def print_queued(client: Client, jobs: Sequence[Job], *, as_json: bool) -> None:
    if as_json:
        print_json(jobs)
        return
    for submission in _submissions(client, jobs):
        print_line(submitting.summary(submission))
        submitting.tell_of_blocked_jobs(client, submission)


def wait_for_reports(
    client: Client, path: str, answer: type[Answer], jobs: Sequence[Job]
) -> list[Answer]:
    """Those that have a report which stands, in the order given. It tells of the others."""
    for submission in _submissions(client, (job for job in jobs if job.state in UNFINISHED_STATES)):
        submitting.wait_for(client, submission)
    found = [client.get(answer, f"{path}/{job.id}") for job in jobs]
    for each in found:
        job, again = each.job, f"mpcbench submit --%s {each.job.submission_id}"
        if each.retraction:
            tell(f"{job.spec}: its report was retracted: {each.retraction.reason}")
        elif job.state in UNFINISHED_STATES:
            tell(f"{job.spec}: no agent can take it; `{again % 'status'} --wait` waits again")
        elif job.state is not JobState.DONE:
            fault = f" ({job.fault})" if job.fault else ""
            tell(f"{job.spec}: {job.state}{fault}; `{again % 'retry'}` queues it again")
    return [each for each in found if each.job.state is JobState.DONE and not each.retraction]


def tell_of_log(client: Client, path: str, job: Job) -> None:
    tell(f"{job.spec}: its log is at {client.url}{API_PREFIX}{path}/{job.id}/log")
