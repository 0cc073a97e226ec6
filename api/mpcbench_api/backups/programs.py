"""PostgreSQL's client programs, set up for one database."""

import os
import shutil
import subprocess
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from mpcbench.errors import MpcbenchError
from mpcbench_api.postgres.cluster import installations
from mpcbench_api.postgres.database import connection_parameters, first_line, require_utf8


class Programs:
    def __init__(self, url: str) -> None:
        self._parameters = connection_parameters(url)
        with self.connect() as connection:
            require_utf8(connection)
            self._version = connection.info.server_version // 10_000
        # Any user of the machine can read a command line.
        public = dict(self._parameters)
        password = public.pop("password", None)
        self.database_option = f"--dbname={make_conninfo(**public)}"
        self._environment = os.environ | {"LC_ALL": "C"}
        if password is not None:
            self._environment["PGPASSWORD"] = password

    def connect(self) -> psycopg.Connection:
        try:
            return psycopg.connect(**self._parameters, autocommit=True)
        except psycopg.OperationalError as error:
            raise MpcbenchError(f"cannot use the database: {first_line(error)}") from error

    def _find(self, name: str) -> str:
        """The server's own version if it is there: a newer one writes SQL that it may not know."""
        folders = sorted(
            installations(),
            key=lambda folder: folder.parent.name.removeprefix("pgsql-") != str(self._version),
        )
        found = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
        if found is None:
            raise MpcbenchError(f"{name} is missing; install PostgreSQL {self._version}'s client")
        return found

    def start(self, name: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
        command = [self._find(name), "--no-password", *arguments]
        return subprocess.Popen(command, env=self._environment, **streams)

    def run(self, name: str, *arguments: str, **streams: Any) -> bytes:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **streams}
        with self.start(name, *arguments, stderr=subprocess.PIPE, **streams) as process:
            output, complaints = process.communicate()
        if process.returncode:
            raise failure(name, complaints)
        return output


def failure(name: str, complaints: bytes) -> MpcbenchError:
    lines = complaints.decode(errors="replace").splitlines()
    cause = " ".join(line.removeprefix(f"{name}: ").strip() for line in lines[:2])
    return MpcbenchError(f"{name} failed: {cause.removeprefix('error: ') or 'it was killed'}")
