"""The database schema. A change here needs a migration; a test compares the two."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID, uuid4

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    MetaData,
    PrimaryKeyConstraint,
    Text,
    UniqueConstraint,
    func,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from mpcbench.protocol.retractions import RetractionMark

Key = Annotated[int, mapped_column(BigInteger, Identity(), primary_key=True)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]
Json = dict[str, Any]


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        }
    )
    # JSON, because JSONB would lose the order of parameters, operations and phases.
    type_annotation_map = {
        str: Text,
        int: BigInteger,
        datetime: DateTime(timezone=True),
        list[str]: ARRAY(Text),
        Json: JSON,
    }


class TokenRow(Row):
    __tablename__ = "tokens"
    __table_args__ = (Index(None, "name", unique=True, postgresql_where="revoked_at IS NULL"),)

    id: Mapped[Key]
    name: Mapped[str]
    role: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    testbeds: Mapped[list[str]]
    created_at: Mapped[Now]
    revoked_at: Mapped[datetime | None]


class WriteCountRow(Row):
    """A submitter's writes in the current minute, shared by all API processes."""

    __tablename__ = "write_counts"

    token_id: Mapped[int] = mapped_column(ForeignKey("tokens.id"), primary_key=True)
    since: Mapped[Now]
    writes: Mapped[int]


class BrowserSessionRow(Row):
    __tablename__ = "browser_sessions"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    token_id: Mapped[int] = mapped_column(ForeignKey("tokens.id"))
    expires_at: Mapped[datetime]


class SnapshotRow(Row):
    __tablename__ = "snapshots"
    __table_args__ = (Index(None, "engine", unique=True, postgresql_where="current"),)

    digest: Mapped[str] = mapped_column(primary_key=True)
    engine: Mapped[str]
    version: Mapped[str]
    built_in: Mapped[bool]
    current: Mapped[bool]
    commit: Mapped[str | None]
    packed_bytes: Mapped[int]
    created_at: Mapped[Now]
    manifest: Mapped[bytes] = mapped_column(deferred=True)
    archive: Mapped[bytes] = mapped_column(deferred=True)

    @property
    def is_shipped(self) -> bool:
        """A lab's own version of one of our engines is `built_in` too, but never `current`."""
        return self.built_in and self.current


class TestbedRow(Row):
    __tablename__ = "testbeds"

    name: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str]
    description: Mapped[str]
    facts: Mapped[Json]


class AgentRow(Row):
    __tablename__ = "agents"
    __table_args__ = (UniqueConstraint("token_id", "name", "testbed_name"),)

    id: Mapped[Key]
    token_id: Mapped[int] = mapped_column(ForeignKey("tokens.id"))
    name: Mapped[str]
    testbed_name: Mapped[str] = mapped_column(ForeignKey("testbeds.name"))
    version: Mapped[str]
    capabilities: Mapped[Json]
    quarantine: Mapped[str | None]
    last_seen_at: Mapped[Now]
    stopped_at: Mapped[datetime | None]
    """When it last said that it was stopping. Any later sign of life counts for more."""

    testbed: Mapped[TestbedRow] = relationship(lazy="joined", innerjoin=True)


class QueueRow(Row):
    """Procrastinate routes by name alone, so each distinct set of needs is a queue."""

    __tablename__ = "queues"

    name: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str]
    needs: Mapped[Json]


class QueueMigrationRow(Row):
    """Procrastinate ships SQL migrations, but does not record which have run."""

    __tablename__ = "queue_migrations"

    name: Mapped[str] = mapped_column(primary_key=True)


class SubmissionRow(Row):
    __tablename__ = "submissions"

    id: Mapped[Key]
    name: Mapped[str]
    token_id: Mapped[int | None] = mapped_column(ForeignKey("tokens.id"), index=True)
    lane: Mapped[str]
    tracked_ref: Mapped[str | None]
    reuses: Mapped[bool] = mapped_column(server_default="false")
    """Whether its jobs may take the results of others, finished or not."""
    request_digest: Mapped[str | None] = mapped_column(index=True, unique=True)
    """Of the token, the `Idempotency-Key` and the body that it was made by."""
    created_at: Mapped[Now]

    token: Mapped[TokenRow | None] = relationship(lazy="joined")


