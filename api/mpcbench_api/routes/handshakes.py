"""What jobs of the kind `tls` have found, side by side."""

from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select

from mpcbench.comparison.handshakes import handshakes_of, tables_of
from mpcbench.documents import Line, RowId
from mpcbench.protocol.reports import MAX_REPORT_JOBS
from mpcbench.protocol.tls import HandshakeTables
from mpcbench.results.kinds import Kind
from mpcbench.results.tls import TlsReport
from mpcbench_api.measured.comparison import resolve_specs
from mpcbench_api.postgres.schema import SET_OF_JOB, AssessmentRow, JobRow, SnapshotRow
from mpcbench_api.serving.access import READERS
from mpcbench_api.serving.dependencies import Transaction

router = APIRouter(tags=["tls"], dependencies=[READERS])


@router.get("/handshakes")
def compare_handshakes(
    session: Transaction,
    spec: Annotated[list[Line] | None, Query(max_length=1000)] = None,
    job_id: Annotated[list[RowId] | None, Query(max_length=MAX_REPORT_JOBS)] = None,
) -> HandshakeTables:
    """A table for each testbed and network, with the latest figures that are not retracted."""
    query = select(AssessmentRow.report).join(JobRow).where(JobRow.kind == Kind.TLS)
    query = query.where(AssessmentRow.retraction_id.is_(None)).order_by(JobRow.finished_at.desc())
    if spec:
        sets = resolve_specs(session, spec)
        query = query.where(SET_OF_JOB.in_(sets))
    if job_id:
        query = query.where(JobRow.id.in_(job_id))
    else:
        # As with results, a trial of other sources must not pass for the set's latest figures.
        query = query.join(JobRow.snapshot).where(JobRow.in_series | SnapshotRow.current)
    found = session.scalars(query.limit(MAX_REPORT_JOBS + 1)).all()
    reports = [TlsReport.model_validate(each) for each in reversed(found[:MAX_REPORT_JOBS])]
    return HandshakeTables(
        tables=tables_of(handshakes_of(reports)), truncated=len(found) > MAX_REPORT_JOBS
    )
