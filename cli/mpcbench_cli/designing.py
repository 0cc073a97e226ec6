"""What `check` and `explore` share."""

import click
from rich import box
from rich.table import Table

from mpcbench.calculator.figures import DEFAULT_IDENTIFICATION_BITS, MAX_IDENTIFICATION_BITS
from mpcbench_cli.output import print_table, stdout

identification_bits_option = click.option(
    "--identification-bits",
    type=click.IntRange(1, MAX_IDENTIFICATION_BITS),
    default=DEFAULT_IDENTIFICATION_BITS,
    show_default=True,
    help="The soundness that an interactive set must reach.",
)


def figure_table(first: str, *figures: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


def show(table: Table) -> None:
    stdout.print()
    print_table(table)


def say(text: str, style: str | None = None) -> None:
    stdout.print(text, style=style, soft_wrap=True)
