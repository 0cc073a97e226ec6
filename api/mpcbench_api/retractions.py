"""Retracts and restores. Retractions can overlap: a figure is back once none of them stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    DateTime,
    Select,
    cast,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)
from sqlalchemy.orm import InstrumentedAttribute, Session

from mpcbench.errors import InputError, suggestion
from mpcbench.protocol.retractions import (
    Action,
    RetractionEntry,
    RetractionOutcome,
    RetractionRequest,
    Selection,
)
from mpcbench_api.imports.import_schema import ImportRow
from mpcbench_api.measured.series import refresh_series
from mpcbench_api.measured.stored_rows import share_failed_checks
from mpcbench_api.postgres.database import IN_DATABASE_ONLY, take_turns
from mpcbench_api.postgres.schema import (
    AgentRow,
    AssessmentRow,
    JobRow,
    Json,
    LeaseRow,
    ResultRow,
    RetractedAssessmentRow,
    RetractedResultRow,
    RetractionRow,
    SeriesRow,
    SnapshotRow,
    TestbedRow,
    TokenRow,
)
from mpcbench_api.serving.problems import conflict

_Choices = dict[InstrumentedAttribute[Any], Sequence[str | int]]


@dataclass(frozen=True)
class Retractable:
    """One kind of thing that agents report."""

    row: type[ResultRow | AssessmentRow]
    key: InstrumentedAttribute[int]
    cover: type[RetractedResultRow | RetractedAssessmentRow]
    """Has a row for each retraction of each."""
    covered: InstrumentedAttribute[int]

    def touched_by(self, entry_id: int) -> ColumnElement[bool]:
        """Those that an entry of the audit log retracted or restored."""
        own = or_(self.cover.retraction_id == entry_id, self.cover.restoration_id == entry_id)
        return self.key.in_(select(self.covered).where(own))


RESULTS = Retractable(ResultRow, ResultRow.id, RetractedResultRow, RetractedResultRow.result_id)
ASSESSMENTS = Retractable(
    AssessmentRow,
    AssessmentRow.job_id,
    RetractedAssessmentRow,
    RetractedAssessmentRow.assessment_id,
)


def retract(session: Session, admin: TokenRow, request: RetractionRequest) -> RetractionOutcome:
    if request.retractions:
        raise InputError("a retraction is undone by restoring it", "retractions")
    entry = _open_entry(session, admin, "retract", request)
    if request.imports:
        _mark_imports(session, entry, request, ImportRow.retraction_id.is_(None), entry.id)
    for kind, chosen in _chosen(session, request):
        columns = kind.covered, kind.cover.retraction_id
        covering = chosen.add_columns(literal(entry.id))
        session.execute(insert(kind.cover).from_select(columns, covering))
    return _close_entry(session, entry, request)


def restore(session: Session, admin: TokenRow, request: RetractionRequest) -> RetractionOutcome:
    entry = _open_entry(session, admin, "restore", request)
    undone = request.retractions
    narrowed = request.model_dump(exclude={"reason", "dry_run", "imports", "retractions"}).values()
    if not any(narrowed):
        marked = ImportRow.retraction_id
        scope = marked.in_(undone) if undone else marked.is_not(None)
        _mark_imports(session, entry, request, scope, None)
    for kind, chosen in _chosen(session, request):
        lifting = update(kind.cover).values(restoration_id=entry.id)
        lifting = lifting.where(kind.cover.restoration_id.is_(None), kind.covered.in_(chosen))
        if undone:
            lifting = lifting.where(kind.cover.retraction_id.in_(undone))
        session.execute(lifting, execution_options=IN_DATABASE_ONLY)
    return _close_entry(session, entry, request)


def _restorable(session: Session, entry_ids: list[int]) -> set[int | None]:
    found = set(session.scalars(select(ImportRow.retraction_id).distinct()))
    for cover in (RESULTS.cover, ASSESSMENTS.cover):
        in_force = select(cover.retraction_id).where(cover.retraction_id.in_(entry_ids))
        found.update(session.scalars(in_force.where(cover.restoration_id.is_(None)).distinct()))
    return found


def describe_entries(session: Session, rows: Sequence[RetractionRow]) -> list[RetractionEntry]:
    stored = RetractionEntry.model_fields.keys() - {"admin", "import_sources", "restorable"}
    restorable = _restorable(session, [row.id for row in rows])
    named = select(ImportRow.id, ImportRow.summary["source"].as_string())
    sources: dict[int, str] = dict(
        session.execute(named.where(ImportRow.content_key.is_not(None))).all()
    )
    return [
        RetractionEntry(
            **{name: getattr(row, name) for name in stored},
            admin=row.token.name,
            import_sources={
                key: sources[key] for key in row.selection["imports"] if key in sources
            },
            restorable=row.id in restorable,
        )
        for row in rows
    ]


def _open_entry(
    session: Session, admin: TokenRow, action: Action, request: RetractionRequest
) -> RetractionRow:
    take_turns(session, "retraction")
    _refuse_unknown(session, request)
    selection = request.model_dump(mode="json", include=set(Selection.model_fields))
    entry = RetractionRow(action=action, token=admin, reason=request.reason, selection=selection)
    session.add(entry)
    session.flush()
    return entry


def _refuse_unknown(session: Session, selection: Selection) -> None:
    """A misspelt name among several would leave wrong figures in place unnoticed."""
    keys: dict[str, tuple[InstrumentedAttribute[Any], list[ColumnElement[bool]]]] = {
        "results": (ResultRow.id, []),
        "assessments": (AssessmentRow.job_id, []),
        "imports": (ImportRow.id, [ImportRow.content_key.is_not(None)]),
        "retractions": (RetractionRow.id, [RetractionRow.action == "retract"]),
        "agents": (AgentRow.name, []),
        "testbeds": (TestbedRow.name, []),
    }
    for field, (column, conditions) in keys.items():
        wanted = getattr(selection, field)
        known = set(session.scalars(select(column).where(column.in_(wanted), *conditions)))
        for value in wanted:
            if value not in known:
                names = session.scalars(select(column)) if isinstance(value, str) else ()
                hint = suggestion(str(value), names)
                noun = "finished assessment" if field == "assessments" else field.removesuffix("s")
                raise InputError(f"there is no {noun} {value!r}{hint}", field)


def _digests(session: Session, prefixes: list[str]) -> Iterator[str]:
    for prefix in prefixes:
        query = select(SnapshotRow.digest).where(SnapshotRow.digest.startswith(prefix))
        found = session.scalars(query.limit(2)).all()
        if len(found) != 1:
            many = "more than one snapshot" if found else "no snapshot"
            raise InputError(f"{many} has a digest that starts with {prefix}", "snapshots")
        yield found[0]


def _chosen(session: Session, selection: Selection) -> Iterator[tuple[Retractable, Select[int]]]:
    if selection.imports:
        return
    digests = list(_digests(session, selection.snapshots))
    by_id = selection.results or selection.assessments
    own: _Choices
    if selection.results or not by_id:
        query = select(ResultRow.id).join(ResultRow.lease)
        own = {ResultRow.id: selection.results, ResultRow.snapshot_digest: digests}
        yield RESULTS, _narrowed(query, selection, own, ResultRow.document, ResultRow.received_at)
    if selection.assessments or not by_id:
        query = select(AssessmentRow.job_id).join(LeaseRow).join(LeaseRow.job)
        own = {AssessmentRow.job_id: selection.assessments, JobRow.snapshot_digest: digests}
        yield (
            ASSESSMENTS,
            _narrowed(query, selection, own, AssessmentRow.report, JobRow.finished_at),
        )


def _narrowed(
    query: Select[int],
    selection: Selection,
    own: _Choices,
    document: InstrumentedAttribute[Json],
    received_at: InstrumentedAttribute[datetime | None],
) -> Select[int]:
    choices = {**own, AgentRow.name: selection.agents, AgentRow.testbed_name: selection.testbeds}
    query = query.join(LeaseRow.agent)
    query = query.where(*(column.in_(values) for column, values in choices.items() if values))
    # It lies between the lease's start and the receipt, which spares reading most documents.
    measured_at = cast(document["measured_at"].as_string(), DateTime(timezone=True))
    if selection.since:
        query = query.where(received_at >= selection.since, measured_at >= selection.since)
    if selection.until:
        query = query.where(LeaseRow.started_at < selection.until, measured_at < selection.until)
    return query


def _mark_imports(
    session: Session,
    entry: RetractionRow,
    selection: Selection,
    scope: ColumnElement[bool],
    retraction_id: int | None,
) -> None:
    marking = update(ImportRow).values(retraction_id=retraction_id).where(scope)
    if selection.imports:
        marking = marking.where(ImportRow.id.in_(selection.imports))
    entry.import_count = len(session.scalars(marking.returning(ImportRow.id)).all())


def _close_entry(
    session: Session, entry: RetractionRow, request: RetractionRequest
) -> RetractionOutcome:
    entry.result_count, results_out = _mark(session, RESULTS, entry.id)
    entry.assessment_count, assessments_out = _mark(session, ASSESSMENTS, entry.id)
    _refresh_series(session, RESULTS.touched_by(entry.id))
    if not (entry.result_count or entry.assessment_count or entry.import_count or request.dry_run):
        raise conflict(f"nothing matches that there is to {entry.action}")
    [described] = describe_entries(session, [entry])
    if request.dry_run:
        session.rollback()
        described = described.model_copy(update={"id": None, "restorable": False})
    still_retracted = results_out + assessments_out if described.action == "restore" else 0
    return RetractionOutcome(**dict(described), still_retracted=still_retracted)


def _mark(session: Session, kind: Retractable, entry_id: int) -> tuple[int, int]:
    """How many the entry touched, and how many of those are now retracted."""
    touched = kind.touched_by(entry_id)
    standing = select(func.max(kind.cover.retraction_id))
    standing = standing.where(kind.covered == kind.key, kind.cover.restoration_id.is_(None))
    marking = update(kind.row).where(touched).values(retraction_id=standing.scalar_subquery())
    session.execute(marking, execution_options=IN_DATABASE_ONLY)
    tally = select(func.count(), func.count(kind.row.retraction_id)).where(touched)
    count, retracted = session.execute(tally).one()
    return count, retracted


def _refresh_series(session: Session, touched: ColumnElement[bool]) -> None:
    series = select(ResultRow.series_id).where(touched)
    refresh_series(session, SeriesRow.id.in_(series))
    share_failed_checks(session, session.scalars(series.distinct()).all())
