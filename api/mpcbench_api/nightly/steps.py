"""Finds steps in noisy timings: Apache Otava's change points, behind a guard against outliers."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

WINDOW = 50
LEAST_CHANGE = 0.01
_LEAST_POINTS = 3
_MOST_P_VALUE = 1e-4
_GUARD_POINTS = 5
_GUARD_SIGMAS = 3
# From the median absolute difference of neighbours to the deviation of one normal point.
_SIGMAS_PER_DIFFERENCE = 1.4826 / math.sqrt(2)


@dataclass(frozen=True)
class Step:
    index: int
    """Of the first point at the new level."""
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after / self.before - 1


def _guarded(values: Sequence[float]) -> list[float]:
    """A point far from its running median gives way to it. A step moves that median along."""
    logs = [math.log(value) for value in values]
    reach = _GUARD_SIGMAS * _SIGMAS_PER_DIFFERENCE * median(abs(b - a) for a, b in pairwise(logs))
    kept = []
    for index, value in enumerate(logs):
        start = min(max(index - _GUARD_POINTS // 2, 0), len(logs) - _GUARD_POINTS)
        usual = sorted(logs[start : start + _GUARD_POINTS])[_GUARD_POINTS // 2]
        kept.append(math.exp(usual if abs(value - usual) > reach else value))
    return kept


def find_step(values: Sequence[float]) -> Step | None:
    """The first step in the last nights of `values`, which start at the last known step: an old
    step that stayed in view would swell the variance against which a small one is judged."""
    offset = max(len(values) - WINDOW, 0)
    recent = values[offset:]
    if len(recent) < 2 * _LEAST_POINTS or min(recent) <= 0:
        return None
    guarded = _guarded(recent)
    if max(guarded) <= min(guarded) * (1 + LEAST_CHANGE):
        return None
    # Imported late: with NumPy and SciPy it takes longer to load than the whole API.
    from otava.analysis import compute_change_points

    with warnings.catch_warnings():
        # Stretches without any noise divide by a variance of zero.
        warnings.simplefilter("ignore", RuntimeWarning)
        found, _ = compute_change_points(guarded, 2 * WINDOW, _MOST_P_VALUE, LEAST_CHANGE)
    edges = [*(int(point.index) for point in found), len(guarded)]
    for point, (index, end) in zip(found, pairwise(edges), strict=True):
        if min(index, end - index) >= _LEAST_POINTS:
            return Step(offset + index, float(point.stats.mean_1), float(point.stats.mean_2))
    return None


def replay(values: Sequence[float]) -> Iterator[tuple[int, Step]]:
    """Each step with the night on which it is found, knowing nothing of later nights."""
    start = 0
    for night in range(len(values)):
        first = max(start, night + 1 - WINDOW)
        if step := find_step(values[first : night + 1]):
            start = first + step.index
            yield night, Step(start, step.before, step.after)
