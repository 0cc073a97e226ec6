"""What masking costs: a masked result's cost over that of its unmasked counterpart."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, select
from sqlalchemy.orm import Session, aliased

from mpcbench_api.postgres.tables import ResultRow, SeriesRow

# With the implementation, this is all that makes a series.
_EQUAL = ("set_fingerprint", "testbed", "counter", "toolchain", "message_bytes")
_EQUAL_OR_ABSENT = ("counter_version", "tracked_ref")


def masking_overheads(session: Session, pinned: Sequence[int] = ()) -> dict[int, float]:
    """By the masked result's id, for the latest points or else within the pinned ones.

    No filter hides a counterpart, and no later point changes what a pinned link shows. Of several
    pinned counterparts, that of the same snapshot is taken, or else the newest.
    """

    def shown(result: type[ResultRow], series: type[SeriesRow]) -> ColumnElement[bool]:
        chosen = result.id.in_(pinned) if pinned else result.id == series.latest_result_id
        return and_(chosen, result.series_id == series.id, result.retraction_id.is_(None))

    plain, plain_series = aliased(ResultRow), aliased(SeriesRow)
    counterpart = and_(
        plain_series.implementation == ResultRow.document["unmasked_implementation"].as_string(),
        *(getattr(plain_series, name) == getattr(SeriesRow, name) for name in _EQUAL),
        *(
            getattr(plain_series, name).is_not_distinct_from(getattr(SeriesRow, name))
            for name in _EQUAL_OR_ABSENT
        ),
    )
    query = (
        select(ResultRow.id, ResultRow.cost, plain.cost)
        .select_from(SeriesRow)
        .join(ResultRow, shown(ResultRow, SeriesRow))
        .join(plain_series, counterpart)
        .join(plain, shown(plain, plain_series))
        .order_by(plain.snapshot_digest == ResultRow.snapshot_digest, plain.id)
    )
    if not pinned:
        # The label is the latest point's. It spares reading every unmasked result's document.
        query = query.where(SeriesRow.unmasked_implementation.is_not(None))
    return {key: cost / base for key, cost, base in session.execute(query) if cost and base}
