"""`mpcbench migrate`: what `serve` does to a database at its start, as a step of its own."""

import logging
from pathlib import Path

import click

from mpcbench.protocol.access import Role, TokenRequest
from mpcbench_cli.daemon import data_option, new_admin_token_option, require_server
from mpcbench_cli.logs import start_logging

logger = logging.getLogger(__name__)


def _token_files(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, Path]:
    pairs = [(name, file) for name, _, file in (text.partition("=") for text in given)]
    if not all(name and file for name, file in pairs):
        raise click.BadParameter("write it as NAME=FILE")
    files = {name: Path(file).expanduser().resolve() for name, file in pairs}
    if len(set(files.values())) < len(pairs):
        raise click.BadParameter("each needs a name and a file of its own")
    return files


@click.command()
@data_option
@click.option(
    "--agent-token",
    "token_files",
    multiple=True,
    metavar="NAME=FILE",
    callback=_token_files,
    help="See to it that FILE holds a valid agent's token of that name; may be repeated.",
)
@new_admin_token_option
def command(data: Path, token_files: dict[str, Path], new_admin_token: bool) -> None:
    """Bring the database up to this release, after a backup, and stop."""
    require_server("migrate")
    start_logging()
    from mpcbench_api.postgres.storage import open_database
    from mpcbench_api.preparation import prepared_database, provide_token
    from mpcbench_api.settings import Settings

    requests = {
        file: TokenRequest(name=name, role=Role.AGENT) for name, file in token_files.items()
    }
    settings = Settings()
    with (
        open_database(settings, data, create=True) as url,
        prepared_database(settings.on(url), data, new_admin_token=new_admin_token) as database,
    ):
        for file, request in requests.items():
            provide_token(database, request, file)
    logger.info("the database is ready")
