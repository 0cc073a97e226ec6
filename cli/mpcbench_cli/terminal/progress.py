"""Progress on standard error: a bar on a terminal, and a line for each new stage elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars

from mpcbench_cli.terminal.output import stderr

Show = Callable[[str, int, int | None], None]


@contextmanager
def progress_bar() -> Iterator[Show]:
    """Yields `show(label, done, total)`. A total of None means that it is not known."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    current: str | None = None
    # Few redraws, since the terminal competes with the timed core for the machine.
    with bars.Progress(
        *columns,
        console=stderr,
        transient=True,
        refresh_per_second=4,
        disable=not stderr.is_terminal,
        redirect_stdout=False,
    ) as bar:

        def show(label: str, done: int, total: int | None) -> None:
            nonlocal current
            if label != current:
                current = label
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(label, total=total)
                if bar.disable:
                    stderr.print(label, soft_wrap=True)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield show
