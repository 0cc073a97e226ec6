"""Which rows can fairly be compared with which, and how that is said."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mpcbench.comparison import figures
from mpcbench.comparison.labels import counter_text, message_text, telling_details
from mpcbench.comparison.row import Row
from mpcbench.documents import Document
from mpcbench.results.document import GENERATOR_WAIT, Origin, Result
from mpcbench.results.kinds import Kind, MeasuredKind
from mpcbench.results.measurement import Counter
from mpcbench.results.targets import TARGETS

_UNITS: dict[str | None, str] = {
    Counter.CORE_CYCLES: "core cycles",
    Counter.TSC_TICKS: "TSC ticks",
    Counter.TIMER_TICKS: "timer ticks",
    Counter.MODELLED_CYCLES: "modelled cycles",
    None: "cycles, counter unknown",
}
_ORIGINS = ["measured", "imported", "published"]
_X86_MAKER = re.compile(r"\b(Intel|AMD)\b")


def ranking_key(source: figures.Source) -> str:
    """The one definition of a fair comparison. SQL clients keep a result's key, so it lasts."""
    shared = (source.testbed, source.counter, source.message_bytes, source.kind)
    if isinstance(source, Result):
        parts = (source.target, *shared, source.counter_version)
        text = " ".join(str(part) for part in parts if part is not None)
    else:
        text = json.dumps([source.origin, source.source, *shared, figures.statistic(source)])
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


class Ranking(Document):
    """Rows that can fairly be compared with each other, and with no other ranking's."""

    key: str
    title: str
    """Tells it from the other rankings that it is shown with."""
    testbed_title: str
    """Its testbed in plain words, which rankings of other kinds or counters may share."""
    description: str
    """The testbed in words, or the source's citation or licence."""
    conditions: str
    unit: str
    """Of its counts."""
    origin: Origin
    kind: MeasuredKind
    rows: list[Row]


def plain_title(testbed: str, target: str | None, *, x86: bool) -> str:
    """It keeps the testbed's name, so that tables of two machines differ even when made apart."""
    if target not in TARGETS:
        return testbed
    host = "x86" if x86 else "Host"
    platforms = {"host": host, "emulated": "Emulated Cortex-M4", "board": "Cortex-M4 board"}
    return f"{platforms[TARGETS[target].kind]} ({testbed})"


def is_x86(description: str, counter: str | None = None) -> bool:
    """A testbed names its processor and a result its counter, but neither the architecture."""
    return counter == Counter.TSC_TICKS or bool(_X86_MAKER.search(description))


def _testbed_title(row: Row) -> str:
    x86 = is_x86(row.testbed_description, row.counter)
    target = row.target if row.origin == "measured" else None
    return plain_title(row.testbed or "platform not stated", target, x86=x86)


def testbed_text(row: Row) -> str:
    testbed = _testbed_title(row)
    return f"{row.source}: {testbed}" if row.source else testbed


def unit_of(row: Row) -> str:
    return _UNITS.get(row.counter) or str(row.counter)


def conditions_of(row: Row) -> str:
    model = f" (model {row.counter_version})" if row.counter_version else ""
    stated = (
        row.counter and unit_of(row) + model,
        row.statistic or "statistic unknown",
        message_text(row) or "message length unknown",
        row.kind,
        "model-transcribed" if row.origin == "published" else None,
    )
    return " · ".join(filter(None, stated))


def _conditions(rows: Sequence[Row]) -> str:
    """All that a table or a picture must say of them once it has left the page."""
    stated = [conditions_of(rows[0])]
    if rows[0].origin == "measured":
        stated.append("mean sizes")
    if any(GENERATOR_WAIT in row.warnings for row in rows):
        stated.append(
            "masked rows leave out waiting for the chip\N{RIGHT SINGLE QUOTATION MARK}s generator"
        )
    return " · ".join(stated)


def _position(row: Row) -> tuple[object, ...]:
    names = (row.target, row.source, row.testbed, row.counter, row.counter_version)
    return (
        _ORIGINS.index(row.origin),
        row.target != "host",
        *(name or "" for name in names),
        row.message_bytes or 0,
        row.kind is not Kind.SIGNATURE,
        row.ranking,
    )


def rankings_of(rows: Iterable[Row]) -> list[Ranking]:
    """Measured ones come first, and of those the hosts. Rows keep their order."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.ranking].append(row)
    firsts = sorted((group[0] for group in groups.values()), key=_position)
    details = telling_details(
        [
            (testbed_text(row), (row.kind, message_text(row), counter_text(row), row.statistic))
            for row in firsts
        ]
    )
    return [
        Ranking(
            key=row.ranking,
            title=", ".join([testbed_text(row), *telling]),
            testbed_title=_testbed_title(row),
            description=row.testbed_description,
            conditions=_conditions(groups[row.ranking]),
            unit=unit_of(row),
            origin=row.origin,
            kind=row.kind,
            rows=groups[row.ranking],
        )
        for row, telling in zip(firsts, details, strict=True)
    ]
