"""What the commands that run until they are stopped have in common."""

import logging
import signal
import threading
from importlib.util import find_spec

from mpcbench.errors import MpcbenchError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SERVER_PACKAGES = (
    *("alembic", "cronsim", "fastapi", "otava", "procrastinate", "psycopg", "sqlalchemy"),
    "uvicorn",
)


def require_server(command: str) -> None:
    if not all(map(find_spec, _SERVER_PACKAGES)):
        raise MpcbenchError(
            f"{command} needs the server's packages: pip install 'mpcbench[server]'"
        )


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    for package in ("mpcbench_api", "mpcbench_runner", "mpcbench_cli"):
        logging.getLogger(package).setLevel(logging.INFO)


def stop_on_signals() -> threading.Event:
    """Set on Ctrl-C, SIGTERM or a closed terminal, in place of ending the process there."""
    stopping = threading.Event()
    for number in _STOP_SIGNALS:
        # Under nohup a closed terminal is meant to change nothing.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            # From a thread: the handler may interrupt code that holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping
