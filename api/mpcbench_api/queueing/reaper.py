"""Returns the jobs of silent agents to the queue. Any number of API processes may each run one."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine, func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from mpcbench_api.postgres.database import first_line
from mpcbench_api.queueing.leases import reap
from mpcbench_api.settings import Settings

logger = logging.getLogger(__name__)


def _patrol(database: Engine, settings: Settings, stopping: threading.Event) -> None:
    # After an outage every lease looks stale, so agents first get one lease time to be heard.
    up_since = time.monotonic()
    database_age = select(func.extract("epoch", func.now() - func.pg_postmaster_start_time()))
    while not stopping.wait(settings.lease_seconds / 6):
        try:
            with Session(database) as session, session.begin():
                age = session.execute(database_age).scalar_one()
                if min(age, time.monotonic() - up_since) > settings.lease_seconds:
                    reap(session, settings)
        except SQLAlchemyError as error:
            logger.warning("cannot look for lapsed leases: %s", first_line(error))
            up_since = time.monotonic()


@contextmanager
def reaping(database: Engine, settings: Settings) -> Iterator[None]:
    stopping = threading.Event()
    thread = threading.Thread(target=_patrol, args=(database, settings, stopping), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
