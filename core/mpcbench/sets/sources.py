"""An engine's source tree as plain content, named by its digest: what a snapshot stores."""

import gzip
import hashlib
import io
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from mpcbench.errors import InputError

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_FILES = 100_000
DIGESTS_FILE = ".mpcbench-digests"
"""What the build cache keeps beside an entry's files."""
NEVER_SOURCES = frozenset({".git", "__pycache__", DIGESTS_FILE})


@dataclass(frozen=True)
class SourceFile:
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class SourceTree:
    """Regular files by relative path. It holds no links, so writing it out cannot escape."""

    files: Mapping[str, SourceFile]

    def __post_init__(self) -> None:
        for path in self.files:
            if not path.isprintable() or {"", ".", ".."} & set(path.split("/")):
                raise InputError(f"{path!r} is no plain path inside the source tree")
            if any(str(parent) in self.files for parent in PurePosixPath(path).parents):
                raise InputError(f"{path!r} lies below another file of the source tree")

    @cached_property
    def digest(self) -> str:
        listing = hashlib.sha256()
        for path, file in sorted(self.files.items()):
            content_digest = hashlib.sha256(file.content).hexdigest()
            listing.update(f"{content_digest} {file.executable:d} {path}\n".encode())
        return listing.hexdigest()

    def write(self, folder: Path) -> None:
        for path, file in self.files.items():
            destination = folder / path
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.write_bytes(file.content)
            destination.chmod(0o755 if file.executable else 0o644)

    def pack(self) -> bytes:
        """A gzipped tar archive that depends on the content alone."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, file in sorted(self.files.items()):
                member = tarfile.TarInfo(path)
                member.size = len(file.content)
                member.mode = 0o755 if file.executable else 0o644
                tar.addfile(member, io.BytesIO(file.content))
        return gzip.compress(archive.getvalue(), compresslevel=6, mtime=0)


class SizeBudget:
    """Counts files as they are met, so that reading stops as soon as a limit is passed."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def spend(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MAX_FILES:
            raise InputError(f"the source tree has more than {MAX_FILES:,} files")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise InputError(f"the source tree is larger than {MAX_UNPACKED_BYTES // 2**20} MB")


def collect(files: Iterable[tuple[str, SourceFile]]) -> SourceTree:
    gathered: dict[str, SourceFile] = {}
    budget = SizeBudget()
    for path, file in files:
        budget.spend(len(file.content))
        gathered[path] = file
    return SourceTree(gathered)


def unpack(archive: bytes) -> SourceTree:
    """The inverse of `SourceTree.pack`."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
            return collect(_members(tar))
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise InputError(f"the snapshot is not a gzipped tar archive: {error}") from error


def _members(tar: tarfile.TarFile) -> Iterator[tuple[str, SourceFile]]:
    for member in tar:
        content = tar.extractfile(member) if member.isfile() else None
        if content is None:
            raise InputError(f"{member.name!r} in the snapshot is not a regular file")
        SizeBudget().spend(member.size)
        yield member.name, SourceFile(content.read(), bool(member.mode & 0o100))


def walk(
    folder: Path, root: Path, prefix: str = "", _above: frozenset[Path] = frozenset()
) -> Iterator[tuple[str, SourceFile]]:
    """The files below a folder, following only those links that stay inside `root`."""
    real_folder = _resolve_inside(folder, root)
    if real_folder in _above:
        raise InputError(f"the link {folder} leads back to a folder above it")
    for entry in sorted(real_folder.iterdir()):
        if entry.name in NEVER_SOURCES:
            continue
        real = _resolve_inside(entry, root) if entry.is_symlink() else entry
        if real.is_dir():
            yield from walk(entry, root, f"{prefix}{entry.name}/", _above | {real_folder})
        elif real.is_file():
            status = real.stat()
            SizeBudget().spend(status.st_size)
            yield prefix + entry.name, SourceFile(real.read_bytes(), bool(status.st_mode & 0o100))


def _resolve_inside(path: Path, root: Path) -> Path:
    try:
        real = path.resolve(strict=True)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path} does not exist, or is a link that leads nowhere") from error
    if not real.is_relative_to(root.resolve()):
        raise InputError(f"{path} leads outside {root}; name a wider folder with --root")
    return real
