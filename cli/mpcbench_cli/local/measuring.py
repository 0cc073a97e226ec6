"""Takes the sets of one `run` through their jobs, several at once where the target allows it."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future

from mpcbench.results.targets import Target
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_cli.local.store import KeptResult
from mpcbench_cli.terminal.progress import Show, progress_bars
from mpcbench_runner.system import parallel


def measure_in_order(
    parameter_sets: Sequence[ParameterSet],
    target: Target,
    measure: Callable[[ParameterSet, Show], Iterable[KeptResult]],
    keep: Callable[[KeptResult], None],
) -> None:
    """Results are kept in the sets' order, and after a fault so are all that were finished."""
    found = [deque[KeptResult]() for _ in parameter_sets]

    def work(index: int, leader: Future[None] | None) -> None:
        if leader:
            leader.result()
        with new_bar() as show:
            for result in measure(parameter_sets[index], show):
                found[index].append(result)

    def keep_all(results: deque[KeptResult]) -> None:
        while results:
            keep(results.popleft())

    try:
        with progress_bars() as new_bar, parallel.Pool(parallel.jobs_at_once(target)) as pool:
            started: list[Future[None]] = []
            leaders: dict[object, Future[None]] = {}
            for index, parameter_set in enumerate(parameter_sets):
                family = parameter_set.engine, parameter_set.family
                started.append(pool.start(work, index, leaders.get(family)))
                # On a board only added code is searched, and a family takes its first set's choice.
                if not parameter_set.engine.built_in:
                    leaders.setdefault(family, started[-1])
            for future, results in zip(started, found, strict=True):
                future.result()
                keep_all(results)
    finally:
        for results in found:
            keep_all(results)
