"""Makes engines of what an origin holds, and keeps them on this machine."""

import shutil
import tempfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from mpcbench.errors import InputError, suggestion
from mpcbench.files.text import decode_text, read_toml
from mpcbench.intake import liboqs, support
from mpcbench.intake.layouts import (
    Draft,
    Files,
    Folders,
    Survey,
    draft_engines,
    implementations_after,
)
from mpcbench.intake.origins import Origin
from mpcbench.intake.subroutines import FOLDER, LIST_FILE
from mpcbench.intake.supercop_tree import surroundings
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine, added_engines_folder, built_in_engines
from mpcbench.sets.manifest import MANIFEST_FILE, Manifest, fold_name, parse_manifest
from mpcbench.sets.sources import SourceFile, SourceTree

Surveyor = Callable[[Engine, Folders], Folders]
"""A `Survey` that is given the engine as it was guessed."""


def take_in(
    origin: Origin,
    manifest_file: Path | None = None,
    stated: dict[str, str] | None = None,
    level: int | None = None,
    surveyor: Surveyor | None = None,
) -> list[Engine]:
    """`stated` replaces the manifest's name, version or licence, and `level` that of each set."""
    stated = stated or {}
    tree = origin.read("")
    if manifest_file is None and MANIFEST_FILE not in tree.files:
        drafts = draft(origin, tree, surveyor)
        if "name" in stated and len(drafts) > 1:
            raise InputError(
                f"{origin.name} holds {len(drafts)} engines, which one name cannot fit"
            )
        return [_engine(origin, d.files, _restated(d.manifest, stated, level)) for d in drafts]
    content = manifest_file.read_bytes() if manifest_file else tree.files[MANIFEST_FILE].content
    where = str(manifest_file or MANIFEST_FILE)
    content = decode_text(content, where).encode()
    files = dict(tree.files)
    for prefix, mounted in imported_trees(origin, tree, parse_manifest(content, where)).items():
        files |= {prefix + path: file for path, file in mounted.files.items()}
    if stated or level:
        content = _restated(read_toml(content, where), stated, level)
    return [_engine(origin, files, content)]


def draft(origin: Origin, tree: SourceTree, surveyor: Surveyor | None) -> list[Draft]:
    if liboqs.describes_itself(tree.files):
        return [liboqs.draft_engine(tree.files, origin.name)]
    return draft_engines(tree, origin.name, surveyor and surveying(origin, surveyor))


def surveying(origin: Origin, surveyor: Surveyor) -> Survey:
    def survey(guess: Draft, folders: Folders) -> Folders:
        manifest = tomli_w.dumps(guess.manifest).encode()
        return surveyor(_completed(origin, guess.files, manifest), folders)

    return survey


def imported_trees(origin: Origin, tree: SourceTree, manifest: Manifest) -> dict[str, SourceTree]:
    """By the prefix of their paths. A snapshot that was written out holds its imports already."""
    return {
        f"{name}/": origin.read(relative)
        for name, relative in manifest.imports.items()
        if not any(path.startswith(f"{name}/") for path in tree.files)
    }


def _restated(manifest: dict[str, Any], stated: dict[str, str], level: int | None) -> bytes:
    if level and "level" in manifest:
        raise InputError("the manifest works the level out from the parameters; leave --level out")
    claim = {"level": level} if level else {}
    sets = {name: entry | claim for name, entry in manifest["sets"].items()}
    return tomli_w.dumps(manifest | stated | {"sets": sets}).encode()


def with_default(engine: Engine, platform: str, failed: Collection[str]) -> Engine:
    """No implementation that failed on the platform stays its default."""
    manifest = _manifest_table(engine)
    least = min(entry.preference for entry in engine.manifest.implementations.values())
    for name in failed:
        others = [p for p in engine.manifest.implementations[name].platforms if p != platform]
        manifest["implementations"][name] |= (
            {"platforms": others} if others else {"preference": least - 1}
        )
    return _with_manifest(engine, manifest)


def with_framing(engine: Engine, framing_bytes: int) -> Engine:
    return _with_manifest(engine, _manifest_table(engine) | {"framing_bytes": framing_bytes})


def surveyed_implementations(engine: Engine, surveyor: Surveyor) -> dict[str, Any]:
    """For `with_implementations`. Raises InputError if the engine proves not to be one set."""
    manifest, survey = engine.manifest, partial(surveyor, engine)
    assert manifest.unsurveyed is not None
    return implementations_after(survey, engine.sources.files, manifest.name, manifest.unsurveyed)


def with_implementations(engine: Engine, surveyed: dict[str, Any]) -> Engine:
    manifest = _manifest_table(engine) | {"implementations": surveyed}
    del manifest["unsurveyed"]
    return _with_manifest(engine, manifest)


def _manifest_table(engine: Engine) -> dict[str, Any]:
    return read_toml(engine.sources.files[MANIFEST_FILE].content, MANIFEST_FILE)


def _with_manifest(engine: Engine, table: dict[str, Any]) -> Engine:
    content = tomli_w.dumps(table).encode()
    entries = parse_manifest(content).implementations.values()
    wrappers = support.wrappers_for(path for entry in entries for path in entry.sources)
    files = {**engine.sources.files, **wrappers, MANIFEST_FILE: SourceFile(content)}
    return Engine.from_sources(SourceTree(files))


def _completed(origin: Origin, files: Files, manifest: bytes) -> Engine:
    complete = {**files, MANIFEST_FILE: SourceFile(manifest)}
    # A snapshot that was written out has all this already.
    if FOLDER.encode() in manifest and LIST_FILE not in files:
        complete = support.support_files() | complete
        implementations = parse_manifest(manifest).implementations
        complete |= surroundings(origin, complete, implementations)
        complete |= support.wrappers_for(p for i in implementations.values() for p in i.sources)
    return Engine.from_sources(SourceTree(complete))


def _engine(origin: Origin, files: Files, manifest: bytes) -> Engine:
    engine = _completed(origin, files, manifest)
    name = engine.manifest.name
    if any(fold_name(name) == fold_name(ours.manifest.name) for ours in built_in_engines()):
        raise InputError(
            f"{name} is the name of a built-in engine; give another (--name on the command line)"
        )
    # Resolving every named set finds a faulty one now, and not in every later command.
    _ = Catalogue([engine]).named_sets
    return engine


def keep(engine: Engine) -> None:
    """Takes the place of an earlier engine of the same name and version."""
    folder = added_engines_folder()
    folder.mkdir(parents=True, exist_ok=True)
    destination = folder / f"{fold_name(engine.manifest.name)}@{engine.manifest.version}"
    with tempfile.TemporaryDirectory(dir=folder, prefix=".adding-") as scratch:
        engine.sources.write(Path(scratch) / "new")
        if destination.exists():
            destination.rename(Path(scratch) / "old")
        (Path(scratch) / "new").rename(destination)


def forget(name: str) -> list[str]:
    """Removes `NAME@VERSION`, or every version of `NAME`. It reads no manifest, so that it also
    removes an engine whose manifest has been broken since."""
    wanted, _, version = name.partition("@")
    kept = sorted(added_engines_folder().glob("[!.]*"))
    matches = [
        folder
        for folder in kept
        if fold_name(folder.name.partition("@")[0]) == fold_name(wanted)
        and version in ("", folder.name.partition("@")[2])
    ]
    if not matches:
        hint = suggestion(name, (folder.name for folder in kept))
        raise InputError(f"no engine {name!r} has been added on this machine{hint}")
    for folder in matches:
        shutil.rmtree(folder)
    return [folder.name for folder in matches]
