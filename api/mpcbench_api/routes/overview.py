"""The comparison's results with only what a table shows, so that thousands load at once."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field
from sqlalchemy import Text, cast, func, select

from mpcbench.documents import Document
from mpcbench.measurement import Counter, OperationName, Status
from mpcbench.protocol.common import Page
from mpcbench.protocol.retractions import RetractionMark
from mpcbench.results import Sizes
from mpcbench.set_warnings import SetWarning
from mpcbench_api.access import READERS
from mpcbench_api.comparison import SeriesFilter, matching, resolve_specs
from mpcbench_api.dependencies import Transaction
from mpcbench_api.overheads import masking_overheads
from mpcbench_api.results import retraction_marks
from mpcbench_api.tables import ResultRow, SeriesRow

router = APIRouter(tags=["series"], dependencies=[READERS])


class BriefOperation(Document):
    median: float
    ci_low: float | None
    ci_high: float | None
    sample_count: int
    median_nanoseconds: float | None
    stack_bytes: int | None
    heap_bytes: int | None
    random_bytes: int | None


class BriefConditions(Document):
    disturbances: list[str]


class BriefResult(Document):
    """Each key means what it does in a full result."""

    spec: str
    scheme: str
    version: str
    superseded: bool
    level: int | None
    meets_level: bool | None
    warnings: list[SetWarning]
    status: Status
    implementation: str
    unmasked_implementation: str | None
    target: str
    testbed: str
    testbed_description: str
    counter: Counter
    counter_version: str | None
    toolchain: str
    compiler: str
    message_bytes: int
    conditions: BriefConditions | None
    code_bytes: int | None
    static_bytes: int | None
    sizes: Sizes
    operations: dict[OperationName, BriefOperation]


class OverviewEntry(Document):
    id: int
    series_id: int
    tracked_ref: str | None
    retraction: RetractionMark | None
    masking_overhead: float | None
    result: BriefResult


class OverviewQuery(SeriesFilter):
    id: list[Annotated[int, Field(ge=1, lt=2**53)]] = Field(
        [], description="Shows these very results in place of the latest."
    )


@router.get("/comparison/overview", response_model=Page[OverviewEntry])
def get_overview(query: Annotated[OverviewQuery, Query()], session: Transaction) -> Response:
    """Each series' latest point, neither grouped nor ranked."""
    shown = ResultRow.id.in_(query.id) if query.id else ResultRow.id == SeriesRow.latest_result_id
    points = select(ResultRow.id, ResultRow.series_id, ResultRow.retraction_id).join(
        ResultRow.series
    )
    points = points.where(shown, matching(query, resolve_specs(session, query.spec)))
    page = points.add_columns(SeriesRow.tracked_ref, cast(ResultRow.document, Text))
    page = page.order_by(SeriesRow.id, ResultRow.id)
    overheads = masking_overheads(session, query.id)
    mark = retraction_marks(session)
    # Each becomes text at once: thousands of live models would keep the garbage collector busy.
    items = ",".join(
        OverviewEntry(
            id=key,
            series_id=series_id,
            tracked_ref=tracked_ref,
            retraction=mark(retraction_id),
            masking_overhead=overheads.get(key),
            result=BriefResult.model_validate_json(document),
        ).model_dump_json()
        for key, series_id, retraction_id, tracked_ref, document in session.execute(
            page.limit(query.limit).offset(query.offset)
        )
    )
    total = session.scalar(select(func.count()).select_from(points.subquery()))
    body = f'{{"items":[{items}],"total":{total},"total_is_exact":true}}'
    return Response(body, media_type="application/json")
