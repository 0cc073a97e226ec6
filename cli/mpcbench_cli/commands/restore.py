"""`mpcbench restore`: brings retracted figures back."""

from typing import Any

import click

from mpcbench_cli.remote.retracting import carry_out, selection_options


@click.command(context_settings={"allow_extra_args": True})
@click.option(
    "--retraction", "retractions", type=int, multiple=True, help="Undo this one, and no other."
)
@selection_options
def command(as_json: bool, **arguments: Any) -> None:
    """Bring back retracted results, assessments or imports, chosen as for `retract`.

    To restore a database, use `mpcbench backup restore`.
    """
    if extra := click.get_current_context().args:
        raise click.UsageError(
            f"{extra[0]!r} is no option; to restore a database, use `mpcbench backup restore FILE`"
        )
    carry_out("/restorations", arguments, as_json=as_json)
