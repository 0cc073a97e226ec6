"""Named compilers with their flags: the built-in ones, and the machine's own list."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, TypeAdapter, ValidationError

from mpcbench import locations
from mpcbench.documents import Line, Name, StrictDocument
from mpcbench.errors import InputError, LabFaultError, describe_invalid, suggestion
from mpcbench.files.text import read_toml
from mpcbench.results.options import ANY_TOOLCHAIN, DEFAULT_TOOLCHAIN
from mpcbench.results.targets import Target
from mpcbench.sets.manifest import Platform
from mpcbench_runner.system import machine

TOOLCHAINS_FILE = "toolchains.toml"
_USUAL_LEVEL = "-O3"
# Of each of these options only the last on a command line counts.
EXCLUSIVE_OPTIONS = ("-O", "-march=", "-mtune=", "-mcpu=")
# Prints the commands of a whole build and runs none. Temporary files would have random names.
_DRY_RUN = ("-###", "-save-temps", os.devnull, "-o", "program")


class UnusableToolError(LabFaultError):
    """Unlike other faults of the lab, it lasts until something is installed."""


class Toolchain(StrictDocument):
    """It asks its compiler about itself once. `find_toolchain` gives one that asks afresh."""

    cc: Line = Field(min_length=1)
    cxx: Line | None = None
    """By default the C++ compiler that lies beside `cc`."""
    flags: list[Line] = [_USUAL_LEVEL]

    @property
    def c_compiler(self) -> Path:
        return find_tool(self.cc)

    @property
    def cxx_compiler(self) -> Path:
        cc = Path(self.cc)
        twins = {"clang": "clang++", "gcc": "g++", "cc": "c++"}
        name = re.sub("clang|gcc|cc", lambda found: twins[found[0]], cc.name, count=1)
        return find_tool(self.cxx or str(cc.with_name(name)))

    @cached_property
    def compiler(self) -> str:
        """Name and version, as the compiler gives them."""
        finished = _ask(self.c_compiler, ["--version"])
        if finished.returncode != 0 or not finished.stdout.strip():
            raise UnusableToolError(
                f"{self.c_compiler} does not answer to --version, so it is no compiler"
            )
        return finished.stdout.strip().splitlines()[0]

    @cached_property
    def _commands(self) -> dict[str, str]:
        """By driver, what it would run, with every flag that a wrapper or `-march=native` adds."""
        drivers = {"c": self.c_compiler}
        with suppress(LabFaultError):
            drivers["c++"] = self.cxx_compiler
        return {
            f"{language} {driver}": _ask(driver, [*self.flags, "-x", language, *_DRY_RUN]).stderr
            for language, driver in drivers.items()
        }

    @cached_property
    def file_states(self) -> dict[str, tuple[int, int] | None]:
        """Of its drivers, and of each program and library that their commands name."""
        named = {driver.partition(" ")[2] for driver in self._commands}
        for commands in self._commands.values():
            named.update(re.findall(r'(?<=[ "])/[^\s"]+|(?<=^ )[\w-]+', commands, re.M))
        return {name: file_state(name) for name in sorted(named)}

    @cached_property
    def digest(self) -> str:
        """Of what it really does, whatever its name and version say."""
        facts = [self.compiler, self.flags, self._commands, self.file_states]
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def with_flags(self, flags: Sequence[str]) -> Self:
        """Unlike `model_copy`, it carries no answer of the compiler's over."""
        return self.model_validate(self.model_dump() | {"flags": flags})

    def overrules(self, flag: str) -> bool:
        """A result bears the toolchain's name, so an engine's flags yield to its choices. Only the
        usual level is no choice, since some code is wrong at that level."""
        chosen = [own for own in self.flags if own != _USUAL_LEVEL]
        return any(
            flag.startswith(option) and own.startswith(option)
            for option in EXCLUSIVE_OPTIONS
            for own in chosen
        )

    def missing_extensions(self, flags: Sequence[str]) -> list[str]:
        """The instructions that those of an engine's flags which yield would have allowed."""
        dropped = [flag for flag in flags if flag.startswith("-march=") and self.overrules(flag)]
        if not dropped:
            return []
        return sorted(self._extensions(dropped) - self._extensions([]))

    def _extensions(self, further_flags: Sequence[str]) -> set[str]:
        options = [*self.flags, *further_flags, "-dM", "-E", "-x", "c", os.devnull]
        macros = _ask(self.c_compiler, options).stdout
        return set(re.findall(r"#define __([A-Z\d_]+(?=__ 1\n)|ARM_FEATURE_\w+)", macros))

    @property
    def launcher(self) -> list[str]:
        """What to put before a program to run it here."""
        return []


class CrossToolchain(Toolchain):
    """Its programs run under qemu-user: good for checking bytes, never for timing."""

    emulator: Line
    system_root: Line

    @property
    def launcher(self) -> list[str]:
        return [str(find_tool(self.emulator)), "-L", self.system_root]


