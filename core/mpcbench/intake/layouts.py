"""Drafts the manifest of a folder that follows SUPERCOP's, PQClean's, pqm4's or NIST's habits."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mpcbench.errors import InputError, LabFaultError
from mpcbench.intake import support
from mpcbench.intake.implementations import ImplementationFolder, names_an_implementation
from mpcbench.intake.subroutines import FOLDER
from mpcbench.sets.manifest import MANIFEST_FILE, Layout, Manifest, Unsurveyed
from mpcbench.sets.sources import SourceFile, SourceTree

Files = Mapping[str, SourceFile]

_NIST_FOLDER = re.compile(r"(\w+?)_implementations?", re.IGNORECASE)
_NIST_NAMES = {"reference": "ref", "optimized": "opt", "optimised": "opt", "additional": ""}
_FIRST_RECORD = re.compile(rb"^count = 0\n(?:\w+ = \w*\n){7}", re.MULTILINE)
_SUPERCOP_MARKS = re.compile(r"(^|/)(checksum(small|big)|goal-const\w+)$")
_ONLY_UNDER_SUPERCOP = re.compile(
    rb"#[ \t]*(?:el)?if(?:def|[ \t]+defined)[ \t(]+\w*SUPERCOP.*\n(?:(?![ \t]*#[ \t]*e[ln]).*\n)*"
)
_CHECKSUMS = {"checksumsmall": "checksum_small", "checksumbig": "checksum_big"}
_ONE_FOR_A_SCHEME = ("META.yml", *_CHECKSUMS)
_PUBLIC_SIZE = re.compile(
    rb"^#\s*define\s+\w*CRYPTO_(PUBLICKEYBYTES|BYTES)\s+(\d{1,9})\s*$", re.MULTILINE
)
_PARTED_BY_A_SURVEY = "add it with `mpcbench engine add --server`, which parts them, or "
DRAFTED = "Taken in from a folder in the"
HASHING_SOURCES = [f"{FOLDER}/*", "**/*fips202*", "**/*eccak*", "**/sha2*"]
NOT_PROMISED = ["alignment", "overlap", "exact-output"]


@dataclass(frozen=True)
class Draft:
    manifest: dict[str, Any]
    files: Files
    """The part of the tree that the manifest speaks of."""


Folders = list[ImplementationFolder]
Survey = Callable[[Draft, Folders], Folders]
"""Gives the folders that hold an implementation, each with what trial builds found. Raises
LabFaultError on a machine that can make none."""


def is_drafted(manifest: Manifest) -> bool:
    return manifest.description.startswith(DRAFTED)


def plain_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]+", "-", text).strip("-_.+")[:80] or "engine"


def draft_engines(tree: SourceTree, name: str, survey: Survey | None = None) -> list[Draft]:
    """One engine for each parameter set."""
    folders = [
        path.removesuffix("api.h") for path in tree.files if re.search(r"(^|/)api\.h$", path)
    ]
    if not folders and "Cargo.toml" in tree.files:
        raise InputError(
            f"{name} is a Rust crate with no engine.toml; write one whose [crate] says how to "
            "make keys, sign and verify, as docs/how-to/rust-crates.md shows"
        )
    if not folders:
        raise InputError(
            f"{name} has no engine.toml, and no api.h at any depth; `mpcbench engine init` drafts "
            "a manifest, which can run the project's own build or name its functions"
        )
    layout = _layout(tree.files)
    by_set: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for folder in sorted(folders):
        parts, set_name = folder.split("/")[:-1], name
        if layout == "nist" and any(map(_NIST_FOLDER.fullmatch, [name, *parts[:-1]])):
            set_name, parts = _split_nist_path(name, parts)
        by_set[plain_name(set_name)][folder] = parts
    drafts = []
    for set_name, paths in by_set.items():
        _refuse_several_schemes(tree.files, name, list(paths))
        found = _implementations(tree.files, paths, layout)
        drafts += _drafts_of(tree.files, set_name, found, survey)
    if not drafts:
        raise InputError(_why_no_interface(f"{min(folders)}api.h", tree.files))
    return drafts


def _drafts_of(files: Files, name: str, folders: Folders, survey: Survey | None) -> list[Draft]:
    guess = _draft(files, name, folders)
    if survey:
        with suppress(LabFaultError):
            sets = _by_sizes(files, name, survey(guess, folders))
            return [_draft(files, key, found) for key, found in sets.items()]
    _refuse_differing_sizes(name, folders)
    paths = {folder.name: folder.path or "." for folder in folders}
    marked = guess.manifest | {"unsurveyed": {"layout": folders[0].layout, "folders": paths}}
    return [replace(guess, manifest=marked)]


def implementations_after(
    survey: Callable[[Folders], Folders], files: Files, name: str, guessed: Unsurveyed
) -> dict[str, Any]:
    """Those that `draft_engines` would have given with a survey, where that is one set."""
    own = {p: f for p, f in files.items() if p != MANIFEST_FILE and not p.startswith(f"{FOLDER}/")}
    paths = {label: "" if path == "." else path for label, path in guessed.folders.items()}
    folders = [ImplementationFolder(n, p, _below(own, p), guessed.layout) for n, p in paths.items()]
    sets = list(_by_sizes(own, name, survey(folders)).values())
    if not sets:
        raise InputError(_why_no_interface(f"{folders[0].path}api.h", own))
    if len(sets) > 1:
        raise _several_sets(name, sets[0][0].path, sets[1][0].path, _PARTED_BY_A_SURVEY)
    return {folder.name: folder.manifest_entry() for folder in sets[0]}


def _implementations(files: Files, paths: Mapping[str, list[str]], layout: Layout) -> Folders:
    """`paths` gives each folder with the parts of its path that may name it."""
    shared = _shared_parts(list(paths.values())) if layout == "nist" and len(paths) > 1 else []
    found: dict[str, ImplementationFolder] = {}
    for folder, parts in paths.items():
        label = _implementation_name([part for part in parts if part not in shared])
        if twin := found.get(label):
            raise InputError(f"{twin.path} and {folder} would both be called {label}; rename one")
        found[label] = ImplementationFolder(label, folder, _below(files, folder), layout)
    return list(found.values())


def _shared_parts(paths: list[list[str]]) -> list[str]:
    """Those that tell none of these folders from another, and say nothing of how it is written."""
    return [
        part
        for part in paths[0]
        if all(part in path for path in paths)
        and not (names_an_implementation(part) or _NIST_FOLDER.fullmatch(part))
    ]


def _by_sizes(files: Files, name: str, folders: Folders) -> dict[str, Folders]:
    """Folders whose sizes differ are different sets, unless their authors give answers for one."""
    groups: dict[tuple[int, ...], Folders] = defaultdict(list)
    for folder in folders:
        if folder.found.sizes:
            groups[folder.found.sizes].append(folder)
    if len(groups) < 2 or any(mark in files for mark in _ONE_FOR_A_SCHEME):
        return {name: folders} if folders else {}
    for folder in (folder for folder in folders if not folder.found.sizes):
        parts = set(folder.path.split("/"))
        max(groups.values(), key=lambda g: len(parts & set(g[0].path.split("/")))).append(folder)
    sets = {}
    for group in groups.values():
        others = {part for f in folders if f not in group for part in f.path.split("/")}
        paths = [folder.path.split("/")[:-1] for folder in group]
        own = [part for part in _shared_parts(paths) if part not in others]
        labels = [_implementation_name([p for p in path if p not in own]) for path in paths]
        if own:
            group[:] = [replace(f, name=label) for f, label in zip(group, labels, strict=True)]
        sets[plain_name("-".join([name, *(own or [group[0].name])]))] = group
    return sets


def _why_no_interface(header: str, files: Files) -> str:
    sizes = re.findall(rb"define\s+(\w+)_PUBLICKEYBYTES", files[header].content)
    prefixes = [prefix.decode() for prefix in dict.fromkeys(sizes)]
    cause = (
        f"it has sizes for several sets, such as {' and '.join(prefixes[:2])}"
        if len(prefixes) > 1
        else "it does not give CRYPTO_PUBLICKEYBYTES, CRYPTO_SECRETKEYBYTES and CRYPTO_BYTES"
    )
    return (
        f"{header} is not the interface of one set: {cause}; "
        "`mpcbench engine init` drafts a manifest, in which to name the sizes and the functions"
    )


def _split_nist_path(name: str, parts: list[str]) -> tuple[str, list[str]]:
    """The set, and what names the implementation. `avx2` stands above a set as often as below."""
    parts = [part for part in parts if part != "crypto_sign"]
    for index, part in reversed(list(enumerate(parts))):
        if not (names_an_implementation(part) or _NIST_FOLDER.fullmatch(part)):
            return part, parts[:index] + parts[index + 1 :] or [name]
    return name, parts


def _refuse_several_schemes(files: Files, name: str, folders: list[str]) -> None:
    marks = (path.rpartition("/") for path in files)
    tops = sorted({f"{folder}/" for folder, _, file in marks if file in _ONE_FOR_A_SCHEME})
    tops = [top for top in tops if any(folder.startswith(top) for folder in folders)]
    if len(tops) > 1:
        raise _several_sets(name, tops[0], tops[1])


def _refuse_differing_sizes(name: str, folders: Folders) -> None:
    """Without a compiler only plain numbers can be compared, which is too little to split by."""
    first_with: dict[bytes, tuple[int, str]] = {}
    for folder in folders:
        stated = _PUBLIC_SIZE.findall(folder.files["api.h"].content)
        # A size that is defined twice depends on a condition.
        for size, text in stated if len(dict(stated)) == len(stated) else ():
            value, earlier = first_with.setdefault(size, (int(text), folder.path))
            if value != int(text):
                raise _several_sets(name, earlier, folder.path, _PARTED_BY_A_SURVEY)


def _several_sets(name: str, first: str, second: str, mend: str = "") -> InputError:
    """As implementations of one set, their figures would stand under one name."""
    return InputError(
        f"{name} holds different parameter sets, such as {first} and {second}; {mend}"
        "give the folder of one (--folder on the command line), or describe them in an engine.toml"
    )


def _layout(files: Files) -> Layout:
    if any(_SUPERCOP_MARKS.search(path) for path in files):
        return "supercop"
    if "META.yml" in files:
        return "pqclean"
    names = {path.rpartition("/")[2] for path in files}
    # Submissions to NIST often carry SUPERCOP's `architectures` too.
    if any(re.fullmatch(r"PQCgenKAT\w*\.c", name) for name in names):
        return "nist"
    if "architectures" in names:
        return "supercop"
    if "rng.c" in names:
        return "nist"
    anywhere = (_ONLY_UNDER_SUPERCOP.sub(b"", file.content) for file in files.values())
    namespaced = any("crypto_sign.h" in support.includes(content) for content in anywhere)
    return "supercop" if namespaced else "pqm4"


def _implementation_name(parts: list[str]) -> str:
    words = [
        _NIST_NAMES.get(match[1].lower(), match[1]) if (match := _NIST_FOLDER.fullmatch(p)) else p
        for p in parts
    ]
    return plain_name("-".join(filter(None, words)) or "default")


def _draft(files: Files, name: str, folders: Folders) -> Draft:
    layout = folders[0].layout
    manifest: dict[str, Any] = {
        "name": name,
        "version": "unknown",
        "description": f"{DRAFTED} {layout} layout",
        "licence": "unknown",
        "hashing_sources": HASHING_SOURCES,
        **(
            {"defines": {"SUPERCOP": 1, "crypto_sign_PRIMITIVE": f'"{name}"'}}
            if layout == "supercop"
            else {}
        ),
        **({} if layout == "supercop" else {"waived_checks": NOT_PROMISED}),
        "sets": {name: _published_answers(files, name, layout)},
        "implementations": {folder.name: folder.manifest_entry() for folder in folders},
    }
    if layout == "nist":
        own = tuple(folder.path for folder in folders)
        files = {path: file for path, file in files.items() if path.startswith(own)}
    return Draft(manifest, files)


def _below(files: Files, folder: str) -> Files:
    return {path.removeprefix(folder): f for path, f in files.items() if path.startswith(folder)}


def _published_answers(files: Files, name: str, layout: Layout) -> dict[str, Any]:
    answers: dict[str, Any] = {
        key: files[path].content.decode(errors="replace").strip().lower()
        for path, key in _CHECKSUMS.items()
        if path in files
    }
    if layout == "pqclean":
        answers |= pqclean_answers(files["META.yml"])
    responses = [path for path in files if re.search(r"(^|/)PQCsignKAT\w*\.rsp$", path)]
    own = [path for path in responses if name in path.split("/") or "/" not in path]
    if own and (record := _FIRST_RECORD.search(files[own[0]].content.replace(b"\r", b""))):
        answers["known_answer"] = hashlib.sha256(record[0]).hexdigest()
    return answers


def pqclean_answers(meta: SourceFile) -> dict[str, Any]:
    """What a META.yml says that a named set can hold."""
    text = meta.content.decode(errors="replace")
    answers: dict[str, Any] = {}
    if digest := re.search(r"^nistkat-sha256: *\"?([0-9a-f]{64})", text, re.MULTILINE):
        answers["known_answer"] = digest[1]
    if level := re.search(r"^claimed-nist-level: *([1-5])", text, re.MULTILINE):
        answers["level"] = int(level[1])
    return answers
