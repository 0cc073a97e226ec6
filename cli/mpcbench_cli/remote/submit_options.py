"""The options of a command that works here, or with `--submit` on the service."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_Command = Callable[..., None]


def submit_options(*, testbed: str | None) -> Callable[[_Command], _Command]:
    """Adds `--submit`, `--wait` and `--again`, and `--testbed` if given a word for one."""
    helps = {
        "wait": "With --submit: wait for the reports and show them.",
        "again": "With --submit: even what has been measured already.",
    }
    if testbed:
        helps["testbed"] = f"With --submit: only on this {testbed}."

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def checked(**given: Any) -> None:
            for name in helps:
                if given[name] and not given["submit"]:
                    raise click.UsageError(f"--{name} goes only with --submit")
            if given["submit"] and given["allow_unsandboxed"]:
                raise click.UsageError(
                    "with --submit, --allow-unsandboxed is for the agent to give"
                )
            command(**given)

        options = {"submit": "Queue it on the service at MPCBENCH_URL."} | helps
        for name, text in reversed(options.items()):
            click.option(f"--{name}", is_flag=name != "testbed", help=text)(checked)
        return checked

    return decorate
