"""`mpcbench retract`: withdraws wrong figures, or shows what has been withdrawn."""

from typing import Any

import click

from mpcbench.files.text import printable
from mpcbench.protocol.client import Client
from mpcbench.protocol.retractions import RetractionEntry
from mpcbench_cli.remote.retracting import carry_out, extent, selection_options
from mpcbench_cli.terminal.output import new_table, print_json, print_table


@click.command()
@selection_options
@click.option("--log", is_flag=True, help="Print the audit log instead.")
def command(log: bool, as_json: bool, **arguments: Any) -> None:
    """Withdraw results, leakage assessments or imports, so that nothing ranks or reuses them.

    What is withdrawn must match every kind of option that is given, and each may be repeated.
    MPCBENCH_TOKEN must be an admin's.
    """
    if not log:
        carry_out("/retractions", arguments, as_json=as_json)
        return
    if any(arguments.values()):
        raise click.UsageError("--log takes no other option but --json")
    with Client.from_environment() as client:
        entries = list(client.get_all(RetractionEntry, "/retractions"))
    if as_json:
        print_json(entries)
        return
    table = new_table(["Id", "When", "Admin", "Action", "Chosen by", "Reason"])
    for entry in entries:
        cells = [entry.admin, f"{entry.action} {extent(entry)}", _spelt(entry)]
        when = f"{entry.created_at:%Y-%m-%d %H:%M}"
        table.add_row(str(entry.id), when, *map(printable, [*cells, entry.reason]))
    print_table(table)


def _spelt(entry: RetractionEntry) -> str:
    chosen = entry.selection.model_dump(mode="json", exclude_defaults=True)
    if imports := entry.selection.imports:
        chosen["imports"] = [
            f"{entry.import_sources.get(key, 'deleted')} ({key})" for key in imports
        ]
    return "; ".join(
        f"{key} {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for key, value in chosen.items()
    )
