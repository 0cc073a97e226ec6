"""Build, gate, measure: one implementation of one set on the machine itself."""

from mpcbench.results.measurement import OperationSamples, Status
from mpcbench_runner.build.builder import EngineBuild
from mpcbench_runner.build.selection import why_unsupported
from mpcbench_runner.build.toolchains import find_tool
from mpcbench_runner.host import cores
from mpcbench_runner.host.constant_time import check_constant_time
from mpcbench_runner.host.counters import CounterChoice, choose_counter
from mpcbench_runner.host.gate import build_for_the_gate, run_gate
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.host.instructions import Instructions, count_instructions
from mpcbench_runner.host.memory import measure_memory
from mpcbench_runner.host.profile import profile_steps
from mpcbench_runner.host.sampling import FIRST_SAMPLES, time_until_settled
from mpcbench_runner.host.timing import Schedule, link_benchmark
from mpcbench_runner.job import Job
from mpcbench_runner.observations import Figures, Observations
from mpcbench_runner.profiling import profile_or_explain
from mpcbench_runner.system import machine, quiet


def observe_host(job: Job) -> Observations:
    parameter_set, implementation, toolchain = job.parameter_set, job.implementation, job.toolchain
    if job.options.constant_time:
        find_tool("valgrind")
    with quiet.busy(job.sandbox.watch):
        counter = choose_counter(cores.usable_cores()[-1])
    seen = Observations(job, machine.host_testbed(), counter.counter)
    with seen.noting_failure():
        if reason := why_unsupported(parameter_set, implementation, toolchain):
            raise EngineError(Status.UNSUPPORTED, reason)
        seen.build = build_for_the_gate(parameter_set, implementation, toolchain, job.sandbox)
        seen.gate = run_gate(seen.build)
        _take_figures(seen, seen.build, counter)
    return seen


def _take_figures(seen: Observations, build: EngineBuild, counter: CounterChoice) -> None:
    options = seen.job.options
    schedule = Schedule(options.samples or FIRST_SAMPLES, options.message_bytes, options.seed)
    build.sandbox.watch.report("measuring memory")
    memory = measure_memory(build, schedule.samples, schedule.message_bytes, schedule.seed)
    timing = time_until_settled(
        link_benchmark(build), counter, schedule, may_grow=options.samples is None
    )
    counted = count_instructions(build, schedule) if options.instructions else Instructions()
    notes, profiles = [*timing.conditions.notes, *filter(None, [counted.note])], None
    if options.profile:
        profiles, remarks = profile_or_explain(lambda: profile_steps(build, schedule))
        notes += remarks
    operations = {
        name: OperationSamples(
            **dict(facts)
            | {"profile": profiles[step] if profiles else None}
            | {"instructions": counted.by_step.get(step)},
            samples=timing.steps[step].counts,
            nanoseconds=timing.steps[step].nanoseconds,
            rounds=timing.steps[step].rounds,
        )
        for step, (name, facts) in enumerate(memory.operations.items())
    }
    seen.figures = Figures(
        public_key_bytes=memory.public_key_bytes,
        secret_key_bytes=memory.secret_key_bytes,
        buffer_bytes=memory.buffer_bytes,
        static_bytes=build.footprint.static_bytes,
        signature_bytes=timing.sizes,
        operations=operations,
        conditions=timing.conditions.model_copy(update={"notes": notes}),
        constant_time=check_constant_time(build) if options.constant_time else None,
    )
    seen.counter, seen.log = timing.counter.counter, timing.log
