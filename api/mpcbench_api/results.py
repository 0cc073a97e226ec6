"""Stores results, keeps each series pointing at its latest, and reads them back."""

from collections.abc import Callable, Sequence
from functools import cache

from sqlalchemy import Text, cast, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from mpcbench.measurement import Measurement, Testbed
from mpcbench.options import RunOptions
from mpcbench.protocol.results import Kind, RawSamples, StoredResult
from mpcbench.protocol.retractions import RetractionMark
from mpcbench.protocol.submissions import JobState
from mpcbench.results import Result, SetDescription, make_result
from mpcbench_api import jobs, leases
from mpcbench_api.plausibility import check_measurement
from mpcbench_api.tables import JobRow, LeaseRow, ResultRow, RetractionRow, SamplesRow, SeriesRow

_SET_LABELS = ("spec", "scheme", "level", "meets_level")
_SERIES_IDENTITY = (
    *("set_fingerprint", "engine", "version", "implementation", "target", "testbed"),
    *("counter", "counter_version", "toolchain", "message_bytes"),
)


def record(session: Session, lease: LeaseRow, measurement: Measurement) -> int:
    """The id of the job's result. A repeated upload is acknowledged and changes nothing."""
    job = lease.job
    if lease.outcome == "result":
        assert job.result_id is not None
        return job.result_id
    leases.require_right_to_report(lease)
    check_measurement(lease, measurement)
    now = session.execute(select(func.now())).scalar_one()
    corrected = {
        "testbed": Testbed.model_validate(lease.agent.testbed, from_attributes=True),
        # Whatever the agent's clock says, it measured while it had the job.
        "measured_at": min(max(measurement.measured_at, lease.started_at), now),
    }
    result = make_result(
        SetDescription.model_validate(job.subject),
        job.snapshot_digest,
        RunOptions.model_validate(job.options),
        measurement.model_copy(update=corrected),
    )
    series = _lock_series(session, result, job.submission.tracked_ref)
    in_series = job.in_series and not _overtaken(session, job, series)
    ranked = result.operations.get("sign") or result.operations.get("prover")
    row = ResultRow(
        series_id=series.id,
        in_series=in_series,
        job_id=job.id,
        lease_id=lease.id,
        snapshot_digest=job.snapshot_digest,
        commit=job.commit or job.snapshot.commit,
        status=result.status,
        kind=_kind(result),
        cost=ranked.median if ranked else None,
        document=result.model_dump(mode="json"),
    )
    session.add(row)
    session.flush()
    samples = RawSamples.model_validate(measurement, from_attributes=True)
    session.add(SamplesRow(result_id=row.id, document=samples.model_dump()))
    if in_series:
        series.latest_result_id = row.id
        for label in _SET_LABELS:
            setattr(series, label, getattr(result, label))
    leases.end(lease, "result")
    job.result_id, job.testbed_name = row.id, result.testbed
    jobs.finish(session, job, JobState.DONE)
    return row.id


def _overtaken(session: Session, job: JobRow, series: SeriesRow) -> bool:
    """An old job that was retried or delayed must not pass its code off as the latest."""
    newer = select(ResultRow.id).where(
        ResultRow.id == series.latest_result_id,
        ResultRow.job_id > job.id,
        ResultRow.snapshot_digest != job.snapshot_digest,
    )
    return session.scalar(newer) is not None


def _kind(result: Result) -> Kind:
    interactive = "prover" in result.operations or result.parameters.get("interactive") is True
    return "identification" if interactive else "signature"


def _lock_series(session: Session, result: Result, tracked_ref: str | None) -> SeriesRow:
    """Locked before the result gets its id, so that the highest id is the latest point."""
    fingerprint = result.series_fingerprint(tracked_ref)
    finding = select(SeriesRow).filter_by(fingerprint=fingerprint).with_for_update(key_share=True)
    if series := session.scalar(finding):
        return series
    values = {name: getattr(result, name) for name in (*_SET_LABELS, *_SERIES_IDENTITY)}
    adding = insert(SeriesRow).values(**values, fingerprint=fingerprint, tracked_ref=tracked_ref)
    session.execute(adding.on_conflict_do_nothing())
    return session.scalars(finding).one()


def retraction_marks(session: Session) -> Callable[[int | None], RetractionMark | None]:
    """Looks each retraction up once, however many results share it."""
    return cache(lambda key: None if key is None else session.get_one(RetractionRow, key).mark)


def read_results(session: Session, ids: Sequence[int]) -> list[StoredResult]:
    """In the order given."""
    labels = (ResultRow.id, ResultRow.series_id, ResultRow.in_series, ResultRow.commit)
    query = select(cast(ResultRow.document, Text).label("document"), *labels, SeriesRow.tracked_ref)
    query = query.add_columns(ResultRow.retraction_id).join(ResultRow.series)
    mark = retraction_marks(session)
    found = {}
    for row in session.execute(query.where(ResultRow.id.in_(ids))).mappings():
        stored = dict(row)
        stored["retraction"] = mark(stored.pop("retraction_id"))
        result = Result.model_validate_json(stored.pop("document"))
        found[row["id"]] = StoredResult.model_construct(**vars(result), **stored)
    return [found[key] for key in ids]
