"""Each series' latest point, in groups whose figures can fairly be ranked."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Annotated, Any

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlalchemy import ColumnElement, and_, case, func, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session

from mpcbench.catalogue import Catalogue
from mpcbench.documents import Line, Name
from mpcbench.manifest import Level
from mpcbench.protocol.results import Comparison
from mpcbench.set_files import Row
from mpcbench.sweeps import expand_specs
from mpcbench.targets import find_target
from mpcbench_api.calculations import over_sets
from mpcbench_api.dependencies import MAX_OFFSET
from mpcbench_api.results import results_as_json, with_keys
from mpcbench_api.snapshots import load_catalogue
from mpcbench_api.tables import ResultRow, SeriesRow

MAX_ROWS = 10_000
_RANKING = (
    SeriesRow.target,
    SeriesRow.testbed,
    SeriesRow.counter,
    SeriesRow.counter_version,
    SeriesRow.message_bytes,
    ResultRow.kind,
)


class SeriesFilter(BaseModel):
    """A name may be repeated, to allow any of its values."""

    spec: list[Line] = Field([], max_length=1000)
    engine: list[Name] = []
    scheme: list[Line] = []
    level: list[Level] = []
    implementation: list[Name] = []
    target: list[Name] = []
    testbed: list[Name] = []
    toolchain: list[Name] = []
    tracked_ref: list[Line] = []
    message_bytes: list[Annotated[int, Field(ge=0, lt=2**53)]] = []
    limit: int = Field(1000, ge=1, le=MAX_ROWS)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)


class ComparisonQuery(SeriesFilter):
    id: list[Annotated[int, Field(ge=1, lt=2**53)]] = Field(
        [], description="Shows these very results in place of the latest, for a link that lasts."
    )
    rank_below_level: bool = Field(False, description="Also ranks sets that are below their level.")


def resolve_specs(session: Session, specs: list[str]) -> dict[str, str]:
    """The canonical spellings, by fingerprint, of the sets that specs or sweeps name."""
    if not specs:
        return {}
    catalogue = Catalogue(load_catalogue(session).engines)
    rows = [Row.of(spec) for spec in specs]
    return over_sets(catalogue, rows, partial(_spellings, catalogue, rows))


def _spellings(catalogue: Catalogue, rows: list[Row]) -> dict[str, str]:
    return {entry.fingerprint: entry.spec for entry in expand_specs(catalogue, rows).sets}


def matching(wanted: SeriesFilter, sets: dict[str, str]) -> ColumnElement[bool]:
    choices: dict[InstrumentedAttribute[Any], Sequence[str | int]] = {
        SeriesRow.set_fingerprint: list(sets),
        SeriesRow.engine: wanted.engine,
        SeriesRow.scheme: wanted.scheme,
        SeriesRow.level: wanted.level,
        SeriesRow.implementation: wanted.implementation,
        SeriesRow.target: [find_target(name).name for name in wanted.target],
        SeriesRow.testbed: wanted.testbed,
        SeriesRow.toolchain: wanted.toolchain,
        SeriesRow.tracked_ref: wanted.tracked_ref,
        SeriesRow.message_bytes: wanted.message_bytes,
    }
    return and_(true(), *(column.in_(values) for column, values in choices.items() if values))


def compare(session: Session, query: ComparisonQuery) -> Comparison:
    return Comparison.model_validate_json(comparison_as_json(session, query))


def comparison_as_json(session: Session, query: ComparisonQuery) -> str:
    sets = resolve_specs(session, query.spec)
    shown = (
        and_(ResultRow.series_id == SeriesRow.id, ResultRow.id.in_(query.id))
        if query.id
        else ResultRow.id == SeriesRow.latest_result_id
    )
    points = select(ResultRow.id).select_from(SeriesRow).join(ResultRow, shown)
    points = points.where(matching(query, sets))
    cost = case((ResultRow.retraction_id.is_(None), ResultRow.cost))
    ranked = cost if query.rank_below_level else case((SeriesRow.meets_level.is_not(False), cost))
    rank = case((ranked.is_not(None), func.rank().over(partition_by=_RANKING, order_by=ranked)))
    page = session.execute(
        points.add_columns(rank, func.count().over(), *_RANKING)
        .order_by(SeriesRow.target != "host", *_RANKING[:-1], ResultRow.kind.desc())
        .order_by(ranked, cost, ResultRow.id)
        .limit(query.limit)
        .offset(query.offset)
    ).all()
    results = results_as_json(session, [point[0] for point in page])
    rankings = []
    for key, members in groupby(zip(page, results, strict=True), key=lambda pair: pair[0][3:]):
        rows = [with_keys(result, rank=point[1]) for point, result in members]
        labels = {column.key: value for column, value in zip(_RANKING, key, strict=True)}
        labels["testbed_description"] = from_json(rows[0])["testbed_description"]
        rankings.append(with_keys(f'{{"rows":[{",".join(rows)}]}}', **labels))
    fingerprints = points.with_only_columns(SeriesRow.set_fingerprint).distinct()
    measured = set(session.scalars(fingerprints)) if sets else set()
    return with_keys(
        f'{{"rankings":[{",".join(rankings)}]}}',
        total=page[0][2] if page else session.scalar(points.with_only_columns(func.count())),
        unmeasured=[spec for fingerprint, spec in sets.items() if fingerprint not in measured],
    )
