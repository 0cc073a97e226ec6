"""The database role that reads the reporting views, and nothing else.

Grafana sends whatever SQL a signed-in viewer likes, so this role's rights are the only limit.
"""

import re
from typing import Any

import psycopg
from psycopg.sql import SQL, Identifier, Literal
from sqlalchemy import Engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.postgres.database import first_line, take_turns

SCHEMA = "reporting_v1"
READER = "mpcbench_reporting"
_CONNECTIONS = 10
# A session may change these: they stop accidents, where the grants stop everything else.
_SESSION_DEFAULTS = {
    "default_transaction_read_only": "on",
    "statement_timeout": "30s",
    "idle_in_transaction_session_timeout": "30s",
    "jit": "off",
}
_OWNER = "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = %s"
_POWERS = """
    SELECT 'has rights over the server' FROM pg_roles WHERE rolname = %(role)s
        AND (rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR rolbypassrls)
    UNION ALL
    SELECT 'is a member of ' || roleid::regrole FROM pg_auth_members
    WHERE pg_get_userbyid(member) = %(role)s
    UNION ALL
    SELECT 'can use the table ' || relname FROM pg_class
    WHERE relnamespace IN (SELECT relnamespace FROM pg_class WHERE relname = 'queue_migrations')
        AND relkind = 'r' AND (
            has_any_column_privilege(%(role)s, oid, 'SELECT, INSERT, UPDATE, REFERENCES')
            OR has_table_privilege(%(role)s, oid, 'DELETE, TRUNCATE, TRIGGER'))"""
# What PostgreSQL grants to everyone, and with which a reader could fill the disk, call the
# queue's functions or hold the locks on which the service takes turns.
_COMMON_RIGHTS = """
    SELECT 'create temporary tables', 'TEMPORARY ON DATABASE ' || quote_ident(current_database())
    WHERE has_database_privilege(%(role)s, current_database(), 'TEMPORARY')
    UNION ALL
    SELECT 'use the schema public', privilege || ' ON SCHEMA public'
    FROM unnest(ARRAY['USAGE', 'CREATE']) privilege, pg_namespace
    WHERE nspname = 'public' AND has_schema_privilege(%(role)s, oid, privilege)
    UNION ALL
    SELECT effect, 'EXECUTE ON FUNCTION ' || oid::regprocedure FROM pg_proc JOIN (VALUES
        ('create large objects', '^lo_(creat|create|from_bytea)$'),
        ('take advisory locks', '^pg_(try_)?advisory_(xact_)?lock'),
        ('write to the write-ahead log', '^pg_logical_emit_message$')
    ) harmful(effect, pattern) ON proname ~ pattern
    WHERE pronamespace = 'pg_catalog'::regnamespace
        AND has_function_privilege(%(role)s, oid, 'EXECUTE')"""


def pin_search_path(database: Engine) -> Engine:
    """For a superuser, who would otherwise run the database owner's functions in place of
    PostgreSQL's own, and with a superuser's rights."""

    # Ahead of SQLAlchemy's own first queries.
    @event.listens_for(database, "connect", insert=True)
    def pin(connection: psycopg.Connection[Any], _entry: object) -> None:
        connection.execute("SET search_path = pg_catalog, pg_temp")
        connection.commit()

    return database


def admit_reader(database: Engine, password: str | None, role: str = READER) -> list[str]:
    """Makes the role if need be. It may be repeated, and gives warnings for the operator."""
    if not re.fullmatch(r"(?!pg_|public$|none$)[a-z_][a-z0-9_]{0,62}", role):
        raise InputError(f"{role!r} is no name for a role: use a-z, 0-9 and _", "role")
    try:
        with Session(database) as session, session.begin():
            take_turns(session, "migration")
            connection = session.connection().connection.driver_connection
            assert isinstance(connection, psycopg.Connection)
            return _admit(connection, role, password)
    except (DBAPIError, psycopg.Error) as error:
        raise MpcbenchError(f"cannot admit {role}: {first_line(error)}") from error


def _admit(connection: psycopg.Connection, role: str, password: str | None) -> list[str]:
    owner = connection.execute(_OWNER, [SCHEMA]).fetchone()
    if owner is None:
        raise MpcbenchError("this database has no reporting views; start the service on it first")
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount:
        _create(connection, role)
    if power := connection.execute(_POWERS, {"role": role}).fetchone():
        raise MpcbenchError(f"the role {role} {power[0]}; the reader needs a role with no rights")
    warnings = _configure(connection, role, password)
    names = {
        "role": Identifier(role),
        "owner": Identifier(owner[0]),
        "schema": Identifier(SCHEMA),
        "database": Identifier(connection.info.dbname),
    }
    for grant in (
        "GRANT CONNECT ON DATABASE {database} TO {role}",
        "GRANT USAGE ON SCHEMA {schema} TO {role}",
        "GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}",
        "ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA {schema} "
        "GRANT SELECT ON TABLES TO {role}",
    ):
        connection.execute(SQL(grant).format(**names))
    return warnings + _withdraw_common_rights(connection, role, owner[0])


def _create(connection: psycopg.Connection, role: str) -> None:
    try:
        connection.execute(SQL("CREATE ROLE {}").format(Identifier(role)))
    except psycopg.errors.InsufficientPrivilege:
        raise MpcbenchError(
            f"{connection.info.user} may not create roles; have the server's administrator run "
            f"CREATE ROLE {role} LOGIN PASSWORD '...', then try again"
        ) from None


def _configure(connection: psycopg.Connection, role: str, password: str | None) -> list[str]:
    changes = [SQL("LOGIN CONNECTION LIMIT {}").format(_CONNECTIONS)]
    changes += [
        SQL("IN DATABASE {} SET {} = {}").format(
            Identifier(connection.info.dbname), Identifier(name), value
        )
        for name, value in _SESSION_DEFAULTS.items()
    ]
    if password is not None:
        # Hashed here, so that the server's log never sees it.
        hashed = connection.pgconn.encrypt_password(
            password.encode(), role.encode(), b"scram-sha-256"
        )
        changes.append(SQL("PASSWORD {}").format(Literal(hashed.decode())))
    try:
        with connection.transaction():
            for change in changes:
                connection.execute(SQL("ALTER ROLE {} {}").format(Identifier(role), change))
    except psycopg.errors.InsufficientPrivilege:
        if password is not None:
            return [
                f"{connection.info.user} may not change roles, so {role} keeps the password and "
                "limits that the server's administrator gave it"
            ]
    return []


def _withdraw_common_rights(connection: psycopg.Connection, role: str, owner: str) -> list[str]:
    """PostgreSQL cannot deny a right to one role, so each goes from everyone to the service."""
    for _, right in connection.execute(_COMMON_RIGHTS, {"role": role}).fetchall():
        connection.execute(SQL("GRANT {} TO {}").format(SQL(right), Identifier(owner)))
        connection.execute(SQL("REVOKE {} FROM PUBLIC, {}").format(SQL(right), Identifier(role)))
    left = sorted({effect for effect, _ in connection.execute(_COMMON_RIGHTS, {"role": role})})
    if not left:
        return []
    return [
        f"{role} can read no table, but like every role here it can {', '.join(left)}; "
        "to end that, run mpcbench reporting-role once with a superuser's DATABASE_URL"
    ]
