"""Counts candidates' cycles on a board, where one call of an input is as good as many."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from mpcbench.results.measurement import Measurement, Status
from mpcbench_runner.choosing.candidates import Candidate
from mpcbench_runner.emulator import MODEL_VERSION
from mpcbench_runner.job import Job
from mpcbench_runner.m4.board import Board
from mpcbench_runner.m4.fitting import Fitting
from mpcbench_runner.m4.gate import find_known_answer
from mpcbench_runner.m4.lab import LabBoard
from mpcbench_runner.m4.measure import BoardJob, observe_board
from mpcbench_runner.m4.sampling import take_samples
from mpcbench_runner.system.failures import BlamedError

_MOST_INPUTS = 8
_RACE_CYCLES = 200_000_000
_PATIENCE = 3
"""In rounds of the leader, for one call of a rival."""


@dataclass(frozen=True)
class BoardBench:
    board: LabBoard | None

    def identity(self, job: Job) -> object:
        return [job.target.name, MODEL_VERSION]

    @contextmanager
    def probe(self, job: Job) -> Iterator["BoardProbe"]:
        board_job = BoardJob(**vars(job))
        with board_job.board(self.board) as board:
            yield BoardProbe(board_job, board)

    def measure(self, job: Job) -> Measurement:
        return observe_board(job, self.board).measurement()


@dataclass
class BoardProbe:
    job: BoardJob
    board: Board
    _fittings: dict[Candidate, Fitting] = field(default_factory=dict)
    _round_cycles: dict[float, float] = field(default_factory=dict)
    """By a candidate's cost, its cycles with key generation."""

    def glance(self, candidate: Candidate, to_beat: float | None) -> float:
        fitting = BoardJob(**vars(candidate.fill(self.job))).build_for_the_gate()
        self._fittings[candidate] = fitting
        # Plain code can be a hundred times slower. A real board would take a stop for a hang.
        if to_beat is None or self.job.target.kind != "emulated":
            return self._cost(fitting, 1)
        patience = int(_PATIENCE * self._round_cycles[to_beat])
        try:
            return self._cost(replace(fitting, deadline_cycles=patience), 1)
        except BlamedError as error:
            if error.status != Status.TIMED_OUT:
                raise
            raise BlamedError("slower", str(error)) from error

    def gate(self, candidate: Candidate) -> None:
        known = find_known_answer(self.job.parameter_set, self.job.sandbox)
        self._fittings[candidate].run(
            self.board, lambda on: self.job.pass_gate_for_timing(on, known)
        )

    def race(self, candidates: Sequence[Candidate]) -> dict[Candidate, float | BlamedError]:
        inputs = int(_RACE_CYCLES / min(self._round_cycles.values()))
        outcomes: dict[Candidate, float | BlamedError] = {}
        for candidate in candidates if inputs > 1 else ():
            try:
                cost = self._cost(self._fittings[candidate], min(inputs, _MOST_INPUTS))
                outcomes[candidate] = cost
            except BlamedError as error:
                outcomes[candidate] = error
        return outcomes

    def _cost(self, fitting: Fitting, inputs: int) -> float:
        options = self.job.options.model_copy(update={"samples": inputs})
        watch = self.job.sandbox.watch
        timed = fitting.run(self.board, lambda trial: take_samples(trial, options, watch)).timed
        cycles = [(name, each.cycles) for one in timed for name, each in one.readings.items()]
        cost = sum(count for name, count in cycles if name != "keygen") / inputs
        self._round_cycles[cost] = sum(count for _, count in cycles) / inputs
        return cost
