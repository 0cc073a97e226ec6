"""When to search, what is remembered of a search, and measuring what it found."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from mpcbench.design.limits import Limits
from mpcbench.results.choice import Choice, Tried
from mpcbench.results.measurement import Measurement, Status
from mpcbench.results.options import DEFAULT_MESSAGE_BYTES
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.harnesses import harness_digest
from mpcbench_runner.build.toolchains import toolchain_for
from mpcbench_runner.choosing.candidates import Candidate, Field, field_of
from mpcbench_runner.choosing.search import Probe, Search
from mpcbench_runner.job import Job
from mpcbench_runner.system import quiet
from mpcbench_runner.system.watch import Progress, Watch

_FILE, _LIBRARIES_FILE = "choice.json", "libraries"
# Installing a library or its headers changes one of these.
_LIBRARY_PLACES = ("/etc/ld.so.cache", "/usr/include", "/usr/local/include")
_BEST_FIRST = ("chosen", "timed", "slower")
_USUAL_INPUTS = {"message_bytes": DEFAULT_MESSAGE_BYTES, "seed": 0}


class Bench(Protocol):
    """A host or a board, as far as choosing needs it."""

    def identity(self, job: Job) -> object:
        """Equal for all that would make the same choice."""

    def probe(self, job: Job) -> AbstractContextManager[Probe]: ...

    def measure(self, job: Job) -> Measurement: ...


class _NothingPassedError(Exception):
    """Such a search is not remembered, since a library may be installed tomorrow."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice


def measure_the_best(job: Job, bench: Bench) -> Measurement:
    among = field_of(job)
    if not among.leaves_a_choice:
        return _first_that_fits(job, bench, [among.default, *among.fallbacks], None)

    def measure_as(choice: Choice) -> Measurement:
        # A longer message may no longer fit beside the winner.
        order = _ended_as(choice, *_BEST_FIRST) or [_candidate(choice.tried[0])]
        return _first_that_fits(job, bench, [*order, *among.fallbacks], choice)

    spec = job.parameter_set.spec
    choice = _choice(job, bench, among, job.parameter_set.family)
    if choice.spec != spec:
        # What did not fit the other set was never timed, and may fit this one.
        if job.target.kind == "host" or not _ended_as(choice, Status.DOES_NOT_FIT):
            measurement = measure_as(choice)
            if measurement.status in (Status.OK, Status.DOES_NOT_FIT):
                return measurement
        choice = _choice(job, bench, among, [spec])
    return measure_as(choice)


def as_run_would(job: Job, bench: Bench) -> Job:
    """For work that is no benchmark, whose figures are to join the row of a default `run`."""
    among = field_of(job)
    if not among.fallbacks:
        if not among.leaves_a_choice:
            return among.default.fill(job)
        choice = _choice(job, bench, among, job.parameter_set.family)
        if choice.spec == job.parameter_set.spec:
            return _candidate(choice.tried[0]).fill(job)
    # Only measuring tells what fits, or whether another set's choice serves this one.
    brief = job.options.model_copy(update=_USUAL_INPUTS | {"samples": 1})
    found = measure_the_best(replace(job, options=brief), bench)
    return Candidate(found.implementation, found.toolchain_under(brief)).fill(job)


def _candidate(tried: Tried) -> Candidate:
    return Candidate(tried.implementation, tried.toolchain)


def _ended_as(choice: Choice, *fates: str) -> list[Candidate]:
    return [_candidate(each) for fate in fates for each in choice.tried if each.outcome == fate]


def _first_that_fits(
    job: Job, bench: Bench, order: Sequence[Candidate], earlier: Choice | None
) -> Measurement:
    """Where none does, the one that comes nearest."""
    seen: dict[Candidate, Measurement] = {}
    too_large: list[Candidate] = []
    for candidate in order:
        seen[candidate] = bench.measure(candidate.fill(job))
        status = seen[candidate].status
        # A search gates no loser, so one may prove wrong only here.
        is_a_wrong_loser = earlier and too_large and status is not Status.OK
        if status is Status.DOES_NOT_FIT and job.target.kind != "host":
            too_large.append(candidate)
        elif not is_a_wrong_loser:
            break
    else:
        candidate = min(too_large, key=lambda each: seen[each].needed_bytes or 0)
    kept, choice = seen[candidate], earlier
    if len(seen) > 1 or (earlier and _candidate(earlier.tried[0]) != candidate):
        tried = [
            Tried(**vars(each), outcome=its.status.value, detail=its.detail)
            if its.status is not Status.OK
            else Tried(**vars(each), outcome="chosen")
            for each, its in sorted(seen.items(), key=lambda entry: entry[0] != candidate)
        ]
        choice = Choice(spec=job.parameter_set.spec, tried=tried)
    return kept.model_copy(update={"choice": choice})


def _choice(job: Job, bench: Bench, among: Field, sets: object) -> Choice:
    seconds, libraries = Limits().search_seconds, _state_of_libraries()

    def search() -> SourceTree:
        outer = job.sandbox.watch

        def report(step: Progress) -> None:
            outer.report(f"choosing: {step.stage}", step.done, step.total)

        sandbox = replace(job.sandbox, watch=Watch(report, outer.cancel))
        # Later requests get this choice too, so it must not depend on the first one's inputs.
        usual = job.options.model_copy(update=_USUAL_INPUTS)
        with bench.probe(replace(job, options=usual, sandbox=sandbox)) as probe:
            started = quiet.working_clock()
            tried = Search(among, probe, lambda: (quiet.working_clock() - started) / seconds).run()
        choice = Choice(spec=job.parameter_set.spec, tried=tried)
        if choice.winner is None:
            raise _NothingPassedError(choice)
        texts = {_FILE: choice.model_dump_json(), _LIBRARIES_FILE: libraries}
        return SourceTree({name: SourceFile(text.encode()) for name, text in texts.items()})

    def remembered(key: str) -> tuple[Choice, str]:
        entry = cache.cached("choices", key, search)
        choice = Choice.model_validate_json((entry / _FILE).read_bytes())
        return choice, (entry / _LIBRARIES_FILE).read_text()

    compilers = [toolchain_for(job.target, name).digest for name in among.toolchains]
    snapshot = job.parameter_set.engine.sources.digest
    testbed = [bench.identity(job), harness_digest(job.target)]
    key = cache.key_of(snapshot, sets, testbed, vars(among), compilers, seconds)
    try:
        choice, libraries_then = remembered(key)
        # The fastest code may have lacked only a library that is there now.
        if libraries_then != libraries and _ended_as(choice, Status.BUILD_FAILED):
            choice, _ = remembered(cache.key_of(key, libraries))
    except _NothingPassedError as error:
        return error.choice
    return choice


def _state_of_libraries() -> str:
    places = filter(Path.exists, map(Path, _LIBRARY_PLACES))
    return cache.key_of([place.stat().st_mtime_ns for place in places])
