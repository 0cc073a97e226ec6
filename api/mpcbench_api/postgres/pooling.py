"""Replaces pooled connections that have died, without a round trip for every request."""

import select
import time
from contextlib import suppress
from typing import Any

import psycopg
from sqlalchemy import Engine, event
from sqlalchemy.exc import InvalidatePoolError
from sqlalchemy.pool import ConnectionPoolEntry

_TRUSTED_SECONDS = 1


def _has_news(connection: psycopg.Connection[Any]) -> bool:
    """A server says nothing to an idle connection, unless it is ending it."""
    watch = select.poll()
    watch.register(connection.fileno(), select.POLLIN)
    return bool(watch.poll(0))


def check_connections(database: Engine) -> Engine:
    """As `pool_pre_ping`, but a connection that was in use a moment ago is only looked at."""

    @event.listens_for(database, "connect")
    @event.listens_for(database, "checkin")
    def note_use(_connection: object, entry: ConnectionPoolEntry) -> None:
        entry.info["used_at"] = time.monotonic()

    @event.listens_for(database, "checkout")
    def check(connection: Any, entry: ConnectionPoolEntry, _proxy: object) -> None:
        fresh = time.monotonic() - entry.info["used_at"] < _TRUSTED_SECONDS
        with suppress(psycopg.Error):
            if (fresh and not _has_news(connection)) or database.dialect.do_ping(connection):
                return
        raise InvalidatePoolError

    return database
