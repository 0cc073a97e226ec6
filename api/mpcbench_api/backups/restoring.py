"""Puts a backup into a database, in one transaction."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import IO

import psycopg

from mpcbench.errors import InputError, MpcbenchError
from mpcbench_api.backups.backup_folder import BackupFolder, Occasion
from mpcbench_api.backups.programs import Programs, failure
from mpcbench_api.postgres.database import known_revisions
from mpcbench_api.postgres.waiting import holds_within

_MAGIC = b"PGDMP"
_LEAVE_SECONDS = 3
_SCHEMAS = """
    SELECT quote_ident(nspname) FROM pg_namespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'"""
_TABLES = f"SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text IN ({_SCHEMAS})"
_OTHER_CLIENTS = """
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user
        AND backend_type = 'client backend' AND pid <> pg_backend_pid()"""
# Links and webhooks' receivers remember ids, so none may come to mean something else. An empty
# database does not know which messages were sent, but their ids cannot have outrun the clock.
_NOTE_IDS = """
    CREATE TEMPORARY TABLE issued AS
    SELECT schemaname, sequencename, last_value AS id FROM pg_sequences
    UNION ALL SELECT 'public', 'deliveries_id_seq', extract(epoch FROM now())::bigint;"""
_SKIP_IDS = """
    SELECT setval(format('%I.%I', schemaname, sequencename), max(id))
    FROM pg_sequences JOIN pg_temp.issued USING (schemaname, sequencename)
    WHERE id > coalesce(last_value, 0) GROUP BY schemaname, sequencename;"""


def restore(url: str, archive: IO[bytes], backups: BackupFolder, *, replace: bool) -> Path | None:
    """Gives the backup of what was replaced. `archive` is an unbuffered file on disk."""
    programs = Programs(url)
    _check_archive(programs, archive)
    with programs.connect() as connection:
        tables = {name for (name,) in connection.execute(_TABLES)}
        if not tables:
            _load(programs, archive, "")
            return None
        name = connection.info.dbname
        if "queue_migrations" not in tables:
            raise InputError(f"the database {name} holds other tables; restore into an empty one")
        if not replace:
            raise InputError(
                f"the database {name} is not empty; --replace backs it up and then replaces it"
            )
        _require_unused(connection)
        schemas = ", ".join(schema for (schema,) in connection.execute(_SCHEMAS))
    replaced = backups.take(url, Occasion.BEFORE_RESTORE)
    _load(programs, archive, f"DROP SCHEMA {schemas} CASCADE; CREATE SCHEMA public;")
    return replaced


def _check_archive(programs: Programs, archive: IO[bytes]) -> None:
    archive.seek(0)
    if archive.read(len(_MAGIC)) != _MAGIC:
        raise InputError("that file is not a backup; `mpcbench backup list` shows those there are")
    archive.seek(0)
    options = ("--data-only", "--table=alembic_version", "--file=-")
    try:
        script = programs.run("pg_restore", *options, stdin=archive).decode(errors="replace")
    except MpcbenchError as error:
        raise MpcbenchError(f"the backup cannot be read: {error}") from error
    revision = re.search(r"^COPY \S*alembic_version .*\n(\w+)$", script, re.MULTILINE)
    if revision is None:
        raise InputError("that file is the backup of another program's database")
    if revision[1] not in known_revisions():
        raise MpcbenchError("the backup was written by a newer mpcbench; upgrade this one")


def _require_unused(connection: psycopg.Connection) -> None:
    # A service that has only just stopped takes a moment to disappear.
    if not holds_within(_LEAVE_SECONDS, lambda: not connection.execute(_OTHER_CLIENTS).rowcount):
        raise MpcbenchError("the database is in use; stop `serve` and `scheduler` first")


def _load(programs: Programs, archive: IO[bytes], clearing: str) -> None:
    """pg_restore alone could not drop what a later release has added in the same transaction.

    So its script goes through psql, and COMMIT follows only if all of it could be read.
    """
    archive.seek(0)
    options = (programs.database_option, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
    with tempfile.TemporaryFile() as complaints:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": complaints}
        unread = None
        with programs.start("psql", *options, bufsize=0, **streams) as psql:
            assert psql.stdin is not None
            try:
                opening = f"SET client_min_messages = error; BEGIN; {_NOTE_IDS} {clearing}\n"
                psql.stdin.write(opening.encode())
                # Roles belong to a server, and this may be another.
                portable = ("--no-owner", "--no-acl", "--no-tablespaces", "--file=-")
                programs.run("pg_restore", *portable, stdin=archive, stdout=psql.stdin)
                psql.stdin.write(f"{_SKIP_IDS} ANALYZE; COMMIT;\n".encode())
            except MpcbenchError as error:
                unread = error
            except BrokenPipeError:
                pass
        complaints.seek(0)
        said = complaints.read()
    if unread or psql.returncode:
        # Whichever of the two fails takes the other with it.
        damaged = unread and not re.search("killed|write", str(unread))
        raise MpcbenchError(f"nothing was restored: {unread if damaged else failure('psql', said)}")
