"""Measures an engine, or has it answer NIST's requests, on a physical or an emulated board."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mpcbench.design.limits import deadline_seconds
from mpcbench.results.measurement import (
    Check,
    Conditions,
    ConstantTime,
    Gate,
    OperationName,
    Profile,
)
from mpcbench.results.options import RunOptions
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.build.builder import build_engine
from mpcbench_runner.build.variants import PROFILE, Variant
from mpcbench_runner.emulator.program import emulator_program
from mpcbench_runner.host.known_answers import Answer, nist_requests
from mpcbench_runner.job import Job
from mpcbench_runner.m4 import figures
from mpcbench_runner.m4.board import Board
from mpcbench_runner.m4.emulated import Emulation
from mpcbench_runner.m4.fitting import Fitting
from mpcbench_runner.m4.gate import KnownAnswer, find_known_answer, pass_gate
from mpcbench_runner.m4.lab import LabBoard, boards_for, claim_one, load_lab
from mpcbench_runner.m4.physical import PhysicalBoard
from mpcbench_runner.m4.sampling import Samples, take_samples
from mpcbench_runner.m4.trial import Trial
from mpcbench_runner.observations import Figures, Observations
from mpcbench_runner.profiling import profile_or_explain
from mpcbench_runner.system import parallel
from mpcbench_runner.system.sandbox import Sandbox

_MOST_PROFILED_SAMPLES = 32


class BoardJob(Job):
    @contextmanager
    def board(self, chosen: LabBoard | None) -> Iterator[Board]:
        watch = self.sandbox.watch
        if self.target.kind == "emulated":
            yield Emulation(self.target, watch)
            return
        offered = [chosen] if chosen else load_lab()
        boards = boards_for(self.target, self.parameter_set.engine.built_in, offered)
        with claim_one(boards, watch) as lab_board:
            yield PhysicalBoard(lab_board, watch)

    def build(self, longest_message: int, *variants: Variant) -> Fitting:
        build = build_engine(
            self.parameter_set, self.implementation, self.toolchain, variants, self.sandbox
        )
        # In the board's own time, so that an emulated board gives up exactly where it would.
        one_call = RunOptions(
            target=str(self.target.board), samples=1, message_bytes=self.options.message_bytes
        )
        seconds = deadline_seconds(self.parameter_set, one_call)
        cycles = min(int(seconds * self.target.board_type.clock.hertz), 2**47)
        return Fitting(build, self.target, longest_message, cycles)

    def build_for_the_gate(self) -> Fitting:
        return self.build(max(self.options.message_bytes, len(nist_requests(1)[0].message)))

    def prepare_the_gate(self) -> tuple[Fitting, KnownAnswer]:
        """The engine, and side by side with it the answer that it must give and the emulator."""
        watch = self.sandbox.watch
        with parallel.busy_pool(watch, threads=2) as pool:
            known = pool.start(find_known_answer, self.parameter_set, self.sandbox.silent)
            if self.target.kind == "emulated":
                pool.start(emulator_program, self.target.board_type, watch)
            return self.build_for_the_gate(), known.result()

    def pass_gate_for_timing(self, trial: Trial, known: KnownAnswer) -> list[Check]:
        return pass_gate(trial, self.parameter_set, known, only_to_time=True)


def observe_board(opened: Job, chosen: LabBoard | None) -> Observations:
    job = BoardJob(**vars(opened))
    with job.board(chosen) as board:
        seen = Observations(job, board.testbed, board.counter, board.counter_version)
        with seen.noting_failure():
            fitting, known = job.prepare_the_gate()
            seen.build = fitting.build
            seen.gate, seen.figures = _measure(job, fitting, known, board)
    return seen


def gate_board(opened: Job) -> list[Check]:
    """Raises BlamedError unless it builds, fits and passes."""
    job = BoardJob(**vars(opened))
    fitting, known = job.prepare_the_gate()
    job.sandbox.watch.report("checking")
    with job.board(None) as board:
        return fitting.run(board, lambda trial: job.pass_gate_for_timing(trial, known))


def sign_records(
    parameter_set: ParameterSet,
    options: RunOptions,
    implementation: str,
    sandbox: Sandbox,
    requests: Sequence[tuple[bytes, bytes]],
) -> list[Answer]:
    """Each answer has been opened again. Raises EngineError if that, or anything else, fails."""
    job = BoardJob(parameter_set, options, implementation, sandbox)

    def answer_all(trial: Trial) -> list[Answer]:
        answers = []
        for done, request in enumerate(requests):
            sandbox.watch.report("signing", done, len(requests))
            answers.append(trial.answer(*request))
        return answers

    fitting = job.build(max((len(message) for _, message in requests), default=0))
    with job.board(None) as board:
        return fitting.run(board, answer_all)


def _measure(
    job: BoardJob, fitting: Fitting, known: KnownAnswer, board: Board
) -> tuple[Gate, Figures]:
    def gate_and_samples(trial: Trial) -> tuple[Trial, list[Check], Samples]:
        job.sandbox.watch.report("checking")
        checks = job.pass_gate_for_timing(trial, known)
        return trial, checks, take_samples(trial, job.options, job.sandbox.watch)

    trial, checks, samples = fitting.run(board, gate_and_samples)
    notes, profiles = [trial.layout.describe(), *samples.notes], None
    if job.options.profile:
        profiles, remarks = profile_or_explain(lambda: _profile(job, board, len(samples.timed)))
        notes += remarks
    unchecked = ConstantTime(verdict="not-checkable", detail="Valgrind runs on the host only")
    return Gate(name="board", checks=checks), Figures(
        constant_time=unchecked if job.options.constant_time else None,
        conditions=Conditions(counter_overhead=trial.overhead_cycles, notes=notes),
        public_key_bytes=trial.sizes.public_key,
        secret_key_bytes=trial.sizes.secret_key,
        buffer_bytes=figures.buffer_bytes(trial.sizes, job.options.message_bytes),
        static_bytes=len(trial.image.engine_data),
        signature_bytes=[sample.proof_bytes for sample in samples.timed],
        operations=figures.operations(samples, trial.construction, profiles or {}),
    )


def _profile(job: BoardJob, board: Board, timed: int) -> dict[OperationName, Profile]:
    fitting = job.build(job.options.message_bytes, PROFILE)
    options = job.options.model_copy(update={"samples": min(timed, _MOST_PROFILED_SAMPLES)})
    samples = fitting.run(
        board, lambda trial: take_samples(trial, options, job.sandbox.watch, profile=True)
    )
    return figures.profiles(samples.timed)
