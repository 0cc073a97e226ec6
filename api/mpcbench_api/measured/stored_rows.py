"""Each result's row, stored beside it so that SQL can select it and a comparison need not parse.

A row is derived, never a source. It names the rules that made it, and a service whose rules
differ makes it again before it starts.
"""

import logging
from collections.abc import Mapping, Sequence

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Engine,
    Text,
    any_,
    cast,
    insert,
    literal,
    or_,
    select,
    update,
)
from sqlalchemy.orm import Session

from mpcbench.comparison.caveats import NOT_CONSTANT_TIME, retracted
from mpcbench.comparison.columns import cost_of
from mpcbench.comparison.failed_checks import Checked, shared_failures, with_failure
from mpcbench.comparison.labels import naming_of
from mpcbench.comparison.making import measured_row, rules_digest
from mpcbench.comparison.masking import with_overheads
from mpcbench.comparison.reported import with_reported
from mpcbench.comparison.row import Row
from mpcbench.comparison.soundness import Evidence
from mpcbench.design.sizes import with_exact_sizes
from mpcbench.results.document import GENERATOR_WAIT, Result
from mpcbench.results.measurement import ConstantTime
from mpcbench_api.measured.reported import reports_for
from mpcbench_api.measured.series import SHOWN_OR_LATER, refresh_series
from mpcbench_api.postgres.database import take_turns
from mpcbench_api.postgres.documents import stream_documents
from mpcbench_api.postgres.schema import DerivedRow, ResultRow, RetractionRow, SeriesRow

logger = logging.getLogger(__name__)
_BATCH = 250
_ADD = insert(DerivedRow)


def read_result(document: str | bytes) -> Result:
    """As this release would have made it."""
    return with_exact_sizes(Result.model_validate_json(document))


def row_values(
    result: Result, result_id: int, series_id: int, tracked_ref: str | None
) -> dict[str, object]:
    row = measured_row(result, result_id, series_id, tracked_ref)
    counter = " ".join(filter(None, [row.counter, row.counter_version]))
    length = f"{row.message_bytes}-byte messages"
    return {
        "result_id": result_id,
        "rules": rules_digest(),
        "ranking_id": row.ranking,
        "ranking_label": f"{row.testbed} · {counter} · {length} · {row.kind}",
        "placing": row.placing,
        "cost": cost_of(row),
        **Evidence.of(result)._asdict(),
        "caveats": [caveat.label for caveat in row.caveats],
        "masked": row.masking is not None or GENERATOR_WAIT in row.warnings,
        "naming": naming_of(row),
        "document": row.model_dump_json(),
        "result_is_current": True,
    }


def store_row(
    session: Session, result: Result, result_id: int, series_id: int, tracked_ref: str | None
) -> None:
    session.connection().execute(_ADD, row_values(result, result_id, series_id, tracked_ref))


def _derive_again(session: Session, failures: Mapping[int, ConstantTime | None]) -> None:
    """Makes these results' rows again, each with the failed check that it is to bear."""
    sources = select(
        cast(ResultRow.document, Text), ResultRow.id, ResultRow.series_id, SeriesRow.tracked_ref
    ).join(ResultRow.series)
    rows = []
    for document, key, series_id, ref in session.execute(sources.where(ResultRow.id.in_(failures))):
        result = read_result(document)
        current = {"result_is_current": result.model_dump_json() == document}
        rows.append(row_values(with_failure(result, failures[key]), key, series_id, ref) | current)
    session.execute(update(DerivedRow), rows)


