"""Leakage assessments. Each is a job, and is cancelled and retried as one."""

from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException

from mpcbench.documents import Line, Name
from mpcbench.protocol.assessments import (
    Assessment,
    AssessmentDetail,
    AssessmentReceipt,
    AssessmentRequest,
    NewAssessment,
)
from mpcbench.protocol.common import Page
from mpcbench.results.kinds import Kind
from mpcbench.results.leakage import LeakageAssessment, leakage_command
from mpcbench_api.kinds import leakage
from mpcbench_api.kinds.leakage import describe_assessments
from mpcbench_api.kinds.reports import report_log
from mpcbench_api.measured.comparison import resolve_specs
from mpcbench_api.postgres.schema import SET_OF_JOB, AssessmentRow, JobRow
from mpcbench_api.queueing import joining, leases, submissions
from mpcbench_api.queueing.completion import complete
from mpcbench_api.queueing.routing import Fleet
from mpcbench_api.queueing.submissions import Heading
from mpcbench_api.retractions import ASSESSMENTS
from mpcbench_api.serving.access import READERS, AgentToken, Caller, Submitter
from mpcbench_api.serving.dependencies import (
    Configuration,
    Id,
    IdempotencyKey,
    IdFilter,
    Paging,
    Transaction,
)

router = APIRouter(tags=["leakage"])


@router.post(
    "/leakage-assessments",
    status_code=HTTPStatus.CREATED,
    responses={HTTPStatus.OK: {"model": NewAssessment, "description": "Nothing was queued"}},
)
def create_assessment(
    body: AssessmentRequest,
    token: Submitter,
    session: Transaction,
    settings: Configuration,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> NewAssessment:
    """Queues a submission of one job, for an agent with the emulated board."""
    plan, earlier = leakage.plan(session, Fleet(session, settings), body)
    digest, submission = submissions.repeated(session, token, idempotency_key, body)
    waiting = None
    if not (earlier or submission or body.again):
        [waiting] = joining.find_waiting(session, body.lane, [plan])
    if job := earlier or waiting:
        response.status_code = HTTPStatus.OK
    else:
        name = body.name or f"Leakage of {plan.subject.spec} ({plan.options.implementation})"
        heading = Heading(name, token, body.lane, request_digest=digest)
        submission = submission or submissions.submit(session, settings, heading, [plan])
        job = session.get_one(JobRow, submissions.jobs_of(session, submission.id)[0])
    [assessment] = describe_assessments(session, settings, [job])
    return NewAssessment(**dict(assessment), reused=bool(earlier), joined=bool(waiting))


@router.get("/leakage-assessments", dependencies=[READERS])
def list_assessments(
    session: Transaction,
    settings: Configuration,
    window: Paging,
    spec: Annotated[list[Line] | None, Query(max_length=1000)] = None,
    implementation: Annotated[list[Name] | None, Query()] = None,
    retraction_id: IdFilter = None,
) -> Page[Assessment]:
    """Newest first, finished or not, and without their curves.

    `retraction_id` gives those that an entry of the audit log retracted or restored."""
    query = select(JobRow).filter_by(kind=Kind.LEAKAGE).order_by(JobRow.id.desc())
    if spec:
        sets = resolve_specs(session, spec)
        query = query.where(SET_OF_JOB.in_(sets))
    if implementation:
        query = query.where(JobRow.options["implementation"].as_string().in_(implementation))
    if retraction_id is not None:
        query = query.join(AssessmentRow).where(ASSESSMENTS.touched_by(retraction_id))
    return window.page(session, query, lambda rows: describe_assessments(session, settings, rows))


def _require_assessment(session: Session, assessment_id: int) -> JobRow:
    job = session.get(JobRow, assessment_id)
    if job is None or job.kind != Kind.LEAKAGE:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"there is no assessment {assessment_id}")
    return job


@router.get("/leakage-assessments/{assessment_id}", dependencies=[READERS])
def get_assessment(
    assessment_id: Id, session: Transaction, settings: Configuration
) -> AssessmentDetail:
    """With the t curves, their growth, the declared regions and the controls."""
    job = _require_assessment(session, assessment_id)
    [assessment] = describe_assessments(session, settings, [job])
    return AssessmentDetail(
        **dict(assessment),
        report=session.get_one(AssessmentRow, job.id).report if assessment.outcome else None,
        command=leakage_command(assessment.job.spec, assessment.options),
    )


@router.get(
    "/leakage-assessments/{assessment_id}/log",
    dependencies=[READERS],
    response_class=PlainTextResponse,
)
def get_assessment_log(assessment_id: Id, session: Transaction, caller: Caller) -> str:
    """Compiler output. As for a result, a token is needed for code that is not shipped."""
    return report_log(session, _require_assessment(session, assessment_id), caller)


@router.put("/leases/{lease_id}/assessment")
def upload_assessment(
    lease_id: UUID, body: LeakageAssessment, token: AgentToken, session: Transaction
) -> AssessmentReceipt:
    """What a leakage job gives in place of a result. Its labels come from the job."""
    held = leases.hold(session, token, lease_id)
    complete(session, held, leakage.RECORDER, body)
    return AssessmentReceipt(assessment_id=held.job_id)
