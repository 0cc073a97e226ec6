"""Long-running `mpcbench` commands as real processes."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PATIENCE_SECONDS = 300
MPCBENCH = (sys.executable, "-m", "mpcbench_cli")


def eventually(probe, what="the condition"):
    """The probe's first true answer. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return answer


def process_state(pid):
    """The state's letter and the parent's id, or None if there is no such process."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return state, int(parent)


def is_alive(pid):
    state = process_state(pid)
    return state is not None and state[0] != "Z"


def descendants(pid):
    states = {int(path.name): process_state(path.name) for path in Path("/proc").glob("[0-9]*")}
    found = [pid]
    for ancestor in found:
        found += [child for child, state in states.items() if state and state[1] == ancestor]
    return found[1:]


class Command:
    def __init__(self, folder, arguments, env=None, launcher=MPCBENCH):
        handle, name = tempfile.mkstemp(".log", f"{arguments[0]}-", folder)
        self._log = Path(name)
        self.process = subprocess.Popen(
            list(map(str, [*launcher, *arguments])),
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdout=handle,
            stderr=handle,
        )
        os.close(handle)

    @property
    def output(self):
        return self._log.read_text()

    def expect(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"it ended without saying {pattern!r}:\n{self.output}"
            return match

        return eventually(found, pattern)

    @property
    def url(self):
        """Where `serve` is serving, once it is."""
        return self.expect(r"serving at (\S+) ")[1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.stop()
        assert "Traceback" not in self.output, self.output
