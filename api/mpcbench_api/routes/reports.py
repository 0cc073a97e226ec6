"""The routes of each kind of job that reports on sets. Such jobs are cancelled as any are."""

from http import HTTPStatus
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException

from mpcbench.documents import Line, RowId
from mpcbench.protocol.common import Page
from mpcbench.protocol.reports import MAX_REPORT_JOBS, ReportJobs, ReportReceipt
from mpcbench_api.kinds.device import DEVICE
from mpcbench_api.kinds.reporting import ReportKind, ask, describe
from mpcbench_api.kinds.reports import report_log
from mpcbench_api.kinds.tls import TLS
from mpcbench_api.measured.comparison import resolve_specs
from mpcbench_api.postgres.schema import SET_OF_JOB, JobRow
from mpcbench_api.queueing import leases
from mpcbench_api.queueing.completion import complete
from mpcbench_api.serving.access import READERS, AgentToken, Caller, Submitter
from mpcbench_api.serving.dependencies import (
    Configuration,
    Id,
    IdempotencyKey,
    IdFilter,
    Paging,
    Transaction,
)

KINDS = (TLS, DEVICE)


def _routes_of(kind: ReportKind) -> APIRouter:
    own = APIRouter(tags=[kind.kind.value])
    path, name = f"/{kind.path}", f"{kind.kind}_job"
    # FastAPI reads these annotations when it runs, which mypy cannot follow.
    request_type: Any = kind.request
    observation_type: Any = kind.observation
    answer_type: Any = kind.answer

    def require_job(session: Session, job_id: int) -> JobRow:
        job = session.get(JobRow, job_id)
        if job is None or job.kind != kind.kind:
            raise HTTPException(HTTPStatus.NOT_FOUND, f"there is no {kind.kind} job {job_id}")
        return job

    @own.post(
        path,
        name=f"create_{name}s",
        status_code=HTTPStatus.CREATED,
        responses={HTTPStatus.OK: {"model": ReportJobs, "description": "Nothing was queued"}},
    )
    def create(
        body: request_type,
        token: Submitter,
        session: Transaction,
        settings: Configuration,
        response: Response,
        idempotency_key: IdempotencyKey = None,
    ) -> ReportJobs:
        """Queues one job for each set that is neither done nor under way with these options."""
        asked = ask(session, settings, kind, body, token, idempotency_key)
        if asked.submission_id is None:
            response.status_code = HTTPStatus.OK
        return asked

    @own.get(path, name=f"list_{name}s", dependencies=[READERS])
    def list_all(
        session: Transaction,
        settings: Configuration,
        window: Paging,
        spec: Annotated[list[Line] | None, Query(max_length=1000)] = None,
        job_id: Annotated[list[RowId] | None, Query(max_length=MAX_REPORT_JOBS)] = None,
        submission_id: IdFilter = None,
    ) -> Page[answer_type]:
        """Newest first, finished or not."""
        query = select(JobRow).filter_by(kind=kind.kind).order_by(JobRow.id.desc())
        if spec:
            sets = resolve_specs(session, spec)
            query = query.where(SET_OF_JOB.in_(sets))
        if job_id:
            query = query.where(JobRow.id.in_(job_id))
        if submission_id:
            query = query.filter_by(submission_id=submission_id)
        return window.page(session, query, lambda rows: describe(session, settings, kind, rows))

    @own.get(f"{path}/{{job_id}}", name=f"get_{name}", dependencies=[READERS])
    def get(job_id: Id, session: Transaction, settings: Configuration) -> answer_type:
        return describe(session, settings, kind, [require_job(session, job_id)])[0]

    @own.get(
        f"{path}/{{job_id}}/log",
        name=f"get_{name}_log",
        dependencies=[READERS],
        response_class=PlainTextResponse,
    )
    def get_log(job_id: Id, session: Transaction, caller: Caller) -> str:
        """As for a result, a token is needed for code that is not shipped."""
        return report_log(session, require_job(session, job_id), caller)

    @own.put(f"/leases/{{lease_id}}/{kind.kind}", name=f"upload_{kind.kind}_report")
    def upload(
        lease_id: UUID, body: observation_type, token: AgentToken, session: Transaction
    ) -> ReportReceipt:
        """What such a job gives in place of a result. Its labels come from the job."""
        held = leases.hold(session, token, lease_id)
        complete(session, held, kind.recorder, body)
        return ReportReceipt(job_id=held.job_id)

    return own


router = APIRouter()
for _kind in KINDS:
    router.include_router(_routes_of(_kind))
