"""Works out the jobs that a request would become."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy.orm import Session

from mpcbench.design.describe import describe_set
from mpcbench.design.sweeps import BadRowsError, expand_specs
from mpcbench.documents import Document, Finding
from mpcbench.errors import InputError
from mpcbench.protocol.submissions import SubmissionRequest
from mpcbench.results.kinds import Kind, measured_kind
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.description import SetDescription
from mpcbench.sets.engines import Engine
from mpcbench.sets.files import Row, read_set_file
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_api.postgres.schema import JobRow
from mpcbench_api.queueing.routing import Fleet, Needs
from mpcbench_api.serving.calculations import over_sets
from mpcbench_api.snapshots import load_catalogue


@dataclass(frozen=True)
class Earlier:
    result_id: int
    testbed: str


@dataclass(frozen=True)
class Plan:
    subject: SetDescription
    options: RunOptions
    needs: Needs
    in_series: bool
    reused: Earlier | None = None
    commit: str | None = None
    kind_options: Document | None = None

    @property
    def is_searched(self) -> bool:
        """Whether an agent that chooses would look for the best of what it leaves open."""
        options = self.options
        if options.implementation is None and self.needs.has_rivals:
            return True
        return options.searches_toolchains

    def job(self) -> JobRow:
        """Of no submission yet, and so not stored."""
        return JobRow(
            subject=self.subject.model_dump(mode="json"),
            kind=self.needs.kind,
            options=self.options.model_dump(mode="json"),
            kind_options=self.kind_options.model_dump(mode="json") if self.kind_options else None,
            snapshot_digest=self.needs.snapshot,
            commit=self.commit,
            in_series=self.in_series,
            queue_name=self.needs.queue_name,
        )


PlanSet = Callable[["Planner", ParameterSet], Plan]
"""How a kind of job plans one set. It is pickled along with its planner."""


def plan_measurement(planner: "Planner", entry: ParameterSet) -> Plan:
    needs = planner.needs(measured_kind(entry.values), entry, planner.options)
    return Plan(describe_set(entry), planner.options, needs, planner.in_series)


@dataclass(frozen=True)
class Planner:
    """Needs no database, so that a large sweep can be worked out in another process."""

    snapshots: dict[Engine, str]
    options: RunOptions
    testbed: str | None = None
    in_series: bool = True
    plan_set: PlanSet = plan_measurement

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.snapshots)

    def plan(self, rows: Sequence[str | Row]) -> tuple[list[Plan], list[Finding]]:
        """The plans, and the corners of sweeps that were skipped as impossible."""
        expansion = expand_specs(self.catalogue, rows, self.options.message_bytes)
        plans, problems = [], []
        for entry in expansion.sets:
            try:
                plans.append(self.plan_set(self, entry))
            except InputError as error:
                problems.append(Finding(message=str(error), field=error.field))
        if problems:
            raise BadRowsError(problems)
        return plans, expansion.skipped

    def needs(self, kind: Kind, entry: ParameterSet, options: RunOptions) -> Needs:
        return Needs.of(kind, entry, options, self.snapshots[entry.engine], self.testbed)


def plan_request(
    session: Session,
    fleet: Fleet,
    request: SubmissionRequest,
    plan_set: PlanSet = plan_measurement,
) -> tuple[list[Plan], list[Finding]]:
    snapshots = load_catalogue(session, request.snapshot).snapshots
    planner = Planner(
        {engine: snapshot.digest for engine, snapshot in snapshots.items()},
        fleet.canonical(request.options, request.testbed),
        request.testbed,
        in_series=all(snapshot.current for snapshot in snapshots.values()),
        plan_set=plan_set,
    )
    rows = [Row.of(spec) for spec in request.specs]
    rows += read_set_file(request.file.content, request.file.name) if request.file else []
    return over_sets(planner.catalogue, rows, partial(planner.plan, rows))
