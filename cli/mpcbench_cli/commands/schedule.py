"""`mpcbench schedule`: nightly runs of a git repository, and their reports."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from mpcbench.errors import InputError, MpcbenchError, suggestion
from mpcbench.files.text import printable
from mpcbench.intake.git import looks_like_url
from mpcbench.protocol.client import Client
from mpcbench.protocol.common import Page
from mpcbench.protocol.schedules import (
    Run,
    RunReport,
    Schedule,
    ScheduleEdit,
    ScheduleRequest,
    Suite,
)
from mpcbench_cli.options import decorate, json_option, read_percentage
from mpcbench_cli.remote.polling import polling
from mpcbench_cli.terminal.nightly_tables import print_report, short, when
from mpcbench_cli.terminal.output import print_json, print_rows
from mpcbench_cli.terminal.progress import progress_bar

_LISTED_RUNS = 30
_CHECK_SECONDS = 10
_TERMS = (
    click.option("--ref", help="A branch, tag or commit.  [default: HEAD]"),
    click.option("--folder", help="Of one engine or several.  [default: the top, or engines]"),
    click.option("--cron", help="Five fields, or `never`.  [default: 0 2 * * *]"),
    click.option("--time-zone", help="Such as Europe/Paris.  [default: UTC]"),
    click.option("--impl", "implementations", multiple=True, help="[default: the fastest]"),
    click.option("--target", "targets", multiple=True, help="[default: host]"),
    click.option("--testbed", "testbeds", multiple=True, help="[default: one for each target]"),
    click.option("--toolchain", help="A named compiler with its flags.  [default: as for run]"),
    click.option("--message-bytes", type=int, help="[default: 59]"),
    click.option("--samples", type=int, help="[default: 100 on a host, 3 on a board]"),
    click.option("--seed", type=int, help="Fixes every key, message and random byte."),
    click.option("--instructions/--no-instructions", default=None, help="[default: counted]"),
    click.option("--constant-time/--no-constant-time", default=None, help="[default: unchecked]"),
    click.option("--threshold", callback=read_percentage, help="For exact figures.  [default: 1%]"),
    click.option("--bisect/--no-bisect", default=None, help="[default: alerts are bisected]"),
    click.option("--paused/--active", default=None, help="A paused schedule runs only if told to."),
    json_option,
)
_terms = partial(decorate, options=_TERMS)


def _merged(earlier: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if given.get("cron", "").casefold() == "never":
        given["cron"] = None
    if "url" in given and not looks_like_url(given["url"]):
        given["url"] = str(Path(given["url"]).expanduser().absolute())
    suite = {name: given.pop(name) for name in Suite.model_fields if name in given}
    return earlier | given | {"suite": earlier.get("suite", {}) | suite}


def _find(client: Client, name: str) -> Schedule:
    known = {schedule.name: schedule for schedule in client.get_all(Schedule, "/schedules")}
    if name not in known:
        raise InputError(f"there is no schedule {name!r}{suggestion(name, known)}")
    return known[name]


def _print_schedules(schedules: list[Schedule]) -> None:
    print_rows(
        ["Name", "Repository", "Ref", "When", "Next run", "Targets", "Sets"],
        [],
        (
            [
                *(s.name, s.url, s.ref, f"{s.cron} {s.time_zone}" if s.cron else "on request"),
                "paused" if s.paused else when(s.next_run_at),
                *(" ".join(s.suite.targets), " ".join(s.suite.specs)),
            ]
            for s in schedules
        ),
    )
    for schedule in schedules:
        if schedule.check.state == "waiting":
            remark = "has not been tried yet; `mpcbench schedule list` will show any problem"
            click.echo(f"{schedule.name} {remark}", err=True)
        for problem in schedule.check.problems:
            click.echo(f"{schedule.name} cannot be measured: {printable(problem)}", err=True)


def _show_saved(client: Client, schedule: Schedule, as_json: bool) -> None:
    """People are kept waiting for its check, and programs are not."""
    if as_json:
        print_json(schedule)
        return
    deadline = time.monotonic() + _CHECK_SECONDS
    with progress_bar() as show:
        for latest in polling(lambda: client.get(Schedule, f"/schedules/{schedule.id}")):
            if latest.check.state != "waiting" or time.monotonic() > deadline:
                break
            show("trying the repository", 0, None)
    _print_schedules([latest])
    if latest.check.problems:
        click.echo(f"it is saved; `mpcbench schedule edit {latest.name}` changes it", err=True)
    else:
        click.echo(f"`mpcbench schedule run {latest.name} --wait` measures it now", err=True)


@click.group()
def command() -> None:
    """Measure a git repository every night. Changes need an admin's token."""


