"""Times several builds in turn, round after round, on one core.

Whatever slows the machine during a round slows all of them, so a ratio is taken within each round
and only then summarised.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median, quantiles

from mpcbench.design.describe import describe_implementation
from mpcbench.design.schemes import predict_work
from mpcbench.documents import Document
from mpcbench.errors import InputError
from mpcbench.results.measurement import Counter, OperationName
from mpcbench.sets.description import SetWarning, Verdict
from mpcbench_runner.bench import floor
from mpcbench_runner.build.builder import EngineBuild
from mpcbench_runner.build.linker import Program
from mpcbench_runner.host.counters import choose_counter
from mpcbench_runner.host.gate import run_gate
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.host.memory import MemoryUse, measure_memory
from mpcbench_runner.host.timing import Schedule, Timing, choose_core, link_benchmark, time_once
from mpcbench_runner.system import machine, quiet

_WARM_UP_MILLISECONDS = 20
_PROVE, _VERIFY = 1, 2


class Ratio(Document):
    median: float
    """With `q1` and `q3`, over the rounds."""
    q1: float
    q3: float
    of_minima: float
    """Of the fastest single calls, which a busy machine disturbs least."""


class Entry(Document):
    spec: str
    implementation: str
    compiler: str
    meets_level: bool | None
    verdict: Verdict
    warnings: list[SetWarning]
    medians: dict[OperationName, float]
    signing_memory_bytes: int
    """The most stack plus the most heap."""
    static_bytes: int | None
    signing_ram_bytes: int | None
    """Those two and the caller's buffers, as in a result's `ram_bytes`."""


class Peer(Entry):
    speed_up: dict[OperationName, Ratio]
    """Its cost over the subject's: above 1, the subject is faster."""


class Floor(Document):
    batched_permutation: float
    single_permutation: float
    costs: dict[OperationName, float]
    distance: dict[OperationName, Ratio]
    """The subject's cost over the floor."""


class Race(Entry):
    testbed: str
    testbed_description: str
    counter: Counter
    message_bytes: int
    rounds: int
    samples: int
    """In each round."""
    disturbed_rounds: int
    peers: list[Peer]
    floor: Floor | None


@dataclass
class _Contestant:
    program: Program
    timings: list[Timing] = field(default_factory=list)

    def medians(self, step: int) -> list[float]:
        return [median(timing.counts[step]) for timing in self.timings]

    def minimum(self, step: int) -> int:
        return min(min(timing.counts[step]) for timing in self.timings)


def race(subject: EngineBuild, peers: Sequence[EngineBuild], rounds: int, each: Schedule) -> Race:
    """Raises EngineError if the subject or a peer fails the gate or a timed call."""
    memory = []
    for build in (subject, *peers):
        with _naming(build):
            run_gate(build)
            memory.append(measure_memory(build, each.samples, each.message_bytes, each.seed))
        if list(memory[-1].operations) != list(memory[0].operations):
            raise InputError("a signature cannot be compared with an identification scheme")
    own, *others = (_Contestant(link_benchmark(build)) for build in (subject, *peers))
    bare = None
    if predict_work(subject.recipe.parameter_set, each.message_bytes):
        bare = _Contestant(link_benchmark(floor.build_floor(subject)))
    everyone = [own, *others, *([bare] if bare else [])]
    _run_rounds(everyone, rounds, each)

    names, testbed = list(memory[0].operations), machine.host_testbed()
    by_round = zip(*(contestant.timings for contestant in everyone), strict=True)
    return Race(
        **dict(_entry(own, memory[0])),
        testbed=testbed.name,
        testbed_description=testbed.description,
        counter=own.timings[0].counter.counter,
        message_bytes=each.message_bytes,
        rounds=rounds,
        samples=each.samples,
        disturbed_rounds=sum(any(t.conditions.disturbances for t in one) for one in by_round),
        peers=[
            Peer(**dict(_entry(other, used)), speed_up=_speed_up(own, other, names))
            for other, used in zip(others, memory[1:], strict=True)
        ],
        floor=_floor(own, bare, names, each.message_bytes) if bare else None,
    )


def _run_rounds(everyone: list[_Contestant], rounds: int, each: Schedule) -> None:
    watch = everyone[0].program.build.sandbox.watch
    with quiet.alone(watch):
        core = choose_core()
        counter = choose_counter(core)
        for index in range(rounds):
            watch.report("timing", index, rounds)
            first = index * each.samples
            schedule = Schedule(
                each.samples, each.message_bytes, each.seed, first, _WARM_UP_MILLISECONDS
            )
            # Going first may help or hurt, so everyone takes a turn at it.
            turn = index % len(everyone)
            for entry in everyone[turn:] + everyone[:turn]:
                with _naming(entry.program.build):
                    entry.timings.append(time_once(entry.program, counter, schedule, core, None))


@contextmanager
def _naming(build: EngineBuild) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        detail = f"{build.recipe.parameter_set.spec}: {error.status}: {error}"
        raise EngineError(error.status, detail, error.log) from error


def ratio(above: Sequence[float], below: Sequence[float], of_minima: float) -> Ratio:
    ratios = [a / max(b, 1) for a, b in zip(above, below, strict=True)]
    q1, middle, q3 = quantiles(ratios, method="inclusive") if len(ratios) > 1 else ratios * 3
    return Ratio(median=middle, q1=q1, q3=q3, of_minima=of_minima)


def _entry(contestant: _Contestant, memory: MemoryUse) -> Entry:
    build = contestant.program.build
    signing = list(memory.operations.values())[_PROVE]
    described = describe_implementation(build.recipe.parameter_set, build.recipe.name)
    working = (signing.stack_bytes or 0) + (signing.heap_bytes or 0)
    static = build.footprint.static_bytes
    return Entry(
        spec=described.spec,
        implementation=build.recipe.name,
        compiler=build.description.compiler,
        meets_level=described.meets_level,
        verdict=described.verdict,
        warnings=described.warnings,
        medians={
            name: median(count for timing in contestant.timings for count in timing.counts[step])
            for step, name in enumerate(memory.operations)
        },
        signing_memory_bytes=working,
        signing_ram_bytes=None if static is None else working + static + memory.buffer_bytes,
        static_bytes=static,
    )


def _speed_up(
    own: _Contestant, other: _Contestant, names: Sequence[OperationName]
) -> dict[OperationName, Ratio]:
    return {
        name: ratio(
            other.medians(step), own.medians(step), other.minimum(step) / max(own.minimum(step), 1)
        )
        for step, name in enumerate(names)
    }


def _floor(
    own: _Contestant, bare: _Contestant, names: Sequence[OperationName], message_bytes: int
) -> Floor:
    work = predict_work(own.program.build.recipe.parameter_set, message_bytes)
    assert work is not None
    batched, single = ([m / floor.STATES for m in bare.medians(s)] for s in (_PROVE, _VERIFY))
    least = [bare.minimum(step) / floor.STATES for step in (_PROVE, _VERIFY)]
    costs, distance = {}, {}
    for step, counts in ((_PROVE, work.sign), (_VERIFY, work.verify)):
        floors = [floor.floor_of(counts, *pair) for pair in zip(batched, single, strict=True)]
        of_minima = own.minimum(step) / max(floor.floor_of(counts, *least), 1)
        costs[names[step]] = median(floors)
        distance[names[step]] = ratio(own.medians(step), floors, of_minima)
    return Floor(
        batched_permutation=median(batched),
        single_permutation=median(single),
        costs=costs,
        distance=distance,
    )
