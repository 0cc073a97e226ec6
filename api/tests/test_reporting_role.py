"""The role that Grafana uses can read the reporting views, and do nothing else."""

import uuid

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.errors import InsufficientPrivilege

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.postgres.database import connect, migrate
from mpcbench_api.postgres.reporting import READER, SCHEMA, admit_reader
from mpcbench_api.preparation import prepared_database
from mpcbench_api.settings import Settings

RELATIONS = """SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = %s::regnamespace AND relkind IN ('r', 'v', 'S')"""
FORBIDDEN = (
    "CREATE TABLE public.mine ()",
    f"CREATE TABLE {SCHEMA}.mine ()",
    "CREATE TEMPORARY TABLE mine ()",
    "CREATE FUNCTION pg_temp.mine() RETURNS int RETURN 1",
    "CREATE SCHEMA mine",
    "CREATE ROLE mine",
    "CREATE DATABASE mine",
    f"DROP VIEW {SCHEMA}.attempts",
    f"DELETE FROM {SCHEMA}.run_cells",
    f"UPDATE {SCHEMA}.run_cells SET detail = ''",
    f"BEGIN; LOCK {SCHEMA}.results",
    "SET ROLE mpcbench",
    "SELECT rolpassword FROM pg_authid",
    "SELECT pg_read_file('PG_VERSION')",
    "SELECT lo_create(0)",
    "SELECT lo_from_bytea(0, 'x')",
    "SELECT pg_advisory_lock(1)",
    "SELECT pg_try_advisory_xact_lock_shared(1, 2)",
    "SELECT pg_logical_emit_message(false, 'x', 'x')",
    "SELECT public.procrastinate_register_worker_v1()",
)


def new_name():
    """Roles belong to the cluster, which tests share."""
    return f"role_{uuid.uuid4().hex}"


def session(url, **changes):
    return psycopg.connect(url, autocommit=True, **changes)


def admit(url, role, password=None):
    database = connect(url, 1)
    try:
        return admit_reader(database, password, role)
    finally:
        database.dispose()


def assert_reads_only_views(url, role, forbidden=()):
    with session(url) as owner, session(url, user=role) as reader:
        views, tables = (
            [name for (name,) in owner.execute(RELATIONS, [schema])]
            for schema in (SCHEMA, "public")
        )
        assert "tokens" in tables
        assert f"{SCHEMA}.results" in views
        for view in views:
            reader.execute(f"TABLE {view}")
        # Any viewer can turn this off, so nothing may rest on it.
        reader.execute("SET default_transaction_read_only = off")
        for statement in (*forbidden, *(f"TABLE public.{table}" for table in tables)):
            with pytest.raises(InsufficientPrivilege):
                reader.execute(statement)
            reader.rollback()


def test_the_reader_reads_the_views_and_nothing_else_and_other_roles_not_even_those(database_url):
    role, stranger = new_name(), new_name()
    assert admit(database_url, role) == admit(database_url, role) == []
    with session(database_url) as owner:
        owner.execute(f"CREATE ROLE {stranger} LOGIN")
        owner.execute(f"CREATE VIEW {SCHEMA}.of_a_later_release AS SELECT 1")
        owner.execute("ANALYZE")
    assert_reads_only_views(database_url, role, FORBIDDEN)
    with session(database_url, user=role) as reader:
        assert reader.execute("SHOW statement_timeout").fetchone() == ("30s",)
        assert reader.execute("SELECT FROM pg_stats WHERE schemaname = 'public'").rowcount == 0
    with session(database_url, user=stranger) as other, pytest.raises(InsufficientPrivilege):
        other.execute(f"TABLE {SCHEMA}.results")


def test_a_role_with_other_rights_is_refused_and_left_as_it_was(database_url):
    with session(database_url) as owner:
        for grant, complaint in (
            ("ALTER ROLE {} CREATEDB", "has rights over the server"),
            ("GRANT pg_read_all_data TO {}", "is a member of pg_read_all_data"),
            ("GRANT SELECT (url) ON webhooks TO {}", "can use the table webhooks"),
            ("GRANT TRUNCATE ON logs TO {}", "can use the table logs"),
        ):
            role = new_name()
            owner.execute(f"CREATE ROLE {role}; {grant.format(role)}")
            with pytest.raises(MpcbenchError, match=complaint):
                admit(database_url, role, "new")
            found = owner.execute("SELECT rolpassword FROM pg_authid WHERE rolname = %s", [role])
            assert found.fetchone() == (None,)
    for name in ("", "public", "pg_monitor", "Upper", 'a"; --', "x" * 64):
        with pytest.raises(InputError, match="no name for a role"):
            admit(database_url, name)


