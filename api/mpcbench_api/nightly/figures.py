"""The figures of a result that are watched, and what counts as a change in one."""

from dataclasses import dataclass, replace

from mpcbench.comparison.units import format_change
from mpcbench.protocol.alerts import Change, Direction
from mpcbench.results.document import Result
from mpcbench.results.measurement import Status
from mpcbench.results.targets import find_target

STATUS = "status"
UNAVAILABLE = "unavailable"
"""In place of a status, where a commit does not offer the set at all."""
SCHEDULED = "scheduled"
"""In place of the status before, for a set that has never been measured."""
_OPERATIONS = {
    "keygen": "key generation",
    "sign": "signing",
    "verify": "verification",
    "prover": "proving",
    "verifier": "verification",
}
_SOUND_WORDS = (Status.OK, "passed")
# An alignment or one more saved register is a large share of a small figure.
_LEAST_MEMORY_CHANGE = 64


@dataclass(frozen=True)
class Figure:
    label: str
    unit: str | None
    value: float | str
    repeatable: bool = True
    model: str | None = None
    """For modelled cycles, the version of the cycle model."""
    harness: str | None = None
    """For what a harness measures, its digest. Another may count otherwise."""

    def is_comparable_with(self, other: "Figure") -> bool:
        return (self.unit, self.model, self.harness) == (other.unit, other.model, other.harness)


Figures = dict[str, Figure]
NOT_OFFERED: Figures = {STATUS: Figure("status", None, UNAVAILABLE)}


def read_figures(result: Result, known_answer: str | None) -> Figures:
    figures = {STATUS: Figure("status", None, result.status.value)}
    if result.status is not Status.OK:
        return figures

    def add(name: str, label: str, unit: str | None, value: float | str | None) -> None:
        if value is not None:
            figures[name] = Figure(label, unit, value)

    on_board = find_target(result.target).kind != "host"
    for name, operation in result.operations.items():
        what = _OPERATIONS[name]
        figures[f"{name}.median"] = Figure(
            what, result.counter.value, operation.median, on_board, result.counter_version
        )
        add(f"{name}.instructions", what, "instructions", operation.instructions)
        add(f"{name}.stack_bytes", f"stack of {what}", "bytes", operation.stack_bytes)
        add(f"{name}.heap_bytes", f"heap of {what}", "bytes", operation.heap_bytes)
    add("code_bytes", "code", "bytes", result.code_bytes)
    add("static_bytes", "static data", "bytes", result.static_bytes)
    for key in figures.keys() - {STATUS}:
        figures[key] = replace(figures[key], harness=result.harness_digest)
    sizes = result.sizes
    add("sizes.public_key", "public key", "bytes", sizes.public_key)
    add("sizes.secret_key", "secret key", "bytes", sizes.secret_key)
    # The samples show a change of format that is too small to contradict the formulas.
    if sizes.signature:
        add("sizes.signature", "mean signature", "bytes", (sizes.sampled or sizes.signature).mean)
    if sizes.exchanged:
        add("sizes.exchanged", "mean exchange", "bytes", (sizes.sampled or sizes.exchanged).mean)
    add("known_answer", "known answer", None, known_answer)
    if result.constant_time and result.constant_time.verdict != "not-checkable":
        add("constant_time", "constant-time check", None, result.constant_time.verdict)
    return figures


def change_between(name: str, before: Figure, after: Figure) -> Change:
    fraction = None
    if not isinstance(before.value, str) and not isinstance(after.value, str):
        fraction = after.value / before.value - 1 if before.value else None if after.value else 0
    return Change(
        figure=name,
        label=after.label,
        unit=after.unit,
        repeatable=after.repeatable,
        before=before.value,
        after=after.value,
        change=fraction,
    )


def matters(change: Change, threshold: float) -> bool:
    """Words, keys and signatures must not change at all. One failure is as bad as another."""
    before, after = change.before, change.after
    if change.figure == STATUS:
        return (before in (Status.OK, SCHEDULED)) != (after == Status.OK)
    if isinstance(before, str) or isinstance(after, str) or change.figure.startswith("sizes."):
        return before != after
    if change.unit == "bytes" and abs(after - before) <= _LEAST_MEMORY_CHANGE:
        return False
    return change.change is None or abs(change.change) > threshold


def is_worse(change: Change) -> bool:
    if isinstance(change.before, str) or isinstance(change.after, str):
        return change.after not in _SOUND_WORDS
    return change.after > change.before


def direction_of(change: Change) -> Direction:
    return "worse" if is_worse(change) else "better"


def has_recovered(change: Change, value: float | str, threshold: float) -> bool:
    """Whether a figure that got worse is back where it was."""
    before, after = change.before, change.after
    if isinstance(value, str) or isinstance(before, str) or isinstance(after, str):
        return value == (Status.OK if change.figure == STATUS else before)
    if change.figure.startswith("sizes."):
        return value <= before
    # What would raise no alert must not hold one open.
    allowed = max(before * threshold, _LEAST_MEMORY_CHANGE if change.unit == "bytes" else 0)
    return value <= before + min(allowed, (after - before) / 2)


def severity(change: Change) -> tuple[bool, bool, bool, bool, float]:
    """Failures, then speed, then space; and of those, the figures that are free of noise."""
    size = abs(change.change) if change.change is not None else float("inf")
    speed = change.unit != "bytes"
    return change.figure == STATUS, change.unit is None, speed, change.repeatable, size


def in_words(change: Change) -> str:
    if change.before == SCHEDULED:
        return f"never measured ({change.after})"
    if isinstance(change.before, str) or isinstance(change.after, str):
        return f"{change.label} went from {change.before!s:.12} to {change.after!s:.12}"
    unit = str(change.unit).replace("-", " ")
    if change.change is None:
        return f"{change.label} went from 0 to {change.after:,.0f} {unit}"
    return f"{change.label} {format_change(change.change)} in {unit}"
