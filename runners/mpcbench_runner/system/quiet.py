"""The machine-wide lock that keeps builds, emulation and other agents out of a timed section.

Everybody passes a turnstile first and holds it while waiting. So a timed section that waits for
running builds is not overtaken by new ones, and one that has just ended queues behind the others.
The kernel drops both locks when their holder dies.
"""

import fcntl
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from mpcbench.errors import LabFaultError
from mpcbench_runner.system.watch import Watch

LOCK_VARIABLE = "MPCBENCH_QUIET_LOCK"
_POLL_SECONDS = 0.02
_POLLS_BEFORE_TELLING = 25
_held = ContextVar[int | None]("held", default=None)
_this_thread = threading.local()


def lock_path() -> Path:
    """Outside every home, since the users of a machine share its cores."""
    if chosen := os.environ.get(LOCK_VARIABLE):
        return Path(chosen)
    locks = Path("/run/lock")
    open_to_all = locks.is_dir() and locks.stat().st_mode & stat.S_IWOTH
    return (locks if open_to_all else Path("/tmp")) / "mpcbench-quiet.lock"


def busy(watch: Watch | None = None) -> AbstractContextManager[None]:
    """Around work that would disturb a timing. Any number of holders can work at once."""
    return _hold(fcntl.LOCK_SH, watch or Watch())


def alone(watch: Watch | None = None) -> AbstractContextManager[None]:
    """Around a timed section."""
    return _hold(fcntl.LOCK_EX, watch or Watch())


def working_clock() -> float:
    """In seconds. It stands still while this thread waits for the lock."""
    return time.monotonic() - getattr(_this_thread, "waited_seconds", 0.0)


@contextmanager
def _hold(mode: int, watch: Watch) -> Iterator[None]:
    outer = _held.get()
    if outer is not None:
        if (outer, mode) == (fcntl.LOCK_SH, fcntl.LOCK_EX):
            raise RuntimeError("a timed section cannot start inside a busy one")
        yield
        return
    path, asked_at = lock_path(), working_clock()
    with ExitStack() as stack:
        with _locked(path.with_name(f"{path.name}.turnstile"), fcntl.LOCK_EX, watch):
            stack.enter_context(_locked(path, mode, watch))
        _this_thread.waited_seconds = time.monotonic() - asked_at
        stack.callback(_held.reset, _held.set(mode))
        yield


@contextmanager
def _locked(path: Path, mode: int, watch: Watch) -> Iterator[None]:
    try:
        descriptor = _open_for_all_users(path)
    except OSError as error:
        raise LabFaultError(
            f"cannot open the quiet lock {path}: {error.strerror}; {LOCK_VARIABLE} moves it"
        ) from error
    try:
        polls = 0
        while not _try_lock(descriptor, mode):
            polls += 1
            if polls == _POLLS_BEFORE_TELLING:
                watch.report("waiting for the machine")
            watch.check()
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _open_for_all_users(path: Path) -> int:
    # In a sticky folder, O_CREAT without O_EXCL is refused on another user's file.
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL, 0o444)
    except FileExistsError:
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    os.fchmod(descriptor, 0o444)
    return descriptor