@command.command()
@click.argument("name")
@click.argument("url")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@_terms
def add(as_json: bool, **options: Any) -> None:
    """Add a schedule for the repository at URL. --impl, --target and --testbed may be repeated."""
    with Client.from_environment() as client:
        request = ScheduleRequest(**_merged({}, options))
        _show_saved(client, client.ask(Schedule, "POST", "/schedules", request), as_json)


@command.command()
@click.argument("name")
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option("--url", help="Of the repository.")
@_terms
def edit(name: str, as_json: bool, **options: Any) -> None:
    """Change what is given, and keep the rest."""
    with Client.from_environment() as client:
        found = _find(client, name)
        earlier = found.model_dump(include=set(ScheduleEdit.model_fields))
        request = ScheduleEdit(**_merged(earlier, options))
        _show_saved(client, client.ask(Schedule, "PUT", f"/schedules/{found.id}", request), as_json)


@command.command("list")
@json_option
def list_schedules(as_json: bool) -> None:
    """List the schedules."""
    with Client.from_environment() as client:
        schedules = list(client.get_all(Schedule, "/schedules"))
    if as_json:
        print_json(schedules)
    elif schedules:
        _print_schedules(schedules)
    else:
        click.echo("there is no schedule; `mpcbench schedule add` makes one", err=True)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a schedule. Its results and alerts stay."""
    with Client.from_environment() as client:
        found = _find(client, name)
        client.send("DELETE", f"/schedules/{found.id}", query={"revision": found.revision})
    click.echo(f"removed {name}", err=True)


@command.command()
@click.argument("name")
@click.option("--wait", is_flag=True, help="Print the report. Fails unless all was measured.")
@json_option
def run(name: str, wait: bool, as_json: bool) -> None:
    """Run a schedule now."""
    with Client.from_environment() as client, progress_bar() as show:
        started = client.ask(Run, "POST", f"/schedules/{_find(client, name).id}/runs")
        if not wait:
            if as_json:
                print_json(started)
            click.echo(f"`mpcbench schedule report {name}` shows run {started.id}", err=True)
            return
        for latest in polling(lambda: client.get(RunReport, f"/runs/{started.id}")):
            if latest.finished_at:
                break
            stage = "measuring" if latest.cells else "waiting for the scheduler"
            total = len(latest.cells)
            show(latest.problem or stage, total - latest.tally.pending, total or None)
    (print_json if as_json else print_report)(latest)
    if latest.problem or latest.tally.failed or latest.tally.not_run:
        raise MpcbenchError(f"run {latest.id}: {latest.problem or latest.tally.in_words}")


def _latest_runs(client: Client, name: str | None, most: int) -> list[Run]:
    schedule_id = _find(client, name).id if name else None
    return client.get(Page[Run], "/runs", schedule_id=schedule_id, limit=most).items


@command.command()
@click.argument("name", required=False)
@json_option
def runs(name: str | None, as_json: bool) -> None:
    """List the latest runs."""
    with Client.from_environment() as client:
        found = _latest_runs(client, name, _LISTED_RUNS)
    if as_json:
        print_json(found)
        return
    rows = (
        [r.id, r.schedule, when(r.due_at), short(r.commit), r.state, r.problem or r.tally.in_words]
        for r in found
    )
    print_rows(["Run", "Schedule", "Due", "Commit", "State", "Outcome"], [], rows)


@command.command()
@click.argument("name", required=False)
@click.option("--run", "run_id", type=click.IntRange(1), help="[default: the latest]")
@json_option
def report(name: str | None, run_id: int | None, as_json: bool) -> None:
    """Show what ran, what failed, and what got better or worse."""
    with Client.from_environment() as client:
        run_id = run_id or next((latest.id for latest in _latest_runs(client, name, 1)), None)
        if run_id is None:
            raise MpcbenchError("there is no run yet; `mpcbench schedule run NAME` starts one")
        (print_json if as_json else print_report)(client.get(RunReport, f"/runs/{run_id}"))
