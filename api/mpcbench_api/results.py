"""Stores results, keeps each series pointing at its latest, and reads them back."""

from collections.abc import Callable, Sequence
from functools import cache

from pydantic_core import to_json
from sqlalchemy import (
    ARRAY,
    BigInteger,
    Row,
    Text,
    any_,
    bindparam,
    cast,
    func,
    literal,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from mpcbench.errors import InputError
from mpcbench.measurement import Measurement, Testbed
from mpcbench.options import RunOptions
from mpcbench.protocol.results import Kind, RawSamples, StoredResult
from mpcbench.protocol.retractions import RetractionMark
from mpcbench.protocol.submissions import JobState
from mpcbench.results import Result, SetDescription, make_result
from mpcbench_api import jobs, leases
from mpcbench_api.plausibility import check_measurement
from mpcbench_api.tables import JobRow, LeaseRow, ResultRow, RetractionRow, SamplesRow, SeriesRow

_IDS = ARRAY(BigInteger)
_SET_LABELS = ("spec", "scheme", "level", "meets_level", "unmasked_implementation")
_SERIES_IDENTITY = (
    *("set_fingerprint", "engine", "version", "implementation", "target", "testbed"),
    *("counter", "counter_version", "toolchain", "message_bytes"),
)

# Every job passes these, and building a statement costs more than running it.
_NOW = select(func.now())
_LOCK_SERIES = (
    select(SeriesRow.id, SeriesRow.latest_result_id)
    .filter_by(fingerprint=bindparam("fingerprint"))
    .with_for_update(key_share=True)
)
_ADD_SERIES = insert(SeriesRow).on_conflict_do_nothing()
_EXTEND = update(SeriesRow).where(SeriesRow.id == bindparam("series"))
_ORIGIN = select(ResultRow.job_id, ResultRow.snapshot_digest).filter_by(id=bindparam("result"))
_ADD_RESULT = insert(ResultRow).returning(ResultRow.id)
_ADD_SAMPLES = insert(SamplesRow)


def record(session: Session, lease: LeaseRow, measurement: Measurement) -> int:
    """The id of the job's result. A repeated upload is acknowledged and changes nothing."""
    job = lease.job
    if job.leakage is not None:
        raise InputError(f"job {job.id} is a leakage assessment, and takes no measurement")
    if lease.outcome == "result":
        assert job.result_id is not None
        return job.result_id
    leases.require_right_to_report(lease)
    check_measurement(lease, measurement)
    now = session.execute(_NOW).scalar_one()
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
    in_series = job.in_series and not _overtaken(session, job, series.latest_result_id)
    ranked = result.proving
    stored = {
        "series_id": series.id,
        "in_series": in_series,
        "job_id": job.id,
        "lease_id": lease.id,
        "snapshot_digest": job.snapshot_digest,
        "commit": job.commit or job.snapshot.commit,
        "status": result.status,
        "kind": _kind(result),
        "cost": ranked.median if ranked else None,
        "document": result.model_dump(mode="json"),
    }
    connection = session.connection()
    result_id = connection.execute(_ADD_RESULT, stored).scalar_one()
    samples = RawSamples.model_validate(measurement, from_attributes=True)
    connection.execute(_ADD_SAMPLES, {"result_id": result_id, "document": samples.model_dump()})
    if in_series:
        labels = {label: getattr(result, label) for label in _SET_LABELS}
        connection.execute(_EXTEND, {"series": series.id, "latest_result_id": result_id, **labels})
    leases.end(lease, "result")
    job.result_id, job.testbed_name = result_id, result.testbed
    jobs.finish(session, job, JobState.DONE)
    return result_id


def _overtaken(session: Session, job: JobRow, latest_result_id: int | None) -> bool:
    """An old job that was retried or delayed must not pass its code off as the latest."""
    latest = latest_result_id and session.execute(_ORIGIN, {"result": latest_result_id}).one()
    return bool(latest and latest.job_id > job.id and latest.snapshot_digest != job.snapshot_digest)


def _kind(result: Result) -> Kind:
    interactive = "prover" in result.operations or result.parameters.get("interactive") is True
    return "identification" if interactive else "signature"


def _lock_series(session: Session, result: Result, tracked_ref: str | None) -> Row[int, int | None]:
    """Locked before the result gets its id, so that the highest id is the latest point."""
    key = {"fingerprint": result.series_fingerprint(tracked_ref)}
    if series := session.execute(_LOCK_SERIES, key).first():
        return series
    values = {name: getattr(result, name) for name in (*_SET_LABELS, *_SERIES_IDENTITY)}
    session.connection().execute(_ADD_SERIES, values | key | {"tracked_ref": tracked_ref})
    return session.execute(_LOCK_SERIES, key).one()


def retraction_marks(session: Session) -> Callable[[int | None], RetractionMark | None]:
    """Looks each retraction up once, however many results share it."""
    return cache(lambda key: None if key is None else session.get_one(RetractionRow, key).mark)


def read_results(session: Session, ids: Sequence[int]) -> list[StoredResult]:
    """In the order given."""
    return [StoredResult.model_validate_json(text) for text in results_as_json(session, ids)]


def results_as_json(session: Session, ids: Sequence[int]) -> list[str]:
    """Each a `StoredResult`. Parsing and writing them again would be most of a comparison."""
    labels = (ResultRow.id, ResultRow.series_id, ResultRow.in_series, ResultRow.commit)
    query = select(cast(ResultRow.document, Text).label("document"), *labels, SeriesRow.tracked_ref)
    query = query.add_columns(ResultRow.retraction_id).join(ResultRow.series)
    mark = retraction_marks(session)
    found = {}
    for row in session.execute(
        query.where(ResultRow.id == any_(literal(list(ids), _IDS)))
    ).mappings():
        stored = dict(row)
        stored["retraction"] = mark(stored.pop("retraction_id"))
        found[row["id"]] = with_keys(stored.pop("document"), **stored)
    return [found[key] for key in ids]


def with_keys(document: str, /, **keys: object) -> str:
    """Adds keys at the start of a JSON object that has some already."""
    return f"{to_json(keys).decode()[:-1]},{document[1:]}"
