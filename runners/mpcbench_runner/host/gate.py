"""The full gate: what a host binary must pass, once, before any of it is timed."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from mpcbench.design.schemes import soundness_bits
from mpcbench.results.measurement import Check, Gate, Status
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import BuildError, EngineBuild, build_engine
from mpcbench_runner.build.linker import copy_of
from mpcbench_runner.build.toolchains import Toolchain
from mpcbench_runner.host import known_answers, supercop
from mpcbench_runner.host.deadlines import host_limits
from mpcbench_runner.host.harness import (
    EngineError,
    Report,
    harness_folder,
    link_harness,
    run_harness,
)
from mpcbench_runner.system import machine, parallel
from mpcbench_runner.system.sandbox import Sandbox

LEAST_SOUNDNESS_BITS = 40
REFERENCE_NAMES = ("portable", "ref", "clean")
"""What we, SUPERCOP and PQClean call the plain implementation."""
CHECKSUM_BUDGET_SECONDS = 20.0
"""The most processor time that the gate spends on one of SUPERCOP's checksums."""
_DEMANDS_BUDGET_SECONDS = 1.0
_ALWAYS = ("round-trip", "randomness", "another-key", "single-response")
_REJECTIONS = ("changed-message", "changed-signature", "wrong-key")
_GATE_FILE = "gate.json"


class GateError(EngineError):
    """The checks up to the failed one come with it."""

    gate: Gate

    def __init__(self, cause: EngineError, gate: Gate) -> None:
        super().__init__(cause.status, f"{gate.checks[-1].name}: {cause}", cause.log)
        self.gate = gate


def run_gate(build: EngineBuild) -> Gate:
    """Raises GateError unless it passes. Only a pass is remembered."""

    def make() -> SourceTree:
        gate = _Run(build).everything()
        return SourceTree({_GATE_FILE: SourceFile(gate.model_dump_json().encode())})

    # Code can choose its path by the CPU, and homes can be shared between machines.
    cpu = [machine.cpu_model(), sorted(machine.cpu_features())]
    soundness = soundness_bits(build.recipe.parameter_set)
    key = cache.key_of(build.key, copy_of(harness_folder()).name, cpu, soundness)
    return Gate.model_validate_json((cache.cached("gates", key, make) / _GATE_FILE).read_bytes())


def build_for_the_gate(
    parameter_set: ParameterSet, implementation: str, toolchain: Toolchain, sandbox: Sandbox
) -> EngineBuild:
    """As `build_engine`. Our own reference is built beside it, where a core would stand idle."""
    reference = _reference_for(parameter_set, implementation)
    with parallel.busy_pool(sandbox.watch) as pool:
        beside = []
        if reference and parameter_set.engine.built_in:
            beside.append(
                pool.start(build_engine, parameter_set, reference, None, (), sandbox.silent)
            )
        build = build_engine(parameter_set, implementation, toolchain, sandbox=sandbox)
        # The gate finds it in the cache, or meets its failure again.
        wait(beside)
    return build


def _reference_for(parameter_set: ParameterSet, implementation: str) -> str | None:
    offered = parameter_set.implementations
    usable = (n for n in REFERENCE_NAMES if n in offered and "host" in offered[n].platforms)
    reference = next(usable, None)
    return None if reference == implementation else reference


def _run_checks(build: EngineBuild, names: list[str], lines: list[str]) -> Report:
    limits = host_limits(build, samples=20, message_bytes=1000)
    program = link_harness(build, "gate.c", "apart.c")
    return run_harness(program, names, limits, on_line=lines.append)


def _transcript(report: Report) -> str:
    return hashlib.sha256("\n".join(report.lines["transcript"]).encode()).hexdigest()


