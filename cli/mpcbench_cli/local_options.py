"""What the subcommands that build engines on this machine share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from mpcbench.design.sweeps import expand_specs
from mpcbench.results.targets import DEFAULT_BOARD, TARGETS, find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_cli.terminal.output import stderr, tell_of_skipped
from mpcbench_runner.build.compiler import BuildError
from mpcbench_runner.host.harness import EngineError

_LOG_LINES = 40

board_option = click.option(
    "--target",
    default=DEFAULT_BOARD,
    show_default=True,
    callback=lambda _context, _option, name: find_target(name).name,
    help=f"One of {', '.join(name for name, target in TARGETS.items() if target.board)}.",
)
unsandboxed_option = click.option(
    "--allow-unsandboxed",
    is_flag=True,
    help="Run added engines with your own rights where bubblewrap does not work.",
)


def expand(catalogue: Catalogue, specs: Iterable[str], message_bytes: int) -> list[ParameterSet]:
    """The sets that the specs name. A sweep's impossible corners are reported and left out."""
    expansion = expand_specs(catalogue, specs, message_bytes)
    tell_of_skipped(expansion.skipped)
    return expansion.sets


def print_log(log: str) -> None:
    """The start of a compiler's or an engine's output."""
    lines = log.splitlines()
    for line in lines[:_LOG_LINES]:
        stderr.print(line[:500], soft_wrap=True)
    if len(lines) > _LOG_LINES:
        stderr.print(f"[{len(lines) - _LOG_LINES:,} more lines]")


@contextmanager
def log_on_failure() -> Iterator[None]:
    try:
        yield
    except (BuildError, EngineError) as error:
        print_log(error.log)
        raise
