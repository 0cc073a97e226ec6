"""Folders named by a digest of everything that went into them.

An entry appears by one rename and never changes, so any number of processes can share the cache
without locks. Two that want the same missing entry both make it, and one copy is dropped.
"""

import errno
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mpcbench import locations
from mpcbench.errors import LabFaultError
from mpcbench.sources import SourceTree

# Raise this when the same inputs come to give another entry.
_LAYOUT = 1


def key_of(*inputs: object) -> str:
    text = json.dumps([_LAYOUT, *inputs], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def entry_path(kind: str, key: str) -> Path:
    return locations.home() / "cache" / kind / key


def cached(kind: str, key: str, make: Callable[[], SourceTree]) -> Path:
    """Entries are made from plain content, so no link that an engine left gets into the cache."""
    entry = entry_path(kind, key)
    if entry.is_dir():
        return entry
    tree = make()
    with scratch() as staging:
        tree.write(staging)
        # Whatever the umask, the sandbox's user must be able to read it.
        for folder in (staging, *(path for path in staging.rglob("*") if path.is_dir())):
            folder.chmod(0o755)
        entry.parent.mkdir(exist_ok=True)
        try:
            staging.rename(entry)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
    return entry


def stored(tree: SourceTree) -> Path:
    return cached("sources", tree.digest, lambda: tree)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder on the cache's file system, below one that only its owner can enter."""
    parent = locations.home() / "cache" / "scratch"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        private = Path(tempfile.mkdtemp(dir=parent))
        try:
            (private / "work").mkdir()
            yield private / "work"
        finally:
            shutil.rmtree(private, ignore_errors=True)
    except OSError as error:
        raise LabFaultError(f"cannot work in the cache {parent.parent}: {error}") from error
