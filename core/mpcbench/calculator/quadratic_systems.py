"""Estimated bit operations, as base-2 logarithms, to solve Biscuit's systems by hybrid XL.

Memory access is free in this model. A cost is exact up to `ceiling(field)`, which is far above
every level; the search stops there, and that is what bounds its time.
"""

import math
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from operator import sub

_LINEAR_ALGEBRA_EXPONENT = 2.81
# Up to here whole rows of costs are cheap, and neighbouring systems share them.
_FEW_EQUATIONS = 200


def ceiling(field: int) -> int:
    return 300 if field < 16 else 512


def _series(field: int, unknowns: int, equations: int, length: int) -> list[int]:
    """((1 - z^q)/(1 - z))^v ((1 - z^2)/(1 - z^2q))^e / (1 - z), by its logarithmic derivative."""
    weights = (
        (1, unknowns + 1),
        (2, -2 * equations),
        (field, -field * unknowns),
        (2 * field, 2 * field * equations),
    )
    # For each stride that matters, the sums of the coefficients so far in each residue class.
    terms = [(stride, weight, [0] * stride) for stride, weight in weights if stride < length]
    series = [1]
    for degree in range(1, length):
        total = 0
        for stride, weight, sums in terms:
            sums[(degree - 1) % stride] += series[-1]
            total += weight * sums[degree % stride]
        series.append(total // degree)
    return series


@lru_cache(maxsize=4096)
def _generic_costs(field: int, equations: int, fewest: int, most: int) -> Sequence[float]:
    """For `fewest` unknowns and up: XL, after guessing as many as pays but leaving `fewest`.

    The list ends early where XL passes the ceiling. Further unknowns can only be guessed.
    """
    guess, top = math.log2(field), ceiling(field)
    multiplication = 2 * math.log2(guess)
    dense = math.log2(equations)
    costs = array("d")
    series = _series(field, fewest, equations, 8)
    degree, best = 1, math.inf
    for unknowns in range(fewest, most + 1):
        # One more unknown never lowers the degree of regularity.
        while series[degree] > 0 and (
            2 * math.log2(math.comb(unknowns + degree, degree)) <= top and degree <= top
        ):
            degree += 1
            if degree == len(series):
                series = _series(field, unknowns, equations, degree + 4 + degree // 4)
        columns = math.log2(math.comb(unknowns + degree, degree))
        sparse = math.log2(3 * (unknowns + 2) * (unknowns + 1) // 2) + 2 * columns
        solving = min(sparse, dense + _LINEAR_ALGEBRA_EXPONENT * columns) + multiplication
        if solving > top:
            break
        best = min(solving, best + guess)
        costs.append(best)
        series = list(accumulate(series))
        series[field:] = map(sub, series[field:], series)
    return costs


def _structured_cost(field: int, unknowns: int, equations: int, *, whole_rows: bool) -> float:
    """Guessing a factor removes one unknown, and makes an equation linear, which removes another.

    Bettale, Kahrobaei, Perret and Verbel (2024), section 5.2.
    """
    if unknowns <= 1 and equations <= 1:
        return 0
    guess = math.log2(field)
    affordable = int(ceiling(field) / guess)
    best = math.inf
    for factors in range(min((unknowns + 1) // 2, affordable + 1)):
        left, remaining = unknowns - 2 * factors, equations - factors
        fewest, most = 1, remaining - 1
        if not whole_rows:
            fewest, most = max(1, left - (affordable - factors)), min(left, most)
        if costs := _generic_costs(field, remaining, fewest, most):
            solved = min(left, fewest + len(costs) - 1)
            best = min(best, costs[solved - fewest] + (factors + left - solved) * guess)
    return best


@lru_cache(maxsize=4096)
def key_recovery_bits(field: int, unknowns: int, equations: int) -> float:
    """Unknowns beyond the number of equations are fixed arbitrarily."""
    unknowns = min(unknowns, equations)
    return _structured_cost(field, unknowns, equations, whole_rows=equations <= _FEW_EQUATIONS)


@lru_cache(maxsize=16384)
def square_system_bits(field: int, size: int) -> float:
    """Quicker than `key_recovery_bits` for all sizes in turn."""
    return _structured_cost(field, size, size, whole_rows=True)
