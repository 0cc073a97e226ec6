"""A real cluster, a running service and real agents, for any test folder.

The server's packages are imported only by the tests that use these, to keep the others quick.
"""

import uuid
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """With a database named `prepared`: migrated, and holding what a first start loads."""
    from sqlalchemy.orm import Session

    from mpcbench_api.imports.papers import load_published_figures
    from mpcbench_api.postgres.cluster import Cluster
    from mpcbench_api.postgres.database import connect, migrate
    from mpcbench_api.snapshots import register_built_in_engines

    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.create_database("prepared")
        database = connect(running.url("prepared"), 1)
        migrate(database)
        with Session(database) as session, session.begin():
            register_built_in_engines(session)
            load_published_figures(session)
        database.dispose()
        yield running


@pytest.fixture
def database_url(cluster):
    """A database of the test's own."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    cluster.create_database(name, template="prepared")
    yield cluster.url(name)
    with psycopg.connect(cluster.url(), autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def start_service(database_url, tmp_path):
    """Starts an API in this process, with the given settings. Several share one database."""
    from service_clients import ServiceUnderTest

    from mpcbench_api.service import run_service
    from mpcbench_api.settings import Settings

    with ExitStack() as stack:

        def start(**settings):
            chosen = Settings(database_url=database_url, **{"retry_seconds": 0.001, **settings})
            running = stack.enter_context(run_service(chosen, tmp_path, "127.0.0.1", 0))
            secret = (tmp_path / "admin-token").read_text().strip()
            return ServiceUnderTest(running, secret, stack)

        yield start


@pytest.fixture
def service(start_service):
    return start_service()


@pytest.fixture
def spawn(tmp_path):
    """Starts a command that keeps running, such as `serve` or `agent`, and stops it afterwards."""
    from service_processes import Command

    with ExitStack() as stack:
        yield lambda *arguments, env=None: stack.enter_context(Command(tmp_path, arguments, env))


@pytest.fixture
def start_lab(start_service, tmp_path):
    """A service with a git repository, a scheduler to step by hand, and scripted agents."""
    from scripted_lab import ScriptedLab

    return lambda **settings: ScriptedLab(start_service, tmp_path / "git", **settings)
