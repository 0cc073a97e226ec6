"""What is said of a set wherever it is shown."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import Field, computed_field

from mpcbench.documents import Document
from mpcbench.errors import InputError
from mpcbench.sets.engines import installed_engine
from mpcbench.sets.expressions import Value, holds
from mpcbench.sets.manifest import SchemeWarning

Weakness = Literal["exposes-key", "weakened"]
Verdict = Literal[Weakness, "below-level", "meets-level", "claimed"]
"""The gravest known weakness, in this order. Of a `claimed` set, mpcbench knows none."""
WEAKNESSES: dict[Verdict, str] = {
    "exposes-key": "exposes its key",
    "weakened": "weakened by published attacks",
}
"""Those that come before the level, in words."""


class SetWarning(Document):
    id: str
    text: str


def verdict_of(warnings: Iterable[SchemeWarning], meets_level: bool | None) -> Verdict:
    declared = {warning.weakness for warning in warnings}
    by_level: Verdict = (
        "claimed" if meets_level is None else "meets-level" if meets_level else "below-level"
    )
    return next((weakness for weakness in WEAKNESSES if weakness in declared), by_level)


def known_warnings(engine: str, values: Mapping[str, Value]) -> list[SchemeWarning]:
    """On a set of one of our engines, as they stand today, whatever its snapshot said."""
    installed, found = installed_engine(engine), []
    for warning in installed.manifest.warnings if installed else ():
        with suppress(InputError):  # An older snapshot may lack a parameter.
            if not warning.masked_only and holds(warning.when, values):
                found.append(warning)
    return found


def _verdict_from_facts(given: dict[str, Any]) -> Verdict:
    """For a document from before verdicts, when only our engines' sets had `meets_level`."""
    ours = given["meets_level"] is not None
    warnings = known_warnings(given["engine"], given["parameters"]) if ours else []
    return verdict_of(warnings, given["meets_level"])


def flags_of(verdict: Verdict | None, meets_level: bool | None) -> list[str]:
    """What is said beside a set's name where no level is shown, the gravest first."""
    weakness = [text for name, text in WEAKNESSES.items() if name == verdict]
    return weakness + ["below its level"] * (meets_level is False)


def format_level(level: int | None, meets_level: bool | None, verdict: Verdict | None) -> str:
    """For a table's column of levels. Empty where nothing is known."""
    standing = f"below {level or 'level'}" if meets_level is False else str(level or "")
    claimed = bool(level) and meets_level is None
    if verdict in ("exposes-key", "weakened"):
        lead = "exposes key" if verdict == "exposes-key" else "weakened"
        return f"{lead} ({standing}{', claimed' * claimed})" if standing else lead
    return f"{standing} (claimed)" if claimed else standing


class SetDescription(Document):
    """What is shown wherever a set is shown."""

    spec: str
    set_fingerprint: str
    engine: str
    scheme: str
    version: str
    superseded: bool
    parameters: dict[str, Value]
    level: int | None
    meets_level: bool | None
    """By the modelled attacks alone. None where the level is only its authors' claim."""
    verdict: Verdict = Field(default_factory=_verdict_from_facts)
    """The gravest known weakness, which leads wherever the level is shown."""
    warnings: list[SetWarning]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def level_text(self) -> str:
        """The verdict and the level, short enough for a table."""
        return format_level(self.level, self.meets_level, self.verdict)

    def with_warnings(self, further: list[SchemeWarning]) -> Self:
        """With those on one implementation or build of the set."""
        return self.model_copy(update={"warnings": [*self.warnings, *as_shown(further)]})


def as_shown(declared: list[SchemeWarning]) -> list[SetWarning]:
    return [SetWarning(id=entry.id, text=entry.text) for entry in declared]
