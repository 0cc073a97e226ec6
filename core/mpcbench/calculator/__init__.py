"""Sizes, cost and security of a set, from formulas alone."""

from mpcbench.parameter_sets import ParameterSet


def meets_level(parameter_set: ParameterSet) -> bool | None:
    """None where no formulas are known."""
    return None
