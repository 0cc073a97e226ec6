"""`mpcbench backup`, and the move from the private cluster to an external server."""

import json
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from click.testing import CliRunner
from external_server import external_server
from service_clients import ServiceUnderTest

from mpcbench_api.backups import timetable
from mpcbench_api.postgres.reporting import READER, SCHEMA, admit_reader
from mpcbench_api.service import run_service
from mpcbench_api.settings import Settings
from mpcbench_cli.commands import backup

PASSWORD = "it's p@ss/word"

# A restore skips the ids that webhooks may have seen since.
COUNTERS = "SELECT sequencename, last_value FROM pg_sequences WHERE sequencename !~ 'deliveries'"


def contents(url):
    """Every row of every table, every counter, and the name of every view."""
    with psycopg.connect(url) as connection:
        connection.execute("SET timezone = 'UTC'")
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        queries = [f"SELECT t::text FROM {name} t" for (name,) in tables]
        queries.append(COUNTERS)
        queries.append(f"SELECT viewname FROM pg_views WHERE schemaname = '{SCHEMA}'")
        return {query: sorted(connection.execute(query)) for query in queries}


def serving(stack, data, url=None):
    running = stack.enter_context(run_service(Settings(database_url=url), data, "127.0.0.1", 0))
    return ServiceUnderTest(running, (data / "admin-token").read_text().strip(), stack)


def test_a_lab_moves_to_an_external_server_with_all_that_it_has(mpcbench, tmp_path):
    data = tmp_path / "data"
    with ExitStack() as stack:
        service = serving(stack, data)
        admit_reader(service.running.database, "old")
        service.add_toy()
        agent = service.scripted_agent()
        service.submit("small:rounds=1..2", name="naïve \\. 'quoted'")
        agent.report(agent.claim())
        before = contents(service.running.settings.database_url)
        comparison = service.get("/comparison")
        taken = mpcbench("backup", "--data", data)
        assert taken.returncode == 0, taken.stderr
    backup = taken.stdout.strip()
    [listed] = json.loads(mpcbench("backup", "list", "--data", data, "--json").stdout)
    assert (listed["path"], listed["occasion"]) == (backup, "routine")

    # As a hosted server gives it: a database of one's own, and no rights beyond it.
    with external_server("administrator", "theirs") as server, ExitStack() as stack:
        for role in ("lab", READER):
            server.execute(
                psycopg.sql.SQL(f"CREATE ROLE {role} LOGIN PASSWORD {{}}").format(PASSWORD)
            )
        server.execute("CREATE DATABASE bench OWNER lab")
        place = f"{quote(PASSWORD, safe='')}@127.0.0.1:{server.info.port}/bench"
        env = {"DATABASE_URL": f"postgresql://lab:{place}"}
        restored = mpcbench("backup", "restore", backup, "--data", data, env=env)
        assert restored.returncode == 0, restored.stderr
        assert "--new-admin-token" not in restored.stdout
        assert contents(env["DATABASE_URL"]) == before
        with psycopg.connect(f"postgresql://{READER}:{place}") as reader:
            views = reader.execute("SELECT viewname FROM pg_views WHERE schemaname = %s", [SCHEMA])
            assert sum([reader.execute(f"TABLE {SCHEMA}.{view}").rowcount for (view,) in views])
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute("TABLE public.tokens")

        service = serving(stack, data, env["DATABASE_URL"])
        assert service.get("/comparison") == comparison
        assert service.scripted_agent().work() == ["toy/small:rounds=2"]
        stack.close()
        counted_on = {COUNTERS: contents(env["DATABASE_URL"])[COUNTERS]}

        with Path(backup).open("rb") as piped:
            options = ("-", "--replace", "--data", data)
            again = mpcbench("backup", "restore", *options, env=env, stdin=piped)
        assert "before-restore.dump" in again.stdout, again.stderr
        assert contents(env["DATABASE_URL"]) == before | counted_on


@pytest.mark.full
def test_a_private_cluster_is_restored_and_backed_up_while_nothing_serves_it(
    service, database_url, mpcbench, tmp_path
):
    data, backups = tmp_path / "new", ("--folder", tmp_path / "backups")
    name = mpcbench("backup", *backups, env={"DATABASE_URL": database_url}).stdout.split("/")[-1]
    restored = mpcbench("backup", "restore", name.strip(), *backups, "--data", data)
    assert "migrate --new-admin-token" in restored.stdout, restored.stderr
    assert mpcbench("migrate", "--data", data, "--new-admin-token").returncode == 0
    newest = mpcbench("backup", *backups, "--data", data, "--keep", 1).stdout.strip()
    assert [str(path) for path in backups[1].glob("*.dump")] == [newest]
    with ExitStack() as stack:
        assert serving(stack, data).get("/tokens")["total"] == 1


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ([], 21),
        (["--keep=3"], 3),
        (["--cron=* * * * *"], 14),
        (["--cron=* * * * *", "--keep=16"], 16),
    ],
)
def test_backups_are_deleted_only_by_a_timetable_or_on_request(
    database_url, tmp_path, monkeypatch, options, left
):
    for day in range(1, 21):
        (tmp_path / f"mpcbench-202001{day:02}T120000.000000Z-routine.dump").touch()
    monkeypatch.setattr(backup, "start_logging", lambda: None)
    monkeypatch.setattr(backup, "stop_on_signals", lambda: None)
    monkeypatch.setattr(timetable, "keep_backing_up", lambda _backups, _cron, take, _stop: take())
    arguments = [f"--folder={tmp_path}", *options]
    finished = CliRunner().invoke(backup.command, arguments, env={"DATABASE_URL": database_url})
    assert (finished.exit_code, len(list(tmp_path.glob("*.dump")))) == (0, left)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("backup", "there is no database in"),
        ("backup --data elsewhere restore file", "put the options after the word restore"),
        ("backup restore absent.dump", "there is no file absent.dump"),
        ("migrate --agent-token bench-1", "NAME=FILE"),
        ("migrate --agent-token a=token --agent-token b=./token", "a file of its own"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(mpcbench, tmp_path, arguments, complaint):
    finished = mpcbench(*arguments.split(), env={"MPCBENCH_HOME": tmp_path}, cwd=tmp_path)
    [line] = finished.stderr.splitlines()
    assert (finished.returncode, complaint in line) == (2, True), line
    assert not list(tmp_path.iterdir())
