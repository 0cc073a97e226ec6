"""Where each operation's time goes, from a build with the engine's hooks switched on."""

import re
from collections import Counter, defaultdict
from statistics import fmean

from mpcbench.measurement import Profile
from mpcbench_runner import quiet
from mpcbench_runner.builder import EngineBuild, build_engine
from mpcbench_runner.deadlines import host_limits
from mpcbench_runner.host.harness import Report, link_harness, run_harness
from mpcbench_runner.host.timing import STEPS, Schedule, choose_core
from mpcbench_runner.variants import PROFILE

MOST_SAMPLES = 32


def profile_steps(timed: EngineBuild, schedule: Schedule) -> list[Profile] | None:
    """One profile for each step, or None if the engine has no hooks."""
    recipe, sandbox = timed.recipe, timed.sandbox
    variants = [*timed.variants, PROFILE]
    build = build_engine(recipe.parameter_set, recipe.name, timed.toolchain, variants, sandbox)
    program = link_harness(build, "profile.c", "counter.c")
    samples = min(schedule.samples, MOST_SAMPLES)
    with quiet.alone(sandbox.watch):
        sandbox.watch.report("profiling")
        arguments = [choose_core(), schedule.seed, samples, schedule.message_bytes]
        report = run_harness(
            program, arguments, host_limits(build, samples, schedule.message_bytes)
        )
    counts_hashing = any(brackets for _, _, brackets, _ in report.numbers("hashing"))
    profiles = [_profile(report, step, counts_hashing=counts_hashing) for step in STEPS]
    has_phases = any(len(profile.phases) > 1 for profile in profiles)
    return profiles if counts_hashing or has_phases else None


def _profile(report: Report, step: int, *, counts_hashing: bool) -> Profile:
    calls: dict[int, Counter[str]] = defaultdict(Counter)
    for line in report.lines["phase"]:
        of_step, index, ticks, name = line.split(" ", 3)
        if int(of_step) == step:
            calls[int(index)]["-".join(re.findall(r"[A-Za-z0-9]+", name)) or "other"] += int(ticks)
    hashing = [row for row in report.numbers("hashing") if row[0] == step]
    # An interruption falls into one phase of one call, so only the faster half of the calls count.
    faster = sorted(calls, key=lambda index: calls[index].total())[: (len(calls) + 1) // 2]
    total = max(1, sum(calls[index].total() for index in faster))
    names = dict.fromkeys(name for index in faster for name in calls[index])
    phases = {
        name: sum(calls[index][name] for index in faster) / total
        for name in sorted(names, key=lambda name: name == "other")
    }
    if not counts_hashing:
        return Profile(phases=phases)
    return Profile(
        phases=phases,
        hashing_share=min(1, sum(hashing[index][1] for index in faster) / total),
        permutations=fmean(row[3] for row in hashing),
    )
