"""Points a series at the result that comparisons show, after its history has been rewritten."""

from sqlalchemy import ColumnElement, and_, cast, select, update
from sqlalchemy.orm import Session

from mpcbench.comparison.soundness import Evidence, shown_points
from mpcbench_api.postgres.database import IN_DATABASE_ONLY
from mpcbench_api.postgres.schema import DerivedRow, ResultRow, SeriesRow

SET_LABELS = ("spec", "scheme", "level", "meets_level", "unmasked_implementation")
"""What a series takes from the result that it shows, since it can differ between snapshots."""
SHOWN_OR_LATER = and_(
    ResultRow.id >= SeriesRow.latest_result_id,
    ResultRow.in_series,
    ResultRow.retraction_id.is_(None),
)
"""Of a series' points: the one that it shows, and those of the same binary that were less sound."""
_POINTS = (
    select(ResultRow.series_id, ResultRow.id, DerivedRow.subject, DerivedRow.soundness)
    .join(ResultRow.series)
    .join(DerivedRow, DerivedRow.result_id == ResultRow.id)
    .where(ResultRow.in_series, ResultRow.retraction_id.is_(None))
    .order_by(ResultRow.id)
)


def refresh_series(session: Session, affected: ColumnElement[bool]) -> None:
    # Locked in a statement of its own, so that the next sees any result that was being stored.
    locking = select(SeriesRow.id).where(affected).order_by(SeriesRow.id)
    ids = session.scalars(locking.with_for_update(key_share=True)).all()
    points = session.execute(_POINTS.where(affected), execution_options={"yield_per": 10_000})
    shown = shown_points(
        (series, key, Evidence(subject, soundness)) for series, key, subject, soundness in points
    )
    pointers = [{"id": series, "latest_result_id": shown.get(series)} for series in ids]
    session.execute(update(SeriesRow), pointers, execution_options=IN_DATABASE_ONLY)
    # Filters and ranks read the series' labels, which a retracted point must not leave behind.
    labels = {
        name: cast(ResultRow.document[name].as_string(), getattr(SeriesRow, name).type)
        for name in SET_LABELS
    }
    following = update(SeriesRow).where(affected, ResultRow.id == SeriesRow.latest_result_id)
    session.execute(following.values(labels), execution_options=IN_DATABASE_ONLY)
