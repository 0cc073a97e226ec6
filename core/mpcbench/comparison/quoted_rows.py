"""Gathers one source's figures into rows that can stand beside our results."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product
from typing import Literal

from pydantic import ValidationInfo, field_validator

from mpcbench.design.describe import describe_set, verdict_on_ours
from mpcbench.documents import Document
from mpcbench.imports.model import Figure, Statistic
from mpcbench.results.kinds import Kind, MeasuredKind, measured_kind
from mpcbench.results.measurement import OPERATIONS
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.description import SetWarning, Verdict, Weakness, verdict_of

_CENTRAL: tuple[Statistic | None, ...] = ("median", "stabilised-median", "mean", "single", None)
# The papers' KB may be 1000 or 1024 bytes, so such figures stay out of rows.
_FACTORS = {"cycles": 1, "Mcycles": 10**6, "ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_FACTORS |= {"bytes": 1}
# These stay as printed.
_MASKING = {("masking_overhead", "ratio"), ("randomness", "KB")}
_TIMINGS = ("cycles", "time")
_MEMORY = ("stack", "heap", "peak_memory", "ram")
_SIZES = ("public_key_size", "secret_key_size", "signature_size")
_FOOTPRINT = ("code_size", "data_size", "bss_size", "static_size")
_Labels = tuple[object, ...]


class QuotedOperation(Document):
    cycles: float | None
    nanoseconds: float | None
    statistic: Statistic | None
    """What `cycles`, or else `nanoseconds`, is. Of repeated figures the middle one is taken."""
    median: float | None
    """`cycles` again, only where it is a median."""
    sample_count: int | None
    stack_bytes: float | None
    heap_bytes: float | None
    peak_memory_bytes: float | None
    ram_bytes: float | None = None
    random_bytes: None = None
    random_kilobytes: float | None = None
    """As printed: the source does not say whether its KB is 1000 or 1024 bytes."""


class QuotedSignature(Document):
    typical: float | None
    """The source's central figure, or its only one."""
    mean: float | None
    stddev: float | None
    min: float | None
    max: float | None


class QuotedSizes(Document):
    public_key: float | None
    secret_key: float | None
    signature: QuotedSignature
    exchanged: QuotedSignature | None = None
    """In identification, where `signature` is empty: the bytes of all three moves."""


class QuotedRow(Document):
    """Shaped like a result where the two have the same facts. None means that it is not known."""

    origin: Literal["imported", "published"]
    source: str
    table: str | None
    licence: str | None
    name: str
    """As the source prints it."""
    spec: str
    """Ours where `set_fingerprint` links the row to one of our sets, else `name`."""
    set_fingerprint: str | None
    scheme: str | None
    version: str | None
    level: int | None
    meets_level: bool | None = None
    weakness: Weakness | None = None
    """One that the source states."""
    warnings: list[SetWarning] = []
    implementation: str | None
    our_implementation: str | None = None
    """Our implementation of the same way of masking. It shares no code with the source's."""
    masking_overhead: float | None = None
    """As printed, and against the source's own unmasked code."""
    target: None = None
    testbed: str | None
    """The source's platform, which is never one of our testbeds."""
    status: None = None
    counter: str | None
    compiler: str | None
    message_bytes: int | None
    code_bytes: float | None
    static_bytes: float | None
    operations: dict[str, QuotedOperation]
    sizes: QuotedSizes
    notes: list[str]
    flags: list[str]

    @property
    def verdict(self) -> Verdict:
        """That of our set, where the row is linked to one. Else what its source admits."""
        if self.set_fingerprint:
            return verdict_on_ours(self.spec, self.meets_level)
        return self.weakness or verdict_of([], self.meets_level)

    @property
    def kind(self) -> MeasuredKind:
        return measured_kind({}, self.operations)

    @field_validator("sizes")
    @classmethod
    def _an_exchange_is_no_signature(cls, sizes: QuotedSizes, info: ValidationInfo) -> QuotedSizes:
        """Sources give both under one heading, and stored rows may too."""
        if sizes.exchanged or measured_kind({}, info.data.get("operations", ())) is Kind.SIGNATURE:
            return sizes
        empty = QuotedSignature(typical=None, mean=None, stddev=None, min=None, max=None)
        return sizes.model_copy(update={"signature": empty, "exchanged": sizes.signature})


