"""Takes a board's samples: enough of them, and none with help from an earlier call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from mpcbench.design.limits import Limits
from mpcbench.results.measurement import OperationName, Status
from mpcbench.results.options import MAX_SAMPLES, RunOptions
from mpcbench.results.statistics import LEAST_FOR_MEDIAN_INTERVAL, Summary, summarise
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.m4.layout import Needs
from mpcbench_runner.m4.trial import EngineState, Sample, Trial
from mpcbench_runner.system.watch import Watch

# Its key is that of no timed sample.
_WARM_UP_INDEX = MAX_SAMPLES
# The interval is looked at whenever the samples have grown by this share.
_GROWTH_BETWEEN_LOOKS = 0.05


@dataclass
class Samples:
    timed: list[Sample] = field(default_factory=list)
    warm_up: Sample | None = None
    """The engine's first round, which every timed call follows."""
    first_calls: Sample | None = None
    """Each operation as the first since the engine started."""
    notes: list[str] = field(default_factory=list)

    @property
    def leaked_bytes(self) -> dict[OperationName, int]:
        """An operation that sometimes gives back more than it takes is replacing what it keeps."""
        leaks = {}
        for name in self.timed[0].readings:
            readings = (sample.readings[name] for sample in self.timed)
            growths = [each.outcomes[-1].heap_held - each.heap_held_before for each in readings]
            leaks[name] = max(growths) if min(growths) >= 0 else 0
        return leaks


def take_samples(
    trial: Trial, options: RunOptions, watch: Watch, *, profile: bool = False
) -> Samples:
    """Every timed call finds the engine as one round under another key left it: with its tables
    built, but with nothing of the sample's key, and with no more leaked than in that round."""
    samples = Samples()
    trial.restore_state(trial.initial_state)
    if trial.image.can_remember:
        samples.warm_up = trial.sample(options.seed, _WARM_UP_INDEX, options.message_bytes)
    warm = trial.save_state()
    unseeded = samples.warm_up is not None and not trial.key_random_bytes
    plan = range(options.samples) if options.samples else _until_precise(trial, samples)
    for index in plan:
        watch.report("profiling" if profile else "measuring", index, options.samples)
        take = partial(trial.sample, options.seed, index, options.message_bytes, profile=profile)
        sample = take(warm)
        if unseeded:
            warm = _one_key_further(trial, warm)
        # The warm-up has seeded a generator of its own, so every sample would get one key.
        elif not trial.key_random_bytes and warm != trial.initial_state:
            warm = trial.initial_state
            sample = take(warm)
            samples.notes.append("it keeps a generator, so each call is timed as its first")
        samples.timed.append(sample)
    trial.needs = trial.needs.at_least(Needs(0, 0, sum(samples.leaked_bytes.values())))
    if warm != trial.initial_state and not profile:
        _add_first_calls(trial, options, samples)
    return samples


def _one_key_further(trial: Trial, state: EngineState) -> EngineState:
    """A generator that nothing seeds must run on, or every sample would get one key."""
    trial.next_key(state)
    further = trial.save_state()
    if further.heap_held > state.heap_held:
        detail = "key generation leaks, and takes no bytes from randombytes, so each key needs more"
        raise EngineError(Status.UNSUPPORTED, f"{detail} memory than the last")
    return further


def _until_precise(trial: Trial, samples: Samples) -> Iterator[int]:
    """The number of each further sample that is needed, given those that have been taken."""
    budget = Limits().sampling_seconds
    end, next_look = trial.seconds + budget, 0.0
    for taken in range(1, MAX_SAMPLES + 1):
        yield taken - 1
        if taken >= LEAST_FOR_MEDIAN_INTERVAL and trial.seconds >= end:
            break
        if taken >= next_look:
            if all(summary.has_precise_mean for summary in _summaries(samples.timed).values()):
                return
            next_look = taken * (1 + _GROWTH_BETWEEN_LOOKS)
    margin, name = max(
        (((summary.mean_ci_high or 0) - summary.mean) / (summary.mean or 1), name)
        for name, summary in _summaries(samples.timed).items()
    )
    limit = "the most samples" if taken == MAX_SAMPLES else f"its budget of {budget:g} s"
    samples.notes.append(
        f"sampling ended at {limit}, with the mean of {name} known to ±{margin:.1%}"
    )


def _summaries(timed: Sequence[Sample]) -> dict[OperationName, Summary]:
    return {
        name: summarise([sample.readings[name].cycles for sample in timed])
        for name in timed[0].readings
    }


def _add_first_calls(trial: Trial, options: RunOptions, samples: Samples) -> None:
    """It comes last, since an engine that relies on an earlier call may take the firmware down.
    What that earlier call obtains has been counted in the warm-up."""
    try:
        samples.first_calls = trial.sample(
            options.seed, 0, options.message_bytes, trial.initial_state
        )
    except EngineError as error:
        if error.check != "round-trip" and error.status is not Status.CRASHED:
            raise
        samples.notes.append(f"an operation fails unless another has run before it: {error}"[:500])
