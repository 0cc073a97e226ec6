"""Lends jobs to agents, and takes them back from agents that fail or fall silent."""

from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException

from mpcbench.protocol.agents import Assignment, Fault
from mpcbench.protocol.submissions import JobState, LeaseOutcome
from mpcbench_api import jobs
from mpcbench_api.database import from_now
from mpcbench_api.problems import conflict, forbidden, require
from mpcbench_api.routing import Worker, waiting_queues
from mpcbench_api.settings import Settings
from mpcbench_api.submissions import board_time_spent
from mpcbench_api.tables import AgentRow, JobRow, LeaseRow, TokenRow
from mpcbench_api.tickets import Tickets

_BOARD_WAIT_SECONDS = 600


def note_alive(session: Session, settings: Settings, agent_id: int) -> None:
    # Idle agents ask often, and a write each time would be most of the database's work.
    stale = AgentRow.last_seen_at < from_now(-settings.lease_seconds / 10)
    noting = update(AgentRow).where(AgentRow.id == agent_id, stale).values(last_seen_at=func.now())
    session.execute(noting, execution_options={"synchronize_session": False})


def claim(session: Session, settings: Settings, agent: AgentRow) -> Assignment | None:
    note_alive(session, settings, agent.id)
    if agent.quarantine:
        return None
    worker = Worker.of(agent, online=True)
    waiting = waiting_queues(session, worker.capabilities.target)
    queues = [needs.queue_name for needs in waiting if worker.suits(needs)]
    job_id = Tickets(session).draw(queues) if queues else None
    if job_id is None:
        return None
    job = session.get(JobRow, job_id, with_for_update={"key_share": True, "skip_locked": True})
    if job is None:
        # Whoever holds the job may be waiting for its ticket, so waiting here would deadlock.
        session.rollback()
        return None
    if reason := board_time_spent(session, settings, job.submission.token, [job]):
        jobs.requeue(session, job, _BOARD_WAIT_SECONDS)
        job.stage = reason
        return None
    job.state, job.testbed_name, job.stage = JobState.RUNNING, agent.testbed_name, None
    job.attempt_count += 1
    lease = LeaseRow(job_id=job.id, agent_id=agent.id, expires_at=from_now(settings.lease_seconds))
    session.add(lease)
    session.flush()
    return Assignment(
        lease=lease.id,
        lease_seconds=settings.lease_seconds,
        job_id=job.id,
        spec=job.subject["spec"],
        set_fingerprint=job.subject["set_fingerprint"],
        snapshot=job.snapshot_digest,
        built_in=job.snapshot.built_in,
        options=job.options,
    )


def lock_lease(session: Session, token: TokenRow, lease_id: UUID) -> LeaseRow:
    """The caller's own lease as it stands, with its job locked."""
    its_job = select(LeaseRow.job_id).where(LeaseRow.id == lease_id).scalar_subquery()
    jobs.lock_jobs(session, JobRow.id == its_job)
    lease = require(session, LeaseRow, lease_id, "lease")
    if lease.agent.token_id != token.id:
        raise forbidden("an agent can report only on a job that it holds")
    return lease


def _lost(lease: LeaseRow) -> HTTPException:
    if lease.job.state == JobState.CANCELLED:
        return conflict(f"job {lease.job_id} has been cancelled")
    return conflict(f"the lease on job {lease.job_id} has ended ({lease.outcome})")


def renew(session: Session, settings: Settings, lease: LeaseRow, stage: str | None) -> None:
    if lease.outcome is not None:
        raise _lost(lease)
    lease.expires_at = from_now(settings.lease_seconds)
    lease.job.stage = stage
    note_alive(session, settings, lease.agent_id)


def require_right_to_report(lease: LeaseRow) -> None:
    """A late result is as good as any, so long as the job has gone to no one else."""
    unclaimed = lease.job.state in (JobState.QUEUED, JobState.FAILED)
    if lease.outcome is not None and not (lease.outcome == "expired" and unclaimed):
        raise _lost(lease)


def end(lease: LeaseRow, outcome: LeaseOutcome, detail: str | None = None) -> None:
    lease.outcome, lease.detail, lease.ended_at = outcome, detail, func.now()


def hand_back(session: Session, settings: Settings, lease: LeaseRow, fault: Fault) -> None:
    """Saying it twice, or after the lease has ended, changes nothing."""
    if lease.outcome is not None:
        return
    if fault.counts:
        _fail_attempt(session, settings, lease, "fault", fault.detail)
    else:
        end(lease, "released", fault.detail)
        lease.job.attempt_count -= 1
        jobs.requeue(session, lease.job, 0)


def _fail_attempt(
    session: Session, settings: Settings, lease: LeaseRow, outcome: LeaseOutcome, detail: str
) -> None:
    job = lease.job
    end(lease, outcome, detail)
    job.fault = f"{lease.agent.testbed_name}: {detail}"
    if job.attempt_count >= settings.max_attempts:
        jobs.finish(session, job, JobState.FAILED)
    else:
        jobs.requeue(session, job, settings.retry_seconds * 2 ** min(job.attempt_count - 1, 8))


def reap(session: Session, settings: Settings) -> None:
    lapsed = select(LeaseRow).where(LeaseRow.outcome.is_(None), LeaseRow.expires_at < func.now())
    their_jobs = select(JobRow).where(JobRow.id.in_(lapsed.with_only_columns(LeaseRow.job_id)))
    for job in session.scalars(their_jobs.with_for_update(key_share=True, skip_locked=True)).all():
        # Read again under the lock: a heartbeat or a result may have come meanwhile.
        lease = session.scalar(lapsed.where(LeaseRow.job_id == job.id))
        if lease is not None:
            _fail_attempt(session, settings, lease, "expired", "the agent fell silent")
