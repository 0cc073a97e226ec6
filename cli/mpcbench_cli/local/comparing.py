"""Rows of the kept results and of the papers, chosen by the rules that the service has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pydantic_core import to_json

from mpcbench.comparison.failed_checks import Checked, shared_failures, with_failure
from mpcbench.comparison.making import measured_row, quoted_row
from mpcbench.comparison.masking import with_overheads
from mpcbench.comparison.quoted_rows import QuotedRow, quoted_rows, with_our_remarks
from mpcbench.comparison.reported import with_reported
from mpcbench.comparison.row import Row
from mpcbench.comparison.soundness import Evidence, shown_points
from mpcbench.comparison.writers.formats import ExportFormat, write_file
from mpcbench.comparison.writers.stamp import stamp_of
from mpcbench.comparison.writers.supercop import SampledResult
from mpcbench.design.sweeps import expand_specs
from mpcbench.errors import InputError
from mpcbench.imports.published import published_papers
from mpcbench.results.document import Result
from mpcbench.results.targets import find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import built_in_engines
from mpcbench_cli.local.reported import read_reported
from mpcbench_cli.local.store import KeptResult
from mpcbench_cli.presenting.sources import Arrangement, Found, Query


def _shown(kept: Iterable[KeptResult]) -> list[KeptResult]:
    points = ((each.result.series_fingerprint(), each, Evidence.of(each.result)) for each in kept)
    return sorted(shown_points(points).values(), key=lambda each: each.id)


def _rows(points: Iterable[KeptResult], kept: Iterable[KeptResult]) -> Iterator[Row]:
    failures = shared_failures(
        Checked(key, result.series_fingerprint(), result.binary_digest, result.constant_time)
        for key, result in ((each.id, each.result) for each in kept)
    )
    for each in points:
        yield measured_row(with_failure(each.result, failures.get(each.id)), each.id, each.id)


def _is_named(quoted: QuotedRow, text: str) -> bool:
    return any(text.casefold() in (name or "").casefold() for name in (quoted.name, quoted.scheme))


class LocalSource:
    url = None
    measuring_command = "mpcbench run"

    def __init__(self, kept: Iterable[KeptResult]) -> None:
        self._kept = {str(each.id): each for each in kept}

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue.local()

    @cached_property
    def _published(self) -> dict[str, tuple[QuotedRow, Row]]:
        ours = Catalogue(built_in_engines())
        quoted = (
            (with_our_remarks(row, ours), paper.paper.citation)
            for paper in published_papers()
            for row in quoted_rows(paper.figures)
        )
        return {
            f"q{number}": (row, quoted_row(row, number, citation))
            for number, (row, citation) in enumerate(quoted, 1)
        }

    def is_ours(self, spec: str) -> bool:
        try:
            expand_specs(self._catalogue, [spec])
        except InputError:
            return False
        return True

    def find(self, query: Query, specs: Sequence[str], names: Sequence[str]) -> Found:
        expanded = expand_specs(self._catalogue, specs).sets if specs else []
        sets = {each.fingerprint: each.spec for each in expanded}
        wanted = {key: values for key, values in query.filters.items() if values}
        if "target" in wanted:
            wanted["target"] = [find_target(name).name for name in wanted["target"]]
        pinned, levels = set(query.pinned), wanted.pop("level", ())

        def is_asked(source: Result | QuotedRow) -> bool:
            named = isinstance(source, QuotedRow) and any(_is_named(source, n) for n in names)
            filters = wanted if isinstance(source, Result) else {}
            return (
                source.origin in query.origins
                and (named or source.set_fingerprint in sets or not (specs or names))
                and all(getattr(source, key) in wanted[key] for key in filters)
            )

        kept = self._kept.values()
        points = [each for each in kept if str(each.id) in pinned] if pinned else _shown(kept)
        rows = with_reported(_rows(points, kept), read_reported(), pinned)
        pairs: list[tuple[Result | QuotedRow, Row]] = list(
            zip((each.result for each in points), with_overheads(rows, rows), strict=True)
        )
        if any(key.startswith("q") for key in pinned) if pinned else "published" in query.origins:
            pairs += (pair for key, pair in self._published.items() if key in pinned or not pinned)
        asked = [(source, row) for source, row in pairs if is_asked(source)]
        chosen = [(source, row) for source, row in asked if not levels or source.level in levels]
        unknown_level = sum(source.level is None for source, _ in asked) if levels else 0
        fingerprints = {source.set_fingerprint for source, _ in chosen}
        quoted = [source for source, _ in chosen if isinstance(source, QuotedRow)]
        unmeasured = [spec for key, spec in sets.items() if key not in fingerprints]
        unmeasured += [name for name in names if not any(_is_named(q, name) for q in quoted)]
        return Found([row for _, row in chosen], unmeasured, unknown_level)

    def export(self, format_name: ExportFormat, arrangement: Arrangement) -> bytes:
        stamp = stamp_of(arrangement.tables, arrangement.view, None, format_name)
        return write_file(format_name, arrangement.tables, stamp, self)

    def results(self, rows: Sequence[Row]) -> Iterator[Result]:
        return (self._kept[row.id].result for row in rows)

    def sampled(self, row: Row, result: Result) -> SampledResult:
        kept = self._kept[row.id]
        return SampledResult(row, result, kept.counts, kept.signature_bytes)

    def json(self, rows: Sequence[Row], added: Sequence[dict[str, object]]) -> bytes:
        def document(row: Row) -> dict[str, object]:
            source = self._published[row.id][0] if row.source else self._kept[row.id].result
            return source.model_dump(mode="json") | {"id": int(row.id.removeprefix("q"))}

        documents = [document(row) | keys for row, keys in zip(rows, added, strict=True)]
        return to_json(documents, indent=2) + b"\n"
