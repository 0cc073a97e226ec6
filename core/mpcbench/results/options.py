"""How a set is to be measured: the same choices for `run`, `submit` and an agent's job."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from mpcbench.documents import Name, StrictDocument
from mpcbench.errors import InputError, suggestion
from mpcbench.results.command_lines import command_line
from mpcbench.results.targets import find_target
from mpcbench.sets.manifest import Implementation
from mpcbench.sets.parameter_sets import ParameterSet

DEFAULT_MESSAGE_BYTES = 59
DEFAULT_TOOLCHAIN = "gcc"
ANY_TOOLCHAIN = "auto"
MAX_MESSAGE_BYTES = 2**24
MAX_SAMPLES = 10_000
# The largest integer that every JSON reader keeps exact.
MAX_SEED = 2**53 - 1


def _unsearched(toolchain: str) -> str:
    return DEFAULT_TOOLCHAIN if toolchain.casefold() == ANY_TOOLCHAIN else toolchain


FixedToolchain = Annotated[Name, AfterValidator(_unsearched)]
"""For a kind of job that makes no search, so that its report names what built it."""


class RunOptions(StrictDocument):
    target: Name = "host"
    implementation: Name | None = None
    """By default the fastest that the target supports."""
    toolchain: Name = ANY_TOOLCHAIN
    """`auto` is the fastest on a host, and `gcc` on a board."""
    message_bytes: int = Field(DEFAULT_MESSAGE_BYTES, ge=0, le=MAX_MESSAGE_BYTES)
    samples: int | None = Field(None, ge=1, le=MAX_SAMPLES)
    """By default as many as a precise figure needs, within a budget of time."""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    """Fixes every key, message and random byte of the run."""
    profile: bool = False
    """Also break each operation down by phase, in a build apart from the timed one."""
    constant_time: bool = False
    """Also check under Valgrind that no branch or address depends on a secret."""
    instructions: bool = False
    """Also count a host's instructions under Callgrind, where it can run the code."""

    @property
    def leaves_toolchain_open(self) -> bool:
        return self.toolchain.casefold() == ANY_TOOLCHAIN

    @property
    def searches_toolchains(self) -> bool:
        return self.leaves_toolchain_open and find_target(self.target).kind == "host"

    @property
    def first_toolchain(self) -> str:
        """The one that is used unless a search finds a better."""
        return _unsearched(self.toolchain)


def repeat_command(spec: str, options: RunOptions) -> str:
    """The command line that measures this without a server."""
    return command_line(["run", spec], options.model_dump(exclude_defaults=True))


def candidate_implementations(
    parameter_set: ParameterSet, options: RunOptions
) -> dict[str, Implementation]:
    """Those that the options allow, the preferred first. Only a runner knows which its CPU has."""
    target = find_target(options.target)
    offered = {
        name: implementation
        for name, implementation in parameter_set.implementations.items()
        if target.platform in implementation.platforms
    }
    if options.implementation is not None:
        wanted = options.implementation
        hint = parameter_set.why_not_offered(wanted) or suggestion(wanted, offered)
        offered = {name: entry for name, entry in offered.items() if name.lower() == wanted.lower()}
        if not offered:
            raise InputError(
                f"{parameter_set.spec} has no implementation {wanted!r} for {target.name}{hint}",
                "implementation",
            )
    if not offered:
        raise InputError(f"{parameter_set.spec} has no implementation for {target.name}", "target")
    return dict(sorted(offered.items(), key=lambda entry: -entry[1].preference))


def alternatives(runnable: Mapping[str, Implementation]) -> tuple[list[str], list[str]]:
    """To the first of these: those that might beat it, and those that might fit in its place."""
    first, *rest = runnable
    # Masking is a promise, which speed must neither add nor take away.
    plain = [name for name in rest if not (runnable[name].unmasked or runnable[first].unmasked)]
    superseded = {other for name in (first, *plain) for other in runnable[name].supersedes}
    rivals = [name for name in plain if not (name in superseded or runnable[name].fallback)]
    return rivals, [name for name in plain if runnable[name].fallback]
