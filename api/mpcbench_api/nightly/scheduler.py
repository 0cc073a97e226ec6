"""Moves runs, confirmations, bisections, comparisons and deliveries along.

All state is in the database, and each piece of work is one transaction that locks its row. So any
number of schedulers can share the work, and one that is killed leaves nothing half done.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Engine, and_, func, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from mpcbench import pulse
from mpcbench_api.nightly import bisection, confirmation, ref_comparisons, runs, webhooks
from mpcbench_api.nightly.schedules import add_due_runs
from mpcbench_api.nightly.tables import BisectionRow, FindingRow, RefComparisonRow, RunRow
from mpcbench_api.postgres.database import connect, first_line
from mpcbench_api.settings import Settings

logger = logging.getLogger(__name__)
_TICK_SECONDS = 1
_REST_SECONDS = 30
_STOP_SECONDS = 5
_LONGEST_OUTAGE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class _Duty:
    table: type[RunRow | FindingRow | BisectionRow | RefComparisonRow]
    due: ColumnElement[bool]
    step: Callable[[Session, Settings, Any], None]


_DUTIES = (
    _Duty(RunRow, RunRow.state == "running", runs.advance),
    _Duty(RunRow, and_(RunRow.state == "waiting", RunRow.not_before <= func.now()), runs.start),
    _Duty(FindingRow, FindingRow.confirmation == "pending", confirmation.confirm),
    _Duty(BisectionRow, BisectionRow.state.in_(("waiting", "running")), bisection.advance),
    _Duty(
        RefComparisonRow,
        RefComparisonRow.state.in_(ref_comparisons.UNFINISHED),
        ref_comparisons.advance,
    ),
)


@dataclass
class Scheduler:
    database: Engine
    settings: Settings
    _resting: dict[str, float] = field(default_factory=dict)
    _lenient_until: float = 0

    def note_outage(self) -> None:
        """After one, every agent seems to have been away for as long as it lasted."""
        self._lenient_until = time.monotonic() + self.settings.lease_seconds

    def _attempt(self, name: str, work: Callable[[Session], object]) -> bool:
        """Work that breaks is logged and left for a while, so that it holds up no other."""
        if self._resting.get(name, 0) > time.monotonic():
            return False
        try:
            with Session(self.database) as session, session.begin():
                return bool(work(session))
        except OperationalError:
            raise
        except Exception:
            logger.exception("the scheduler failed at %s", name)
            self._resting[name] = time.monotonic() + _REST_SECONDS
            return False

    def _step(self, duty: _Duty, key: int, session: Session) -> None:
        query = select(duty.table).where(duty.table.id == key, duty.due)
        if row := session.scalar(query.with_for_update(key_share=True, skip_locked=True)):
            lenient = time.monotonic() < self._lenient_until
            patience = {"absence_seconds": _LONGEST_OUTAGE_SECONDS} if lenient else {}
            duty.step(session, self.settings.model_copy(update=patience), row)

    def _due(self, duty: _Duty) -> Sequence[int]:
        with Session(self.database) as session:
            return session.scalars(select(duty.table.id).where(duty.due).order_by("id")).all()

    def tick(self) -> None:
        self._attempt("the schedules", partial(add_due_runs, settings=self.settings))
        for duty in _DUTIES:
            for key in self._due(duty):
                self._attempt(f"{duty.table.__tablename__} {key}", partial(self._step, duty, key))
        pulse.beat()

    def deliver(self) -> None:
        while self._attempt("a delivery", partial(webhooks.deliver_next, settings=self.settings)):
            pass


def _repeat(scheduler: Scheduler, work: Callable[[], None], stopping: threading.Event) -> None:
    reachable = True
    while not stopping.wait(_TICK_SECONDS):
        try:
            work()
        except OperationalError as error:
            if reachable:
                logger.warning("the scheduler waits for the database: %s", first_line(error))
            reachable = False
            scheduler.note_outage()
        else:
            reachable = True


@contextmanager
def scheduling(settings: Settings) -> Iterator[None]:
    """Deliveries have a thread of their own, so that a slow webhook delays no run."""
    assert settings.database_url is not None
    scheduler, stopping = Scheduler(connect(settings.database_url, 2), settings), threading.Event()
    scheduler.note_outage()
    threads = [
        threading.Thread(target=_repeat, args=(scheduler, work, stopping), daemon=True)
        for work in (scheduler.tick, scheduler.deliver)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        # Long work is abandoned: its transaction rolls back, and the next start does it again.
        for thread in threads:
            thread.join(_STOP_SECONDS)
        scheduler.database.dispose()
