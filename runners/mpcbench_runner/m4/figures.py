"""Turns the readings of a board's calls into a measurement's figures."""

import re
from collections import Counter
from collections.abc import Sequence

from mpcbench.measurement import OperationSamples, Profile
from mpcbench_runner.m4.image import EngineSizes
from mpcbench_runner.m4.trial import Reading


def operation_samples(readings: Sequence[Reading], profile: Profile | None) -> OperationSamples:
    """Memory and randomness are the most that any sample took."""
    outcomes = [outcome for reading in readings for outcome in reading.outcomes]
    return OperationSamples(
        samples=[sum(call.cycles for call in reading.outcomes) for reading in readings],
        stack_bytes=max(call.stack_bytes for call in outcomes),
        heap_bytes=max(call.heap_bytes for call in outcomes),
        random_bytes=max(sum(call.random_bytes for call in r.outcomes) for r in readings),
        profile=profile,
    )


def has_hooks(readings: Sequence[Reading]) -> bool:
    calls = (call for reading in readings for call in reading.profiles)
    return any(call.hashing_cycles or len(call.phase_cycles) > 1 for call in calls)


def operation_profile(readings: Sequence[Reading]) -> Profile:
    calls = [call for reading in readings for call in reading.profiles]
    phases: Counter[str] = Counter()
    for call in calls:
        for name, cycles in call.phase_cycles.items():
            phases[re.sub(r"[^A-Za-z0-9_.+-]", "-", name).lstrip("_.+-")[:80] or "other"] += cycles
    total = max(1, phases.total())
    return Profile(
        phases={name: cycles / total for name, cycles in phases.items()},
        hashing_share=sum(call.hashing_cycles for call in calls) / total,
        permutations=sum(call.permutations for call in calls) / len(readings),
    )


def buffer_bytes(sizes: EngineSizes, message_bytes: int) -> int:
    """What a caller must hold, whatever the runner has laid out."""
    moves = sizes.commit + sizes.challenge + sizes.response + sizes.state
    proof = moves if sizes.interactive else sizes.signature
    return sizes.public_key + sizes.secret_key + message_bytes + proof
