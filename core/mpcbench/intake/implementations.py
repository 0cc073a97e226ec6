"""How one folder with an `api.h` is built, and where it can run.

Nothing here compiles, so the service can use it. What trial builds have found replaces its guesses.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mpcbench.intake import support
from mpcbench.intake.subroutines import FOLDER
from mpcbench.sets.manifest import Layout
from mpcbench.sets.sources import SourceFile

COMPILED = (".c", ".cc", ".cpp", ".s", ".S")
_SIDE_PROGRAMS = re.compile(r"(^|/)(tests?|bench\w*|examples?|speed\w*|cpucycles\w*)(/|\.[ch]$)")
_MAIN = re.compile(rb"^\s*(int\s+)?main\s*\(", re.MULTILINE)
_DEFINES_RANDOMBYTES = re.compile(rb"\brandombytes\s*\([^;(){}]*\)\s*\{")
_WIDE_LENGTHS = ("unsigned long long", "uint64_t")
_NARROW_LENGTHS = ("size_t", "uint32_t", "unsigned long", "unsigned int", "unsigned", "int")
_DECLARES_RANDOMBYTES = re.compile(
    rf"\b(void|int) randombytes ?\([^;(){{}},]*, ?(?:const )?"
    rf"({'|'.join(_WIDE_LENGTHS + _NARROW_LENGTHS)})\b[\w ]*\) ?;"
)
_MAKE_DEFINE = re.compile(r"(?<=[\s=])-D([A-Za-z_]\w*)(?:=([\w.+-]*))?(?!\S)")
_PREFIXED_KEYPAIR = re.compile(rb"^int\s+(\w+_)crypto_sign_keypair\s*\(", re.MULTILINE)
_INTERFACE = ("crypto_sign_keypair", "crypto_sign", "crypto_sign_open")
_SIZES = ("CRYPTO_PUBLICKEYBYTES", "CRYPTO_SECRETKEYBYTES", "CRYPTO_BYTES")
_ARCHITECTURES = {"amd64": "x86_64", "x86": "i686", "aarch64": "aarch64", "armeabi": "armv7l"}
_PLAIN_WORDS = "ref|reference|c|clean|portable|generic|plain"
_PLAIN_NAME = re.compile(rf"(^|[-_/])({_PLAIN_WORDS})(32|64)?($|[-_/])", re.IGNORECASE)
_SAVES_MEMORY = re.compile(r"mem|stack|small", re.IGNORECASE)
_GOALS = {"goal-constbranch": "constant-branch", "goal-constindex": "constant-index"}


@dataclass(frozen=True)
class InstructionSet:
    in_name: str
    """How a word of the folder's name starts."""
    settings: Mapping[str, Any]

    def is_named_in(self, name: str) -> bool:
        return re.search(rf"(?<![a-z])(?:{self.in_name})", name.lower()) is not None


def _on_x86(level: str, features: list[str], preference: int) -> dict[str, Any]:
    return {
        "architectures": ["x86_64"],
        "cpu_features": [*features, "aes", "pclmulqdq"],
        "flags": [f"-march=x86-64-{level}", "-maes", "-mpclmul"],
        "preference": preference,
    }


X86_LEVELS: dict[int, dict[str, Any]] = {
    2: _on_x86("v2", ["sse4_2"], 10),
    3: _on_x86("v3", ["avx2", "bmi2"], 20),
    4: _on_x86("v4", ["avx512f", "avx512vl"], 30),
}
ON_AARCH64 = {"architectures": ["aarch64"], "flags": ["-mcpu=native"], "preference": 20}
ON_CORTEX_M4 = {"platforms": ["cortex-m4"], "preference": 20}
# The first that matches counts. Folders say next to nothing about the instructions that they need.
_INSTRUCTION_SETS = (
    InstructionSet(r"m4|cortexm4", ON_CORTEX_M4),
    InstructionSet(r"aarch64|[a-z]*neon|arm", ON_AARCH64),
    InstructionSet(r"[a-z]*avx512", X86_LEVELS[4]),
    InstructionSet(r"[a-z]*avx", X86_LEVELS[3]),
    InstructionSet(r"s?sse|aesni|amd64", X86_LEVELS[2]),
)


