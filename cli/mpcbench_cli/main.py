"""Finds the subcommands and turns failures into one line and an exit status."""

import importlib
import pkgutil
import sys

import click
from pydantic import ValidationError

from mpcbench.errors import InputError, MpcbenchError, describe_invalid, suggestion
from mpcbench_cli import commands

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
        module = importlib.import_module(f"{commands.__name__}.{_MODULES[cmd_name]}")
        command: click.Command = module.command
        return command


@click.group(cls=Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mpcbench")
def mpcbench() -> None:
    """Measure and compare MPC-in-the-head signatures."""


def main() -> None:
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
