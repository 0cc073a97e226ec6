"""Backups, their retention and timetable, and the one that is taken before a migration."""

import os
import threading
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from alembic import command
from alembic.config import Config
from external_server import external_server
from hypothesis import given, settings
from hypothesis import strategies as st

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.backups import timetable
from mpcbench_api.backups.backup_folder import BackupFolder, Occasion
from mpcbench_api.backups.restoring import restore
from mpcbench_api.postgres import database as schema
from mpcbench_api.postgres.database import connect, known_revisions, migrate
from mpcbench_api.postgres.installations import installed
from mpcbench_api.preparation import upgrade
from mpcbench_api.settings import Settings

REVISION = "SELECT version_num FROM alembic_version"


def sql(url, statement):
    with psycopg.connect(url) as connection:
        found = connection.execute(statement)
        return found.fetchall() if found.description else None


def put_back(url, path, backups, *, replace=True):
    with path.open("rb", buffering=0) as archive:
        return restore(url, archive, backups, replace=replace)


def placed(backups, moment, occasion="routine"):
    path = backups.path / f"mpcbench-{moment:%Y%m%dT%H%M%S.%fZ}-{occasion}.dump"
    path.touch()
    return path


@pytest.fixture
def backups(tmp_path):
    return BackupFolder(tmp_path)


@pytest.fixture
def empty_url(cluster, request):
    name = f"empty_{abs(hash(request.node.nodeid))}"
    cluster.create_database(name)
    return cluster.url(name)


def test_only_the_oldest_of_the_same_kind_go_and_only_after_a_success(
    database_url, backups, cluster
):
    days = [datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2, 3, 4)]
    lasting = [placed(backups, days[0], "before-migration"), backups.path / "for-the-paper.dump"]
    lasting[1].touch()
    old = [placed(backups, day) for day in days[1:]]

    sql(database_url, "CREATE ROLE may_not_read LOGIN")
    with pytest.raises(MpcbenchError, match=r"pg_dump failed: .*permission denied"):
        backups.take(f"{database_url} user=may_not_read", keep=2)
    assert set(backups.path.iterdir()) == {*lasting, *old, backups.path / ".lock"}

    new = backups.take(database_url, keep=2)
    assert set(backups.path.glob("*.dump")) == {*lasting, old[-1], new}
    assert new.stat().st_mode & 0o777 == 0o600


