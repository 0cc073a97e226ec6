"""Runs any image on an emulated board and prints its serial output."""

import sys
from io import BufferedIOBase
from pathlib import Path

import click

from mpcbench.errors import InputError, MpcbenchError, suggestion
from mpcbench.files.text import printable
from mpcbench.results.targets import TARGETS, Target
from mpcbench_runner.emulator import MODEL_VERSION, EmulatedBoard, Image, Stop, load_image

DEFAULT_MAX_CYCLES = 20_000_000_000
_CYCLES_BETWEEN_PRINTS = 20_000_000
_PROFILE_ROWS = 25
_EMULATED = {name: target for name, target in TARGETS.items() if target.kind == "emulated"}


def _emulated_target(_context: click.Context, _option: click.Parameter, name: str) -> Target:
    try:
        return _EMULATED[name.strip().casefold()]
    except KeyError:
        hint = suggestion(name, _EMULATED)
        raise InputError(f"{name!r} is not an emulated board{hint}", "target") from None


@click.command("emulate")
@click.argument("path", metavar="IMAGE.elf", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--target", required=True, callback=_emulated_target, help=f"One of {', '.join(_EMULATED)}."
)
@click.option(
    "--input",
    "serial_input",
    type=click.File("rb"),
    help="Bytes for the board's receiver, read as it asks for them; - is standard input.",
)
@click.option(
    "--max-cycles",
    type=click.IntRange(1, 2**62),
    metavar="COUNT",
    default=DEFAULT_MAX_CYCLES,
    help=f"Give up after this many cycles.  [default: {DEFAULT_MAX_CYCLES:,}]",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**64 - 1),
    metavar="NUMBER",
    default=0,
    help="Fixes the output of the chip's random generator.",
)
@click.option(
    "--check-alignment",
    is_flag=True,
    help="Fault on unaligned LDM, STM, LDRD, STRD and FPU transfers, as the chip does. Slower.",
)
@click.option("--profile", is_flag=True, help="Also list the functions that took most cycles.")
def command(
    path: Path,
    target: Target,
    serial_input: BufferedIOBase | None,
    max_cycles: int,
    seed: int,
    check_alignment: bool,
    profile: bool,
) -> None:
    """Run an image on an emulated board, and print its serial output.

    The run ends when the program halts, or waits for input when none is left. A fault or a spent
    budget gives exit status 1. Any cycle counts that the image prints are modelled, not measured.
    """
    image = load_image(path, target)
    with EmulatedBoard(target, seed=seed, check_alignment=check_alignment) as board:
        board.flash(image)
        stop = _run(board, serial_input, max_cycles)
        for complaint in board.complaints:
            click.echo(f"warning: {complaint}", err=True)
        if profile:
            _print_profile(board, image)
        _conclude(board, image, stop)


def _run(board: EmulatedBoard, serial_input: BufferedIOBase | None, max_cycles: int) -> Stop:
    output = sys.stdout.buffer
    while board.cycles < max_cycles:
        stop = board.run(min(_CYCLES_BETWEEN_PRINTS, max_cycles - board.cycles))
        output.write(board.receive())
        output.flush()
        if stop is Stop.WAITING and serial_input and (data := serial_input.read1()):
            board.send(data)
        elif stop is not Stop.BUDGET:
            return stop
    return Stop.BUDGET


def _print_profile(board: EmulatedBoard, image: Image) -> None:
    functions = image.cycles_by_function(board.take_profile())
    click.echo(f"{'modelled cycles':>16}  share  function", err=True)
    for name, cycles in functions.most_common(_PROFILE_ROWS):
        share = cycles / functions.total()
        click.echo(f"{cycles:>16,} {share:>6.1%}  {printable(name)}", err=True)


def _conclude(board: EmulatedBoard, image: Image, stop: Stop) -> None:
    if board.fault is not None:
        function = image.function_at(board.fault.pc)
        place = f" in {printable(function)}" if function else ""
        ending = ", then locked up" if stop is Stop.LOCKED_UP else ""
        raise MpcbenchError(f"the image faulted{place}{ending}: {board.fault.describe()}")
    if stop is Stop.BUDGET:
        raise MpcbenchError(f"still running after {board.cycles:,} cycles; see --max-cycles")
    ending = "waiting for input" if stop is Stop.WAITING else "halted"
    click.echo(
        f"{ending} after {board.instructions:,} instructions; "
        f"cycle counts are estimates from model {MODEL_VERSION}",
        err=True,
    )
