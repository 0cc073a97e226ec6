"""`mpcbench serve`: the API and the web app, with a database and agents if wanted."""

import gc
import logging
import os
import platform
import shlex
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mpcbench.design.limits import Limits
from mpcbench.protocol.client import ADMIN_TOKEN_FILE, DEFAULT_PORT, default_data_folder
from mpcbench.results.targets import TARGETS
from mpcbench_api.children import Child
from mpcbench_cli.daemon import data_option, new_admin_token_option, require_server, stop_on_signals
from mpcbench_cli.logs import announce, start_logging
from mpcbench_cli.starter_suite import adding_starter_packages

if TYPE_CHECKING:
    from mpcbench_api.service import Service

logger = logging.getLogger(__name__)
_WATCH_SECONDS = 1
_WITHHELD = ("DATABASE_URL", "PGPASSWORD", "MPCBENCH_TOKEN_FILE")


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="0 takes any free port.",
)
@click.option("--with-agents", is_flag=True, help="Also measure on this host and emulated boards.")
@click.option("--starter-suite", is_flag=True, help="Queue a few sets to compare, the first time.")
@new_admin_token_option
@click.option("--no-scheduler", is_flag=True, help="Leave that to `mpcbench scheduler`.")
def command(
    data: Path,
    host: str,
    port: int,
    with_agents: bool,
    starter_suite: bool,
    new_admin_token: bool,
    no_scheduler: bool,
) -> None:
    """Run the API and the web app.

    Without DATABASE_URL, it runs a private PostgreSQL cluster in the data folder.
    """
    require_server("serve")
    stopping = stop_on_signals()
    start_logging()
    from mpcbench_api.nightly.scheduler import scheduling
    from mpcbench_api.service import run_service
    from mpcbench_api.settings import Settings

    # A bad limit is refused now, and not at the first submission.
    Limits()
    with ExitStack() as stack:
        service = stack.enter_context(
            run_service(Settings(), data, host, port, new_admin_token=new_admin_token)
        )
        if starter_suite:
            service.queue_starter_suite()
        kinds = ("host", "emulated") if with_agents else ()
        agents = [stack.enter_context(_LocalAgent(service, data, kind)) for kind in kinds]
        # Whoever submits on seeing the address must not be told that there is no agent.
        while any(agent.starting for agent in agents) and not stopping.wait(0.1):
            service.keep_running()
        if not no_scheduler:
            stack.enter_context(scheduling(service.settings))
        # A full collection of all that start-up has loaded would pause a request for 100 ms.
        gc.freeze()
        _say_where(service, data)
        if starter_suite:
            stack.enter_context(adding_starter_packages(service))
        while not stopping.wait(_WATCH_SECONDS):
            service.keep_running()
            for agent in agents:
                agent.keep_running()


class _LocalAgent:
    """An ordinary `mpcbench agent` process for every target of one kind."""

    def __init__(self, service: "Service", data: Path, kind: str) -> None:
        self._service = service
        # Services that share a database must not take over each other's tokens.
        self._name = name = f"{'local' if service.cluster else platform.node()}-{kind}"
        self._command = [sys.executable, "-m", "mpcbench_cli", "agent", f"--name={name}"]
        self._command += [f"--target={t.name}" for t in TARGETS.values() if t.kind == kind]
        self._command += [f"--spool={data / 'spool'}"]
        own = {"MPCBENCH_URL": service.url, "MPCBENCH_TOKEN": service.agent_token(name)}
        self._environment = {k: v for k, v in os.environ.items() if k not in _WITHHELD} | own

    def _start(self) -> None:
        self._child = Child(self._command, signal.SIGTERM, env=self._environment)

    def __enter__(self) -> "_LocalAgent":
        self._start()
        return self

    @property
    def starting(self) -> bool:
        return self._child.running and not self._service.has_enrolled(self._name)

    def keep_running(self) -> None:
        """One that gave up has said why, and would only say it again."""
        if self._child.killed:
            logger.warning("a local agent was killed; starting it again")
            self._start()

    def __exit__(self, *_error: object) -> None:
        self._child.stop()


def _say_where(service: "Service", data: Path) -> None:
    from mpcbench_api.preparation import holder_of

    url, token_file = service.url, data / ADMIN_TOKEN_FILE
    # Asked first, so that a database which fails after the announcement is only started again.
    holder = holder_of(service.database, token_file)
    announce(f"mpcbench is serving at {url} (Ctrl-C stops it)")
    if holder is None:
        announce("Sign in with a token from an admin; --new-admin-token replaces a lost one.")
        return
    announce(f"Sign in there with the token in {token_file}")
    if data != default_data_folder().resolve():
        quoted = shlex.quote(str(token_file))
        announce(f"For commands: export MPCBENCH_URL={url} MPCBENCH_TOKEN=$(cat {quoted})")
