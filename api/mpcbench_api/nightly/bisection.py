"""Searches the commits between an alert's last good and first bad night for the culprit."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import func
from sqlalchemy.orm import Session

from mpcbench.errors import InputError, MpcbenchError
from mpcbench.measurement import Status
from mpcbench.options import RunOptions
from mpcbench.protocol.alerts import BisectionCommit, Change
from mpcbench.protocol.submissions import Lane
from mpcbench_api.nightly import alerts, grouping
from mpcbench_api.nightly.backlog import review_backlog
from mpcbench_api.nightly.checkouts import check_out, repository_of
from mpcbench_api.nightly.figures import STATUS, UNAVAILABLE, in_words, is_worse
from mpcbench_api.nightly.schedules import terms_of
from mpcbench_api.nightly.tables import BisectionRow
from mpcbench_api.nightly.trials import (
    Outcome,
    Pairing,
    Trial,
    is_surely_slower,
    outcome_of,
    queue_trials,
)
from mpcbench_api.planning import Plan
from mpcbench_api.settings import Settings
from mpcbench_api.submissions import Heading

Verdict = Literal["good", "bad", "skipped"]
_MOST_COMMITS = 5000
_MOST_TRIALS = 60
_NOT_BUILT = (Status.BUILD_FAILED, UNAVAILABLE)


class Search(BaseModel):
    commits: list[BisectionCommit]
    trial: Trial | None = None
    trials: int = 0
    testing: int = 0
    snapshots: dict[str, int] = {}
    """The commit at which each was measured, so that others that hold it need no job."""

    def mark(self, at: int, **facts: object) -> None:
        self.commits[at] = self.commits[at].model_copy(update=facts)

    def next_commit(self) -> int | None:
        """First the bad end, which must differ today too. Then the middlemost that is untried."""
        if self.commits[-1].verdict is None:
            return len(self.commits) - 1
        good, bad = alerts.bounds(self.commits)
        untried = [at for at in range(good + 1, bad) if self.commits[at].verdict is None]
        return min(untried, key=lambda at: abs(2 * at - good - bad), default=None)


def judge(found: Change, outcome: Outcome, *, is_end: bool) -> tuple[Verdict, str]:
    """A commit is bad if it shows more than half of the change that was found."""
    status = outcome.changes[STATUS]
    if status.before != Status.OK:
        return "skipped", f"the good commit is now {status.before}"
    if found.figure == STATUS:
        if status.after in _NOT_BUILT and found.after not in _NOT_BUILT:
            return "skipped", str(status.after)
        return "good" if status.after == Status.OK else "bad", str(status.after)
    change = outcome.changes.get(found.figure)
    if change is None:
        return "skipped", f"no {found.label}" if status.after == Status.OK else str(status.after)
    if found.change is None or change.change is None:
        bad = change.before != change.after and is_worse(change) == is_worse(found)
    elif is_end and not change.repeatable and found.change > 0:
        bad = is_surely_slower(outcome, change, found.change / 2)
    else:
        bad = change.change / found.change > 0.5 and not outcome.same_binary
    return "bad" if bad else "good", in_words(change)


@dataclass
class _Bisector:
    session: Session
    settings: Settings
    row: BisectionRow
    search: Search

    def _plans(self, *places: int) -> list[Plan | None]:
        finding, terms = self.row.finding, terms_of(self.row.alert.schedule)
        job = finding.after.job or finding.before.job
        assert job is not None
        # The slow checks are repeated only where they are what changed.
        wanted = {"instructions": finding.figure.endswith(".instructions")}
        wanted["constant_time"] = finding.figure == "constant_time"
        options = RunOptions(**job.options | wanted)
        commits = [self.search.commits[at].commit for at in places]
        plans: list[Plan | None] = []
        for checkout in check_out(self.session, self.settings, terms, *commits):
            try:
                plans.append(checkout.plan(finding.after.spec, options, job.testbed_name)[0])
            except InputError:
                plans.append(None)
        return plans

    def _try(self, at: int) -> None:
        search, earlier = self.search, self.search.trial
        base, head = self._plans(0, at)
        if base is None:
            raise MpcbenchError("the good commit no longer offers the set")
        search.snapshots.setdefault(base.needs.snapshot, 0)
        twin = search.snapshots.setdefault(head.needs.snapshot, at) if head else at
        if twin != at:
            same = search.commits[twin]
            detail = f"the same sources as {same.commit:.12}"
            search.mark(at, verdict=same.verdict, change=same.change, detail=detail)
            return
        repeatable = alerts.change_of(self.row.finding).repeatable
        known = earlier.base if earlier and repeatable else None
        rounds = 1 if repeatable else self.settings.interleaved_rounds
        heading = Heading(f"Bisection of alert {self.row.alert_id}", None, Lane.NIGHTLY)
        pairing = Pairing(None if known else base, head, rounds)
        [trial] = queue_trials(self.session, self.settings, heading, [pairing])
        search.trial = trial.model_copy(update={"base": known or trial.base})
        search.testing, search.trials = at, search.trials + 1
        search.mark(at, verdict="testing")

    def _collect(self) -> bool:
        search = self.search
        assert search.trial is not None
        backlog = review_backlog(self.session, self.settings, search.trial.submission_id)
        self.row.detail = next(iter(backlog.blocked.values()), None)
        outcome = outcome_of(self.session, search.trial)
        if outcome is None:
            return False
        if outcome.problem:
            search.mark(search.testing, verdict=None)
            raise MpcbenchError(outcome.problem)
        found = alerts.change_of(self.row.finding)
        verdict, detail = judge(found, outcome, is_end=search.testing == len(search.commits) - 1)
        change = outcome.changes.get(found.figure)
        search.mark(search.testing, verdict=verdict, detail=detail, change=change and change.change)
        return True

    def advance(self) -> tuple[str, str] | None:
        """How it ended, once it has."""
        commits = self.search.commits
        if commits[self.search.testing].verdict == "testing" and not self._collect():
            return None
        if commits[-1].verdict == "good":
            return "not-reproduced", "Measured side by side, the two commits do not differ so"
        if commits[-1].verdict == "skipped":
            raise MpcbenchError(f"the two commits cannot be compared now: {commits[-1].detail}")
        at = self.search.next_commit()
        if at is not None and self.search.trials < _MOST_TRIALS:
            self._try(at)
            return None
        good, bad = alerts.bounds(commits)
        culprit = commits[bad]
        if bad == good + 1:
            return "found", f"The culprit is {culprit.commit:.12}: {culprit.subject}"
        span = f"{commits[good + 1].commit:.12} to {culprit.commit:.12}"
        return (
            "ambiguous",
            f"The culprit is one of {bad - good} commits that cannot be told apart: {span}",
        )


def _list_commits(settings: Settings, row: BisectionRow) -> list[BisectionCommit]:
    assert row.alert.good_commit is not None
    assert row.alert.bad_commit is not None
    with repository_of(settings, terms_of(row.alert.schedule)) as repository:
        good = repository.fetch(row.alert.good_commit, history=True)
        bad = repository.fetch(row.alert.bad_commit, history=True)
        between = repository.log(f"{good}..{bad}", most=_MOST_COMMITS + 1)
        [(_, subject)] = repository.log(good, most=1)
    if not between:
        raise MpcbenchError("the ref was moved back, so no commit leads from good to bad")
    if len(between) > _MOST_COMMITS:
        raise MpcbenchError(f"more than {_MOST_COMMITS:,} commits lie between good and bad")
    later = [BisectionCommit(commit=commit, subject=text) for commit, text in reversed(between)]
    return [BisectionCommit(commit=good, subject=subject, verdict="good"), *later]


def advance(session: Session, settings: Settings, row: BisectionRow) -> None:
    search = Search.model_validate(row.search or {"commits": []})
    try:
        if row.state == "waiting":
            findings = alerts.findings_of(session, row.alert)
            row.finding = next((f for f in findings if f.confirmation != "pending"), findings[0])
            search.commits, row.state = _list_commits(settings, row), "running"
        ending = _Bisector(session, settings, row, search).advance()
    except MpcbenchError as error:
        ending = "failed", f"Bisection failed: {error}"
    row.search = search.model_dump(mode="json")
    if ending is None:
        return
    (row.state, row.detail), row.finished_at = ending, func.now()
    grouping.lock_alerts(session, row.alert.schedule_id)
    session.refresh(row.alert, with_for_update={"key_share": True})
    if culprit := alerts.describe_bisection(row).culprit:
        row.alert.culprit_commit, row.alert.culprit_subject = culprit.commit, culprit.subject
    alerts.announce(session, row.alert, "bisected", ending[1])
