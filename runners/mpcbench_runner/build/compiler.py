"""Runs build tools in the sandbox, and compiles files to cached objects."""

import errno
import hashlib
import math
import os
import re
import shutil
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from mpcbench.errors import InputError, LabFaultError
from mpcbench.results.measurement import Status
from mpcbench.sets.sources import SourceFile, SourceTree, collect, walk
from mpcbench_runner.build import cache
from mpcbench_runner.build.recipe import CXX_SUFFIXES
from mpcbench_runner.build.toolchains import Toolchain, UnusableToolError, installation_of
from mpcbench_runner.system import machine, parallel
from mpcbench_runner.system.failures import BlamedError, raise_if_killed
from mpcbench_runner.system.processes import MEBIBYTE, Limits
from mpcbench_runner.system.sandbox import Sandbox

LOG_FILE = "mpcbench.log"
BUILD_LIMITS = Limits(seconds=900)
_NEARLY_FULL_BYTES = 16 * MEBIBYTE
# Diagnostics start at the margin, and the source lines that they quote do not.
_COMPLAINT = re.compile(
    r"^(?! +\d* \|)(?:(?:\S.*[: ])?error(?:\[\w+\])?:"
    r"|make\S*: \*\*\* No "
    r"|.*(?:undefined reference|multiple definition|overflowed|will not fit|ld: cannot))",
    re.IGNORECASE,
)
_ANY_ERROR = re.compile(r"\berror\b", re.IGNORECASE)
# A driver outlives the program that it started, and says what ended it. In order: GCC, its
# collect2, Clang, Cargo and Make.
_ENDED_BY = re.compile(
    r"^\S+: (?:fatal error|internal compiler error): (.+) signal terminated program"
    r"|^collect2: .* terminated with signal \d+ \[(.+)\]"
    r"|^\S+: error: unable to execute command: (.+)"
    r"|^ *process didn't exit successfully: .* \(signal: \d+, (\w+):"
    r"|^make\S*: \*\*\* \[.*\] (.+)",
    re.MULTILINE,
)
_SIGNALS = {name: each for each in signal.Signals for name in (each.name, signal.strsignal(each))}
# Entering the sandbox costs about as much as preprocessing a file, so files go in together.
_MOST_IN_A_BATCH = 16
_ON_EACH_SOURCE = """
count=0
printf '%s\\n' "$SOURCES" | while IFS= read -r source; do
    "$@" "./$source" -o "$MPCBENCH_OUT/$count" || exit
    count=$((count + 1))
done
"""


class BuildError(BlamedError):
    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(Status.BUILD_FAILED, message, log)


