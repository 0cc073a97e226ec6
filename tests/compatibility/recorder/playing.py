"""Requests and commands with what they gave. Recording and testing play them in the same way."""

import csv
import io
import json
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from subprocess import check_output
from typing import Any
from unittest.mock import patch

import httpx
from click.testing import CliRunner
from service_clients import ServiceUnderTest
from service_processes import MPCBENCH

from mpcbench import locations
from mpcbench.documents import StrictDocument
from mpcbench_api.service import run_service
from mpcbench_api.settings import Settings
from mpcbench_cli.main import main

from .comparing import Json, lost_shapes, lost_values

BACKUP = "backup.dump"
# An export says on which day it was made, and by which service.
_STAMP = re.compile(
    r"""(?P<kept>Exported\ by\ mpcbench\ on\ |"exported_on":\ ?")[\d-]{10}
    | \d{4}-\d\d-\d\d(?=","MPCBENCH_URL=|",""\r?\n)
    | (?<=MPCBENCH_URL=)\S+""",
    re.VERBOSE,
)


class Example(StrictDocument):
    action: str
    """`METHOD /path`, where `{name[key]}` is part of an earlier answer; or `mpcbench ...`."""
    name: str | None = None
    caller: str | None = None
    """The role whose token is sent."""
    body: Json = None
    file: str | None = None
    """The body, as one of the release's `files`."""
    exact: bool = False
    """Whether the answer's values last, or only its shape."""
    status: int = 0
    answer: Json = None

    def breaks(self, today: "Example") -> Iterator[str]:
        if today.status != self.status:
            yield f"{self.action}: status {self.status} became {today.status}: {today.answer}"
        else:
            compare = lost_values if self.exact else lost_shapes
            yield from compare(self.answer, today.answer, f"{self.action} ")


def example_secret(role: str) -> str:
    """The backup's tokens. They open nothing but a copy of it."""
    return f"mpcb_example-{role}"


def read_examples(path: Path) -> list[Example]:
    return [Example.model_validate_json(line) for line in path.read_text().splitlines()]


@contextmanager
def serving(url: str, data: Path, **settings: Any) -> Iterator[Any]:
    """With no scheduler, so that nothing in the database is fetched from or posted to."""
    chosen = Settings(database_url=url, **settings)
    with run_service(chosen, data, "127.0.0.1", 0) as running, ExitStack() as stack:
        yield ServiceUnderTest(running, example_secret("admin"), stack)


def restore(release: Path, url: str, data: Path) -> None:
    command = [*MPCBENCH, "backup", "restore", release / BACKUP, "--data", data]
    check_output(command, env=os.environ | {"DATABASE_URL": url})


def play_requests(service: Any, examples: Iterable[Example], files: Path) -> Iterator[Example]:
    earlier: dict[str | None, Json] = {}
    for example in examples:
        method, path = example.action.format_map(earlier).split(" ", 1)
        headers = {"X-Requested-With": "example"}
        if example.caller:
            headers["Authorization"] = f"Bearer {example_secret(example.caller)}"
        content = (files / example.file).read_bytes() if example.file else None
        response = service.anyone.request(
            method, path, json=example.body, content=content, headers=headers
        )
        earlier[example.name] = answer = _content(response)
        yield example.model_copy(update={"status": response.status_code, "answer": answer})


def _unstamped(text: str) -> str:
    return _STAMP.sub(r"\g<kept>...", text)


def _content(response: httpx.Response) -> Json:
    if not response.content:
        return None
    kind = response.headers["Content-Type"].partition(";")[0]
    text = _unstamped(response.text)
    if kind == "application/json":
        return json.loads(text)
    # A line is known by its cells, in their order, so that columns can be added.
    if kind == "text/csv":
        return list(csv.reader(io.StringIO(text)))
    return text.splitlines() if kind.startswith("text/") else kind


def play_commands(
    service: Any, examples: Iterable[Example], files: Path, home: Path
) -> Iterator[Example]:
    """In a new home, which shares only the build cache."""
    cache = locations.home() / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    home.mkdir()
    (home / "cache").symlink_to(cache)
    environment: Mapping[str, str] = service.environment | {
        "MPCBENCH_HOME": str(home),
        # Enough for a result to have a `choice`.
        "MPCBENCH_SEARCH_SECONDS": "0.001",
        "DATABASE_URL": service.running.settings.database_url,
    }
    for example in examples:
        words = shlex.split(example.action)
        with chdir(files):
            status, output, complaint = _run(words, environment)
        if output and "--json" in words:
            answer = json.loads(_unstamped(output))
        else:
            answer = complaint if status else output.splitlines()
        yield example.model_copy(update={"status": status, "answer": answer})


def _run(words: list[str], environment: Mapping[str, str]) -> tuple[int, str, str]:
    """In this process, since starting one for each command would take most of the time."""
    with CliRunner().isolation(env=environment) as streams, patch.object(sys, "argv", words):
        try:
            main()
        except SystemExit as ending:
            status = int(ending.code or 0)
        sys.stdout.flush()
        sys.stderr.flush()
        return status, streams[0].getvalue().decode(), streams[1].getvalue().decode()


def view_rows(service: Any) -> dict[str, Json]:
    views = service.sql("""
        SELECT schemaname || '.' || viewname FROM pg_views
        WHERE schemaname ~ '^reporting_' ORDER BY 1""")
    rows = "SELECT to_json(v) FROM {} v ORDER BY v::text"
    return {view: [row for (row,) in service.sql(rows.format(view))] for (view,) in views}
