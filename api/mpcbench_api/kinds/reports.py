"""Plans, stores and reuses the reports of jobs that end in no result, so nothing ranks them."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from mpcbench.design.describe import describe_implementation
from mpcbench.documents import Document
from mpcbench.results.kinds import Kind
from mpcbench.results.measurement import Status
from mpcbench.results.options import candidate_implementations
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_api.postgres.schema import SET_OF_JOB, AssessmentRow, JobRow, LogRow
from mpcbench_api.queueing.leases import HeldJob
from mpcbench_api.queueing.planning import Plan, Planner
from mpcbench_api.queueing.routing import Fleet
from mpcbench_api.serving.access import Caller, signed_in


def plan_on_board(kind: Kind, wanted: Document, planner: Planner, entry: ParameterSet) -> Plan:
    # A board lacks no CPU feature, so the choice is known already.
    chosen = next(iter(candidate_implementations(entry, planner.options)))
    options = planner.options.model_copy(update={"implementation": chosen})
    spelt = options.model_dump(include={"target", "implementation", "toolchain"})
    return Plan(
        describe_implementation(entry, chosen),
        options,
        planner.needs(kind, entry, options),
        in_series=False,
        kind_options=wanted.model_copy(update=spelt),
    )


def store_report(session: Session, held: HeldJob, outcome: Document, report: Document) -> None:
    """`outcome` is what lists show, and has a `status`. `report` has a `build`."""
    session.add(
        AssessmentRow(
            job_id=held.job_id,
            lease_id=held.lease_id,
            outcome=outcome.model_dump(mode="json"),
            report=report.model_dump(mode="json"),
        )
    )


def report_log(session: Session, job: JobRow, caller: Caller) -> str:
    if not job.snapshot.is_shipped:
        signed_in(caller)
    logs = select(LogRow.content).join(AssessmentRow, AssessmentRow.lease_id == LogRow.lease_id)
    return session.scalar(logs.where(AssessmentRow.job_id == job.id)) or ""


def earlier_job(
    session: Session, fleet: Fleet, plan: Plan, *conditions: ColumnElement[bool]
) -> JobRow | None:
    """The latest that ended well with the same set, options, snapshot, toolchain and harness."""
    assert plan.kind_options is not None
    query = (
        select(JobRow, AssessmentRow.report["build"], AssessmentRow.report["toolchain"])
        .join(AssessmentRow)
        .where(JobRow.kind == plan.needs.kind, JobRow.snapshot_digest == plan.needs.snapshot)
        .where(plan.subject.set_fingerprint == SET_OF_JOB)
        .where(AssessmentRow.outcome["status"].as_string() == Status.OK)
        .where(AssessmentRow.retraction_id.is_(None), *conditions)
        .order_by(JobRow.id.desc())
    )
    if plan.needs.testbed is not None:
        query = query.where(JobRow.testbed_name == plan.needs.testbed)
    takers = fleet.likely_takers(plan.needs)
    alike = (
        job
        for job, built, chosen in session.execute(query)
        if plan.kind_options.model_validate(job.kind_options) == plan.kind_options
        and any(worker.builds_with(chosen or plan.needs.toolchain, built) for worker in takers)
    )
    return next(alike, None)
