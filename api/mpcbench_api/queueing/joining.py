"""A job for work that is already waiting joins that job, and has no entry in the queue."""

import json
from collections.abc import Collection, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from mpcbench.protocol.submissions import UNFINISHED_STATES, JobState
from mpcbench_api.postgres.schema import SET_OF_JOB, JobRow, SubmissionRow
from mpcbench_api.queueing.planning import Plan
from mpcbench_api.queueing.queue import Queue


def _work(job: JobRow) -> str:
    """The queue's name stands for the kind, snapshot, testbed and implementations."""
    parts = job.queue_name, job.subject["set_fingerprint"], job.options, job.kind_options
    return json.dumps([*parts, job.in_series], sort_keys=True)


def _joinable(lane: str, fingerprints: Collection[str]) -> Select[JobRow]:
    return (
        select(JobRow)
        .join(SubmissionRow)
        .where(SubmissionRow.lane == lane, SubmissionRow.tracked_ref.is_(None))
        .where(JobRow.state.in_(UNFINISHED_STATES), JobRow.queue_entry_id.is_not(None))
        .where(SET_OF_JOB.in_(fingerprints))
        # One that is held back for its own submitter's sake must not hold up another's.
        .where((JobRow.state == JobState.RUNNING) | JobRow.stage.is_(None))
        .order_by(JobRow.id)
    )


def find_waiting(session: Session, lane: str, plans: Sequence[Plan]) -> list[JobRow | None]:
    """For each plan, the job that is to do the same work. Nothing is locked or changed."""
    candidates = session.scalars(_joinable(lane, {plan.subject.set_fingerprint for plan in plans}))
    waiting = {_work(job): job for job in reversed(candidates.all())}
    return [None if plan.reused else waiting.get(_work(plan.job())) for plan in plans]


def join_waiting(session: Session, submission: SubmissionRow, jobs: Sequence[JobRow]) -> None:
    """The jobs have their priorities, and no entries yet."""
    candidates = session.scalars(
        _joinable(submission.lane, {job.subject["set_fingerprint"] for job in jobs})
        .with_for_update(of=JobRow, key_share=True)
        .execution_options(populate_existing=True)
    ).all()
    waiting = {_work(job): job for job in reversed(candidates)}
    queue = Queue(session)
    for job in jobs:
        if (joined := waiting.get(_work(job))) is None:
            continue
        job.joined_job_id = joined.id
        # Joining the end of someone's long sweep must not cost a job its own turn.
        untried = joined.state == JobState.QUEUED and not joined.attempt_count
        if untried and joined.priority < job.priority:
            assert joined.queue_entry_id is not None
            queue.remove(joined.queue_entry_id)
            joined.priority = job.priority
            queue.add([joined])


def hand_over(session: Session, joiners: Sequence[JobRow]) -> None:
    """The job that they joined has ended with no result, so the most urgent takes its place."""
    first = max(joiners, key=lambda job: job.priority)
    for job in joiners:
        job.joined_job_id = None if job is first else first.id
    Queue(session).add([first])
    session.flush()