def test_a_restore_that_fails_changes_nothing(database_url, empty_url, backups, tmp_path):
    whole = backups.take(database_url).read_bytes()
    sql(database_url, "CREATE TABLE added_since AS SELECT 7")
    given = tmp_path / "given"
    for content, complaint in [
        (b"", "not a backup"),
        (b"DROP TABLE results;", "not a backup"),
        (whole[:2000], "cannot be read"),
        (whole[: len(whole) // 2], "cannot be read|nothing was restored: pg_restore"),
        (whole[:-200], "cannot be read|nothing was restored: pg_restore"),
    ]:
        given.write_bytes(content)
        with pytest.raises(MpcbenchError, match=complaint):
            put_back(database_url, given, backups)
        assert sql(database_url, "TABLE added_since") == [(7,)]

    given.write_bytes(whole)
    with pytest.raises(InputError, match="--replace"):
        put_back(database_url, given, backups, replace=False)
    sql(empty_url, "CREATE TABLE of_another_program AS SELECT 8")
    with pytest.raises(InputError, match="holds other tables"):
        put_back(empty_url, given, backups)
    with pytest.raises(InputError, match="another program's database"):
        put_back(database_url, backups.take(empty_url), backups)
    sql(database_url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(MpcbenchError, match="newer mpcbench"):
        put_back(database_url, backups.take(database_url), backups)

    # The way back from an upgrade: what the newer release added must go too.
    replaced = put_back(database_url, given, backups)
    assert replaced.name.endswith("before-restore.dump")
    assert sql(database_url, REVISION) == [(known_revisions()[0],)]
    assert sql(database_url, "SELECT to_regclass('added_since')") == [(None,)]


def test_ids_given_out_since_a_backup_are_not_given_out_again(database_url, empty_url, backups):
    def next_id(url, table):
        return sql(url, f"SELECT nextval(pg_get_serial_sequence('{table}', 'id'))")[0][0]

    backup = backups.take(database_url)
    result, message = next_id(database_url, "results"), next_id(database_url, "deliveries")
    for url in (database_url, empty_url):
        put_back(url, backup, backups)
        assert next_id(url, "deliveries") > message
    assert next_id(database_url, "results") == result + 1


def test_a_restore_deletes_no_backup_not_even_the_oldest_from_which_it_reads(database_url, backups):
    days = [datetime(2020, 1, day, tzinfo=UTC) for day in range(1, 21)]
    old = [placed(backups, day, "before-restore") for day in days]
    backups.take(database_url).replace(old[0])
    replaced = put_back(database_url, old[0], backups)
    assert [backup.path for backup in backups.entries()] == [*old, replaced]


def test_a_migration_that_keeps_failing_leaves_the_backup_from_before_it_and_no_other(
    database_url, tmp_path, monkeypatch
):
    added = {"98_works.sql": "CREATE TABLE half_way AS SELECT 1", "99_fails.sql": "SELECT 1 / 0"}
    for name, script in added.items():
        (tmp_path / name).write_text(script)
    scripts = [*schema._queue_scripts(), *(tmp_path / name for name in added)]
    monkeypatch.setattr(schema, "_queue_scripts", lambda: scripts)
    database, strict = connect(database_url, 1), Settings(database_url=database_url, backups_kept=1)
    for _ in range(2):
        with pytest.raises(MpcbenchError, match="division by zero"):
            upgrade(database, strict, tmp_path)
    database.dispose()
    backups = BackupFolder.of(strict, tmp_path)
    [backup] = backups.entries()
    assert sql(database_url, "TABLE half_way") == [(1,)]
    put_back(database_url, backup.path, backups)
    assert sql(database_url, "SELECT to_regclass('half_way')") == [(None,)]


def test_a_database_that_is_being_served_is_not_replaced(
    service, database_url, backups, monkeypatch
):
    monkeypatch.setattr("mpcbench_api.backups.restoring._LEAVE_SECONDS", 0)
    with pytest.raises(MpcbenchError, match="in use"):
        put_back(database_url, backups.take(database_url), backups)
    assert service.anyone.get("/ready").is_success


def test_what_the_server_refuses_is_named_and_undone(database_url, empty_url, backups):
    backup = backups.take(database_url)
    sql(empty_url, "CREATE TYPE tokens AS ENUM ()")
    with pytest.raises(MpcbenchError, match=r'restored: psql .*"tokens" already exists'):
        put_back(empty_url, backup, backups)
    assert sql(empty_url, "SELECT to_regclass('alembic_version')") == [(None,)]


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_in_utf8_is_neither_migrated_nor_restored_into(
    cluster, database_url, backups, encoding
):
    name = encoding.lower()
    with psycopg.connect(cluster.url(), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    complaint = f"the database {name} has the encoding {encoding}"
    with pytest.raises(MpcbenchError, match=complaint):
        migrate(connect(cluster.url(name), 1))
    with pytest.raises(MpcbenchError, match=complaint):
        put_back(cluster.url(name), backups.take(database_url), backups)


def test_a_migration_waits_for_its_backup(empty_url, tmp_path):
    database, config, first = connect(empty_url, 1), Config(), known_revisions()[-1]
    config.set_main_option("script_location", "mpcbench_api:migrations")
    with database.begin() as config.attributes["connection"]:
        command.upgrade(config, first)
    (tmp_path / "file").touch()
    blocked = Settings(database_url=empty_url, backup_folder=tmp_path / "file" / "below")
    with pytest.raises(MpcbenchError, match="no backup could be taken first: cannot write"):
        upgrade(database, blocked, tmp_path)
    assert sql(empty_url, REVISION) == [(first,)]

    usual = Settings(database_url=empty_url)
    for _ in range(2):
        upgrade(database, usual, tmp_path)
    assert sql(empty_url, REVISION) == [(known_revisions()[0],)]
    backups = BackupFolder.of(usual, tmp_path)
    [backup] = backups.entries()
    assert backup.occasion == Occasion.BEFORE_MIGRATION
    database.dispose()
    put_back(empty_url, backup.path, backups)
    assert sql(empty_url, REVISION) == [(first,)]

    upgrade(database, blocked.model_copy(update={"backup_before_migration": False}), tmp_path)
    assert sql(empty_url, REVISION) == [(known_revisions()[0],)]
    sql(empty_url, "INSERT INTO queue_migrations VALUES ('99.00.00_01_future.sql')")
    with pytest.raises(MpcbenchError, match="newer mpcbench"):
        migrate(database)
    database.dispose()


@pytest.mark.full
def test_the_newest_server_is_migrated_backed_up_and_restored(pytestconfig, tmp_path, monkeypatch):
    binaries = pytestconfig.rootpath / "build/postgresql/bin"
    if not binaries.exists():
        pytest.skip("scripts/install.sh installs the newest PostgreSQL where micromamba exists")
    with external_server("owner", "secret", binaries=binaries) as server:
        assert server.info.server_version >= 180_000
        server.execute("CREATE DATABASE lab")
        url = f"postgresql://owner:secret@127.0.0.1:{server.info.port}/lab"
        if max(installed("pg_dump")) < server.info.server_version // 10_000:
            with pytest.raises(MpcbenchError, match="pg_dump is only of version"):
                BackupFolder(tmp_path).take(url)
        monkeypatch.setenv("PATH", str(binaries), prepend=os.pathsep)
        test_a_migration_waits_for_its_backup(url, tmp_path)


@settings(max_examples=25)
@given(st.lists(st.integers(1, 4000), min_size=1, max_size=8))
def test_a_daily_backup_is_due_once_after_each_noon_however_seldom_it_is_asked(
    tmp_path_factory, minutes_between_looks
):
    backups, now = (
        BackupFolder(tmp_path_factory.mktemp("backups")),
        datetime(2030, 1, 1, 0, 0, 30, 0, UTC),
    )
    # Neither another kind nor one from a wrong clock may stand in for it.
    placed(backups, now, "before-migration")
    placed(backups, now.replace(year=2099))
    covered = None
    for minutes in minutes_between_looks:
        now += timedelta(minutes=minutes)
        day = (now - timedelta(hours=12)).date()
        assert timetable.is_due(backups, "0 12 * * *", now) == (day != covered)
        placed(backups, now)
        covered = day


@pytest.mark.parametrize("cron", ["daily", "0 25 * * *", "* * * * * *", "0 0 30 2 *", ""])
def test_a_wrong_cron_time_is_refused(backups, cron):
    with pytest.raises(InputError, match="is no cron time"):
        timetable.keep_backing_up(backups, cron, pytest.fail, threading.Event())


def test_a_failed_backup_is_tried_again_and_gives_no_pulse(backups, monkeypatch, caplog):
    pulse, stopping, pulses_seen = backups.path / "pulse", threading.Event(), []
    monkeypatch.setenv("MPCBENCH_PULSE_FILE", str(pulse))
    monkeypatch.setattr(timetable, "_RETRY_SECONDS", 0)

    def take():
        pulses_seen.append(pulse.exists())
        if len(pulses_seen) < 3:
            raise MpcbenchError("the disk is full")
        stopping.set()

    timetable.keep_backing_up(backups, "0 12 * * *", take, stopping)
    assert pulses_seen == [False] * 3
    assert pulse.exists()
    assert "the disk is full" in caplog.text
