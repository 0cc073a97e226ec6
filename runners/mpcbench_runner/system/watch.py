"""How a caller follows a long task, and stops it."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from mpcbench.errors import MpcbenchError

_further_cancels = ContextVar[tuple[threading.Event, ...]]("further_cancels", default=())


class CancelledError(MpcbenchError):
    """The caller asked for the task to stop. Nothing of it is left running."""


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int | None = None


@dataclass(frozen=True)
class Watch:
    progress: Callable[[Progress], None] | None = None
    cancel: threading.Event | None = None

    def check(self) -> None:
        if any(event and event.is_set() for event in (self.cancel, *_further_cancels.get())):
            raise CancelledError("cancelled")

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self.check()
        if self.progress is not None:
            self.progress(Progress(stage, done, total))


def also_cancelled_by(event: threading.Event) -> None:
    """From now on, every watch that is checked in this context heeds the event too."""
    _further_cancels.set((*_further_cancels.get(), event))
