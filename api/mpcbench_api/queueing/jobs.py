"""A job's life in the queue. Whoever changes a job locks its row first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, exists, func, select, text, update
from sqlalchemy.orm import Session

from mpcbench.comparison.rankings import plain_title
from mpcbench.protocol.submissions import UNFINISHED_STATES, Job, JobState, Lane
from mpcbench_api.postgres.schema import (
    AgentRow,
    JobRow,
    Json,
    LeaseRow,
    QueueRow,
    ResultRow,
    SubmissionRow,
    TestbedRow,
)
from mpcbench_api.queueing import joining
from mpcbench_api.queueing.queue import Queue
from mpcbench_api.queueing.routing import Fleet, Needs, waiting_queues
from mpcbench_api.settings import Settings

# Priorities count down from these, and Procrastinate's are 32-bit.
_FIRST_PRIORITY = {Lane.INTERACTIVE: 2**31 - 1, Lane.NIGHTLY: -1}
RETRIABLE = (JobState.FAILED, JobState.CANCELLED)
# Every job passes this, and building a statement costs more than running it.
_FINISH = text("""
    UPDATE jobs SET state = :state, stage = NULL, queue_entry_id = NULL, finished_at = now(),
        result_id = :result, testbed_name = coalesce(:testbed, jobs.testbed_name),
        joined_job_id = NULL
    FROM jobs AS before WHERE jobs.id = :job AND before.id = :job
    RETURNING before.queue_entry_id, EXISTS (SELECT FROM jobs WHERE joined_job_id = :job)""")


def enqueue(
    session: Session, fleet: Fleet, submission: SubmissionRow, jobs: Sequence[JobRow]
) -> None:
    by_target = defaultdict(list)
    for job in jobs:
        by_target[job.options["target"]].append(job)
    priorities = {target: _next_turn(session, fleet, submission, target) for target in by_target}
    for target, group in by_target.items():
        for position, job in enumerate(group):
            job.priority = priorities[target] - position
            job.state, job.attempt_count = JobState.QUEUED, 0
            job.fault = job.finished_at = job.testbed_name = None
    session.add_all(jobs)
    session.flush()
    if submission.reuses:
        joining.join_waiting(session, submission, jobs)
    if unjoined := [job for job in jobs if job.joined_job_id is None]:
        Queue(session).add(unjoined)
    session.flush()


def _next_turn(session: Session, fleet: Fleet, submission: SubmissionRow, target: str) -> int:
    """Start-time fair queueing: a submitter's jobs take successive turns, from the one now being
    served or from the end of their own. Submitters thus alternate, however much each has queued."""
    queues = waiting_queues(session, target)
    # Jobs that no one can take would hold the current turn back for ever.
    moving = [needs for needs in queues if fleet.blocked(needs) is None] or queues
    front, own_last = session.execute(
        select(
            func.max(JobRow.priority),
            func.min(JobRow.priority).filter(
                SubmissionRow.token_id.is_not_distinct_from(submission.token_id)
            ),
        )
        .join(SubmissionRow)
        .where(JobRow.state == JobState.QUEUED, SubmissionRow.lane == submission.lane)
        .where(JobRow.queue_name.in_([needs.queue_name for needs in moving]))
    ).one()
    if own_last is not None:
        return own_last - 1
    return _FIRST_PRIORITY[Lane(submission.lane)] if front is None else front


def lock_jobs(session: Session, *conditions: ColumnElement[bool]) -> Sequence[JobRow]:
    query = select(JobRow).where(*conditions).order_by(JobRow.id)
    locking = query.with_for_update(key_share=True).execution_options(populate_existing=True)
    return session.scalars(locking).all()


def finish(
    session: Session,
    job_id: int,
    state: JobState,
    *,
    testbed: str | None = None,
    result_id: int | None = None,
) -> None:
    """The end of every job, whatever its kind and however it went."""
    session.flush()
    ending = {"job": job_id, "state": state.value, "testbed": testbed, "result": result_id}
    entry_id, was_joined = session.connection().execute(_FINISH, ending).one()
    if entry_id is not None:
        Queue(session).remove(entry_id)
    if loaded := session.identity_map.get(session.identity_key(JobRow, job_id)):
        session.expire(loaded)
    if not (joiners := was_joined and lock_jobs(session, JobRow.joined_job_id == job_id)):
        return
    if result_id is None:
        joining.hand_over(session, joiners)
        return
    for joiner in joiners:
        joiner.reused = True
        finish(session, joiner.id, state, testbed=testbed, result_id=result_id)


def requeue(session: Session, job: JobRow, delay_seconds: float) -> None:
    now = session.execute(select(func.now())).scalar_one()
    Queue(session).put_back(job, now + timedelta(seconds=delay_seconds))
    job.state, job.stage, job.testbed_name = JobState.QUEUED, None, None


def cancel(session: Session, jobs: Iterable[JobRow]) -> None:
    """An agent that holds one of them learns of it at its next heartbeat."""
    unfinished = [job for job in jobs if job.state in UNFINISHED_STATES]
    session.execute(
        update(LeaseRow)
        .where(LeaseRow.job_id.in_([job.id for job in unfinished]), LeaseRow.outcome.is_(None))
        .values(outcome="cancelled", ended_at=func.now())
    )
    for job in unfinished:
        finish(session, job.id, JobState.CANCELLED)


def task_fields(kind: str, options: Json, kind_options: Json | None) -> Json:
    """The fields of a `Task`, from the columns of a job."""
    return {"kind": kind, "options": options} | ({kind: kind_options} if kind_options else {})


def _testbed_titles(session: Session, names: set[str | None]) -> dict[str | None, str]:
    """As the list of agents has them."""
    x86 = exists().where(
        AgentRow.testbed_name == TestbedRow.name,
        AgentRow.capabilities["architecture"].as_string() == "x86_64",
    )
    found = select(TestbedRow.name, TestbedRow.target, x86).where(TestbedRow.name.in_(names))
    return {name: plain_title(name, target, x86=on) for name, target, on in session.execute(found)}


def describe_jobs(session: Session, settings: Settings, rows: Sequence[JobRow]) -> list[Job]:
    queues = select(QueueRow.name, QueueRow.needs)
    queues = queues.where(QueueRow.name.in_({row.queue_name for row in rows}))
    needs = {name: Needs.model_validate(stored) for name, stored in session.execute(queues)}
    results = select(ResultRow.id, ResultRow.status, ResultRow.kind)
    results = results.where(ResultRow.id.in_({row.result_id for row in rows}))
    found = session.execute(results).all()
    statuses = {result.id: result.status for result in found}
    # An engine need not say in its manifest that it is an identification scheme.
    kinds = {result.id: result.kind for result in found}
    testbeds = {row.id: row.testbed_name or needs[row.queue_name].testbed for row in rows}
    titles = _testbed_titles(session, set(testbeds.values()))
    waiting = any(row.state == JobState.QUEUED for row in rows)
    fleet = Fleet(session, settings) if waiting else None
    return [
        Job(
            **row.subject,
            id=row.id,
            submission_id=row.submission_id,
            state=row.state,
            **task_fields(kinds.get(row.result_id, row.kind), row.options, row.kind_options),
            snapshot=row.snapshot_digest,
            testbed=testbeds[row.id],
            testbed_title=titles.get(testbeds[row.id]),
            stage=row.stage if row.state == JobState.RUNNING else None,
            blocked=(
                row.stage or fleet.blocked(needs[row.queue_name])
                if fleet and row.state == JobState.QUEUED
                else None
            ),
            fault=row.fault,
            attempt_count=row.attempt_count,
            result_id=row.result_id,
            result_status=statuses.get(row.result_id),
            reused=row.reused,
            joined_job_id=row.joined_job_id,
            created_at=row.created_at,
            finished_at=row.finished_at,
        )
        for row in rows
    ]