def quoted_rows(figures: Iterable[Figure]) -> Iterator[QuotedRow]:
    """One row for each set, implementation, platform, compiler, counter and message length."""
    by_set: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        if _belongs_in_a_row(figure):
            names = figure.scheme, figure.set_name, figure.version, figure.spec
            by_set[_table(figure), names].append(figure)
    for of_set in by_set.values():
        timed = [f for f in of_set if f.metric in _TIMINGS and f.operation in OPERATIONS]
        unused = {at: f for at, f in enumerate(of_set) if f.metric not in _TIMINGS}
        untimed: dict[_Labels, list[int]] = defaultdict(list)
        for at, figure in unused.items():
            untimed[_labels(figure)].append(at)
        for run in _runs(timed):
            # A size or memory figure goes with every run whose labels it does not contradict.
            fitting = product(*({None, label} for label in _labels(run[0])))
            companions = sorted(at for labels in fitting for at in untimed.get(labels, ()))
            yield _row(run, [of_set[at] for at in companions])
            for at in companions:
                unused.pop(at, None)
        for run in _runs(unused.values()):
            yield _row([], run)


def with_our_remarks(row: QuotedRow, catalogue: Catalogue) -> QuotedRow:
    """What we know of a set holds whoever measured it."""
    if row.set_fingerprint is None:
        return row
    ours = describe_set(catalogue.resolve(row.spec))
    shared = ("scheme", "version", "meets_level", "warnings")
    return row.model_copy(update={name: getattr(ours, name) for name in shared})


def _belongs_in_a_row(figure: Figure) -> bool:
    if (figure.metric, figure.unit) in _MASKING:
        return figure.our_implementation is not None
    return figure.unit in _FACTORS and figure.metric in (*_TIMINGS, *_MEMORY, *_SIZES, *_FOOTPRINT)


def _table(figure: Figure) -> str | None:
    return figure.place if figure.origin == "published" else None


def _runs(figures: Iterable[Figure]) -> Iterator[list[Figure]]:
    runs: dict[tuple[object, ...], list[Figure]] = defaultdict(list)
    for figure in figures:
        length = figure.message_bytes if figure.metric in _TIMINGS else None
        runs[figure.platform, figure.implementation, figure.compiler, length].append(figure)
    # SUPERCOP gives key generation no message length, so it goes with every length.
    with_length = defaultdict(list)
    for key, run in runs.items():
        if key[-1] is not None:
            with_length[key[:-1]].append(run)
    for key in [key for key in runs if key[-1] is None]:
        signing = with_length[key[:-1]]
        if signing and all(figure.operation == "keygen" for figure in runs[key]):
            generating = runs.pop(key)
            for run in signing:
                run += generating
    for run in runs.values():
        counters = dict.fromkeys(f.counter for f in run if f.metric == "cycles") or {None: None}
        for counter in counters:
            yield [f for f in run if f.metric != "cycles" or f.counter == counter]


def _labels(figure: Figure) -> _Labels:
    by_length = figure.metric in (*_TIMINGS, "signature_size")
    length = figure.message_bytes if by_length else None
    return figure.platform, figure.implementation, figure.compiler, length


def _pick(
    figures: list[Figure], metric: str, wanted: Iterable[Statistic | None] = (*_CENTRAL, "max")
) -> Figure | None:
    for statistic in wanted:
        if matches := [f for f in figures if f.metric == metric and f.statistic == statistic]:
            middle = statistics.median_low(_convert(figure) for figure in matches)
            return next(figure for figure in matches if _convert(figure) == middle)
    return None


