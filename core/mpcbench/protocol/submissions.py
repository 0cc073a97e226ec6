"""Submissions and the jobs that they become."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AwareDatetime, Base64Bytes, Field

from mpcbench.documents import Digest, Document, Finding, Line, Name, StrictDocument
from mpcbench.protocol.common import Label
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench.results.tasks import Task
from mpcbench.sets.description import SetDescription


class Lane(StrEnum):
    INTERACTIVE = "interactive"
    NIGHTLY = "nightly"
    """Runs only while no interactive job waits for the same agent."""


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    """It has a result or an assessment, whatever its status."""
    FAILED = "failed"
    """Every attempt met a fault of the lab, so there is no result."""
    CANCELLED = "cancelled"


UNFINISHED_STATES = (JobState.QUEUED, JobState.RUNNING)


class SetFile(StrictDocument):
    name: Label
    content: Annotated[Base64Bytes, Field(json_schema_extra={"format": "byte"})]
    """TOML, YAML, JSON or CSV, in base64 so that its encoding is left to the server."""


class SubmissionRequest(StrictDocument):
    name: Label | None = None
    specs: list[Line] = []
    """Each may be a sweep: `N=16,32,64`, `tau=28..40`, `M=auto`."""
    file: SetFile | None = None
    options: RunOptions = RunOptions()
    testbed: Name | None = None
    """By default any testbed of the target."""
    snapshot: Digest | None = None
    """By default each engine's current one. Points of another stay out of comparisons."""
    lane: Lane = Lane.INTERACTIVE
    again: bool = False
    """Measure even what has been measured in the same series on the same snapshot."""


class PlannedJob(SetDescription):
    reused_result_id: int | None
    joined_job_id: int | None = None
    """A job that is waiting or running, and whose result it would take."""
    blocked: str | None
    """Why no agent could take it now."""


class SubmissionPreview(Document):
    job_count: int
    """The jobs that would be queued; reused and joining sets add none."""
    reused_count: int
    joined_count: int = 0
    sets: list[PlannedJob]
    skipped: list[Finding]
    """Combinations within a sweep that make no set."""


class Progress(Document):
    total: int
    queued: int
    running: int
    done: int
    failed: int
    cancelled: int

    @property
    def unfinished(self) -> int:
        return self.queued + self.running


class Submission(Document):
    id: int
    name: str
    submitter: str | None
    """The token's name, or None for the service itself."""
    submitter_id: int | None = None
    """That token's id. Only it and admins can cancel or retry the submission."""
    lane: Lane
    created_at: AwareDatetime
    progress: Progress
    unsuccessful: dict[Status, int] = {}
    """How many of the jobs that are done ended in each status but `ok`."""


class NewSubmission(Submission):
    skipped: list[Finding]
    """Combinations within a sweep that make no set."""


class RetriedSubmission(Submission):
    retried: int
    """How many failed or cancelled jobs were queued again."""


class Job(Task, SetDescription):
    id: int
    submission_id: int
    state: JobState
    snapshot: str
    testbed: str | None
    """Where it runs or ran, or else where it was asked to run."""
    testbed_title: str | None = None
    """That testbed in plain words, once an agent has announced it."""
    stage: str | None
    """What the agent is doing, while it runs."""
    blocked: str | None
    """Why no agent can take it, while it is queued."""
    fault: str | None
    """The last fault of the lab that it met."""
    attempt_count: int
    result_id: int | None
    """Only a measurement has one. The report of any other kind bears the id of its job."""
    result_status: Status | None
    reused: bool
    joined_job_id: int | None = None
    """The unfinished job for the same work, whose result it is waiting for."""
    created_at: AwareDatetime
    finished_at: AwareDatetime | None


LeaseOutcome = Literal["result", "fault", "expired", "released", "cancelled"]


class Attempt(Document):
    agent: str
    testbed: str
    started_at: AwareDatetime
    ended_at: AwareDatetime | None
    outcome: LeaseOutcome | None
    detail: str | None


class JobDetail(Job):
    attempts: list[Attempt]
