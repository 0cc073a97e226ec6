"""Progress on standard error: a bar on a terminal, and a line for each new stage elsewhere."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from rich import progress as bars

from mpcbench_cli.terminal.output import stderr

Show = Callable[[str, int, int | None], None]


@contextmanager
def progress_bars() -> Iterator[Callable[[], AbstractContextManager[Show]]]:
    """Yields what opens one more bar, which any thread may do."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    # Few redraws, since the terminal competes with the timed core for the machine.
    with bars.Progress(
        *columns,
        console=stderr,
        transient=True,
        refresh_per_second=4,
        disable=not stderr.is_terminal,
        redirect_stdout=False,
    ) as display:
        yield partial(_bar, display)


@contextmanager
def progress_bar() -> Iterator[Show]:
    """Yields `show(label, done, total)`. A total of None means that it is not known."""
    with progress_bars() as new_bar, new_bar() as show:
        yield show


@contextmanager
def _bar(display: bars.Progress) -> Iterator[Show]:
    shown: dict[str, bars.TaskID] = {}
    one_at_a_time = threading.Lock()

    def clear() -> None:
        while shown:
            display.remove_task(shown.popitem()[1])

    def show(label: str, done: int, total: int | None) -> None:
        with one_at_a_time:
            if label not in shown:
                clear()
                shown[label] = display.add_task(label, total=total)
                if display.disable:
                    stderr.print(label, soft_wrap=True)
            display.update(shown[label], completed=done, total=total)

    try:
        yield show
    finally:
        clear()