def run_step(
    sandbox: Sandbox,
    what: str,
    command: Callable[[Path], Sequence[str | Path]],
    readable: Mapping[str, Path],
    *,
    tool: Path,
    further_tools: Sequence[Path] = (),
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> SourceTree:
    """`command` is given an empty folder. What it leaves there comes back, with its log."""
    with parallel.on_a_free_core(sandbox.watch), cache.scratch() as out:
        finished = sandbox.run(
            command(out),
            readable=readable,
            writable=out,
            tools=[path for each in (tool, *further_tools) for path in installation_of(each)],
            folder=folder or out,
            environment={**(environment or {}), "MPCBENCH_OUT": str(out)},
            limits=BUILD_LIMITS,
        )
        if not finished.succeeded:
            if shutil.disk_usage(out).free < _NEARLY_FULL_BYTES:
                raise LabFaultError(f"{what} failed: {os.strerror(errno.ENOSPC).lower()}")
            for found in _ENDED_BY.findall(finished.output):
                raise_if_killed(what, _SIGNALS.get("".join(found), 0))
            lines = finished.output.splitlines()
            complaints = [*filter(_COMPLAINT.match, lines), *filter(_ANY_ERROR.search, lines)]
            cause = complaints[0] if complaints else f"it {finished.ending}"
            raise BuildError(f"{what} failed: {cause.strip()[:500]}", finished.output)
        try:
            made = collect(walk(out, out))
        except (InputError, PermissionError) as error:
            raise BuildError(f"{what} left unusable output: {error}", finished.output) from error
    return SourceTree({**made.files, LOG_FILE: SourceFile(finished.output.encode())})


def content_of(made: SourceTree, name: str) -> bytes:
    if name not in made.files:
        raise BuildError(f"the compiler wrote no {name}; check the manifest's flags")
    return made.files[name].content


def namespace_macros(prefix: str) -> list[str]:
    """The macros that SUPERCOP gives every file that it compiles."""
    macros = ["-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))"]
    for underscore in ("", "_"):
        macros += [
            f"-D{underscore}CRYPTO_NAMESPACETOP={underscore}{prefix}",
            f"-D{underscore}CRYPTO_NAMESPACE(name)={underscore}{prefix}_##name",
            f"-D{underscore}CRYPTO_SHARED_NAMESPACE(name)={underscore}{prefix}_shared_##name",
        ]
    return macros


def toolchain_identity(toolchain: Toolchain, flags: Sequence[str]) -> list[object]:
    """All that decides what a compiler makes of a given text."""
    native = any(flag.endswith("=native") for flag in flags)
    cpu = [machine.cpu_model(), sorted(machine.cpu_features())] if native else None
    return [toolchain.digest, list(flags), cpu]


class Unit(NamedTuple):
    folder: Path
    source: str


class _Text(NamedTuple):
    """What is kept of a unit's preprocessed text."""

    digest: str
    length: int
    is_all: bool
    """The assembler reads files that the preprocessor knows nothing of."""

    @classmethod
    def of(cls, text: bytes) -> Self:
        is_all = bool(text) and not re.search(rb"\.(incbin|include)\b", text)
        return cls(hashlib.sha256(text).hexdigest(), len(text), is_all)


@dataclass(frozen=True)
class Compiler:
    toolchain: Toolchain
    sandbox: Sandbox
    flags: Sequence[str]
    readable: Mapping[str, Path]
    preprocessor_flags: Sequence[str]
    """They act only through the preprocessed text, so they are no part of an object's key."""

    @property
    def is_for_a_board(self) -> bool:
        return any(flag.startswith("-mcpu=cortex-m") for flag in self.toolchain.flags)

    def compile(self, folder: Path, source: str) -> Path:
        """Sets share the object of any file that their parameters do not reach."""
        return self._object(Unit(folder, source), None)

    def compile_all(self, units: Sequence[Unit], stage: str | None = None) -> list[Path]:
        """The objects that `compile` would give, made on every core."""
        watch, texts = self.sandbox.watch, dict[Unit, _Text]()
        if stage:
            watch.report(stage, 0, len(units))
        for batch in parallel.each(self._preprocess_together, _batches(units), watch):
            texts |= batch
        # What may fail comes first, and then the longest, so that the cores finish together.
        order = sorted(units, key=lambda unit: -texts[unit].length if unit in texts else -math.inf)
        made = parallel.each(lambda unit: self._object(unit, texts.get(unit)), order, watch, stage)
        objects = dict(zip(order, made, strict=True))
        return [objects[unit] for unit in units]

    def _preprocess_together(self, batch: Sequence[Unit]) -> dict[Unit, _Text]:
        """Gives nothing if one fails. Each is then tried alone, for an error that names it."""
        tool, flags, preprocessing = self._command_for(batch[0].source)
        command = ["sh", "-c", _ON_EACH_SOURCE, "sh", str(tool), *flags, *preprocessing]
        try:
            made = run_step(
                self.sandbox,
                "preprocessing",
                lambda _: [*command, *_only_preprocess(flags)],
                self.readable,
                tool=tool,
                folder=batch[0].folder,
                environment={"SOURCES": "\n".join(unit.source for unit in batch)},
            )
            return {unit: _Text.of(content_of(made, str(n))) for n, unit in enumerate(batch)}
        except BuildError:
            return {}

    def _object(self, unit: Unit, text: _Text | None) -> Path:
        tool, flags, preprocessing = self._command_for(unit.source)

        def step(options: Sequence[str], output: str) -> SourceTree:
            command = [str(tool), *flags, *preprocessing, *options, f"./{unit.source}", "-o"]
            try:
                return run_step(
                    self.sandbox,
                    f"compiling {unit.source}",
                    lambda out: [*command, out / output],
                    self.readable,
                    tool=tool,
                    folder=unit.folder,
                )
            except BuildError:
                self.check_toolchain(is_cxx=unit.source.endswith(CXX_SUFFIXES))
                raise

        def make() -> SourceTree:
            made = step(["-c"], "unit.o")
            content_of(made, "unit.o")
            return made

        if unit.source.endswith(".s"):
            text = _Text.of(b"")
        text = text or _Text.of(content_of(step(_only_preprocess(flags), "text"), "text"))
        surroundings = None if text.is_all else [self.readable, preprocessing]
        identity = toolchain_identity(self.toolchain, flags)
        key = cache.key_of(identity, unit.source, text.digest, surroundings)
        return cache.cached_once("objects", key, make, self.sandbox.watch) / "unit.o"

    def _command_for(self, source: str) -> tuple[Path, list[str], Sequence[str]]:
        """The tool, its flags and its preprocessor's, which depend on the suffix alone."""
        is_cxx = source.endswith(CXX_SUFFIXES)
        tool = self.toolchain.cxx_compiler if is_cxx else self.toolchain.c_compiler
        preprocessing = self.preprocessor_flags
        if source.endswith(".s"):
            preprocessing = [flag for flag in preprocessing if flag.startswith("-I")]
        return tool, for_language(self.flags, is_cxx=is_cxx), preprocessing

    def check_toolchain(self, *, is_cxx: bool) -> None:
        """Before an engine is blamed, its compiler must manage a file with nothing in it."""
        tool = self.toolchain.cxx_compiler if is_cxx else self.toolchain.c_compiler
        language, header = ("c++", "cstring") if is_cxx else ("c", "string.h")
        flags = for_language(self.toolchain.flags, is_cxx=is_cxx)
        command = [str(tool), *flags, "-x", language, "-include", header, "-c", os.devnull, "-o"]
        try:
            run_step(self.sandbox, "compiling", lambda out: [*command, out / "o"], {}, tool=tool)
        except BuildError as error:
            cause = error.log.strip().partition("\n")[0][:500] or error
            where = " in the sandbox" if self.sandbox.mode == "bubblewrap" else ""
            fault = f"{tool} cannot compile an empty file{where}: {cause}"
            raise UnusableToolError(fault) from error


def _only_preprocess(flags: Sequence[str]) -> list[str]:
    keeps_lines = any(flag.startswith("-g") for flag in flags)
    return ["-E"] if keeps_lines else ["-E", "-P"]


def _batches(units: Sequence[Unit]) -> list[Sequence[Unit]]:
    """Of units that one command can preprocess in one folder, in enough parts for every core."""
    alike: dict[tuple[Path, bool], list[Unit]] = {}
    for unit in units:
        if not unit.source.endswith(".s"):
            alike.setdefault((unit.folder, unit.source.endswith(CXX_SUFFIXES)), []).append(unit)
    size = min(math.ceil(len(units) / parallel.CORES), _MOST_IN_A_BATCH)
    return [group[n : n + size] for group in alike.values() for n in range(0, len(group), size)]


def for_language(flags: Sequence[str], *, is_cxx: bool) -> list[str]:
    """One list of flags serves both languages, but a standard belongs to one."""
    return [flag for flag in flags if not flag.startswith("-std=") or ("++" in flag) == is_cxx]


def log_of(product: Path) -> str:
    """What the tool printed when it made this cached file."""
    return product.with_name(LOG_FILE).read_text()
