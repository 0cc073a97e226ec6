"""Finds the subcommands and turns failures into one line and an exit status."""

import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.shell_completion import CompletionItem
from pydantic import ValidationError

from mpcbench.errors import InputError, MpcbenchError, describe_invalid, suggestion
from mpcbench_cli import commands
from mpcbench_cli.overview import ENTRIES, JOBS

_MODULES = {
    module.name.removesuffix("_").replace("_", "-"): module.name
    for module in pkgutil.iter_modules(commands.__path__)
}


class Subcommands(click.Group):
    """Imports a subcommand only when it is used, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            if ctx.resilient_parsing:
                return None
            raise click.UsageError(f"unknown command {cmd_name!r}{suggestion(cmd_name, _MODULES)}")
        with _lasting_objects():
            module = importlib.import_module(f"{commands.__name__}.{_MODULES[cmd_name]}")
        command: click.Command = module.command
        if entry := ENTRIES.get(cmd_name):
            # After \b, click keeps a paragraph's lines as they are.
            command.epilog = f"\b\nExample:\n  mpcbench {cmd_name} {entry.example}"
        _prepare(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, ENTRIES))
        for job, entries in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(n.ljust(width), e.summary) for n, e in entries.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in sorted(ENTRIES) if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=ENTRIES[name].summary) for name in names] + options


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """Searching what imports make for garbage would take a fifth of the time to start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _prepare(command: click.Command) -> None:
    # Imported late, since it loads the manifests' models, which `--help` has no use for.
    from mpcbench_cli.completing import offer_names

    # Without this, click cuts a long summary short in its group's list.
    command.short_help = (command.help or "").partition("\n\n")[0]
    offer_names(command)
    for member in command.commands.values() if isinstance(command, click.Group) else ():
        _prepare(member)


@click.group(
    cls=Subcommands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`mpcbench COMMAND --help` gives a command's options and an example.",
)
@click.version_option(package_name="mpcbench")
def mpcbench() -> None:
    """Measure and compare MPC-in-the-head signatures."""


def main() -> None:
    # NumPy would start a thread that spins on every core, for arrays too small to gain by it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = mpcbench.main(prog_name="mpcbench", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        status = _fail(error.format_message(), error.exit_code)
    except click.Abort:
        status = _fail("interrupted", 130)
    except ValidationError as error:
        status = _fail(describe_invalid(error), 2)
    except InputError as error:
        status = _fail(str(error), 2)
    except (MpcbenchError, OSError) as error:
        status = _fail(str(error), 1)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    click.echo(f"mpcbench: {message}", err=True)
    return status
