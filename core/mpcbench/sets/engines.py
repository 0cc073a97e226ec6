"""An engine is a manifest and a source tree. This finds the ones on this machine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from mpcbench import locations
from mpcbench.errors import InputError
from mpcbench.sets.manifest import MANIFEST_FILE, Manifest, parse_manifest
from mpcbench.sets.sources import SourceFile, SourceTree, collect, walk

MODEL_FOLDER = "model"


@dataclass(frozen=True, eq=False)
class Engine:
    manifest: Manifest
    load_sources: Callable[[], SourceTree] = field(repr=False)
    built_in: bool = False
    refusal: str = ""
    """Why it must not be built, where trial builds have shown its manifest to be wrong."""

    @cached_property
    def sources(self) -> SourceTree:
        return self.load_sources()

    @classmethod
    def from_sources(cls, sources: SourceTree, *, built_in: bool = False) -> "Engine":
        if MANIFEST_FILE not in sources.files:
            raise InputError(f"the source tree has no {MANIFEST_FILE} at its top")
        return cls(parse_manifest(sources.files[MANIFEST_FILE].content), lambda: sources, built_in)

    @classmethod
    def from_folder(
        cls, folder: Path, root: Path | None = None, *, built_in: bool = False
    ) -> "Engine":
        """Links and imports may reach anything inside `root`, by default the folder itself."""
        path = folder / MANIFEST_FILE
        try:
            manifest = parse_manifest(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        return cls(
            manifest, lambda: collect(_files(manifest, folder, root or folder, built_in)), built_in
        )


def is_in_built_in_snapshot(path: str) -> bool:
    """Editing our tests or formulas must not make a new snapshot. Other engines keep all files."""
    return not path.startswith(("tests/", f"{MODEL_FOLDER}/", "__init__.py"))


def _files(
    manifest: Manifest, folder: Path, root: Path, built_in: bool
) -> Iterator[tuple[str, SourceFile]]:
    mounts = {"": folder}
    for name, relative in manifest.imports.items():
        # A snapshot that was written out holds its imports already.
        if not (folder / name).exists():
            mounts[f"{name}/"] = folder / relative
    for prefix, mounted in mounts.items():
        for path, file in walk(mounted, root):
            if not built_in or is_in_built_in_snapshot(path):
                yield prefix + path, file


@cache
def built_in_engines() -> tuple[Engine, ...]:
    root = locations.bundled("engines")
    manifests = sorted(root.glob(f"*/{MANIFEST_FILE}"))
    return tuple(Engine.from_folder(path.parent, root, built_in=True) for path in manifests)


def installed_engine(name: str) -> Engine | None:
    return next((engine for engine in built_in_engines() if engine.manifest.name == name), None)


def added_engines_folder() -> Path:
    return locations.home() / "engines"


def local_engines() -> list[Engine]:
    """The built-in engines, then those that the user has added on this machine."""
    manifests = sorted(added_engines_folder().glob(f"[!.]*/{MANIFEST_FILE}"))
    return [*built_in_engines(), *(Engine.from_folder(path.parent) for path in manifests)]
