"""Which agents can take which jobs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sqlalchemy import ColumnElement, and_, or_, select, text
from sqlalchemy.orm import Session, lazyload

from mpcbench.documents import Document
from mpcbench.errors import InputError, suggestion
from mpcbench.protocol.agents import Capabilities
from mpcbench.results.kinds import Kind
from mpcbench.results.options import (
    ANY_TOOLCHAIN,
    DEFAULT_TOOLCHAIN,
    RunOptions,
    alternatives,
    candidate_implementations,
)
from mpcbench.results.targets import find_target
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_api.postgres.database import from_now
from mpcbench_api.postgres.schema import AgentRow, TestbedRow, TokenRow
from mpcbench_api.settings import Settings


class Hardware(Document):
    architectures: list[str]
    cpu_features: list[str]

    def lacking(self, agent: Capabilities) -> list[str]:
        if self.architectures and agent.architecture not in self.architectures:
            return [" or ".join(self.architectures)]
        return [feature for feature in self.cpu_features if feature not in agent.cpu_features]


class Needs(Document):
    target: str
    testbed: str | None
    toolchain: str
    snapshot: str
    implementations: dict[str, Hardware]
    """Any one will do, and the first is preferred."""
    kind: Kind = Kind.SIGNATURE
    has_rivals: bool = True
    """False where the manifest lets no other implementation race the preferred one on a board."""

    @classmethod
    def of(
        cls,
        kind: Kind,
        parameter_set: ParameterSet,
        options: RunOptions,
        snapshot: str,
        testbed: str | None,
    ) -> Self:
        candidates = candidate_implementations(parameter_set, options)
        on_host = find_target(options.target).kind == "host"
        return cls(
            kind=kind,
            has_rivals=on_host or bool(alternatives(candidates)[0]),
            target=options.target,
            testbed=testbed,
            toolchain=options.first_toolchain,
            snapshot=snapshot,
            implementations={
                name: Hardware.model_validate(entry, from_attributes=True)
                for name, entry in candidates.items()
            },
        )

    @property
    def queue_name(self) -> str:
        # Without defaults, so that a further field does not rename the queues that exist.
        digest = hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()
        # It becomes part of a notification channel's name, which leaves it 40 characters.
        return f"measure-{digest[:32]}"

    def implementation_on(self, agent: Capabilities) -> str | None:
        fitting = (name for name, needs in self.implementations.items() if not needs.lacking(agent))
        return next(fitting, None)


@dataclass(frozen=True)
class Worker:
    """An agent on one testbed, as routing sees it."""

    row: AgentRow
    online: bool

    @cached_property
    def capabilities(self) -> Capabilities:
        return Capabilities.model_validate(self.row.capabilities)

    def belongs_to(self, needs: Needs) -> bool:
        testbed_fits = needs.testbed in (None, self.row.testbed_name)
        return testbed_fits and needs.target == self.capabilities.target

    def shortcoming(self, needs: Needs) -> str | None:
        """What lastingly keeps it from a job for its target and testbed."""
        able = self.capabilities
        if needs.kind not in able.kinds:
            return f"takes no {needs.kind} jobs"
        if needs.toolchain not in able.toolchains:
            return f"has no toolchain {needs.toolchain}"
        if needs.implementation_on(able) is None:
            lacks = [hardware.lacking(able) for hardware in needs.implementations.values()]
            return f"lacks {', '.join(sorted(lacks, key=len)[0])}"
        if able.only_snapshots is not None and needs.snapshot not in able.only_snapshots:
            return "runs only the engines that it was installed with"
        return None

    def suits(self, needs: Needs) -> bool:
        return self.belongs_to(needs) and self.shortcoming(needs) is None

    def builds_with(self, toolchain: str, built: Mapping[str, object]) -> bool:
        """Whether a build, or a result, has the compiler and digests that it has announced."""
        able, compiler = self.capabilities, built["compiler"]
        return (
            able.compilers.get(toolchain, compiler) == compiler
            and able.toolchain_digests.get(toolchain) == built.get("toolchain_digest")
            and able.harness_digest == built.get("harness_digest")
        )

    @property
    def absence(self) -> str | None:
        if not self.online:
            return "is offline"
        return f"is quarantined: {self.row.quarantine}" if self.row.quarantine else None


def is_online(settings: Settings) -> ColumnElement[bool]:
    recent = AgentRow.last_seen_at > from_now(-settings.lease_seconds)
    running = or_(AgentRow.stopped_at.is_(None), AgentRow.stopped_at < AgentRow.last_seen_at)
    return and_(recent, running, TokenRow.revoked_at.is_(None))


class Fleet:
    """The agents whose tokens are valid, present or not."""

    def __init__(self, session: Session, settings: Settings) -> None:
        query = select(AgentRow, is_online(settings)).join(TokenRow).order_by(AgentRow.id)
        query = query.where(TokenRow.revoked_at.is_(None)).options(lazyload(AgentRow.testbed))
        self.workers = [Worker(row, online=online) for row, online in session.execute(query)]
        self._blocked: dict[str, str | None] = {}
        self._session = session

    def testbeds_ever(self, target: str) -> set[str]:
        """With those whose agents' tokens have since been revoked."""
        return set(self._session.scalars(select(TestbedRow.name).filter_by(target=target)))

    def blocked(self, needs: Needs) -> str | None:
        """Why no agent can take such a job now."""
        name = needs.queue_name
        if name not in self._blocked:
            self._blocked[name] = self._explain(needs)
        return self._blocked[name]

    def _explain(self, needs: Needs) -> str | None:
        reasons: dict[str, None] = {}
        for worker in sorted(self.workers, key=lambda worker: not worker.online):
            if worker.belongs_to(needs):
                reason = worker.shortcoming(needs) or worker.absence
                if reason is None:
                    return None
                reasons[f"{worker.row.testbed_name} {reason}"] = None
        if not reasons:
            place = needs.testbed or needs.target
            return f"no agent serves {place}; start `mpcbench agent --target {needs.target}`"
        return f"no agent can take it: {'; '.join(list(reasons)[:3])}"

    def likely_takers(self, needs: Needs) -> list[Worker]:
        suited = [worker for worker in self.workers if worker.suits(needs)]
        return [worker for worker in suited if worker.absence is None] or suited

    def canonical(self, options: RunOptions, testbed: str | None) -> RunOptions:
        """With names as agents spell them. A misspelt one would otherwise wait for ever."""
        target = find_target(options.target).name
        serving = [worker for worker in self.workers if worker.capabilities.target == target]
        testbeds = sorted({worker.row.testbed_name for worker in serving})
        if testbed is not None and testbed not in testbeds:
            hint = suggestion(testbed, testbeds)
            raise InputError(f"{target} has no testbed {testbed!r}{hint}", "testbed")
        offered = sorted({name for worker in serving for name in worker.capabilities.toolchains})
        spellings = {name.casefold(): name for name in (*offered, DEFAULT_TOOLCHAIN, ANY_TOOLCHAIN)}
        toolchain = spellings.get(options.toolchain.casefold())
        if serving and toolchain is None:
            hint = suggestion(options.toolchain, offered)
            raise InputError(
                f"no agent for {target} has a toolchain {options.toolchain!r}{hint}", "toolchain"
            )
        names = {"target": target, "toolchain": toolchain or options.toolchain}
        return options.model_copy(update=names)


# The state is spelt out, so that a prepared statement's plan can use the index of waiting jobs.
WAITING_QUEUES = """SELECT needs, name FROM queues WHERE target = :target
    AND EXISTS (SELECT FROM jobs WHERE queue_name = queues.name AND state = 'queued')"""


def waiting_queues(session: Session, target: str) -> Sequence[Needs]:
    found = session.scalars(text(WAITING_QUEUES), {"target": target})
    return [Needs.model_validate(needs) for needs in found]
