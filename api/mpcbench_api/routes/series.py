"""Histories, and the comparison of their latest points."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from mpcbench.protocol.common import Page
from mpcbench.protocol.results import Comparison, Series, StoredResult
from mpcbench_api.access import READERS
from mpcbench_api.comparison import (
    ComparisonQuery,
    SeriesFilter,
    comparison_as_json,
    matching,
    resolve_specs,
)
from mpcbench_api.dependencies import Id, Paging, Transaction, Window
from mpcbench_api.packing import Packer
from mpcbench_api.problems import require
from mpcbench_api.results import open_object, results_as_json
from mpcbench_api.tables import ResultRow, SeriesRow

router = APIRouter(tags=["series"], dependencies=[READERS])


def _describe(row: SeriesRow) -> Series:
    return Series.model_validate(row, from_attributes=True)


@router.get("/comparison", response_model=Comparison)
def get_comparison(
    query: Annotated[ComparisonQuery, Query()], session: Transaction, pack: Packer
) -> Response:
    """Each series' latest point, grouped into rankings and ordered by signing cost."""
    return pack(comparison_as_json(session, query))


@router.get("/series")
def list_series(wanted: Annotated[SeriesFilter, Query()], session: Transaction) -> Page[Series]:
    query = select(SeriesRow).where(matching(wanted, resolve_specs(session, wanted.spec)))
    return Window(wanted.limit, wanted.offset).page(
        session, query.order_by(SeriesRow.id), lambda rows: [_describe(row) for row in rows]
    )


@router.get("/series/{series_id}")
def get_series(series_id: Id, session: Transaction) -> Series:
    return _describe(require(session, SeriesRow, series_id, "series"))


@router.get("/series/{series_id}/history", response_model=Page[StoredResult])
def get_history(
    series_id: Id, session: Transaction, window: Paging, pack: Packer, retracted: bool = False
) -> Response:
    """Newest first. With `retracted`, retracted points are among them, marked."""
    require(session, SeriesRow, series_id, "series")
    query = select(ResultRow.id).filter_by(series_id=series_id, in_series=True)
    if not retracted:
        query = query.filter_by(retraction_id=None)
    query = query.order_by(ResultRow.id.desc())
    page = window.page(session, query, lambda ids: results_as_json(session, ids))
    opening = open_object(total=page.total, total_is_exact=page.total_is_exact)
    return pack([opening, '"items":[', ",".join(page.items), "]}"])