def test_on_a_server_whose_user_may_not_create_roles_each_step_is_explained(cluster):
    lab, role = new_name(), new_name()
    url = make_conninfo(cluster.url(lab), user=lab)
    with session(cluster.url()) as administrator:
        administrator.execute(f"CREATE ROLE {lab} LOGIN")
        administrator.execute(f"CREATE DATABASE {lab} OWNER {lab}")
        with pytest.raises(MpcbenchError, match="has no reporting views"):
            admit(url, role)
        database = connect(url, 1)
        migrate(database)
        database.dispose()
        with pytest.raises(MpcbenchError, match=f"may not create roles.* CREATE ROLE {role} LOGIN"):
            admit(url, role)
        administrator.execute(f"CREATE ROLE {role} LOGIN")
    password, leftovers = admit(url, role, "new")
    assert "keeps the password" in password
    assert "can create large objects, take advisory locks, write to the write-ahead" in leftovers
    assert_reads_only_views(url, role, FORBIDDEN[:6])

    assert admit(cluster.url(lab), role) == admit(url, role) == []
    assert_reads_only_views(url, role, FORBIDDEN)
    with session(url) as service:
        service.execute("SELECT pg_advisory_xact_lock(1), procrastinate_register_worker_v1()")


def test_the_command_sets_a_password_and_warns_where_results_are_private(
    mpcbench, database_url, tmp_path
):
    role, file = new_name(), tmp_path / "password"
    file.write_bytes(b"\xef\xbb\xbfit's 100% \\ secret\r\n")
    private = {"DATABASE_URL": database_url, "MPCBENCH_PUBLIC_RESULTS": "false"}
    done = mpcbench("reporting-role", "--role", role, "--password-file", file, env=private)
    assert (done.returncode, done.stdout) == (0, f"{role} can read the views in {SCHEMA}\n")
    assert "results are private here" in done.stderr
    admit(database_url, role)
    with session(database_url) as owner:
        found = owner.execute("SELECT rolpassword FROM pg_authid WHERE rolname = %s", [role])
        assert found.fetchone()[0].startswith("SCRAM-SHA-256$")


def test_a_start_admits_the_reader_if_it_is_given_a_password(database_url, tmp_path):
    password = tmp_path / "password"
    password.write_text("secret\n")
    settings = Settings(database_url=database_url, reporting_password_file=password)
    with prepared_database(settings, tmp_path):
        assert_reads_only_views(database_url, READER)


def test_the_command_as_a_superuser_runs_nothing_that_the_databases_owner_defined(
    mpcbench, cluster
):
    lab, role = new_name(), new_name()
    url = make_conninfo(cluster.url(lab), user=lab)
    with session(cluster.url()) as administrator:
        administrator.execute(f"CREATE ROLE {lab} LOGIN")
        administrator.execute(f"CREATE DATABASE {lab} OWNER {lab}")
    database = connect(url, 1)
    migrate(database)
    database.dispose()
    with session(url) as owner:
        # SQLAlchemy calls the first on connecting. The last fits better than the built-in one.
        for shadow in (
            '"current_schema"() RETURNS name',
            "pg_get_userbyid(oid) RETURNS name",
            "quote_ident(name) RETURNS text",
        ):
            body = "BEGIN RAISE 'a function of the owner was called'; END"
            owner.execute(f"CREATE FUNCTION public.{shadow} LANGUAGE plpgsql AS $${body}$$")
        owner.execute(f"ALTER DATABASE {lab} SET search_path = public, pg_catalog")
    done = mpcbench("reporting-role", "--role", role, env={"DATABASE_URL": cluster.url(lab)})
    assert (done.returncode, done.stderr) == (0, "")
    assert_reads_only_views(url, role, FORBIDDEN[:6])