@dataclass
class _Run:
    build: EngineBuild
    checks: list[Check] = field(default_factory=list)

    def everything(self) -> Gate:
        self.build.sandbox.watch.report("checking")
        self._known_answer()
        report = self._own_checks()
        round_seconds = min(map(float, report.lines["seconds"]))
        # The rest run side by side. How much of them is affordable was timed with none beside it.
        parts: list[Callable[[_Run], None]] = [
            lambda run: run._supercop_demands(round_seconds),
            *(
                partial(_Run._checksum, size=size, round_seconds=round_seconds)
                for size in supercop.ROUNDS
            ),
            lambda run: run._reference(_transcript(report)),
        ]
        self._side_by_side(parts)
        return Gate(name="full", checks=self.checks)

    def _side_by_side(self, parts: Sequence[Callable[["_Run"], None]]) -> None:
        """The checks, and the first failure, are those of running the parts in their order."""
        runs = [_Run(self.build) for _ in parts]
        with parallel.busy_pool(self.build.sandbox.watch) as pool:
            started = [pool.start(part, run) for part, run in zip(parts, runs, strict=True)]
            for run, future in zip(runs, started, strict=True):
                try:
                    future.result()
                except GateError as error:
                    error.gate = Gate(name="full", checks=[*self.checks, *error.gate.checks])
                    raise
                self.checks += run.checks

    @property
    def _too_weak(self) -> str | None:
        bits = soundness_bits(self.build.recipe.parameter_set)
        if bits is None or bits >= LEAST_SOUNDNESS_BITS:
            return None
        return f"with {bits:.1f} bits of soundness, a change could be accepted by chance"

    def _skip(self, name: str, reason: str) -> None:
        self.checks.append(Check(name=name, outcome="skipped", detail=reason))

    def _failure(self, name: str, error: EngineError) -> GateError:
        failed = Check(name=name, outcome="failed", detail=str(error))
        return GateError(error, Gate(name="full", checks=[*self.checks, failed]))

    @contextmanager
    def _check(self, name: str, detail: str = "") -> Iterator[None]:
        try:
            yield
        except EngineError as error:
            raise self._failure(name, error) from error
        self.checks.append(Check(name=name, outcome="passed", detail=detail))

    def _known_answer(self) -> None:
        named = self.build.recipe.parameter_set.named
        if named is None or named.known_answer is None:
            self._skip("known-answer", "the manifest gives none for this set")
            return
        with self._check("known-answer"):
            (answer,) = known_answers.answer_on_host(self.build, known_answers.nist_requests(1))
            digests = known_answers.record_digests(self.build.recipe.parameter_set, answer)
            if named.known_answer not in digests:
                _expect(digests[0], named.known_answer, "record 0's digest")

    def _own_checks(self) -> Report:
        weak = self._too_weak
        names = [*_ALWAYS, *(() if weak else (*_REJECTIONS, "changed-challenge"))]
        lines: list[str] = []
        try:
            report = _run_checks(self.build, names, lines)
        except EngineError as error:
            self.checks += _checks_in(lines)[:-1]
            raise self._failure(error.check or names[0], error) from error
        self.checks += _checks_in(lines)
        self.checks.append(Check(name="canaries", outcome="passed"))
        for name in _REJECTIONS if weak else ():
            self._skip(name, weak or "")
        return report

    def _supercop_demands(self, round_seconds: float) -> None:
        waived = self.build.recipe.parameter_set.manifest.waived_checks
        demands: list[str] = [demand for demand in supercop.DEMANDS if demand not in waived]
        demands += [] if self._too_weak else [supercop.CORRUPTION]
        affordable = int(_DEMANDS_BUDGET_SECONDS / max(5 * round_seconds, 1e-6))
        rounds = max(1, min(supercop.ROUNDS["small"], affordable))
        with self._check("supercop-demands", f"{', '.join(demands)}; {rounds} of 8 rounds"):
            supercop.checksum(self.build, "small", demands, rounds)
        for demand in waived:
            self._skip(demand, "waived by the engine's manifest")

    def _checksum(self, size: supercop.Size, round_seconds: float) -> None:
        name, named = f"checksum-{size}", self.build.recipe.parameter_set.named
        expected = named and (named.checksum_small if size == "small" else named.checksum_big)
        seconds = supercop.ROUNDS[size] * round_seconds
        if not expected:
            self._skip(name, "the manifest gives none for this set")
        elif seconds > CHECKSUM_BUDGET_SECONDS:
            self._skip(name, f"it would take {seconds:.0f} s")
        else:
            with self._check(name):
                _expect(supercop.checksum(self.build, size), expected, f"checksum{size}")

    def _reference(self, transcript: str) -> None:
        build, name = self.build, "equals-portable"
        parameter_set = build.recipe.parameter_set
        reference = _reference_for(parameter_set, build.recipe.name)
        if reference is None:
            self._skip(name, "there is no plainer implementation to compare with")
            return
        # Ours is right with the default, so one build serves all. Added code may need its own.
        toolchain = None if parameter_set.engine.built_in else build.toolchain
        try:
            plain = build_engine(parameter_set, reference, toolchain, sandbox=build.sandbox.silent)
            expected = _transcript(_run_checks(plain, ["round-trip"], []))
        except (BuildError, EngineError) as error:
            self._skip(name, f"{reference} itself does not work: {error}")
            return
        with self._check(name):
            if transcript != expected:
                raise EngineError(Status.INCORRECT, f"its bytes differ from those of {reference}")


def _expect(found: str, expected: str, what: str) -> None:
    if found != expected:
        raise EngineError(Status.INCORRECT, f"{what} is {found}, not the manifest's {expected}")


def _checks_in(lines: list[str]) -> list[Check]:
    """A check that was begun and did not end the program has passed, unless it says otherwise."""
    checks: list[Check] = []
    for word, _, rest in (line.partition(" ") for line in lines):
        if word == "check":
            checks.append(Check(name=rest, outcome="passed"))
        elif word in ("detail", "skipped") and checks:
            skipped = word == "skipped"
            checks[-1] = Check(
                name=checks[-1].name, outcome="skipped" if skipped else "passed", detail=rest
            )
    return checks