class JobRow(Row):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "submission_id", "id", "state"),
        Index(None, "state", "id"),
        Index(None, "queue_name", "priority", postgresql_where="state = 'queued'"),
        Index(None, "kind", "id"),
        Index(None, "repeats_job_id", postgresql_where="repeats_job_id IS NOT NULL"),
        Index(None, "joined_job_id", postgresql_where="joined_job_id IS NOT NULL"),
    )

    id: Mapped[Key]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    subject: Mapped[Json]
    """The `SetDescription` that labels its result."""
    kind: Mapped[str]
    options: Mapped[Json]
    kind_options: Mapped[Json | None] = mapped_column(JSON(none_as_null=True))
    """Those of its kind, if that has any of its own."""
    snapshot_digest: Mapped[str] = mapped_column(ForeignKey("snapshots.digest"))
    commit: Mapped[str | None]
    """Many commits can hold one snapshot, which records only the first."""
    in_series: Mapped[bool]
    queue_name: Mapped[str] = mapped_column(ForeignKey("queues.name"))
    priority: Mapped[int] = mapped_column(default=0)
    queue_entry_id: Mapped[int | None]
    """Its row in Procrastinate's table, while it is queued or running."""
    joined_job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    """The job whose result it waits for, in place of an entry of its own."""
    repeats_job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    """The first job for this work, whose timings did not settle."""
    state: Mapped[str]
    testbed_name: Mapped[str | None]
    stage: Mapped[str | None]
    """What its agent is doing or, while it is queued, why it is held back."""
    attempt_count: Mapped[int] = mapped_column(default=0)
    fault: Mapped[str | None]
    result_id: Mapped[int | None] = mapped_column(ForeignKey("results.id", use_alter=True))
    reused: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Now]
    finished_at: Mapped[datetime | None]

    submission: Mapped[SubmissionRow] = relationship()
    snapshot: Mapped[SnapshotRow] = relationship()
    queue: Mapped[QueueRow] = relationship()


SET_OF_JOB = JobRow.subject["set_fingerprint"].as_string()


class LeaseRow(Row):
    """One attempt at a job. Procrastinate does not check who finishes a job; this does."""

    __tablename__ = "leases"
    __table_args__ = (
        Index("leases_one_open_idx", "job_id", unique=True, postgresql_where="outcome IS NULL"),
    )

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"))
    started_at: Mapped[Now] = mapped_column(index=True)
    expires_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    outcome: Mapped[str | None]
    detail: Mapped[str | None]

    job: Mapped[JobRow] = relationship()
    agent: Mapped[AgentRow] = relationship()


class LogRow(Row):
    __tablename__ = "logs"

    lease_id: Mapped[UUID] = mapped_column(ForeignKey("leases.id"), primary_key=True)
    content: Mapped[str]


class SeriesRow(Row):
    """Points to the result that it shows, so that a comparison never searches the results."""

    __tablename__ = "series"

    id: Mapped[Key]
    fingerprint: Mapped[str] = mapped_column(unique=True)
    spec: Mapped[str]
    set_fingerprint: Mapped[str] = mapped_column(index=True)
    engine: Mapped[str]
    scheme: Mapped[str]
    version: Mapped[str]
    level: Mapped[int | None]
    meets_level: Mapped[bool | None]
    implementation: Mapped[str]
    unmasked_implementation: Mapped[str | None]
    target: Mapped[str]
    testbed: Mapped[str] = mapped_column(ForeignKey("testbeds.name"))
    counter: Mapped[str]
    counter_version: Mapped[str | None]
    toolchain: Mapped[str]
    tracked_ref: Mapped[str | None]
    message_bytes: Mapped[int]
    latest_result_id: Mapped[int | None] = mapped_column(ForeignKey("results.id", use_alter=True))


class ResultRow(Row):
    __tablename__ = "results"
    __table_args__ = (
        Index(None, "series_id", "id"),
        Index(None, "snapshot_digest", "series_id"),
        Index("results_retracted_idx", "series_id", postgresql_where="retraction_id IS NOT NULL"),
    )

    id: Mapped[Key]
    series_id: Mapped[int] = mapped_column(ForeignKey("series.id"))
    in_series: Mapped[bool]
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), unique=True)
    lease_id: Mapped[UUID] = mapped_column(ForeignKey("leases.id"))
    snapshot_digest: Mapped[str] = mapped_column(ForeignKey("snapshots.digest"))
    commit: Mapped[str | None]
    status: Mapped[str]
    kind: Mapped[str]
    cost: Mapped[float | None]
    """The median of signing or proving, as a nightly report shows it."""
    received_at: Mapped[Now]
    retraction_id: Mapped[int | None] = mapped_column(ForeignKey("retractions.id"))
    """The newest retraction that stands. Whatever ranks, fits or reuses results must ask."""
    document: Mapped[Json] = mapped_column(deferred=True)
    """The `Result`."""

    series: Mapped[SeriesRow] = relationship(foreign_keys=series_id)
    lease: Mapped[LeaseRow] = relationship()


