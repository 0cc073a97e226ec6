"""Opens the place that an engine comes from: a folder, an archive or a git repository."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mpcbench.errors import InputError
from mpcbench.intake.archives import read_archive
from mpcbench.intake.git import looks_like_url, open_repository
from mpcbench.intake.links import Listing
from mpcbench.sets.sources import SourceFile, SourceTree, collect, walk

_PACKAGING = re.compile(r"(\.tar)?\.(git|gz|tgz|xz|bz2|tar|zip|crate)$")


@dataclass(frozen=True)
class Origin:
    name: str
    """Of the engine's folder."""
    read: Callable[[str], SourceTree]
    """The files of a folder, given relative to the engine's."""
    commit: str | None = None

    def files_if_any(self, folder: str) -> Mapping[str, SourceFile]:
        try:
            return self.read(folder).files
        except InputError:
            return {}


def open_origin(
    location: str, subfolder: str = "", ref: str | None = None, root: Path | None = None
) -> Origin:
    name = _PACKAGING.sub("", re.split(r"[/:]", location.rstrip("/"))[-1])
    if ref is not None or looks_like_url(location):
        # On their own machine, users may read any repository that they can.
        with open_repository(location, local_root=Path("/")) as repository:
            commit = repository.fetch(ref or "HEAD")
            return origin_within(repository.listing(commit), subfolder, name, commit)
    path = Path(location)
    if path.is_dir():
        folder = path / subfolder
        return Origin(
            folder.resolve().name, lambda relative: collect(walk(folder / relative, root or path))
        )
    if not path.exists():
        raise InputError(f"{location} does not exist")
    listing = read_archive(path)
    if listing.only_folder and not (subfolder and listing.has_folder(subfolder)):
        subfolder = posixpath.join(listing.only_folder, subfolder)
    return origin_within(listing, subfolder, name)


def origin_within(listing: Listing, subfolder: str, name: str, commit: str | None = None) -> Origin:
    def read(relative: str) -> SourceTree:
        return listing.tree(posixpath.normpath(posixpath.join(subfolder, relative)))

    return Origin(posixpath.basename(subfolder.rstrip("/")) or name, read, commit)
