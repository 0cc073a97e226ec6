"""How long a user waits for `mpcbench run`. docs/method/performance.md has the method."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

import click

_BOARD = "--target=emu-stm32f407"
_NO_SEARCH = "--toolchain=gcc"


@dataclass(frozen=True)
class Step:
    title: str
    arguments: tuple[str, ...]
    most_until_gated: float | None = None
    most_in_all: float | None = None


HOMES = (
    (
        Step("The first set", ("picnic3-L1", _NO_SEARCH), most_until_gated=10),
        Step("A new set", ("picnic3-L1:N=32,M=258,tau=32", _NO_SEARCH), most_until_gated=5),
        Step("A new LowMC and level", ("picnic3-L3", _NO_SEARCH), most_until_gated=5),
        Step("The first on a board", ("picnic3-L1", _BOARD), most_until_gated=10),
        Step("A new set", ("picnic3-L1:M=260,tau=35", _BOARD), most_until_gated=5),
        Step("A sweep", ("biscuit128f:N=8,12,16,24,32,48,tau=auto", _BOARD), most_in_all=15),
    ),
    (
        Step("The first set, with the search", ("picnic3-L1",)),
        Step("A new set, with its choice", ("picnic3-L1:N=32,M=258,tau=32",), most_until_gated=5),
    ),
)
"""The steps of each begin with an empty cache."""


def waits(step: Step, home: str) -> tuple[float, float]:
    """The seconds until the last set has passed its gate, and until the command has ended."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MPCBENCH_")}
    started, gated, line = time.monotonic(), None, ""
    with subprocess.Popen(
        [sys.executable, "-m", "mpcbench_cli", "run", *step.arguments],
        env=plain | {"MPCBENCH_HOME": home},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        for line in command.stderr or ():
            if line.rpartition(": ")[2].startswith("measuring"):
                gated = time.monotonic() - started
    if command.returncode or gated is None:
        raise click.ClickException(f"run {' '.join(step.arguments)} failed: {line.strip()}")
    return gated, time.monotonic() - started


def _cell(seconds: float, most: float | None) -> str:
    return f"{seconds:.1f}" + (f" (target {most:g})" if most else "")


@click.command()
def main() -> None:
    """Prints a table of seconds. The exit status is 1 if a target is missed."""
    click.echo("| Step | `mpcbench run` | Built and gated | In all |\n|---|---|--:|--:|")
    missed = False
    for steps in HOMES:
        with tempfile.TemporaryDirectory(prefix="mpcbench-waiting-") as home:
            for step in steps:
                targets = step.most_until_gated, step.most_in_all
                found = list(zip(waits(step, home), targets, strict=True))
                cells = " | ".join(_cell(*each) for each in found)
                click.echo(f"| {step.title} | `{' '.join(step.arguments)}` | {cells} |")
                missed |= any(most and seconds > most for seconds, most in found)
    sys.exit(missed)


if __name__ == "__main__":
    main()
