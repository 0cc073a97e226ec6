"""Gives an engine the AES, SHA-2 and Keccak of the pqm4 or SUPERCOP tree that it lies in.

Figures then compare with those that the tree's keepers publish, and not with our other engines'.
"""

import posixpath
import re
from collections.abc import Mapping

from mpcbench.errors import InputError
from mpcbench.intake.origins import Origin
from mpcbench.intake.subroutines import FOLDER, LIST_FILE, Subroutine, read_list, write_list
from mpcbench.intake.supercop_tree import surroundings
from mpcbench.sets.engines import Engine
from mpcbench.sets.sources import SourceFile, SourceTree

Files = Mapping[str, SourceFile]

_PQM4_FOLDER = f"{FOLDER}/pqm4"
_PQM4_LIST = re.compile(r"^SYMCRYPTO_SRC *[:+]?=(.*)", re.MULTILINE)
# From crypto_sign/SCHEME to an implementation in mupq/pqclean/crypto_sign/SCHEME.
_DEPTHS = range(2, 6)
_PQM4_HEADERS = re.compile(r"(aes|crypto_hash|fips202|keccak|nistseed|sha2|sp800).*\.h")
# One of our sources, with the names of pqm4's that take its place. The first match counts.
_COUNTERPARTS = {
    "aes_public.c": ("AES for public inputs", "publicinputs"),
    "aes.c": ("constant-time AES", "aes"),
    "fips202.c": ("Keccak", "fips202|keccak|sp800"),
    "sha2.c": ("SHA-2", "sha"),
}
_SUPERCOP_HEADER = re.compile(rf"{FOLDER}/crypto_(hash|hashblocks|stream|verify)_([a-z0-9]+)\.h")


def with_tree_primitives(engine: Engine, origin: Origin) -> Engine:
    files = engine.sources.files
    if LIST_FILE not in files:
        raise InputError(f"{engine.manifest.name} is supplied with no primitives to replace")
    changed = _from_pqm4(origin, files) or _from_supercop(origin, engine)
    if not changed:
        raise InputError(
            f"{origin.name} lies in no pqm4 or SUPERCOP tree that has primitives; "
            "name the whole tree with --root"
        )
    return Engine.from_sources(SourceTree(dict(changed)))


def _from_supercop(origin: Origin, engine: Engine) -> Files:
    """What we do not supply is taken from the tree anyway, so it is enough to withdraw ours."""
    files = engine.sources.files
    named = filter(None, map(_SUPERCOP_HEADER.fullmatch, files))
    withdrawn = {
        each[0] for each in named if origin.files_if_any(f"../../crypto_{each[1]}/{each[2]}")
    }
    if not withdrawn:
        return {}
    left = {path: file for path, file in files.items() if path not in withdrawn}
    return left | dict(surroundings(origin, left, engine.manifest.implementations))


def _from_pqm4(origin: Origin, files: Files) -> Files:
    for top in ("/".join([".."] * depth) for depth in _DEPTHS):
        makefile = origin.files_if_any(f"{top}/mk").get("crypto.mk", SourceFile(b""))
        if listed := _PQM4_LIST.search(
            makefile.content.decode(errors="replace").replace("\\\n", "")
        ):
            return _with_pqm4s(files, _pqm4_files(origin, top, listed[1].split()))
    return {}


def _pqm4_files(origin: Origin, top: str, sources: list[str]) -> Files:
    """In one folder. As on pqm4's include path, its own headers come before mupq's."""
    found: dict[str, SourceFile] = {}
    for folder in sorted({posixpath.dirname(path) for path in sources}, key=len, reverse=True):
        found |= {
            name: file
            for name, file in origin.files_if_any(f"{top}/{folder}").items()
            if f"{folder}/{name}" in sources or _PQM4_HEADERS.fullmatch(name)
        }
    if missing := [path for path in sources if posixpath.basename(path) not in found]:
        raise InputError(f"pqm4's {missing[0]} is missing; check its submodules out")
    return found


def _with_pqm4s(files: Files, theirs: Files) -> Files:
    """They are for the Cortex-M4 alone, so a host keeps ours."""
    changed = {f"{_PQM4_FOLDER}/{name}": file for name, file in theirs.items()}
    for name in filter(_PQM4_HEADERS.fullmatch, theirs):
        ours = files.get(f"{FOLDER}/{name}", SourceFile(b"")).content
        opening = f'#ifdef __ARM_ARCH_7EM__\n#include "pqm4/{name}"\n#else\n'.encode()
        changed[f"{FOLDER}/{name}"] = SourceFile(opening + ours + b"\n#endif\n")
    listed = read_list(files[LIST_FILE])
    left = sorted(name for name in theirs if not name.endswith(".h"))
    entries = []

    def take(name: str, symbols: list[str], pattern: str) -> None:
        sources = [source for source in left if re.search(pattern, source)]
        left[:] = [source for source in left if source not in sources]
        place = {"folder": _PQM4_FOLDER, "platform": "cortex-m4"}
        entries.append(Subroutine(name=f"pqm4's {name}", symbols=symbols, sources=sources, **place))

    for source, (name, pattern) in _COUNTERPARTS.items():
        take(name, next(each.symbols for each in listed if source in each.sources), pattern)
    take("seed expander", ["seedexpander"], "")
    return {**files, **changed, LIST_FILE: write_list([*entries, *listed])}
