"""No text from an engine, a file or another user can steer the terminal."""

from pathlib import Path

import pytest
from rich.table import Table

from mpcbench_cli.terminal import output

HOSTILE = "a\x1b[2Jb\x9b1mc\x07[bold]:smile:"


def print_in_a_table(text):
    table = Table(text, box=None)
    table.add_row(text)
    output.print_table(table)


@pytest.mark.parametrize("show", [output.print_line, output.stderr.print, print_in_a_table])
def test_text_stays_text(show, capsys):
    show(HOSTILE)
    shown = "".join(capsys.readouterr())
    assert "ab 1mc [bold]:smile:" in shown
    assert shown.replace("\n", "").isprintable()


def test_no_other_module_has_a_console_of_its_own():
    own = Path(output.__file__)
    package = next(folder for folder in own.parents if folder.name == "mpcbench_cli")
    assert [path for path in package.rglob("*.py") if "Console(" in path.read_text()] == [own]
