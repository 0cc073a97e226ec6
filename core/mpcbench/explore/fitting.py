"""A linear model with no negative coefficient, fitted for the least relative error."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from operator import add

Features = Mapping[str, float]
_Matrix = list[list[float]]
# Features that are this close to being proportional cannot be told apart.
_SINGULAR = 1e-7
_RESULTS_FOR_AN_ERROR = 3


@dataclass(frozen=True)
class Fit:
    coefficients: dict[str, float]
    errors: list[float]
    """For each observation, by a fit to all the others."""

    def __call__(self, features: Features) -> float:
        return sum(weight * features[name] for name, weight in self.coefficients.items())

    @property
    def median_error(self) -> float | None:
        return statistics.median(self.errors) if self.errors else None


def fit(observations: Sequence[tuple[Features, float]]) -> Fit:
    """Every value must be positive. The first feature is always tried, so it must be too."""
    names = [name for name in observations[0][0] if any(f[name] for f, _ in observations)]
    # Dividing by the value makes the errors relative, and every row's target one.
    rows = [[features[name] / value for name in names] + [1.0] for features, value in observations]
    squares = [[[first * second for second in row] for first in row] for row in rows]
    zero = [[0.0] * len(rows[0])] * len(rows[0])
    before = list(accumulate(squares, _sum, initial=zero))
    after = list(accumulate(reversed(squares), _sum, initial=zero))[::-1]
    errors = []
    for left_out, row in enumerate(rows if len(rows) >= _RESULTS_FOR_AN_ERROR else ()):
        others = rows[:left_out] + rows[left_out + 1 :]
        weights = _weights(_sum(before[left_out], after[left_out + 1]), others)
        errors.append(abs(_ratio(weights, row) - 1))
    weights = _weights(before[-1], rows)
    return Fit({names[index]: weight for index, weight in weights.items()}, errors)


def _sum(first: _Matrix, second: _Matrix) -> _Matrix:
    return [list(map(add, *rows)) for rows in zip(first, second, strict=True)]


def _ratio(weights: dict[int, float], row: list[float]) -> float:
    return sum(weight * row[index] for index, weight in weights.items())


def _weights(moments: _Matrix, rows: _Matrix) -> dict[int, float]:
    """Centred on the median, so that a few disturbed runs do not raise every prediction."""
    weights = _best_weights(moments, len(rows))
    centre = statistics.median(_ratio(weights, row) for row in rows)
    return {index: weight / centre for index, weight in weights.items()}


def _best_weights(moments: _Matrix, count: int) -> dict[int, float]:
    """There are few features, so every subset is tried, with one for each two observations."""
    best, most_explained = {0: moments[0][-1] / moments[0][0]}, 0.0
    others = range(1, len(moments) - 1)
    for extra in range(max(1, count // 2)):
        for chosen in ((0, *subset) for subset in combinations(others, extra)):
            weights = _solve([[moments[i][j] for j in (*chosen, -1)] for i in chosen])
            if weights is None or min(weights) <= 0:
                continue
            explained = sum(w * moments[i][-1] for i, w in zip(chosen, weights, strict=True))
            if explained > most_explained * (1 + 1e-9):
                best, most_explained = dict(zip(chosen, weights, strict=True)), explained
    return best


def _solve(system: _Matrix) -> list[float] | None:
    """Normal equations are symmetric and positive, so they need no pivoting."""
    diagonal = [row[index] for index, row in enumerate(system)]
    for index, pivot in enumerate(system):
        if pivot[index] <= _SINGULAR * abs(diagonal[index]):
            return None
        for row in system:
            if row is not pivot:
                factor = row[index] / pivot[index]
                row[:] = [own - factor * other for own, other in zip(row, pivot, strict=True)]
    return [row[-1] / row[index] for index, row in enumerate(system)]
