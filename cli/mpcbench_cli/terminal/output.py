"""Figures go to standard output and progress to standard error. Users' text stays text."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mpcbench.documents import Finding
from mpcbench.files.text import printable

_UNLIMITED_WIDTH = 10_000


class _PlainConsole(Console):
    """Whatever string it is given, in a line or in a cell, is neither markup nor control codes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, emoji=False, highlight=False, **options)

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str("\n".join(map(printable, text.split("\n"))), **options)


_stdout = _PlainConsole()
stderr = _PlainConsole(stderr=True)


def print_json(document: Any) -> None:
    click.echo(to_json(document, indent=2))


def print_line(text: str = "", style: str | None = None) -> None:
    _stdout.print(printable(text), style=style, soft_wrap=True)


def tell(*lines: str) -> None:
    """On standard error, where they do not mix with the figures."""
    for line in lines:
        click.echo(printable(line), err=True)


def tell_of_skipped(skipped: Iterable[Finding]) -> None:
    tell(*(f"skipped {finding.place}: {finding.message}" for finding in skipped))


def new_table(left: Sequence[str], right: Sequence[str] = ()) -> Table:
    """Text columns, then columns of figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in left:
        table.add_column(heading, no_wrap=True)
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """At its natural width, even in a narrow terminal: a cropped figure would be a wrong one."""
    _PlainConsole(file=sys.stdout, width=_UNLIMITED_WIDTH).print(table)


def print_rows(left: Sequence[str], right: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = new_table(left, right)
    for row in rows:
        table.add_row(*(printable("" if cell is None else str(cell)) for cell in row))
    print_table(table)


class Footnotes:
    """Numbers each text once, however many rows it belongs to."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def marks(self, texts: Iterable[str]) -> str:
        numbers = sorted({self._numbers.setdefault(t, len(self._numbers) + 1) for t in texts})
        return f" [{','.join(map(str, numbers))}]" if numbers else ""

    def print(self) -> None:
        if self._numbers:
            print_line()
        for text, number in self._numbers.items():
            print_line(f"[{number}] {text}")
