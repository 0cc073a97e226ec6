"""Figures go to standard output and progress to standard error. Users' text is never markup."""

import sys
from typing import Any

import click
from pydantic_core import to_json
from rich.console import Console
from rich.table import Table

_UNLIMITED_WIDTH = 10_000

stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_json(document: Any) -> None:
    click.echo(to_json(document, indent=2))


def print_table(table: Table) -> None:
    """At its natural width, even in a narrow terminal: a cropped figure would be a wrong one."""
    unlimited = Console(
        markup=False, emoji=False, highlight=False, file=sys.stdout, width=_UNLIMITED_WIDTH
    )
    unlimited.print(table)
