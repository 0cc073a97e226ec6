"""Options that several subcommands share."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from mpcbench.design.figures import DEFAULT_IDENTIFICATION_BITS, MAX_IDENTIFICATION_BITS
from mpcbench.results import options as limits
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import TARGETS, find_target

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document on standard output."
)
implementation_option = click.option(
    "--impl", "implementation", help="By default the fastest that the target supports."
)
target_option = click.option(
    "--target",
    default="host",
    show_default=True,
    callback=lambda _context, _option, name: find_target(name).name,
    help=f"One of {', '.join(TARGETS)}.",
)
toolchain_option = click.option(
    "--toolchain",
    default=limits.DEFAULT_TOOLCHAIN,
    show_default=True,
    help="A named compiler with its flags.",
)
searched_toolchain_option = click.option(
    "--toolchain",
    default=limits.ANY_TOOLCHAIN,
    help="A named compiler with its flags.  [default: the fastest on a host, gcc on a board]",
)
message_bytes_option = click.option(
    "--message-bytes",
    type=click.IntRange(0, limits.MAX_MESSAGE_BYTES),
    default=limits.DEFAULT_MESSAGE_BYTES,
    show_default=True,
    help="Length of each signed message.",
)
identification_bits_option = click.option(
    "--identification-bits",
    type=click.IntRange(1, MAX_IDENTIFICATION_BITS),
    default=DEFAULT_IDENTIFICATION_BITS,
    show_default=True,
    help="The soundness that an interactive set must reach.",
)

_RUN_OPTIONS = (
    implementation_option,
    target_option,
    searched_toolchain_option,
    message_bytes_option,
    click.option(
        "--samples",
        type=click.IntRange(1, limits.MAX_SAMPLES),
        help="Timed calls of each operation.  [default: until the figure is precise]",
    ),
    click.option(
        "--seed",
        type=click.IntRange(0, limits.MAX_SEED),
        default=0,
        help="Fixes every key, message and random byte.",
    ),
    click.option("--profile", is_flag=True, help="Also break each operation down by phase."),
    click.option(
        "--constant-time", is_flag=True, help="Also check for secret branches and addresses."
    ),
    click.option("--instructions", is_flag=True, help="Also count a host's instructions."),
)


def read_percentage(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> float | None:
    """As a fraction. A bare 0.02 could mean 2% or 0.02%, so the sign is required."""
    if text is None:
        return None
    found = re.fullmatch(r"\+?(\d{1,4}(?:[.,]\d+)?|\.\d+) *%|0", text.strip())
    if found is None:
        raise click.BadParameter(f"{text!r} is no percentage; write it as 2% or 0.5%")
    return float((found[1] or "0").replace(",", ".")) / 100


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the measuring options, and hands them to the command as one `options` argument."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        chosen = {name: arguments.pop(name) for name in RunOptions.model_fields}
        command(options=RunOptions(**chosen), **arguments)

    return decorate(with_options, _RUN_OPTIONS)


def decorate(
    command: Callable[..., None], options: Sequence[Callable[..., Any]]
) -> Callable[..., None]:
    """As if `options` stood above the command, in this order."""
    for option in reversed(options):
        command = option(command)
    return command
