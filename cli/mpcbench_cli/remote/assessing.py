"""Has the service assess leakage, and follows that to its report."""

import click

from mpcbench.errors import MpcbenchError
from mpcbench.files.text import printable
from mpcbench.protocol.assessments import AssessmentDetail, AssessmentRequest, NewAssessment
from mpcbench.protocol.client import Client
from mpcbench.protocol.submissions import Submission
from mpcbench.results.leakage import LeakageReport
from mpcbench_cli.remote import submitting
from mpcbench_cli.terminal.output import print_json, print_line


def assess_on_service(
    request: AssessmentRequest, *, wait: bool, as_json: bool
) -> LeakageReport | None:
    """Without `wait` there is no report yet, and it prints where that will be."""
    with Client.from_environment() as client:
        assessment = client.ask(NewAssessment, "POST", "/leakage-assessments", request)
        if assessment.reused:
            click.echo("assessed already and reused; --again assesses anew", err=True)
        if assessment.joined:
            click.echo("the same assessment is under way; --again queues another", err=True)
        submission = client.get(Submission, f"/submissions/{assessment.job.submission_id}")
        if wait:
            return wait_for_report(client, submission, assessment.id)
        if as_json:
            print_json(assessment)
        else:
            print_line(submitting.summary(submission))
            print_line(_address(client, assessment.id))
            submitting.tell_of_blocked_jobs(client, submission)
    return None


def _address(client: Client, assessment_id: int) -> str:
    return f"assessment {assessment_id} is plotted at {client.url}/leakage/{assessment_id}"


def wait_for_report(client: Client, submission: Submission, assessment_id: int) -> LeakageReport:
    submitting.wait_for(client, submission)
    found = client.get(AssessmentDetail, f"/leakage-assessments/{assessment_id}")
    if found.retraction is not None:
        raise MpcbenchError(
            f"assessment {assessment_id} was retracted on {found.retraction.created_at:%Y-%m-%d}: "
            f"{printable(found.retraction.reason)}"
        )
    if found.report is not None:
        click.echo(_address(client, assessment_id), err=True)
        return found.report
    job = found.job
    if job.finished_at is None:
        raise MpcbenchError(
            f"no agent can take assessment {job.id}; it stays queued, and "
            f"`mpcbench submit --status {submission.id} --wait` waits again"
        )
    fault = f" ({printable(job.fault)})" if job.fault else ""
    raise MpcbenchError(
        f"assessment {job.id}: {job.state}{fault}; "
        f"`mpcbench submit --retry {submission.id}` queues it again"
    )
