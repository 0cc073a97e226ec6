"""Finds the figures that jobs of other kinds have for the comparison's rows."""

from collections.abc import Sequence

from sqlalchemy import and_, select, tuple_
from sqlalchemy.orm import Session, aliased

from mpcbench.comparison.reported import Reported
from mpcbench.comparison.row import Row
from mpcbench_api.postgres.schema import SET_OF_JOB, AssessmentRow, JobRow, ResultRow, SeriesRow

_REPORTED = AssessmentRow.outcome["reported"]
_STANDING = and_(_REPORTED.as_string().is_not(None), AssessmentRow.retraction_id.is_(None))
_series = aliased(SeriesRow)

MAY_HAVE_REPORTS = ResultRow.series_id.in_(
    select(_series.id).where(
        tuple_(_series.set_fingerprint, _series.testbed).in_(
            select(SET_OF_JOB, JobRow.testbed_name)
            .join(AssessmentRow)
            .where(_STANDING)
            .correlate(None)
        )
    )
)


def reports_for(session: Session, rows: Sequence[Row]) -> dict[int, Reported]:
    """By their jobs, oldest first. It may give some that are for none of the rows."""
    query = select(JobRow.id, _REPORTED).join(AssessmentRow).where(_STANDING)
    query = query.where(JobRow.snapshot_digest.in_({row.snapshot for row in rows}))
    found = session.execute(query.order_by(JobRow.finished_at)) if rows else ()
    return {key: Reported.model_validate(each) for key, each in found}
