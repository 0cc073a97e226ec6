"""An import is staged, filled with figures, and then committed once or not at all."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator

from sqlalchemy import delete, func, insert, or_, select, update
from sqlalchemy.orm import Session

from mpcbench.comparison.quoted_rows import QuotedRow, quoted_rows, with_our_remarks
from mpcbench.errors import InputError
from mpcbench.imports.model import Figure, ImportSummary
from mpcbench.protocol.access import Role
from mpcbench.protocol.imports import IfStored, ImportOutcome
from mpcbench.results.options import DEFAULT_MESSAGE_BYTES
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import built_in_engines
from mpcbench_api.imports.import_schema import FigureRow, ImportRow, QuotationRow
from mpcbench_api.imports.relabelling import label_changes, same_readings
from mpcbench_api.postgres.database import from_now, take_turns
from mpcbench_api.postgres.schema import TokenRow
from mpcbench_api.serving.problems import conflict, forbidden

_STAGING_SECONDS = 24 * 3600
_LENGTHS_OF_A_SWEEP = 4
_COPY = (
    "COPY figures (import_id, position, content_hash, set_name, set_fingerprint, message_bytes, "
    "document) FROM STDIN"
)


def stage(session: Session, token_id: int) -> ImportRow:
    abandoned = ImportRow.content_key.is_(None), ImportRow.created_at < from_now(-_STAGING_SECONDS)
    session.execute(delete(ImportRow).where(*abandoned))
    staged = ImportRow(origin="imported", token_id=token_id)
    session.add(staged)
    session.flush()
    return staged


def _content_hash(figure: Figure) -> int:
    """A file that was renamed, or saved again with other lines above, holds the same figures."""
    incidental = {"source", "place", "licence"} if figure.origin == "imported" else set()
    # The note says these too, and the stored hashes are without them.
    incidental |= {"below_level", "weakness"}
    digest = hashlib.sha256(figure.model_dump_json(exclude=incidental).encode()).digest()
    return int.from_bytes(digest[:8], signed=True)


def _content_key(count: int, hash_sum: object) -> str:
    return f"{count}:{hash_sum}"


def add_figures(session: Session, staged: ImportRow, figures: Iterable[Figure], start: int) -> None:
    """Replaces whatever was there from `start` on, so that a chunk can be sent again."""
    session.execute(
        delete(FigureRow).where(FigureRow.import_id == staged.id, FigureRow.position >= start)
    )
    connection = session.connection().connection.driver_connection
    assert connection is not None
    with connection.cursor() as cursor, cursor.copy(_COPY) as copy:
        for position, figure in enumerate(figures, start):
            if figure.origin != staged.origin or (figure.set_fingerprint and staged.token_id):
                raise InputError(
                    "an imported figure cannot be published or linked to a set", "origin"
                )
            copy.write_row(
                (
                    *(staged.id, position, _content_hash(figure)),
                    *(figure.set_name or "", figure.set_fingerprint, figure.message_bytes),
                    figure.model_dump_json(exclude_defaults=True),
                )
            )


def commit(
    session: Session,
    staged: ImportRow,
    summary: ImportSummary,
    token: TokenRow,
    if_stored: IfStored | None,
) -> ImportOutcome:
    take_turns(session, "import")
    key = _checked_key(session, staged, summary)
    earlier = _earlier(session, staged, summary, key, if_stored)
    if earlier is None:
        summary = summary.model_copy(update={"source": _unused_name(session, summary.source)})
        staged.content_key, staged.summary = key, summary.model_dump()
        _store_rows(session, staged)
        return ImportOutcome(**dict(summary), import_id=staged.id, already_stored=False)
    outcome = _already_stored(session, earlier, staged, summary)
    if if_stored == "relabel" and (outcome.label_changes or earlier.content_key != key):
        if token.role != Role.ADMIN and earlier.token_id != token.id:
            raise forbidden(f"only an admin, or whoever made import {earlier.id}, may relabel it")
        _relabel(session, earlier, staged, key)
        outcome = outcome.model_copy(update={"relabelled": True})
    elif earlier.content_key != key:
        labels = ", ".join(map(str, outcome.label_changes)) or "other labels"
        raise conflict(
            f"import {earlier.id} holds these figures with {labels}; "
            "correct it with --relabel, or add them beside it with --keep-both"
        )
    session.delete(staged)
    return outcome


def preview(session: Session, staged: ImportRow, summary: ImportSummary) -> ImportOutcome:
    """What `commit` would find. The caller rolls the staged import back."""
    key = _checked_key(session, staged, summary)
    if earlier := _earlier(session, staged, summary, key, None):
        return _already_stored(session, earlier, staged, summary)
    named = dict(summary) | {"source": _unused_name(session, summary.source)}
    return ImportOutcome(**named, import_id=None, already_stored=False)


def _checked_key(session: Session, staged: ImportRow, summary: ImportSummary) -> str:
    count, hash_sum = session.execute(
        select(func.count(), func.sum(FigureRow.content_hash)).filter_by(import_id=staged.id)
    ).one()
    if count != summary.figure_count or not count:
        raise InputError(
            f"{count} figures have arrived, not {summary.figure_count}", "figure_count"
        )
    return _content_key(count, hash_sum)


def _earlier(
    session: Session, staged: ImportRow, summary: ImportSummary, key: str, wish: IfStored | None
) -> ImportRow | None:
    equal = session.scalar(select(ImportRow).filter_by(content_key=key))
    if equal or wish == "keep-both":
        return equal
    return next(same_readings(session, staged, summary.source, summary.figure_count), None)


def _already_stored(
    session: Session, earlier: ImportRow, staged: ImportRow, summary: ImportSummary
) -> ImportOutcome:
    changes = label_changes(session, earlier, staged)
    return ImportOutcome(
        **dict(summary), import_id=earlier.id, already_stored=True, label_changes=changes
    )


def _unused_name(session: Session, name: str) -> str:
    """Many files are called results.csv, and their rows must be told apart."""
    stored = ImportRow.summary["source"].as_string()
    taken = set(session.scalars(select(stored).where(stored.startswith(name, autoescape=True))))
    numbered = (f"{name[:1990]} ({number})" for number in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if free not in taken)


def _relabel(session: Session, earlier: ImportRow, staged: ImportRow, key: str) -> None:
    session.execute(delete(FigureRow).filter_by(import_id=earlier.id))
    session.execute(update(FigureRow).filter_by(import_id=staged.id).values(import_id=earlier.id))
    earlier.content_key = key
    _store_rows(session, earlier)


def _store_rows(session: Session, source: ImportRow) -> None:
    """Relabelled rows keep their ids, and so their links, unless the labels join or part some."""
    name = {"source": (source.summary or {})["source"]}
    gathered = (row.model_copy(update=name) for row in gather_rows(session, source))
    rows = [quotation_values(source, row) for row in gathered]
    own = select(QuotationRow.id).filter_by(import_id=source.id).order_by(QuotationRow.id)
    ids = list(session.scalars(own))
    if ids and len(ids) == len(rows):
        kept = [row | {"id": row_id} for row, row_id in zip(rows, ids, strict=True)]
        session.execute(update(QuotationRow), kept)
    elif rows:
        session.execute(delete(QuotationRow).filter_by(import_id=source.id))
        session.execute(insert(QuotationRow), rows)


def quotation_values(source: ImportRow, row: QuotedRow) -> dict[str, object]:
    return {
        "import_id": source.id,
        "name": row.name,
        "set_fingerprint": row.set_fingerprint,
        "document": row.model_dump(),
    }


def content_key_of(figures: Iterable[Figure]) -> str:
    count = hash_sum = 0
    for figure in figures:
        count += 1
        hash_sum += _content_hash(figure)
    return _content_key(count, hash_sum)


def gather_rows(session: Session, staged: ImportRow) -> Iterator[QuotedRow]:
    """Of a sweep over message lengths, as SUPERCOP makes, comparisons show our default alone."""
    own = FigureRow.import_id == staged.id
    length = FigureRow.message_bytes
    sweeps = (
        select(FigureRow.set_name)
        .where(own)
        .group_by(FigureRow.set_name)
        .having(func.count(length.distinct()) >= _LENGTHS_OF_A_SWEEP)
        .having(func.bool_or(length == DEFAULT_MESSAGE_BYTES))
    )
    shown = or_(
        length.is_(None), length == DEFAULT_MESSAGE_BYTES, FigureRow.set_name.not_in(sweeps)
    )
    query = select(FigureRow.set_name, FigureRow.document).where(own, shown)
    found = session.execute(
        query.order_by(FigureRow.set_name, FigureRow.position).execution_options(yield_per=1000)
    )
    catalogue = Catalogue(built_in_engines())
    for _, of_set in itertools.groupby(found, key=lambda row: row[0]):
        for row in quoted_rows(Figure.model_validate(document) for _, document in of_set):
            yield with_our_remarks(row, catalogue)
