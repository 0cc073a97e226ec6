"""Works out what a submission would measure, and what has been measured already."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from mpcbench.errors import InputError
from mpcbench.measurement import Status
from mpcbench.options import RunOptions
from mpcbench.parameter_sets import ParameterSet
from mpcbench.protocol.common import Finding
from mpcbench.protocol.submissions import SubmissionRequest
from mpcbench.results import SetDescription, describe_set
from mpcbench.set_files import read_set_file
from mpcbench.sweeps import BadRowsError, Problem, expand_specs
from mpcbench.targets import find_target
from mpcbench_api.routing import Fleet, Needs
from mpcbench_api.snapshots import load_catalogue
from mpcbench_api.tables import JobRow, ResultRow, SeriesRow, SnapshotRow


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


def plan_set(
    parameter_set: ParameterSet, snapshot: SnapshotRow, options: RunOptions, testbed: str | None
) -> Plan:
    needs = Needs.of(parameter_set, options, snapshot.digest, testbed)
    return Plan(describe_set(parameter_set), options, needs, in_series=snapshot.current)


def plan_request(
    session: Session, fleet: Fleet, request: SubmissionRequest
) -> tuple[list[Plan], list[Finding]]:
    """The plans, and the corners of sweeps that were skipped as impossible."""
    options = fleet.canonical(request.options, request.testbed)
    catalogue = load_catalogue(session, request.snapshot)
    rows = read_set_file(request.file.content, request.file.name) if request.file else []
    expansion = expand_specs(catalogue, [*request.specs, *rows], options.message_bytes)
    plans, problems = [], []
    for entry in expansion.sets:
        try:
            plans.append(
                plan_set(entry, catalogue.snapshots[entry.engine], options, request.testbed)
            )
        except InputError as error:
            problems.append(Problem(place="", message=str(error), field=error.field))
    if problems:
        raise BadRowsError(problems)
    skipped = [Finding(**dict(problem)) for problem in expansion.skipped]
    return plans if request.again else with_reuse(session, fleet, plans), skipped


def with_reuse(
    session: Session, fleet: Fleet, plans: Sequence[Plan], tracked_ref: str | None = None
) -> list[Plan]:
    """Reuses a series' latest point if it is `ok`, of the same snapshot and at least as thorough.

    The series is the one that the job would extend, on an agent that would take it.
    """
    latest = defaultdict(list)
    for series, snapshot, options in session.execute(
        select(SeriesRow, ResultRow.snapshot_digest, JobRow.options)
        .join(ResultRow, ResultRow.id == SeriesRow.latest_result_id)
        .join(JobRow, JobRow.id == ResultRow.job_id)
        .where(SeriesRow.set_fingerprint.in_({plan.subject.set_fingerprint for plan in plans}))
        .where(SeriesRow.tracked_ref.is_not_distinct_from(tracked_ref))
        .where(ResultRow.status == Status.OK)
        .order_by(ResultRow.id.desc())
    ):
        latest[series.set_fingerprint, snapshot].append((series, RunOptions(**options)))

    def earlier(plan: Plan) -> Earlier | None:
        for series, options in latest[plan.subject.set_fingerprint, plan.needs.snapshot]:
            if _covers(options, plan.options) and _would_extend(fleet, plan.needs, series):
                assert series.latest_result_id is not None
                return Earlier(series.latest_result_id, series.testbed)
        return None

    return [replace(plan, reused=earlier(plan)) for plan in plans]


def _covers(done: RunOptions, wanted: RunOptions) -> bool:
    default = find_target(wanted.target).default_samples
    same = ("target", "toolchain", "message_bytes", "seed")
    return (
        all(getattr(done, name) == getattr(wanted, name) for name in same)
        and (done.samples or default) >= (wanted.samples or default)
        and done.profile >= wanted.profile
        and done.constant_time >= wanted.constant_time
    )


def _would_extend(fleet: Fleet, needs: Needs, series: SeriesRow) -> bool:
    return any(
        worker.row.testbed_name == series.testbed
        and needs.implementation_on(worker.capabilities) == series.implementation
        and worker.capabilities.counter_version == series.counter_version
        for worker in fleet.likely_takers(needs)
    )