AARCH64 = CrossToolchain(
    cc="aarch64-linux-gnu-gcc", emulator="qemu-aarch64", system_root="/usr/aarch64-linux-gnu"
)
_NATIVE = "-mcpu=native" if machine.architecture() == "aarch64" else "-march=native"
_BUILT_IN: dict[Platform, dict[str, Toolchain]] = {
    "host": {
        "gcc": Toolchain(cc="gcc"),
        "clang": Toolchain(cc="clang"),
        "gcc+native": Toolchain(cc="gcc", flags=[_USUAL_LEVEL, _NATIVE]),
        "clang+native": Toolchain(cc="clang", flags=[_USUAL_LEVEL, _NATIVE]),
        "gcc+native+O2": Toolchain(cc="gcc", flags=["-O2", _NATIVE]),
        "gcc+O2": Toolchain(cc="gcc", flags=["-O2"]),
        "gcc+O1": Toolchain(cc="gcc", flags=["-O1"]),
    },
    "cortex-m4": {"gcc": Toolchain(cc="arm-none-eabi-gcc")},
}
_LIST = TypeAdapter(dict[Platform, dict[Name, Toolchain]])


def known_toolchains(platform: Platform = "host") -> dict[str, Toolchain]:
    built_in = {name: each.with_flags(each.flags) for name, each in _BUILT_IN[platform].items()}
    return built_in | _machine_list().get(platform, {})


def find_toolchain(name: str = DEFAULT_TOOLCHAIN, platform: Platform = "host") -> Toolchain:
    known = known_toolchains(platform)
    known[ANY_TOOLCHAIN] = known[DEFAULT_TOOLCHAIN]
    for candidate, toolchain in known.items():
        if candidate.casefold() == name.casefold():
            return toolchain
    hint = suggestion(name, known)
    raise InputError(f"unknown toolchain {name!r} for {platform}{hint}", "toolchain")


def toolchain_for(target: Target, name: str = DEFAULT_TOOLCHAIN) -> Toolchain:
    """A board adds the flags of its core, but for those that the toolchain sets itself."""

    def option(flag: str) -> str:
        return flag.partition("=")[0].replace("-march", "-mcpu")

    toolchain = find_toolchain(name, target.platform)
    if target.board is None:
        return toolchain
    chosen = set(map(option, toolchain.flags))
    missing = [flag for flag in target.board_type.core_flags if option(flag) not in chosen]
    return toolchain.with_flags([*toolchain.flags, *missing])


def installed_names(platform: Platform = "host") -> list[str]:
    return [name for name, each in known_toolchains(platform).items() if shutil.which(each.cc)]


def available_toolchains(platform: Platform = "host") -> dict[str, str]:
    """The names whose compiler is installed, each with that compiler's name and version."""
    known = known_toolchains(platform)
    return {name: known[name].compiler for name in installed_names(platform)}


def find_tool(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise UnusableToolError(f"{name} is not installed, or not on the PATH")
    path = Path(found).absolute()
    # A compiler cache would look for its store, which the sandbox hides.
    if path.resolve().name == "ccache":
        return find_tool(f"/usr/bin/{path.name}")
    return path


def installation_of(tool: Path) -> list[Path]:
    """What a sandbox must show, beyond /usr, for the tool to work."""
    paths = {path for path in (tool, tool.resolve()) if not path.is_relative_to("/usr")}
    shown = []
    for path in sorted(paths):
        if path.parent.resolve().is_relative_to("/usr"):
            continue
        if path.parent.name != "bin":
            shown.append(path)
            continue
        # Never the whole prefix, which may be a home folder.
        beside = [path.parent.parent / name for name in ("lib", "lib64", "libexec", "include")]
        targets = [*path.parent.parent.glob("*-*-*/include"), *path.parent.parent.glob("*-*-*/lib")]
        shown += [path.parent, *beside, *(folder.parent for folder in targets)]
    return shown


def _ask(compiler: Path, options: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """As in the sandbox, neither the user's variables nor their folder affect the answer."""
    try:
        return subprocess.run(
            [compiler, *options],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            cwd="/",
            env={"PATH": f"{compiler.parent}:/usr/bin:/bin"},
        )
    except OSError as error:
        raise UnusableToolError(f"cannot run {compiler}: {error.strerror}") from error


def file_state(name: str) -> tuple[int, int] | None:
    path = Path(shutil.which(name) or name)
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def _machine_list() -> dict[Platform, dict[str, Toolchain]]:
    path = locations.home() / TOOLCHAINS_FILE
    if not path.is_file():
        return {}
    try:
        listed = _LIST.validate_python(read_toml(path.read_bytes(), str(path)))
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error
    for platform, toolchains in listed.items():
        # Results are filed under a toolchain's name, so a name must keep its meaning.
        ours = {name.casefold() for name in (*_BUILT_IN[platform], ANY_TOOLCHAIN)}
        if taken := {name.casefold() for name in toolchains} & ours:
            raise InputError(f"{path}: {min(taken)} is built in; give yours another name")
    return listed
