"""`mpcbench list`"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import click

from mpcbench.comparison.units import UNKNOWN, format_bytes
from mpcbench.design.describe import describe_set
from mpcbench.files.text import printable
from mpcbench.results.targets import TARGETS
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.manifest import Platform
from mpcbench.sets.parameters import format_value
from mpcbench_cli.options import json_option
from mpcbench_cli.terminal.output import (
    Footnotes,
    new_table,
    print_json,
    print_line,
    print_table,
)
from mpcbench_runner.build.toolchains import available_toolchains, known_toolchains
from mpcbench_runner.system import machine

Listing = tuple[Sequence[Any], list[str], Iterable[list[str]]]
"""The entries as JSON shows them, then a table's headings and rows."""


def _engines(catalogue: Catalogue, _notes: Footnotes) -> Listing:
    shown = {"name", "version", "description", "licence", "parameters"}
    entries: list[dict[str, Any]] = [
        engine.manifest.model_dump(include=shown) | {"built_in": engine.built_in}
        for engine in catalogue.engines
    ]
    rows = (
        [e["name"], e["version"], "built in" if e["built_in"] else "added", e["description"]]
        for e in entries
    )
    return entries, ["Engine", "Version", "Origin", "Description"], rows


def _sets(catalogue: Catalogue, notes: Footnotes) -> Listing:
    entries, rows = [], []
    for parameter_set in catalogue.named_sets:
        described = describe_set(parameter_set)
        entries.append(dict(described) | {"implementations": list(parameter_set.implementations)})
        declared = parameter_set.manifest.parameters
        telling = (
            f"{name}={format_value(value)}"
            for name, value in parameter_set.values.items()
            if declared[name].type == "integer" or value != declared[name].default
        )
        rows.append(
            [
                described.spec + notes.marks(warning.text for warning in described.warnings),
                described.level_text or UNKNOWN,
                described.version + (", superseded" if described.superseded else ""),
                " ".join(telling),
            ]
        )
    return entries, ["Set", "Level", "Version", "Parameters"], rows


def _implementations(catalogue: Catalogue, _notes: Footnotes) -> Listing:
    entries, rows = [], []
    for engine in catalogue.engines:
        for name, entry in engine.manifest.implementations.items():
            missing = machine.lacks(entry) if "host" in entry.platforms else "a Cortex-M4 target"
            entries.append(
                {"engine": engine.manifest.name, "name": name, "runs_on_this_host": not missing}
                | entry.model_dump(include={"description", "platforms", "cpu_features"})
            )
            here = f"needs {missing}" if missing else "yes"
            platforms = ", ".join(entry.platforms)
            rows.append([name, engine.manifest.name, platforms, entry.description, here])
    return entries, ["Implementation", "Engine", "Platforms", "Description", "On this host"], rows


def _targets(_catalogue: Catalogue, _notes: Footnotes) -> Listing:
    targets = list(TARGETS.values())
    rows = ([t.name, t.kind, t.description, format_bytes(t.ram_bytes)] for t in targets)
    return targets, ["Target", "Kind", "Description", "RAM bytes"], rows


def _toolchains(_catalogue: Catalogue, _notes: Footnotes) -> Listing:
    entries, rows = [], []
    for platform in get_args(Platform):
        installed = available_toolchains(platform)
        for name, toolchain in known_toolchains(platform).items():
            compiler, flags = installed.get(name), toolchain.flags
            entries.append(
                {"name": name, "platform": platform, "compiler": compiler, "flags": flags}
            )
            rows.append([name, platform, compiler or f"{toolchain.cc} is missing", " ".join(flags)])
    return entries, ["Toolchain", "Platform", "Compiler", "Flags"], rows


_KINDS: dict[str, Callable[[Catalogue, Footnotes], Listing]] = {
    "engines": _engines,
    "sets": _sets,
    "implementations": _implementations,
    "targets": _targets,
    "toolchains": _toolchains,
}


@click.command()
@click.argument("kind", required=False, type=click.Choice(list(_KINDS), case_sensitive=False))
@json_option
def command(kind: str | None, as_json: bool) -> None:
    """Show the engines, sets, implementations, targets and toolchains, or one kind of them."""
    catalogue, notes = Catalogue.local(), Footnotes()
    listings = {name: _KINDS[name](catalogue, notes) for name in ([kind] if kind else _KINDS)}
    if as_json:
        print_json({name: entries for name, (entries, _, _) in listings.items()})
        return
    for index, (_, headings, rows) in enumerate(listings.values()):
        table = new_table(headings)
        for row in rows:
            table.add_row(*map(printable, row))
        if index:
            print_line()
        print_table(table)
    notes.print()
