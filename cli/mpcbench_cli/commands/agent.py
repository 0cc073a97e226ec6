"""`mpcbench agent`: measures the service's jobs on this machine and its boards."""

import hashlib
import platform
from pathlib import Path

import click

from mpcbench import locations
from mpcbench.errors import InputError
from mpcbench.files.text import printable
from mpcbench.protocol.client import Client
from mpcbench.results.targets import TARGETS, find_target
from mpcbench_cli.daemon import stop_on_signals
from mpcbench_cli.logs import start_logging
from mpcbench_cli.terminal.output import new_table, print_table
from mpcbench_runner.agent.enrolment import run_agent
from mpcbench_runner.agent.testbeds import find_testbeds
from mpcbench_runner.host.doctor import check_host, check_sandbox
from mpcbench_runner.m4.doctor import check_lab
from mpcbench_runner.m4.lab import load_lab


@click.command()
@click.option(
    "--target",
    "targets",
    multiple=True,
    callback=lambda _context, _option, names: [find_target(name).name for name in names],
    help=f"One of {', '.join(TARGETS)}; may be repeated.  [default: the lab's boards, else host]",
)
@click.option(
    "--lab",
    "lab_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Describes the physical boards.  [default: MPCBENCH_HOME/lab.toml]",
)
@click.option("--name", default=platform.node() or "agent", help="[default: the machine's name]")
@click.option(
    "--spool",
    type=click.Path(file_okay=False, path_type=Path),
    help="Holds results until the server has them.  [default: in MPCBENCH_HOME/spool]",
)
@click.option(
    "--allow-unsandboxed",
    is_flag=True,
    help="Run any engine with your own rights where bubblewrap does not work.",
)
@click.option("--doctor", is_flag=True, help="Check this machine and its boards, and stop.")
def command(
    targets: list[str],
    lab_file: Path | None,
    name: str,
    spool: Path | None,
    allow_unsandboxed: bool,
    doctor: bool,
) -> None:
    """Measure the jobs of the service at MPCBENCH_URL, with an agent's token.

    The token is MPCBENCH_TOKEN, or in the file MPCBENCH_TOKEN_FILE.
    """
    if doctor:
        _examine(targets, lab_file)
        return
    needs_boards = not targets or any(find_target(target).kind == "board" for target in targets)
    boards = load_lab(lab_file) if needs_boards or lab_file else []
    if lab_file and not (boards or targets):
        raise InputError(f"{lab_file} describes no board; add one, or name a --target")
    testbeds = find_testbeds(targets, boards, allow_unsandboxed=allow_unsandboxed)
    start_logging()
    with Client.from_environment() as client:
        server = hashlib.sha256(client.url.encode()).hexdigest()[:12]
        folder = spool or locations.home() / "spool" / server
        run_agent(
            client, name, testbeds, folder, stop_on_signals(), allow_unsandboxed=allow_unsandboxed
        )


def _examine(targets: list[str], lab_file: Path | None) -> None:
    """What the agent would serve with these options, and by default the emulations too."""
    on_host = "host" in targets or not (targets or load_lab(lab_file))
    checks = [*(check_host() if on_host else []), check_sandbox()]
    if lab_file or set(targets) != {"host"}:
        checks += check_lab(lab_file)
    table = new_table(["Check", "Outcome", "Detail"])
    for check in checks:
        table.add_row(check.name, check.outcome, printable(check.detail))
    print_table(table)
    # Apart from the table, whose wrapped lines could not be copied.
    if remedies := [f"{check.remedy}  # {check.name}" for check in checks if check.remedy]:
        click.echo("\n    ".join(["\nAs root:", *remedies]))
    if any(check.outcome == "failed" for check in checks):
        raise click.exceptions.Exit(1)
