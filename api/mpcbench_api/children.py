"""Processes that the service starts, and that must not outlive it."""

import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_STOP_SECONDS = 30


class Child:
    """Start it from a thread that lasts: the kernel ties the child to that thread."""

    def __init__(
        self, command: Sequence[str | Path], stop_signal: signal.Signals, **options: Any
    ) -> None:
        self._stop_signal = stop_signal
        setpriv = shutil.which("setpriv")
        tether = [setpriv, "--pdeathsig", stop_signal.name, "--"] if setpriv else []
        # In a session of its own, Ctrl-C reaches it only through us, and so in the right order.
        self._process = subprocess.Popen(
            [*tether, *command], stdin=subprocess.DEVNULL, start_new_session=True, **options
        )

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def killed(self) -> bool:
        """Whether a signal ended it, as opposed to its own decision."""
        return (self._process.poll() or 0) < 0

    def stop(self) -> None:
        self._process.send_signal(self._stop_signal)
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
