"""A new engine's check: ordinary measurements, for which agents build it and run the gate."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from sqlalchemy.orm import Session

from mpcbench.errors import InputError
from mpcbench.protocol.submissions import SubmissionRequest
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import TARGETS
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench.sets.manifest import Platform
from mpcbench_api.kinds import measurement
from mpcbench_api.queueing.planning import Plan
from mpcbench_api.queueing.routing import Fleet

# Unchecked code stays off real boards, and is likeliest to fit the emulation with the most RAM.
_TARGETS = sorted(
    (target for target in TARGETS.values() if target.kind != "board"),
    key=lambda target: -(target.ram_bytes or 0),
)


def _builds(engine: Engine) -> Iterator[tuple[str, str | None, Platform]]:
    """For each implementation and platform, the first named set that has it. Of an unsurveyed
    engine only an agent can tell which implementations a platform has."""
    manifest, sets = engine.manifest, Catalogue([engine]).named_sets
    for name, implementation in manifest.implementations.items():
        specs = [each.spec for each in sets if name in each.implementations][:1]
        yield from product(specs, [None if manifest.unsurveyed else name], implementation.platforms)


def _choices(session: Session, fleet: Fleet, engine: Engine) -> Iterator[list[Plan]]:
    """For each build, a plan on each target of its platform."""
    for spec, name, platform in dict.fromkeys(_builds(engine)):
        plans = []
        for target in (each for each in _TARGETS if each.platform == platform):
            options = RunOptions(target=target.name, implementation=name)
            request = SubmissionRequest(specs=[spec], options=options)
            # What cannot run on a target is no reason to refuse the engine.
            with suppress(InputError):
                plans += measurement.plan(session, fleet, request)[0]
        yield plans


def plan_check(session: Session, fleet: Fleet, engine: Engine) -> list[Plan]:
    """What agents can take now or, if that is nothing, jobs that wait for them."""
    choices = list(_choices(session, fleet, engine))
    ready = [[plan for plan in plans if not fleet.blocked(plan.needs)] for plans in choices]
    return [plans[0] for plans in (ready if any(ready) else choices) if plans]
