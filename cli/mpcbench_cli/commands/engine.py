"""`mpcbench engine`: other people's schemes."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mpcbench.errors import InputError, MpcbenchError
from mpcbench.intake.engines import forget, keep, surveying, take_in
from mpcbench.intake.layouts import is_drafted
from mpcbench.intake.origins import open_origin
from mpcbench.intake.skeleton import draft_manifest
from mpcbench.intake.tree_primitives import with_tree_primitives
from mpcbench.protocol.client import Client
from mpcbench.protocol.engines import Snapshot
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench.sets.manifest import MANIFEST_FILE
from mpcbench_cli.options import decorate, json_option, target_option, toolchain_option
from mpcbench_cli.terminal.admission_report import (
    RefusedEngineError,
    admit,
    print_outcomes,
    survey_with_progress,
    what_to_run,
)
from mpcbench_cli.terminal.engine_report import describe_engine, try_engine
from mpcbench_cli.terminal.output import print_json, print_line
from mpcbench_runner.build.cargo_project import with_dependencies
from mpcbench_runner.build.packages import known_packages, package_origin
from mpcbench_runner.system.watch import Watch

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_root_option = click.option("--root", type=_FOLDER, help="A wider folder that links may lead into.")
_SOURCE_OPTIONS = (
    click.argument("path", required=False),
    click.option(
        "--package", type=click.Choice(known_packages()), help="In place of PATH: a pinned release."
    ),
    click.option("--ref", help="The branch, tag or commit of a git repository."),
    click.option("--folder", "subfolder", default="", help="The engine's folder within PATH."),
    _root_option,
    click.option(
        "--manifest",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="An engine.toml kept outside the tree.",
    ),
    click.option("--name", help="In place of the folder's or the manifest's."),
    click.option("--version", help="The version of the scheme's specification."),
    click.option("--licence", help="The licence of the code."),
    click.option(
        "--level", type=click.IntRange(1, 5), help="The NIST level that its authors claim."
    ),
    click.option(
        "--primitives",
        type=click.Choice(["ours", "tree"]),
        default="ours",
        show_default=True,
        help="Whose AES, SHA-2 and Keccak it gets: ours, or its pqm4 or SUPERCOP tree's.",
    ),
)


def _from_a_source(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that locate engines, and hands the command `engines` and `commit`."""

    @functools.wraps(command)
    def with_engines(
        path: str | None,
        package: str | None,
        ref: str | None,
        subfolder: str,
        root: Path | None,
        manifest: Path | None,
        level: int | None,
        primitives: str,
        **arguments: Any,
    ) -> None:
        given = {key: arguments.pop(key) for key in ("name", "version", "licence")}
        stated = {key: value for key, value in given.items() if value is not None}
        if package and not path:
            origin = package_origin(package, Watch())
        elif path and not package:
            origin = open_origin(path, subfolder, ref, root)
        else:
            raise InputError("give either a folder, an archive or a git URL, or --package")
        engines = [
            with_dependencies(e, Watch())
            for e in take_in(origin, manifest, stated, level, survey_with_progress)
        ]
        if primitives == "tree":
            engines = [with_tree_primitives(engine, origin) for engine in engines]
        command(engines=engines, commit=origin.commit, **arguments)

    return decorate(with_engines, _SOURCE_OPTIONS)


@click.group()
def command() -> None:
    """Add, draft, check and remove third-party engines."""


@command.command()
@_from_a_source
@click.option("--server", is_flag=True, help="Add it to the service, as an admin, and not here.")
@click.option("--unchecked", is_flag=True, help="Add it without running the gate.")
@json_option
def add(
    engines: list[Engine], commit: str | None, server: bool, unchecked: bool, as_json: bool
) -> None:
    """Take in the engine at PATH: a folder, an archive or a git URL.

    One of its sets is built and gated on the host and on an emulated Cortex-M4 first. Of several
    engines, those that pass are added.
    """
    added, refusals = [], []
    for offered in engines:
        try:
            engine, outcomes = (offered, []) if unchecked else admit(offered)
        except RefusedEngineError as error:
            refusals.append(str(error))
            continue
        if server:
            with Client.from_environment() as client:
                client.ask(
                    Snapshot, "POST", "/snapshots", engine.sources.pack(), {"commit": commit}
                )
        else:
            keep(engine)
        manifest = engine.manifest
        specs = [parameter_set.spec for parameter_set in Catalogue([engine]).named_sets]
        added.append(
            {
                "engine": manifest.name,
                "version": manifest.version,
                "snapshot": engine.sources.digest,
                "commit": commit,
                "sets": specs,
                "implementations": list(manifest.implementations),
                "targets": [vars(outcome) for outcome in outcomes],
            }
        )
        if not as_json:
            print_line(
                f"Added {manifest.name} ({', '.join(manifest.implementations)}). "
                f"Try: mpcbench {'submit' if server else 'run'} " + what_to_run(engine, outcomes)
            )
            if manifest.description and not is_drafted(manifest):
                print_line(f"  {manifest.description}. Specification: {manifest.version}.")
            print_outcomes(engine, outcomes)
    if as_json and added:
        print_json(added)
    if refusals:
        raise MpcbenchError("\n".join(refusals))


@command.command()
@_from_a_source
@target_option
@toolchain_option
@click.option("--all-sets", is_flag=True, help="Try every named set, and not only the first.")
def check(
    engines: list[Engine], commit: str | None, target: str, toolchain: str, all_sets: bool
) -> None:
    """Explain how the engine at PATH is read, then build it and run the gate. Adds nothing."""
    sound = True
    for engine in engines:
        describe_engine(engine, commit)
        sound &= try_engine(engine, target, toolchain, all_sets)
    if not sound:
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("folder", type=_FOLDER)
@_root_option
@click.option("--out", help="Where to write it; - is standard output.  [default: in FOLDER]")
def init(folder: Path, root: Path | None, out: str | None) -> None:
    """Draft an engine.toml for FOLDER."""
    origin = open_origin(str(folder), root=root)
    draft = draft_manifest(origin.read(""), origin.name, surveying(origin, survey_with_progress))
    if out == "-":
        click.echo(draft, nl=False)
        return
    destination = Path(out or folder / MANIFEST_FILE)
    if destination.exists():
        raise InputError(f"{destination} exists already; write the draft elsewhere with --out")
    destination.write_text(draft)
    print_line(f"Drafted {destination}. Correct it, then: mpcbench engine check")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an engine, NAME or NAME@VERSION, from this machine."""
    print_line(f"Removed {', '.join(forget(name))}.")
