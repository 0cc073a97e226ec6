"""Folders named by a digest of everything that went into them.

An entry appears by one rename and never changes, so any number of processes can share the cache
without locks. Two that want the same missing entry both make it, and one copy is dropped.
Each entry lists its files' digests, so that one which has been damaged is made again.
"""

import errno
import hashlib
import json
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from mpcbench import locations
from mpcbench.errors import LabFaultError
from mpcbench.sets.sources import DIGESTS_FILE, SourceTree
from mpcbench_runner.system import parallel
from mpcbench_runner.system.watch import Watch

# Raise this when the same inputs come to give another entry.
_LAYOUT = 2
KEPT_DAYS = 30
_DAY_SECONDS = 24 * 3600
_being_made = WeakValueDictionary[Path, threading.Semaphore]()
_being_made_lock = threading.Lock()


def key_of(*inputs: object) -> str:
    text = json.dumps([_LAYOUT, *inputs], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _root() -> Path:
    """Keys hold the paths of other entries, so homes that link to one cache must agree on them."""
    return Path(os.path.realpath(locations.home() / "cache"))


def place_of(kind: str, key: str) -> Path:
    """Where the entry is, if it has been made."""
    return _root() / kind / key


def cached(kind: str, key: str, make: Callable[[], SourceTree]) -> Path:
    """Entries are made from plain content, so no link that an engine left gets into the cache."""
    entry = place_of(kind, key)
    if _mark_as_used(entry):
        if _is_intact(entry):
            return entry
        _drop(entry)
    _drop_unused_entries()
    tree = make()
    with scratch() as staging:
        tree.write(staging)
        digests = {name: _digest(file.content) for name, file in tree.files.items()}
        (staging / DIGESTS_FILE).write_text(json.dumps(digests))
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


def cached_once(kind: str, key: str, make: Callable[[], SourceTree], watch: Watch) -> Path:
    """For an entry that several threads may want at once: one makes it, and the others wait."""
    entry = place_of(kind, key)
    if entry.is_dir():
        return cached(kind, key, make)
    with _being_made_lock:
        turn = _being_made.setdefault(entry, threading.Semaphore())
    with parallel.holding(turn, watch):
        return cached(kind, key, make)


def _mark_as_used(entry: Path) -> bool:
    with suppress(OSError):
        os.utime(entry)
    return entry.is_dir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_intact(entry: Path) -> bool:
    try:
        digests = json.loads((entry / DIGESTS_FILE).read_bytes())
        return all(_digest((entry / name).read_bytes()) == digests[name] for name in digests)
    except (OSError, ValueError):
        return False


def _drop(entry: Path) -> None:
    """Moved first, so that nobody finds half an entry. Another process may have been quicker."""
    with scratch() as doomed, suppress(FileNotFoundError):
        entry.rename(doomed)


def _drop_unused_entries() -> None:
    """At most once a day. It also clears the scratch folders of processes that were killed."""
    root = _root()
    stamp, now = root / "last-tidied", time.time()
    with suppress(OSError):
        if stamp.exists() and now - stamp.stat().st_mtime < _DAY_SECONDS:
            return
        stamp.touch()
        for entry in list(root.glob("*/*")):
            if now - entry.stat().st_mtime > KEPT_DAYS * _DAY_SECONDS:
                _drop(entry)


def stored(tree: SourceTree) -> Path:
    return cached("sources", key_of(tree.digest), lambda: tree)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder on the cache's file system, below one that only its owner can enter."""
    parent = _root() / "scratch"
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
