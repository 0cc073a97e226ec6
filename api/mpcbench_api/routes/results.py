"""Single results, with everything that is known of how they were obtained."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from sqlalchemy import select

from mpcbench.protocol.common import Page
from mpcbench.protocol.results import RawSamples, ResultDetail, StoredResult
from mpcbench.results.histograms import Histograms, histogram
from mpcbench.results.measurement import Status
from mpcbench.results.options import ANY_TOOLCHAIN, DEFAULT_TOOLCHAIN, RunOptions, repeat_command
from mpcbench.results.targets import find_target
from mpcbench_api.measured.results import read_results
from mpcbench_api.postgres.schema import JobRow, LogRow, ResultRow, SamplesRow
from mpcbench_api.retractions import RESULTS
from mpcbench_api.serving.access import READERS, Caller, signed_in
from mpcbench_api.serving.dependencies import Id, IdFilter, Paging, Transaction
from mpcbench_api.serving.problems import require

router = APIRouter(prefix="/results", tags=["results"], dependencies=[READERS])


@router.get("")
def list_results(
    session: Transaction,
    window: Paging,
    submission_id: IdFilter = None,
    status: Status | None = None,
    retraction_id: IdFilter = None,
) -> Page[StoredResult]:
    """Newest first; those of a submission in the order of its jobs, reused ones included.
    `retraction_id` gives those that an entry of the audit log retracted or restored."""
    query = select(ResultRow.id)
    if submission_id is None:
        query = query.order_by(ResultRow.id.desc())
    else:
        query = query.join(JobRow, JobRow.result_id == ResultRow.id).order_by(JobRow.id)
        query = query.where(JobRow.submission_id == submission_id)
    if status is not None:
        query = query.where(ResultRow.status == status)
    if retraction_id is not None:
        query = query.where(RESULTS.touched_by(retraction_id))
    return window.page(session, query, lambda ids: read_results(session, ids))


@router.get("/{result_id}")
def get_result(result_id: Id, session: Transaction) -> ResultDetail:
    row = require(session, ResultRow, result_id, "result")
    [result] = read_results(session, [result_id])
    options = RunOptions.model_validate(row.lease.job.options)
    chosen = {"implementation": result.implementation, "toolchain": result.toolchain}
    as_run = options.model_copy(update=chosen)
    # A board gets the default toolchain with no need to name it.
    implied = result.toolchain == DEFAULT_TOOLCHAIN and find_target(options.target).kind != "host"
    to_repeat = as_run.model_copy(update={"toolchain": ANY_TOOLCHAIN}) if implied else as_run
    return ResultDetail(
        **vars(result),
        job_id=row.job_id,
        agent=row.lease.agent.name,
        testbed_facts=row.lease.agent.testbed.facts,
        received_at=row.received_at,
        options=as_run,
        command=repeat_command(result.spec, to_repeat),
    )


@router.get("/{result_id}/samples")
def get_samples(result_id: Id, session: Transaction) -> RawSamples:
    return RawSamples.model_validate(require(session, SamplesRow, result_id, "result").document)


@router.get("/{result_id}/histograms")
def get_histograms(result_id: Id, session: Transaction) -> Histograms:
    raw = get_samples(result_id, session)
    return Histograms(
        operations={name: histogram(each.samples) for name, each in raw.operations.items()},
        signature_bytes=histogram(raw.signature_bytes),
    )


@router.get("/{result_id}/log", response_class=PlainTextResponse)
def get_log(result_id: Id, session: Transaction, caller: Caller) -> str:
    """Compiler and harness output. It can quote source code, so a token is needed for any
    snapshot but those that this release ships."""
    lease = require(session, ResultRow, result_id, "result").lease
    if not lease.job.snapshot.is_shipped:
        signed_in(caller)
    log = session.get(LogRow, lease.id)
    return log.content if log else ""
