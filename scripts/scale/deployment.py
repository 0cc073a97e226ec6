"""A throw-away service on loopback: a private PostgreSQL and real `mpcbench serve` processes."""

import gzip
import http.client
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from sqlalchemy import Engine

from mpcbench.errors import MpcbenchError
from mpcbench.protocol import API_PREFIX
from mpcbench_api.children import Child
from mpcbench_api.postgres.cluster import Cluster
from mpcbench_api.postgres.database import connect
from mpcbench_api.settings import Settings

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 120


class Connection:
    """The standard library's client: httpx would take a good part of the server's CPU time."""

    def __init__(self, port: int, token: str | None = None) -> None:
        self.http = http.client.HTTPConnection(LOOPBACK, port, timeout=_PATIENCE_SECONDS)
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}

    def send(self, method: str, path: str, body: str | None = None) -> tuple[int, bytes]:
        """The body as it was sent. The status is 503 also where there is no answer."""
        try:
            self.http.request(method, API_PREFIX + path, body and body.encode(), self._headers)
            response = self.http.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            self.http.close()
            return http.HTTPStatus.SERVICE_UNAVAILABLE, b""
        return response.status, content


def unpacked(body: bytes) -> bytes:
    return gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body


class Api:
    def __init__(self, folder: Path, settings: Settings) -> None:
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self._folder = folder
        chosen = settings.model_dump(exclude_unset=True, exclude={"database_url"})
        self._environment = {f"MPCBENCH_{name.upper()}": str(v) for name, v in chosen.items()}
        self._environment["DATABASE_URL"] = str(settings.database_url)

    def start(self) -> None:
        command = [sys.executable, "-m", "mpcbench_cli", "serve", f"--port={self.port}"]
        with (self._folder / "api.log").open("a") as log:
            self._child = Child(
                [*command, f"--data={self._folder}"],
                signal.SIGTERM,
                env=os.environ | self._environment,
                stdout=log,
                stderr=log,
            )
        self.process = psutil.Process(self._child.pid)
        while Connection(self.port).send("GET", "/ready")[0] != http.HTTPStatus.NO_CONTENT:
            if not self._child.running:
                raise MpcbenchError((self._folder / "api.log").read_text()[-2000:])
            time.sleep(0.1)

    def stop(self) -> None:
        self._child.stop()

    def crash(self) -> None:
        self.process.kill()
        self.stop()
        self.start()

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 10**6


@dataclass(frozen=True)
class Deployment:
    folder: Path
    cluster: Cluster
    database: Engine
    settings: Settings
    apis: list[Api]

    @property
    def postgres(self) -> list[psutil.Process]:
        record = self.folder / "postgres" / "data" / "postmaster.pid"
        postmaster = psutil.Process(int(record.read_text().split()[0]))
        return [postmaster, *postmaster.children()]

    def crash_postgres(self) -> None:
        for process in self.postgres:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.cluster.stop()
        self.cluster.start()


@contextmanager
def deployed(folder: Path, api_count: int, **settings: float) -> Iterator[Deployment]:
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(folder / "postgres"))
        chosen = Settings.model_validate({"database_url": cluster.url(), **settings})
        apis = []
        for _ in range(api_count):
            apis.append(Api(folder, chosen))
            apis[-1].start()
            stack.callback(apis[-1].stop)
        database = connect(cluster.url(), 1)
        stack.callback(database.dispose)
        yield Deployment(folder, cluster, database, chosen, apis)
