"""`mpcbench restore`: brings retracted figures back."""

from typing import Any

import click

from mpcbench_cli.retracting import carry_out, selection_options


@click.command()
@click.option(
    "--retraction", "retractions", type=int, multiple=True, help="Undo this one, and no other."
)
@selection_options
def command(as_json: bool, **arguments: Any) -> None:
    """Bring back retracted results or imports, chosen as for `retract`.

    To restore a database, use `mpcbench backup restore`.
    """
    carry_out("/restorations", arguments, as_json=as_json)