def _convert(figure: Figure) -> float:
    # In decimal, so that 1.37 ms is 1370000 ns exactly.
    return float(Decimal(repr(figure.value)) * _FACTORS[figure.unit])


def _value(figure: Figure | None) -> float | None:
    return _convert(figure) if figure else None


def _as_printed(figures: list[Figure], metric: str) -> float | None:
    return next((figure.value for figure in figures if figure.metric == metric), None)


def _operation(figures: list[Figure]) -> QuotedOperation:
    cycles = _pick(figures, "cycles", _CENTRAL)
    time = _pick(figures, "time", [cycles.statistic] if cycles else _CENTRAL)
    timing = cycles or time
    return QuotedOperation(
        cycles=_value(cycles),
        nanoseconds=_value(time),
        statistic=timing.statistic if timing else None,
        median=_value(cycles) if cycles and cycles.statistic == "median" else None,
        sample_count=timing.sample_count if timing else None,
        stack_bytes=_value(_pick(figures, "stack")),
        heap_bytes=_value(_pick(figures, "heap")),
        peak_memory_bytes=_value(_pick(figures, "peak_memory")),
        ram_bytes=_value(_pick(figures, "ram")),
        random_kilobytes=_as_printed(figures, "randomness"),
    )


def _sizes(figures: list[Figure]) -> QuotedSizes:
    def signature(*wanted: Statistic | None) -> float | None:
        return _value(_pick(figures, "signature_size", wanted))

    return QuotedSizes(
        public_key=_value(_pick(figures, "public_key_size")),
        secret_key=_value(_pick(figures, "secret_key_size")),
        signature=QuotedSignature(
            typical=signature(*_CENTRAL, "max"),
            mean=signature("mean"),
            stddev=signature("stddev"),
            min=signature("min"),
            max=signature("max"),
        ),
    )


def _name(figure: Figure) -> str:
    """The zoo names a set "128f", and its scheme apart."""
    name = figure.set_name or f"unnamed set of {figure.source}"
    if figure.origin == "imported" and figure.scheme and figure.scheme not in name:
        return f"{figure.scheme} {name}"
    return name


def _row(timed: list[Figure], untimed: list[Figure]) -> QuotedRow:
    figures = timed + untimed
    first = figures[0]
    data, bss = _value(_pick(untimed, "data_size")), _value(_pick(untimed, "bss_size"))
    static = _value(_pick(untimed, "static_size"))
    costs = (*_TIMINGS, *_MEMORY, "randomness")
    operations: dict[str, list[Figure]] = {
        name: [f for f in figures if f.operation == name and f.metric in costs]
        for name in OPERATIONS
    }
    notes = [figure.note for figure in figures]
    if (size := _pick(untimed, "signature_size")) and size.statistic == "max":
        notes.append("The signature's size is its maximum.")
    return QuotedRow(
        origin=first.origin,
        source=first.source,
        table=_table(first),
        licence=first.licence,
        name=_name(first),
        spec=first.spec or _name(first),
        set_fingerprint=first.set_fingerprint,
        scheme=first.scheme,
        version=first.version,
        level=first.level,
        meets_level=False if first.below_level else None,
        weakness=first.weakness,
        implementation=first.implementation,
        our_implementation=first.our_implementation,
        masking_overhead=_as_printed(untimed, "masking_overhead"),
        testbed=first.platform,
        counter=next((figure.counter for figure in timed if figure.metric == "cycles"), None),
        compiler=first.compiler,
        message_bytes=first.message_bytes if timed else None,
        code_bytes=_value(_pick(untimed, "code_size")),
        static_bytes=static if data is None or bss is None else data + bss,
        sizes=_sizes(untimed),
        operations={name: _operation(own) for name, own in operations.items() if own},
        notes=list(dict.fromkeys(filter(None, notes))),
        flags=sorted({figure.flag for figure in figures if figure.flag}),
    )
