"""A connection that died in the pool never reaches a request."""

import psycopg
import pytest
from sqlalchemy import text

from mpcbench_api.postgres import pooling
from mpcbench_api.postgres.database import connect


@pytest.mark.parametrize("trusted_seconds", [0, 3600], ids=["rested", "just used"])
def test_only_a_dead_connection_is_replaced(database_url, monkeypatch, trusted_seconds):
    def backend():
        with database.connect() as connection:
            return connection.scalar(text("SELECT pg_backend_pid()"))

    monkeypatch.setattr(pooling, "_TRUSTED_SECONDS", trusted_seconds)
    database = connect(database_url, 1)
    first = backend()
    assert backend() == first
    with psycopg.connect(database_url) as other:
        assert other.execute("SELECT pg_terminate_backend(%s, 60000)", [first]).fetchone()[0]
    assert backend() != first
    database.dispose()