class AssessmentRow(Row):
    """What a job found that ends in no result. It is kept apart, so that nothing can rank it."""

    __tablename__ = "assessments"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    lease_id: Mapped[UUID] = mapped_column(ForeignKey("leases.id"))
    outcome: Mapped[Json]
    """The report in brief, for lists."""
    report: Mapped[Json] = mapped_column(deferred=True)
    retraction_id: Mapped[int | None] = mapped_column(ForeignKey("retractions.id"))
    """The newest retraction that stands."""


class PointRow(Row):
    """What a history shows of a result that is in its series."""

    __tablename__ = "points"
    __table_args__ = (
        PrimaryKeyConstraint("series_id", "result_id", postgresql_include=["build", "document"]),
    )

    series_id: Mapped[int] = mapped_column(ForeignKey("series.id"))
    result_id: Mapped[int] = mapped_column(ForeignKey("results.id"))
    build: Mapped[str]
    """A digest of its compiler and flags."""
    document: Mapped[str]
    """The `PointFigures`."""


class DerivedRow(Row):
    """A result's row in a comparison, and the parts of it that SQL selects."""

    __tablename__ = "derived_rows"

    result_id: Mapped[int] = mapped_column(ForeignKey("results.id"), primary_key=True)
    rules: Mapped[str] = mapped_column(index=True)
    """The digest of the code that made it."""
    ranking_id: Mapped[str]
    ranking_label: Mapped[str]
    placing: Mapped[str]
    cost: Mapped[float | None]
    """The figure that it is ranked by."""
    subject: Mapped[str | None]
    soundness: Mapped[list[float]] = mapped_column(ARRAY(Double), server_default="{}")
    """With `subject`, its `Evidence`."""
    caveats: Mapped[list[str]]
    """Their labels."""
    masked: Mapped[bool]
    result_is_current: Mapped[bool]
    """The result's document is as this release would write it, so it can be sent unparsed."""
    naming: Mapped[list[Any]] = mapped_column(JSON)
    document: Mapped[str]
    """The `Row`, without an overhead or a retraction."""


class RetractionRow(Row):
    """An entry of the audit log: a retraction or a restoration."""

    __tablename__ = "retractions"

    id: Mapped[Key]
    action: Mapped[str]
    token_id: Mapped[int] = mapped_column(ForeignKey("tokens.id"))
    reason: Mapped[str]
    selection: Mapped[Json]
    result_count: Mapped[int] = mapped_column(default=0)
    assessment_count: Mapped[int] = mapped_column(default=0)
    import_count: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Now]

    token: Mapped[TokenRow] = relationship(lazy="selectin")

    @property
    def mark(self) -> RetractionMark:
        return RetractionMark.model_validate(self, from_attributes=True)


class RetractedResultRow(Row):
    __tablename__ = "retracted_results"

    result_id: Mapped[int] = mapped_column(ForeignKey("results.id"), primary_key=True)
    retraction_id: Mapped[int] = mapped_column(ForeignKey("retractions.id"), primary_key=True)
    restoration_id: Mapped[int | None] = mapped_column(ForeignKey("retractions.id"))


class RetractedAssessmentRow(Row):
    __tablename__ = "retracted_assessments"

    assessment_id: Mapped[int] = mapped_column(ForeignKey("assessments.job_id"), primary_key=True)
    retraction_id: Mapped[int] = mapped_column(ForeignKey("retractions.id"), primary_key=True)
    restoration_id: Mapped[int | None] = mapped_column(ForeignKey("retractions.id"))


class SamplesRow(Row):
    __tablename__ = "samples"

    result_id: Mapped[int] = mapped_column(ForeignKey("results.id"), primary_key=True)
    document: Mapped[Json]
