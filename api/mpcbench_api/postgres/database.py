"""Connects to PostgreSQL and brings its schema up to date."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from procrastinate.schema import SchemaManager
from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Engine, create_engine, event, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.postgres.schema import QueueMigrationRow

_CONNECT_SECONDS = 5
IN_DATABASE_ONLY = {"synchronize_session": False}
"""Options for an update that leaves the session's objects as they are."""


def connection_parameters(url: str) -> dict[str, Any]:
    """Takes a connection string in any form that libpq does."""
    conninfo = url.replace("postgresql+psycopg://", "postgresql://", 1)
    try:
        return {"connect_timeout": _CONNECT_SECONDS, **psycopg.conninfo.conninfo_to_dict(conninfo)}
    except psycopg.ProgrammingError:
        # libpq's complaint would quote the password.
        raise InputError("DATABASE_URL must read postgresql://USER:PASSWORD@HOST/NAME") from None


def require_utf8(connection: psycopg.Connection[Any]) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        name = connection.info.dbname
        connection.close()
        raise MpcbenchError(
            f"the database {name} has the encoding {encoding}; "
            "create one with ENCODING 'UTF8' TEMPLATE template0"
        )


def connect(url: str, connections: int, spare: int = 2) -> Engine:
    """`spare` more are opened at need, for work that must not wait behind the rest."""
    database = create_engine(
        "postgresql+psycopg://",
        connect_args=connection_parameters(url),
        pool_size=connections,
        max_overflow=spare,
        pool_pre_ping=True,
        hide_parameters=True,
        json_serializer=to_json,
        json_deserializer=from_json,
    )
    # Ahead of SQLAlchemy's own first queries, which fail on SQL_ASCII.
    event.listen(database, "connect", lambda opened, _: require_utf8(opened), insert=True)
    return database


def from_now(seconds: float) -> ColumnElement[datetime]:
    """By the database's clock, the only one that all API processes share."""
    # `now()` is the start of the transaction, which a fetch can leave minutes behind.
    return func.statement_timestamp() + timedelta(seconds=seconds)


def take_turns(session: Session, activity: str) -> None:
    """Holds up other transactions that name the same activity, until this one ends."""
    session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(activity, 0))))


def try_turn(session: Session, activity: str) -> bool:
    """As `take_turns`, but gives False instead of waiting."""
    key = func.hashtextextended(activity, 0)
    return bool(session.scalar(select(func.pg_try_advisory_xact_lock(key))))


def _alembic() -> Config:
    config = Config()
    config.set_main_option("script_location", "mpcbench_api:migrations")
    return config


@cache
def known_revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_alembic()).walk_revisions()]


def _queue_scripts() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def schema_is_current(session: Session) -> bool:
    found: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
    return found == known_revisions()[0]


def applied_migrations(database: Engine) -> list[str]:
    both = "TABLE alembic_version UNION SELECT name FROM queue_migrations ORDER BY 1"
    with Session(database) as session:
        return list(session.scalars(text(both)))


def _is_behind(session: Session) -> bool:
    """False for an empty database, which has nothing to lose. Refuses one that is ahead."""
    found = MigrationContext.configure(session.connection()).get_current_revision()
    if found is None:
        return False
    if found in known_revisions():
        applied = set(session.scalars(select(QueueMigrationRow.name)))
        shipped = {script.name for script in _queue_scripts()}
        if applied <= shipped:
            return found != known_revisions()[0] or applied < shipped
    raise MpcbenchError("the database was written by a newer mpcbench; upgrade this one")


def migrate(database: Engine, before_changing: Callable[[], None] | None = None) -> None:
    config = _alembic()
    try:
        with Session(database) as session, session.begin():
            take_turns(session, "migration")
            if _is_behind(session) and before_changing:
                before_changing()
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "head")
        _migrate_queue(database)
    except DBAPIError as error:
        raise MpcbenchError(f"cannot use the database: {first_line(error)}") from error


def _migrate_queue(database: Engine) -> None:
    for script in _queue_scripts():
        # A transaction each, since a value added to an enum cannot be used in the same one.
        with Session(database) as session, session.begin():
            take_turns(session, "migration")
            if session.get(QueueMigrationRow, script.name) is None:
                session.connection().exec_driver_sql(script.read_text().replace("%", "%%"))
                session.add(QueueMigrationRow(name=script.name))


def first_line(error: Exception) -> str:
    return str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
