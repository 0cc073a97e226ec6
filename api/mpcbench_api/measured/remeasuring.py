"""Measures again, later and at the service's own cost, what did not settle."""

from datetime import UTC, timedelta

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session, aliased

from mpcbench.protocol.submissions import UNFINISHED_STATES, Lane
from mpcbench.results.measurement import Measurement
from mpcbench_api.postgres.schema import JobRow, ResultRow
from mpcbench_api.queueing.leases import HeldJob
from mpcbench_api.queueing.planning import Plan
from mpcbench_api.queueing.queue import Queue
from mpcbench_api.queueing.submissions import Heading, jobs_of, submit
from mpcbench_api.settings import Settings

DELAYS = [timedelta(minutes=minutes) for minutes in (5, 30, 180)]
"""Before each further try. Whatever disturbed the machine gets ever longer to end."""


def _is_in_hand(session: Session, result: ResultRow) -> bool:
    """The same code is to be measured again already, or a settled figure of it is shown."""
    shown = session.get_one(ResultRow, result.series.latest_result_id)
    if not (shown.document["conditions"] or {}).get("disturbances"):
        return True
    first = aliased(ResultRow)
    waiting = exists().where(
        JobRow.state.in_(UNFINISHED_STATES),
        JobRow.repeats_job_id == first.job_id,
        first.series_id == result.series_id,
        first.snapshot_digest == result.snapshot_digest,
    )
    return session.execute(select(waiting)).scalar_one()


def remeasure_if_unsettled(
    session: Session, settings: Settings, held: HeldJob, seen: Measurement, result_id: int
) -> None:
    if not (seen.operations and seen.conditions and seen.conditions.disturbances):
        return
    result = session.get_one(ResultRow, result_id)
    repeats = select(func.count()).where(JobRow.repeats_job_id == held.first_job_id)
    tries = session.execute(repeats).scalar_one()
    if not result.in_series or tries >= len(DELAYS) or _is_in_hand(session, result):
        return
    # On the same testbed and built alike, so that it extends the same series.
    only = {seen.implementation: held.needs.implementations[seen.implementation]}
    same = {"toolchain": seen.toolchain_under(held.options)}
    place = {"testbed": held.testbed.name, "implementations": only}
    needs = held.needs.model_copy(update=same | place)
    options = held.options.model_copy(update=same | {"implementation": seen.implementation})
    name = f"Result {result_id} did not settle: try {tries + 2} of {len(DELAYS) + 1}"
    heading = Heading(name, None, Lane.NIGHTLY, held.tracked_ref)
    plan = Plan(held.subject, options, needs, in_series=True, commit=held.commit)
    [job_id] = jobs_of(session, submit(session, settings, heading, [plan]).id)
    job, due = session.get_one(JobRow, job_id), (held.now + DELAYS[tries]).astimezone(UTC)
    job.repeats_job_id = held.first_job_id
    job.stage = f"result {result_id} did not settle, so this waits until {due:%Y-%m-%d %H:%M} UTC"
    Queue(session).postpone(job, due)
    session.flush()
