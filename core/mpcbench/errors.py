"""Failures that reach users as one clear line, never as a traceback."""

import difflib
from collections.abc import Iterable

from pydantic import ValidationError


class MpcbenchError(Exception):
    """An action failed although its input was sound: exit status 1."""


class InputError(MpcbenchError):
    """The input is at fault: exit status 2, or HTTP 422 naming `field`."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LabFaultError(MpcbenchError):
    """The machine or board is at fault. That says nothing of the engine, so it is no result."""


def suggestion(given: str, known: Iterable[str]) -> str:
    """What to add to a complaint about an unknown name: the nearest, or all of a short list."""
    names = list(dict.fromkeys(known))
    by_folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(given.casefold(), by_folded, n=3)
    if nearest:
        return f"; did you mean {' or '.join(by_folded[name] for name in nearest)}?"
    if 0 < len(names) <= 16:
        return f"; choose from {', '.join(names)}"
    return ""


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's findings on one line, each with its place in the document."""
    findings = []
    for finding in error.errors():
        place = ".".join(str(part) for part in finding["loc"])
        message = finding["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {message}" if place else message)
    return "; ".join(findings)
