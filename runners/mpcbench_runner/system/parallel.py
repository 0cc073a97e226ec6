"""Spreads building, checking and emulating over the cores that this process may use."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from functools import partial
from typing import ParamSpec, TypeVar

from mpcbench.results.targets import Target
from mpcbench_runner.system import quiet
from mpcbench_runner.system.watch import Watch, also_cancelled_by

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

CORES = len(os.sched_getaffinity(0))
_POLL_SECONDS = 0.25
_free_cores = threading.Semaphore(CORES)


def jobs_at_once(target: Target) -> int:
    """Modelled cycles are the same at any load. A host or a real board measures one job."""
    return CORES if target.kind == "emulated" else 1


class Pool:
    """Threads whose tasks end with its `with` block: what is unfinished then is cancelled."""

    def __init__(self, threads: int = CORES) -> None:
        self._executor = ThreadPoolExecutor(threads)
        self._left = threading.Event()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()
        self._executor.shutdown(cancel_futures=True)

    def start(self, task: Callable[P, T], *args: P.args, **keywords: P.kwargs) -> Future[T]:
        """The task shares the caller's hold on the quiet lock."""
        context = copy_context()
        context.run(also_cancelled_by, self._left)
        return self._executor.submit(context.run, partial(task, *args, **keywords))


@contextmanager
def busy_pool(watch: Watch, threads: int = CORES) -> Iterator[Pool]:
    """For parts of one job. The caller waits for the machine once, on behalf of them all."""
    with quiet.busy(watch), Pool(threads) as pool:
        yield pool


def each(
    work: Callable[[Item], T], items: Sequence[Item], watch: Watch, stage: str | None = None
) -> list[T]:
    """As a loop would: results are in the items' order, and the first item to fail ends it."""
    results: list[T] = []
    with busy_pool(watch) as pool:
        for future in [pool.start(work, item) for item in items]:
            if stage:
                watch.report(stage, len(results), len(items))
            results.append(future.result())
    return results


@contextmanager
def holding(lock: threading.Semaphore, watch: Watch) -> Iterator[None]:
    """The quiet lock comes first, or a timed section could wait for us, and we for the holder,
    and the holder for the timed section."""
    with quiet.busy(watch):
        while not lock.acquire(timeout=_POLL_SECONDS):
            watch.check()
        try:
            yield
        finally:
            lock.release()


def on_a_free_core(watch: Watch) -> AbstractContextManager[None]:
    """Around one build tool, so that however many jobs build at once, a core runs only one."""
    return holding(_free_cores, watch)
