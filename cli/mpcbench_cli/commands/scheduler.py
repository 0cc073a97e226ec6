"""`mpcbench scheduler`: the scheduler of `serve`, as a process of its own."""

import click

from mpcbench.errors import InputError
from mpcbench_cli.daemon import require_server, start_logging, stop_on_signals


@click.command()
def command() -> None:
    """Run nightly runs, bisections and webhooks for the service on DATABASE_URL.

    `serve` does this itself unless it is given --no-scheduler. Any number may run at once.
    """
    require_server("scheduler")
    stopping = stop_on_signals()
    start_logging()
    from mpcbench_api.database import connect, migrate
    from mpcbench_api.nightly.scheduler import scheduling
    from mpcbench_api.settings import Settings

    settings = Settings()
    if settings.database_url is None:
        raise InputError(
            "set DATABASE_URL to the service's database; without one, `serve` schedules"
        )
    database = connect(settings.database_url, 1)
    migrate(database)
    database.dispose()
    with scheduling(settings):
        click.echo("mpcbench is scheduling (Ctrl-C stops it)")
        stopping.wait()
