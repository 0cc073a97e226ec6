"""What a folder of SUPERCOP's takes from the tree around it: other primitives, shared headers."""

import posixpath
import re
from collections.abc import Collection, Mapping
from functools import cached_property

from mpcbench.intake import support
from mpcbench.intake.implementations import COMPILED, is_plain
from mpcbench.intake.origins import Origin
from mpcbench.intake.subroutines import FOLDER, LIST_FILE, Subroutine, read_list, write_list
from mpcbench.sets.sources import SourceFile

Files = Mapping[str, SourceFile]

_OUT, _IN, _LENGTH = "unsigned char *", "const unsigned char *", "unsigned long long"
# By operation: the ending of each function's name, its result and its parameters.
_FUNCTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "verify": {"": ("int", _IN, _IN)},
    "sort": {"": ("void", "void *", "long long")},
    "core": {"": ("int", _OUT, _IN, _IN, _IN)},
    "hashblocks": {"": ("int", _OUT, _IN, _LENGTH)},
    "hash": {"": ("int", _OUT, _IN, _LENGTH)},
    "xof": {"": ("int", _OUT, "long long", _IN, "long long")},
    "rng": {"": ("int", _OUT, _OUT, _IN)},
    "stream": {
        "": ("int", _OUT, _LENGTH, _IN, _IN),
        "_xor": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
        "_beforenm": ("int", _OUT, _IN),
        "_afternm": ("int", _OUT, _LENGTH, _IN, _IN),
        "_xor_afternm": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
    },
}
_SUBROUTINE_HEADER = re.compile(rf"crypto_({'|'.join(_FUNCTIONS)})_([a-z0-9]+)(_publicinputs)?\.h")
_SIZE_MACRO = re.compile(rb"(?<=[ \t])CRYPTO_(?=[A-Z]*BYTES|VERSION|NOOVERLAP)")
_SIGN_ENDINGS: tuple[str, ...] = (
    "",
    "_keypair",
    "_open",
    "_PUBLICKEYBYTES",
    "_SECRETKEYBYTES",
    "_BYTES",
)
_SIGN_ENDINGS += ("_IMPLEMENTATION", "_VERSION")
_FROM_THE_HARNESS = ("randombytes.h", "crypto_declassify.h")
_TOP = "../.."


def surroundings(origin: Origin, files: Files, implementations: Collection[str]) -> Files:
    """The files to add to an engine's own, which hold ours already."""
    tree = _Tree(origin, implementations)
    present = {posixpath.basename(path) for path in files} | set(_FROM_THE_HARNESS)
    pending = dict(files)
    while pending:
        wanted = {name for file in pending.values() for name in support.includes(file.content)}
        pending = {}
        for header in sorted(wanted - present):
            pending |= tree.provide(header)
        present |= wanted
        tree.added |= pending
    if not tree.subroutines:
        return tree.added
    return tree.added | {LIST_FILE: write_list([*tree.subroutines, *read_list(files[LIST_FILE])])}


class _Tree:
    def __init__(self, origin: Origin, implementations: Collection[str]) -> None:
        self._origin = origin
        self._implementations = implementations
        self.added: dict[str, SourceFile] = {}
        self.subroutines: list[Subroutine] = []

    def provide(self, header: str) -> Files:
        if named := _SUBROUTINE_HEADER.fullmatch(header):
            return self._primitive(named[1], named[2], header)
        if header == f"crypto_sign_{self._origin.name}.h":
            return {f"{FOLDER}/{header}": _own_header(header.removesuffix(".h"))}
        return {f"{FOLDER}/{header}": self._shared[header]} if header in self._shared else {}

    @cached_property
    def _shared(self) -> Files:
        found = self._read("include")
        return found if found.keys() >= set(_FROM_THE_HARNESS) else {}

    def _read(self, folder: str) -> Files:
        """An include may lie in a dead branch, so only the compiler can say that one is missing."""
        return self._origin.files_if_any(f"{_TOP}/{folder}")

    def _primitive(self, operation: str, primitive: str, header: str) -> Files:
        """Its plain implementation, and any that has the name of one of the scheme's."""
        path, prefix = f"crypto_{operation}/{primitive}", f"crypto_{operation}_{primitive}"
        files = self._read(path)
        offered = [name.removesuffix("/api.h") for name in files if name.endswith("/api.h")]
        if not offered:
            return {}
        plainest = min(
            offered, key=lambda n: (not is_plain(n), f"{n}/architectures" in files, len(n), n)
        )
        namesakes = [n for n in offered if n in self._implementations and n != plainest]
        added: dict[str, SourceFile] = {}
        for name in (*namesakes, plainest):
            own = {
                p.removeprefix(f"{name}/"): f for p, f in files.items() if p.startswith(f"{name}/")
            }
            folder = f"{FOLDER}/{path}/{name}"
            headers = [found for file in own.values() for found in support.includes(file.content)]
            self.subroutines.append(
                Subroutine(
                    name=f"SUPERCOP's {path}/{name}",
                    symbols=[prefix],
                    folder=folder,
                    sources=[p for p in sorted(own) if p.endswith(COMPILED) and "/" not in p],
                    namespace=prefix,
                    link_flags=support.libraries_for(headers),
                    implementation=name if name in namesakes else None,
                )
            )
            own |= _generated_headers(operation, prefix, own["api.h"].content)
            added |= {f"{folder}/{p}": file for p, file in own.items()}
        forward = f'#include "{path}/{plainest}/{header}"\n'
        return added | {f"{FOLDER}/{header}": SourceFile(forward.encode())}


def _own_header(prefix: str) -> SourceFile:
    """The scheme's interface under the name of its primitive."""
    lines = [f"#define {prefix}{ending} crypto_sign{ending}\n" for ending in _SIGN_ENDINGS]
    return SourceFile(f'#include "crypto_sign.h"\n{"".join(lines)}'.encode())


def _generated_headers(operation: str, prefix: str, api: bytes) -> dict[str, SourceFile]:
    """One for its callers, and one by which its own code takes the operation's plain names."""
    functions = _FUNCTIONS[operation]
    api = _SIZE_MACRO.sub(f"{prefix}_".encode(), api)
    sizes = re.findall(rf"define\s+{prefix}(_[A-Z]+)\b", api.decode(errors="replace"))
    prototypes = [
        f"{result} {prefix}{ending}({', '.join(parameters)});"
        for ending, (result, *parameters) in functions.items()
    ]
    in_c = ["#ifdef __cplusplus", 'extern "C" {', "#endif", *prototypes]
    in_c += ["#ifdef __cplusplus", "}", "#endif"]

    def renamed(to: str) -> SourceFile:
        lines = [f"#define {to}{end} {prefix}{end}\n" for end in (*functions, *sizes)]
        return SourceFile(f'#include "{prefix}.h"\n{"".join(lines)}'.encode())

    opening = f"#ifndef {prefix}_H\n#define {prefix}_H\n".encode()
    return {
        f"{prefix}.h": SourceFile(opening + api + "\n".join(["", *in_c, "#endif", ""]).encode()),
        f"{prefix}_publicinputs.h": renamed(f"{prefix}_publicinputs"),
        f"crypto_{operation}.h": renamed(f"crypto_{operation}"),
    }
