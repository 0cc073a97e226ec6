"""Finds the database: the one at DATABASE_URL, or else the data folder's private cluster."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.postgres.cluster import Cluster
from mpcbench_api.settings import Settings

_CLUSTER_FOLDER = "postgres"
_CONNECTION_FILE = "connection"


class FolderInUseError(MpcbenchError):
    """Another process is running the folder's cluster."""


@contextmanager
def private_cluster(data: Path) -> Iterator[Cluster]:
    """Creates it if need be, and runs it for this process."""
    data.mkdir(parents=True, exist_ok=True)
    with (data / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUseError(
                f"another `mpcbench serve` or `backup` is using {data}; "
                "stop it, or choose another --data"
            ) from None
        connection = data / _CONNECTION_FILE
        connection.unlink(missing_ok=True)
        with Cluster(data / _CLUSTER_FOLDER) as cluster:
            connection.write_text(cluster.url())
            try:
                yield cluster
            finally:
                connection.unlink(missing_ok=True)


@contextmanager
def open_database(settings: Settings, data: Path, *, create: bool = False) -> Iterator[str]:
    """Its connection string. A private cluster that nobody is running is run meanwhile."""
    if settings.database_url is not None:
        yield settings.database_url
        return
    if not (create or (data / _CLUSTER_FOLDER).exists()):
        raise InputError(f"there is no database in {data}; give --data, or set DATABASE_URL")
    with ExitStack() as stack:
        try:
            url = stack.enter_context(private_cluster(data)).url()
        except FolderInUseError:
            url = ""
            with suppress(FileNotFoundError):
                url = (data / _CONNECTION_FILE).read_text()
            # While it is being written it is empty, which libpq takes for its default database.
            if not url:
                raise MpcbenchError(f"the database in {data} is starting; try again") from None
        yield url
