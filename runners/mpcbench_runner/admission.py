"""Builds and gates an engine on one target, with no timing: what comes before it is added."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from mpcbench.errors import LabFaultError
from mpcbench.results.document import UNSEEDED_KEYS, has_unseeded_keys
from mpcbench.results.measurement import Check, Status
from mpcbench.results.options import DEFAULT_TOOLCHAIN, RunOptions, candidate_implementations
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.build.builder import build_engine
from mpcbench_runner.build.selection import why_unsupported
from mpcbench_runner.choosing.candidates import field_of
from mpcbench_runner.host.gate import run_gate
from mpcbench_runner.job import Job, open_job
from mpcbench_runner.system.failures import BlamedError
from mpcbench_runner.system.watch import CancelledError, Progress, Watch

UNCHECKED = "unchecked"
NOT_OFFERED = "not offered"
BOARD_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    spec: str
    target: str
    implementation: str
    status: str
    """A result's status, UNCHECKED where this machine could not tell, or NOT_OFFERED."""
    detail: str = ""

    @property
    def is_a_fault(self) -> bool:
        return self.status not in (Status.OK, Status.DOES_NOT_FIT, UNCHECKED, NOT_OFFERED)


def outcomes_on(
    target: str, parameter_set: ParameterSet, show: Callable[[str, int, int | None], None]
) -> Iterator[Outcome]:
    """Of the implementations in their order of preference, up to the first that passes."""

    def progress(step: Progress) -> None:
        show(f"{parameter_set.spec} on {target}", step.done, step.total)

    outcome = partial(Outcome, parameter_set.spec, target)
    for name in candidate_implementations(parameter_set, RunOptions(target=target)):
        if target == "host" and (reason := why_unsupported(parameter_set, name)):
            yield outcome(name, UNCHECKED, reason)
            continue
        try:
            detail = _pass_somehow(parameter_set, target, name, progress)
        except BlamedError as error:
            yield outcome(name, error.status, str(error))
            continue
        except LabFaultError as error:
            yield outcome(name, UNCHECKED, str(error))
        except CancelledError:
            yield outcome(name, UNCHECKED, f"it takes over {BOARD_SECONDS} s to check")
        else:
            yield outcome(name, Status.OK, detail)
        return


def _pass_somehow(
    parameter_set: ParameterSet, target: str, name: str, progress: Callable[[Progress], None]
) -> str:
    """Falls back to the toolchains that a run would, and says so. Raises the first failure."""

    def gate(toolchain: str) -> str:
        options = RunOptions(target=target, implementation=name, toolchain=toolchain)
        too_late = threading.Event()
        job = open_job(parameter_set, options, Watch(progress, too_late), allow_unsandboxed=False)
        if job.target.kind == "host":
            run_gate(build_engine(parameter_set, name, job.toolchain, sandbox=job.sandbox))
            return ""
        checks = _gate_on_a_board(job, threading.Timer(BOARD_SECONDS, too_late.set))
        return UNSEEDED_KEYS.text if has_unseeded_keys(checks) else ""

    try:
        return gate(DEFAULT_TOOLCHAIN)
    except BlamedError as error:
        options = RunOptions(target=target, implementation=name)
        among = field_of(open_job(parameter_set, options, Watch(), allow_unsandboxed=False))
        for toolchain in among.remedies(error.status):
            if toolchain != DEFAULT_TOOLCHAIN:
                with suppress(BlamedError):
                    gate(toolchain)
                    return f"with {toolchain}; with {DEFAULT_TOOLCHAIN}: {error}"
        raise


def _gate_on_a_board(job: Job, timer: threading.Timer) -> list[Check]:
    # Imported late, since loading the emulator takes as long as a short measurement.
    from mpcbench_runner.m4.measure import gate_board

    timer.start()
    try:
        return gate_board(job)
    finally:
        timer.cancel()
