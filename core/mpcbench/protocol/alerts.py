"""Changes that nightly runs find, the alerts that group them, bisections and webhooks."""

from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime, Field

from mpcbench.documents import Document, Line, StrictDocument
from mpcbench.protocol.common import Label

Direction = Literal["worse", "better"]
Confirmation = Literal["pending", "confirmed", "refuted", "inconclusive"]


class AlertState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    ACCEPTED = "accepted"
    """The new level is the baseline."""
    RESOLVED = "resolved"


class Cause(StrEnum):
    CODE = "code"
    COMPILER = "compiler"
    FLAGS = "flags"
    TESTBED = "testbed"
    """Another machine, board, counter or cycle model."""
    ENVIRONMENT = "environment"
    """The same code, built in the same way, behaves differently on the same testbed."""


class Subject(Document):
    spec: str
    implementation: str | None
    target: str
    testbed: str | None


class Change(Document):
    figure: str
    """Such as `sign.median`, `sign.instructions`, `verify.stack_bytes` or `status`."""
    label: str
    """The figure in words."""
    unit: str | None
    """A counter, `instructions` or `bytes`. None where `before` and `after` are words."""
    repeatable: bool
    """False for a host's timings."""
    before: float | str
    after: float | str
    change: float | None
    """A signed fraction, and more is worse. None for words, and for a rise from zero."""
    interval: tuple[float, float] | None = None
    """A 95% confidence interval of `change`, where it comes from interleaved rounds."""


class AlertFinding(Change, Subject):
    id: int
    alert_id: int
    run_id: int
    """The run that found it. A step in a host's timings began some nights earlier."""
    direction: Direction
    series_id: int | None
    before_result_id: int | None
    after_result_id: int | None
    """The first point at the new level."""
    confirmation: Confirmation | None
    """Of a step in a host's timings, by running the old and the new snapshot in turn."""
    confirmed_change: float | None
    recovered: bool
    """Whether the figure has gone back."""


class Commit(Document):
    commit: str
    subject: str


class BisectionCommit(Commit):
    verdict: Literal["good", "bad", "skipped", "testing"] | None = None
    change: float | None = None
    """Against the first of its bisection's commits."""
    detail: str | None = None


class Contribution(Commit):
    change: float
    """What it adds to the commit before it, as a signed fraction."""
    share: float
    """Of the whole change, on a logarithmic scale so that the shares of all commits add up to 1."""
    among: int
    """More than 1 if it cannot be told apart from commits before it: then this is their number."""


class Bisection(Subject):
    id: int
    alert_id: int
    figure: str
    label: str
    state: Literal[
        "waiting", "running", "found", "ambiguous", "gradual", "not-reproduced", "failed"
    ]
    """`ambiguous`: some of the suspects do not build. `gradual`: they share the change."""
    detail: str | None
    commits: list[BisectionCommit]
    """From the last good to the first bad, or those of the merged branch that is at fault."""
    suspects: list[Commit]
    """Those that may still be the culprit."""
    culprit: Commit | None
    culprit_change: float | None
    """What the culprit does by itself, if that is not the whole change."""
    contributions: list[Contribution]
    """Each commit that moves the figure, oldest first, if there are several."""
    created_at: AwareDatetime
    finished_at: AwareDatetime | None


class Alert(Document):
    id: int
    revision: str
    """Changes with its state, its muting and its findings."""
    schedule_id: int
    schedule: str
    run_id: int
    state: AlertState
    direction: Direction
    """An improvement is accepted from the start."""
    cause: Cause
    cause_detail: str
    title: str
    change: float | None
    """That of its worst finding, which the title names."""
    finding_count: int
    confirming: bool
    """All its findings await confirmation, so no one has been told yet."""
    good_commit: str | None
    bad_commit: str | None
    culprit: Commit | None
    """If it does not make the whole change, the title gives its part."""
    muted_until: AwareDatetime | None
    """None unless it is muted now."""
    created_at: AwareDatetime


class AlertEvent(Document):
    text: str
    admin: str | None
    """The name of the token that did it, or None for the service."""
    created_at: AwareDatetime


class AlertDetail(Alert):
    findings: list[AlertFinding]
    """The worst first."""
    bisection: Bisection | None
    events: list[AlertEvent]


class Triage(StrictDocument):
    """What is left out stays as it is."""

    state: AlertState | None = None
    mute_days: float | None = Field(None, ge=0, le=3650, allow_inf_nan=False)
    """Silences it, and new alerts about the same figures. Zero ends that."""
    note: Line | None = None
    revision: Label | None = None
    """That of the alert as its author saw it. The request is refused if it has changed since."""


class Marker(Document):
    """Something that happened between a point of a series and the one before."""

    result_id: int
    kind: Literal["step", "compiler", "flags", "testbed"]
    text: str
    figure: str | None = None
    change: float | None = None
    alert_id: int | None = None
    alert_state: AlertState | None = None


Topic = Literal["alerts", "runs"]


class WebhookRequest(StrictDocument):
    name: Label
    url: Line
    format: Literal["json", "slack"] = "json"
    topics: list[Topic] = Field(["alerts"], min_length=1, max_length=2)
    """`alerts` includes runs in which something could not be measured; `runs` is every run."""


class Delivery(Document):
    id: int
    event: str
    state: Literal["waiting", "delivered", "failed"]
    attempts: int
    problem: str | None
    created_at: AwareDatetime


class Webhook(WebhookRequest):
    """`url` shows only the scheme and the host, since the rest is often the secret."""

    id: int
    last_delivery: Delivery | None