def share_failed_checks(session: Session, series_ids: Sequence[int]) -> None:
    """Mends the rows that lack a failed check of their binary, or bear a retracted one."""
    marked = literal(NOT_CONSTANT_TIME) == any_(DerivedRow.caveats)
    among = ResultRow.series_id == any_(literal(list(series_ids), ARRAY(BigInteger)))
    with_row = DerivedRow.result_id == ResultRow.id
    affected = select(ResultRow.series_id).join(DerivedRow, with_row).where(among, marked)
    facts = select(
        *(ResultRow.id, ResultRow.series_id, ResultRow.document["binary_digest"].as_string()),
        *(ResultRow.document["constant_time"], ResultRow.retraction_id.is_not(None), marked),
    ).join(DerivedRow, with_row)
    found = session.execute(facts.where(ResultRow.series_id.in_(affected.correlate(None)))).all()
    failures = shared_failures(
        Checked(key, series_id, binary, check and ConstantTime(**check), withdrawn)
        for key, series_id, binary, check, withdrawn, _ in found
    )
    for key, *_, is_marked in found:
        if is_marked != (key in failures):
            _derive_again(session, {key: failures.get(key)})


def derive_stale_rows(database: Engine) -> None:
    """Each batch is committed, so a start that is interrupted loses nothing."""
    # Unlike <>, this is answered from the index.
    stale = or_(DerivedRow.rules < rules_digest(), DerivedRow.rules > rules_digest())
    chosen = select(DerivedRow.result_id).where(stale).order_by(DerivedRow.rules).limit(_BATCH)
    done = 0
    while True:
        with Session(database) as session, session.begin():
            take_turns(session, "deriving rows")
            if not (ids := session.scalars(chosen).all()):
                return
            _derive_again(session, dict.fromkeys(ids))
            if session.scalar(chosen.limit(1)) is None:
                refresh_series(session, SeriesRow.latest_result_id.is_not(None))
                share_failed_checks(session, session.scalars(select(SeriesRow.id)).all())
        done += len(ids)
        logger.info("made the rows of %d results under this release's rules", done)


def stored_documents(session: Session, ids: Sequence[int]) -> dict[int, bytes]:
    return dict(stream_documents(session, DerivedRow.result_id, ids))


def _parsed(session: Session, ids: Sequence[int]) -> dict[int, Row]:
    query = (
        select(DerivedRow.result_id, DerivedRow.document, RetractionRow.reason)
        .join(ResultRow, ResultRow.id == DerivedRow.result_id)
        .outerjoin(RetractionRow, RetractionRow.id == ResultRow.retraction_id)
    )
    found = {}
    for start in range(0, len(ids), _BATCH):
        batch = query.where(DerivedRow.result_id.in_(ids[start : start + _BATCH]))
        for key, document, reason in session.execute(batch):
            row = Row.model_validate_json(document)
            found[key] = row if reason is None else retracted(row, reason)
    return found


def _unmasked(session: Session, masked: Sequence[Row], pinned: Sequence[int]) -> list[int]:
    """The results that may be these rows' counterparts, the preferred last."""
    sets = select(SeriesRow.set_fingerprint).where(
        SeriesRow.id.in_({int(row.series) for row in masked})
    )
    shown = ResultRow.id.in_(pinned) if pinned else SHOWN_OR_LATER
    order = ResultRow.id.asc() if pinned else ResultRow.id.desc()
    query = select(ResultRow.id).join(ResultRow.series).order_by(order)
    query = query.where(ResultRow.snapshot_digest.in_({row.snapshot for row in masked}))
    against = {row.masking.against for row in masked if row.masking}
    alike = SeriesRow.set_fingerprint.in_(sets), SeriesRow.implementation.in_(against)
    return list(session.scalars(query.where(shown, *alike)))


def read_rows(
    session: Session, ids: Sequence[int], pinned: Sequence[int] = (), pins: Sequence[str] = ()
) -> list[Row]:
    """Those that exist, in the order given, with their retractions, overheads and reports.

    An overhead is against a latest point or else a pinned one. So no filter hides a counterpart,
    and no later point changes what a pinned link shows. `pins` has its reports' ids too.
    """
    found = _parsed(session, ids)
    rows = [found[key] for key in ids if key in found]
    rows = with_reported(rows, reports_for(session, rows), {*pins, *map(str, pinned)})
    if not (masked := [row for row in rows if row.masking]):
        return rows
    counterparts = _unmasked(session, masked, pinned)
    found |= _parsed(session, [key for key in counterparts if key not in found])
    return with_overheads(rows, (found[key] for key in counterparts))
