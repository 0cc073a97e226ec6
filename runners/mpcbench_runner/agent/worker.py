"""Works through the jobs of one testbed."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from uuid import UUID

from pydantic import RootModel

from mpcbench.errors import LabFaultError, MpcbenchError
from mpcbench.protocol.agents import Assignment, Claim, Fault, Health
from mpcbench.protocol.client import RefusedError
from mpcbench.results.measurement import Observation
from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.agent.connection import Connection, LeaseKeeper, StoppedError
from mpcbench_runner.agent.kinds import HANDLERS
from mpcbench_runner.agent.spool import Report, Spool
from mpcbench_runner.agent.testbeds import LocalTestbed
from mpcbench_runner.job import open_job
from mpcbench_runner.system.watch import CancelledError, Progress, Watch

logger = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_IDLE_SECONDS = 2
_LONGEST_REST_SECONDS = 120
_LINE_LENGTH = 1000
# A character takes up to four bytes, so twice this stays within the server's default limit.
_LOG_END_LENGTH = 120_000


def _line(text: object) -> str:
    return " ".join(str(text).replace("\0", "").split())[:_LINE_LENGTH]


def _abridged(log: str) -> bytes:
    if len(log) > 2 * _LOG_END_LENGTH:
        gap = f"\n[{len(log) - 2 * _LOG_END_LENGTH:,} characters left out]\n"
        log = log[:_LOG_END_LENGTH] + gap + log[-_LOG_END_LENGTH:]
    return log.encode(errors="replace")


@dataclass
class Worker:
    connection: Connection
    testbed: LocalTestbed
    agent_id: int
    spool: Spool
    allow_unsandboxed: bool
    _in_hand: dict[Future[bool], LeaseKeeper] = field(default_factory=dict)
    _reported_quarantine: str | None = None

    def run(self) -> None:
        """Until the agent is stopped, or the server refuses its token."""
        with suppress(StoppedError), ThreadPoolExecutor(self.testbed.jobs_at_once) as pool:
            for report in self.spool.waiting():
                self._deliver(report)
            try:
                self._take_jobs(pool)
            finally:
                self.connection.stopping.set()
                self.interrupt()

    def _take_jobs(self, pool: ThreadPoolExecutor) -> None:
        stopping = self.connection.stopping
        claim = partial(self.connection.client.ask, Claim, "POST", f"/agents/{self.agent_id}/claim")
        idle = rest = _FIRST_PAUSE_SECONDS
        while not stopping.is_set():
            self._report_health()
            if job := self.connection.retrying(claim, may_give_up=False).assignment:
                keeper = LeaseKeeper(self.connection, job)
                self._in_hand[pool.submit(self._carry_out, job, keeper)] = keeper
                if stopping.is_set():
                    # The interruption may have come before this job was noted.
                    return
            else:
                stopping.wait(idle)
                idle = min(2 * idle, _LONGEST_IDLE_SECONDS)
            for went_well in self._ended_jobs():
                if went_well:
                    idle = rest = _FIRST_PAUSE_SECONDS
                else:
                    # A broken machine must not use up the attempts of the whole queue.
                    self._rest(rest)
                    rest = min(2 * rest, _LONGEST_REST_SECONDS)

    def _ended_jobs(self) -> list[bool]:
        """How each went. It waits until there is room for another."""
        is_full = len(self._in_hand) == self.testbed.jobs_at_once
        ended = wait(self._in_hand, None if is_full else 0, FIRST_COMPLETED).done
        for future in ended:
            del self._in_hand[future]
        return [future.result() for future in ended]

    def _rest(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and not self.connection.stopping.is_set():
            self._report_health(always=True)
            self.connection.stopping.wait(min(left, _LONGEST_IDLE_SECONDS))

    def interrupt(self) -> None:
        for keeper in list(self._in_hand.values()):
            keeper.cancel.set()

    def _report_health(self, *, always: bool = False) -> None:
        reason = self.testbed.quarantine
        changed = reason != self._reported_quarantine
        if changed:
            state = f"quarantined: {reason}" if reason else "back in service"
            logger.warning("%s is %s", self.testbed.name, state)
        if changed or always:
            health = Health(quarantine=_line(reason) if reason else None)
            path = f"/agents/{self.agent_id}/health"
            self.connection.retrying(
                lambda: self.connection.client.send("PUT", path, health), may_give_up=False
            )
            self._reported_quarantine = reason

    def _carry_out(self, job: Assignment, keeper: LeaseKeeper) -> bool:
        """False after a fault of the lab."""
        title = f"job {job.job_id}, {job.spec} on {self.testbed.name}"
        with keeper.beating():
            try:
                if self.connection.stopping.is_set():
                    raise StoppedError
                seen = self._observe(job, keeper)
            except (CancelledError, StoppedError):
                logger.info("%s: %s", title, keeper.lost or "handed back")
                self._hand_back(job.lease, Fault(detail="its agent was stopped", counts=False))
            except Exception as error:
                # Whatever one job does, the agent goes on to the next.
                expected = isinstance(error, MpcbenchError | OSError)
                detail = _line(error if expected else f"the agent failed: {error!r}")
                logger.warning("%s: %s", title, detail, exc_info=not expected)
                self._hand_back(job.lease, Fault(detail=detail))
                return False
            else:
                report = Report(
                    **dict(job),
                    measurement=seen.model_dump(mode="json"),
                    log=seen.log,
                    route=HANDLERS[job.kind].route,
                )
                logger.info("%s: %s", title, report.measurement["status"])
                self.spool.keep(report)
                self._deliver(report)
        return True

    def _observe(self, job: Assignment, keeper: LeaseKeeper) -> Observation:
        # The server routes by what was announced, but it is this machine that bears the risk.
        if not self.testbed.admits(job.snapshot):
            raise LabFaultError(f"{self.testbed.name} runs only its own built-in engines")
        parameter_set = Catalogue([self.connection.engine(job.snapshot, job.built_in)]).resolve(
            job.spec
        )
        if parameter_set.fingerprint != job.set_fingerprint:
            raise LabFaultError(f"agent and server read {job.spec} differently; upgrade the older")

        def show(progress: Progress) -> None:
            count = f" {progress.done}/{progress.total}" if progress.total else ""
            keeper.stage = _line(progress.stage + count)

        watch = Watch(show, keeper.cancel)
        opened = open_job(
            parameter_set, job.options, watch, allow_unsandboxed=self.allow_unsandboxed
        )
        return HANDLERS[job.kind].run(opened, job, self.testbed.board)

    def _hand_back(self, lease: UUID, fault: Fault) -> None:
        with suppress(RefusedError):
            self.connection.retrying(
                lambda: self.connection.client.send("POST", f"/leases/{lease}/fault", fault)
            )

    def _deliver(self, report: Report) -> None:
        client, path = self.connection.client, f"/leases/{report.lease}"
        try:
            if report.log:
                # A result is worth having without its log.
                with suppress(RefusedError):
                    self.connection.retrying(
                        lambda: client.send("PUT", f"{path}/log", _abridged(report.log))
                    )
            upload = RootModel[object](report.measurement)
            self.connection.retrying(
                lambda: client.ask(dict[str, object], "PUT", f"{path}/{report.route}", upload)
            )
        except RefusedError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise
            logger.error("job %d: %s; %s", report.job_id, error, self.spool.refuse(report))
            self._hand_back(report.lease, Fault(detail=_line(error)))
        else:
            self.spool.acknowledge(report)
