"""A failed constant-time check is a fact about the binary, so all its rows bear the caveat."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from mpcbench.results.document import Result
from mpcbench.results.measurement import ConstantTime


class Checked(NamedTuple):
    result_id: int
    series: Hashable
    binary_digest: str | None
    check: ConstantTime | None
    retracted: bool = False


def shared_failures(results: Iterable[Checked]) -> dict[int, ConstantTime]:
    """For each result, its own failed check, or else the last one of its binary that stands."""
    ordered = sorted(results, key=lambda each: each.result_id)
    own = {
        each.result_id: each.check
        for each in ordered
        if each.check and each.check.verdict == "failed"
    }
    standing: dict[Hashable, ConstantTime] = {
        (each.series, each.binary_digest): own[each.result_id]
        for each in ordered
        if each.result_id in own and each.binary_digest and not each.retracted
    }
    return {
        each.result_id: failure
        for each in ordered
        if (failure := standing.get((each.series, each.binary_digest)))
    } | own


def with_failure(result: Result, failure: ConstantTime | None) -> Result:
    return result.model_copy(update={"constant_time": failure}) if failure else result
