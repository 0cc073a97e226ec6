"""The state of a bisection, and how a commit is measured and judged in it."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import copysign, log1p
from typing import Literal, Self

from pydantic import BaseModel

from mpcbench.errors import InputError
from mpcbench.intake.git import Revision
from mpcbench.protocol.alerts import BisectionCommit, Change, Contribution
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench_api.nightly.detection.trials import Outcome, Trial, has_surely_moved
from mpcbench_api.nightly.figures import STATUS, UNAVAILABLE, in_words, is_worse
from mpcbench_api.nightly.nightly_schema import FindingRow
from mpcbench_api.nightly.scheduling.checkouts import Checkout
from mpcbench_api.queueing.planning import Plan

Verdict = Literal["good", "bad", "skipped"]
_NOT_BUILT = (Status.BUILD_FAILED, UNAVAILABLE)


def bounds(commits: Sequence[BisectionCommit]) -> tuple[int, int]:
    """The places of the last good commit and of the first bad one after it.

    A bad commit before a good one was undone since, so the alert is not its doing.
    """
    verdicts = [commit.verdict for commit in commits]
    last = len(commits) - 1
    good = max((at for at in range(last) if verdicts[at] == "good"), default=0)
    return good, next((at for at in range(good + 1, last) if verdicts[at] == "bad"), last)


class Search(BaseModel):
    commits: list[BisectionCommit]
    rewritten: bool = False
    """The second commit is no child of the first, but where their histories part."""
    branches: dict[str, str] = {}
    """For each merge that has not been looked into, the commit that it brings in."""
    outer: Self | None = None
    """The search that ended at the merge of these commits."""
    trial: Trial | None = None
    trials: int = 0
    testing: int = 0
    snapshots: dict[str, int] = {}
    """The commit at which each was measured, so that others that hold it need no job."""
    checks: dict[str, Trial] | None = None
    """By cell key: the culprit against its parent, for the alert's other findings."""

    contributions: list[Contribution] = []
    """Once it has ended."""

    @classmethod
    def along(cls, line: Sequence[Revision]) -> Self:
        search = cls(commits=[BisectionCommit(commit=r.commit, subject=r.subject) for r in line])
        search.mark(0, verdict="good")
        search.rewritten = len(line) > 1 and line[0].commit not in line[1].parents
        for parent, child in pairwise(line):
            if len(child.parents) == 2 and parent.commit in child.parents:
                search.branches[child.commit] = child.parents[child.parents[0] == parent.commit]
        return search

    def mark(self, at: int, **facts: object) -> None:
        self.commits[at] = self.commits[at].model_copy(update=facts)

    def next_commit(self) -> int | None:
        """First the bad end, which must differ today too. Then the middlemost that is untried."""
        if self.commits[-1].verdict is None:
            return len(self.commits) - 1
        return self._middle(*bounds(self.commits))

    def _middle(self, start: int, end: int) -> int | None:
        untried = [at for at in range(start + 1, end) if self.commits[at].verdict is None]
        return min(untried, key=lambda at: abs(2 * at - start - end), default=None)

    def _moves(self, negligible: float) -> Iterator[tuple[int, int, float]]:
        """Neighbours among the measured commits between which the figure moves, and by how much."""
        levels = [
            (at, 1 + (commit.change or 0))
            for at, commit in enumerate(self.commits)
            if commit.verdict in ("good", "bad")
        ]
        if self.commits[-1].change is not None and all(level > 0 for _, level in levels):
            for (start, before), (end, after) in pairwise(levels):
                if abs(after / before - 1) > negligible:
                    yield start, end, after / before - 1

    def next_contributor(self, negligible: float) -> int | None:
        """Once the culprit is known: a commit that splits a stretch in which the figure moves."""
        middles = (self._middle(start, end) for start, end, _ in self._moves(negligible))
        return next(filter(None, middles), None)

    def find_contributions(self, negligible: float) -> list[Contribution]:
        """A merge that was searched gives way to the commits of its branch."""
        whole = self.outermost.commits[-1].change or 0
        own = [
            Contribution(
                commit=self.commits[end].commit,
                subject=self.commits[end].subject,
                change=change,
                share=log1p(change) / log1p(whole),
                among=end - start,
            )
            for start, end, change in self._moves(negligible)
            # What a force-push lost is no commit's doing.
            if whole and not (self.rewritten and start == 0)
        ]
        if self.outer is None:
            return own
        merge = self.outer.commits[bounds(self.outer.commits)[1]].commit
        return [
            each
            for outer in self.outer.find_contributions(negligible)
            for each in (own if own and outer.commit == merge else [outer])
        ]

    @property
    def outermost(self) -> Self:
        return self.outer.outermost if self.outer else self

    @property
    def own_change(self) -> float | None:
        """What the first bad commit adds to the last good one."""
        good, bad = (self.commits[at].change for at in bounds(self.commits))
        return None if bad is None else (1 + bad) / (1 + (good or 0)) - 1


def plan_for(checkout: Checkout, findings: Collection[FindingRow]) -> Plan | None:
    """The findings are of one set. The slow checks are repeated only where they found something."""
    finding, figures = next(iter(findings)), {finding.figure for finding in findings}
    job = finding.after.job or finding.before.job
    assert job is not None
    wanted = {"instructions": any(figure.endswith(".instructions") for figure in figures)}
    wanted["constant_time"] = "constant_time" in figures
    try:
        options = RunOptions(**job.options | wanted)
        return checkout.plan(finding.after.spec, options, job.testbed_name)[0]
    except InputError:
        return None


def judge(found: Change, outcome: Outcome, least: float, *, surely: bool) -> tuple[Verdict, str]:
    """A commit is bad if it moves the figure as was found, by more than the fraction `least`."""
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
    elif surely and not change.repeatable:
        bad = has_surely_moved(outcome, change, copysign(least, found.change))
    else:
        bad = copysign(1, found.change) * change.change > least and not outcome.same_binary
    return "bad" if bad else "good", in_words(change)