@dataclass(frozen=True)
class Findings:
    """Of trial builds. None leaves a guess standing. Paths are within the whole tree."""

    sources: list[str] | None = None
    with_a_generator: list[str] = field(default_factory=list)
    """Those of the sources that define `randombytes` or `main` beside code that is needed."""
    include_dirs: list[str] | None = None
    defines: Mapping[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    placement: Mapping[str, Any] | None = None
    libraries: list[str] | None = None
    sizes: tuple[int, ...] | None = None
    """Of the keys and the signature."""


def is_plain(name: str) -> bool:
    return _PLAIN_NAME.search(name) is not None


def names_an_implementation(folder: str) -> bool:
    """Whether the name says only how the code is written, and so names no set."""
    words = [_PLAIN_WORDS, "opt|optimi[sz]ed", *(kind.in_name for kind in _INSTRUCTION_SETS)]
    return re.fullmatch(rf"({'|'.join(words)})\d*f?", folder.lower()) is not None


@dataclass(frozen=True)
class ImplementationFolder:
    name: str
    path: str
    """Within the tree, ending in a slash unless it is the top."""
    files: Mapping[str, SourceFile]
    """Everything below it, relative to it."""
    layout: Layout
    found: Findings = field(default_factory=Findings)

    def manifest_entry(self) -> dict[str, Any]:
        found, saves_memory = self.found, _SAVES_MEMORY.search(self.name) is not None
        sources = found.sources or [self.path + name for name in self._sources]
        entry: dict[str, Any] = {
            "platforms": ["host", "cortex-m4"],
            "preference": 0 if is_plain(self.name) or saves_memory else 5,
            "sources": [
                f"{support.WITHOUT_GENERATOR}/{path}" if path in found.with_a_generator else path
                for path in sources
            ],
            "include_dirs": [*(found.include_dirs or self._include_dirs), FOLDER],
            "defines": self._renamings() | self._make_defines() | dict(found.defines),
            "flags": [],
            "claims": [claim for marker, claim in _GOALS.items() if marker in self.files],
        }
        entry |= self._placement()
        guessed = support.libraries_for(self._foreign_headers)
        libraries = guessed if found.libraries is None else found.libraries
        entry["flags"] = [*entry["flags"], *found.flags, *libraries]
        entry["preference"] -= saves_memory
        if self.layout == "supercop":
            entry["defines"]["crypto_sign_IMPLEMENTATION"] = f'"{self.name}"'
            entry["flags"].append("-fwrapv")
        if self.layout == "pqm4":
            entry["defines"]["MUPQ_NAMESPACE"] = ""
            entry["flags"].append("-includepqm4_defines.h")
        prototype = self._randombytes()
        if prototype or found.with_a_generator:
            result, length = prototype or ("void", _WIDE_LENGTHS[0])
            entry["defines"]["MPCBENCH_RANDOMBYTES_RESULT"] = result
            entry["defines"]["MPCBENCH_RANDOMBYTES_LENGTH"] = length
            if length in _NARROW_LENGTHS or found.with_a_generator:
                entry["defines"]["randombytes"] = "support_sized_randombytes"
                entry["sources"].append(support.SIZED_RANDOMBYTES)
        return {key: value for key, value in entry.items() if value}

    @property
    def named_for(self) -> Mapping[str, Any] | None:
        """The settings of the instruction set that a word of its name gives."""
        return next((k.settings for k in _INSTRUCTION_SETS if k.is_named_in(self.name)), None)

    @property
    def stated_architectures(self) -> list[str]:
        """Those of SUPERCOP's file, as `uname -m` spells them. None listed means any."""
        content = self.files.get("architectures", SourceFile(b"")).content
        words = content.decode(errors="replace").split()
        return [_ARCHITECTURES.get(word, word) for word in words if word.isalnum()]

    @cached_property
    def possible_sources(self) -> list[str]:
        names = [name for name in sorted(self.files) if name.endswith(COMPILED)]
        return names if self.layout == "nist" else [name for name in names if "/" not in name]

    def looks_like_harness(self, name: str) -> bool:
        """A program, a test or a random generator, unless the compiler shows otherwise."""
        content = self.files[name].content
        return bool(
            (self.layout == "nist" and _SIDE_PROGRAMS.search(name))
            or _MAIN.search(content)
            or _DEFINES_RANDOMBYTES.search(content)
        )

    @cached_property
    def _sources(self) -> list[str]:
        names = self.possible_sources
        return [n for n in names if self.layout != "nist" or not self.looks_like_harness(n)]

    @property
    def _include_dirs(self) -> list[str]:
        folders = {posixpath.dirname(n) for n in self._code} if self.layout == "nist" else {""}
        return [posixpath.normpath(self.path + name) for name in sorted(folders)]

    @cached_property
    def _code(self) -> dict[str, bytes]:
        """What can take part in a build."""
        return {
            name: file.content
            for name, file in self.files.items()
            if name in self._sources
            or not (name.endswith((*COMPILED, ".rsp", ".req")) or _SIDE_PROGRAMS.search(name))
        }

    @cached_property
    def _foreign_headers(self) -> set[str]:
        """Those that the code includes and the folder does not have."""
        own = set(self.files) | {posixpath.basename(name) for name in self.files}
        wanted = {name for content in self._code.values() for name in support.includes(content)}
        return wanted - own

    def _randombytes(self) -> tuple[str, str] | None:
        """The types of its result and its length, unless they are SUPERCOP's. Code for several
        harnesses declares it in several ways, of which the layout's own is the live one."""
        text = " ".join(b"\n".join(self._code.values()).decode(errors="replace").split())
        declared: list[tuple[str, str]] = sorted(set(_DECLARES_RANDOMBYTES.findall(text)))
        if self.layout == "supercop":
            usual = not declared or ("void", _WIDE_LENGTHS[0]) in declared
            return None if usual else declared[0]
        narrow = [types for types in declared if types[1] in _NARROW_LENGTHS]
        return [*narrow, *declared, ("int", _WIDE_LENGTHS[0])][0]

    def _make_defines(self) -> dict[str, str]:
        """Those of pqm4's `config.mk`."""
        content = self.files.get("config.mk", SourceFile(b"")).content.decode(errors="replace")
        found = _MAKE_DEFINE.finditer(re.sub(r"#.*", "", content) if self.layout == "pqm4" else "")
        return {match[1]: "1" if match[2] is None else match[2] for match in found}

    def _renamings(self) -> dict[str, str]:
        """PQClean puts a prefix before every name of the interface."""
        api = self.files["api.h"].content
        prefixes = set(_PREFIXED_KEYPAIR.findall(api))
        if len(prefixes) != 1:
            return {}
        prefix = prefixes.pop().decode()
        return {
            name: prefix + name for name in _INTERFACE + _SIZES if (prefix + name).encode() in api
        }

    def _placement(self) -> dict[str, Any]:
        named = {"platforms": ["host"], **self.named_for} if self.named_for else {}
        placement = dict(named if self.found.placement is None else self.found.placement)
        if stated := self.stated_architectures:
            possible = [name for name in stated if name in placement.get("architectures", stated)]
            placement["architectures"] = possible or stated
            if "armv7l" not in stated and "host" in placement.get("platforms", ["host"]):
                placement["platforms"] = ["host"]
        return placement
