"""TLS handshakes: jobs that end in a report on what a set costs in them."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, and_, or_

from mpcbench.comparison.handshakes import reported_by
from mpcbench.design.describe import describe_set
from mpcbench.design.tls import other_ca
from mpcbench.protocol.tls import TLS_JOBS, TlsJob, TlsRequest
from mpcbench.results.kinds import Kind
from mpcbench.results.tls import (
    TlsObservation,
    TlsOptions,
    TlsReport,
    baselines_for,
    make_tls_report,
    tls_command,
)
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_api.kinds.reporting import ReportKind
from mpcbench_api.postgres.schema import AssessmentRow, JobRow
from mpcbench_api.queueing.completion import Objection
from mpcbench_api.queueing.leases import HeldJob
from mpcbench_api.queueing.planning import Plan, Planner
from mpcbench_api.queueing.routing import Worker

# The delay line goes by two of the kernel's clocks.
_CLOCKS_AGREE = 0.95


def _plan_set(wanted: TlsOptions, planner: Planner, entry: ParameterSet) -> Plan:
    spelt = planner.options.model_dump(include={"implementation", "toolchain"})
    options = wanted.with_ca(other_ca(entry, wanted)).model_copy(update=spelt)
    needs = planner.needs(Kind.TLS, entry, planner.options)
    return Plan(
        describe_set(entry), planner.options, needs, planner.in_series, kind_options=options
    )


def _is_current(worker: Worker) -> ColumnElement[bool]:
    able, report = worker.capabilities, AssessmentRow.report
    ca = report["ca_snapshot"].as_string()
    return and_(
        JobRow.testbed_name == worker.row.testbed_name,
        report["openssl"].as_string() == able.openssl,
        or_(ca.is_(None), ca == JobRow.snapshot_digest, ca.in_(able.built_in_snapshots)),
    )


def _objections(held: HeldJob, seen: TlsObservation) -> Iterator[Objection]:
    options = TlsOptions.model_validate(held.kind_options)
    if not held.options.leaves_toolchain_open and seen.toolchain != held.options.toolchain:
        yield "toolchain", f"the job is for {held.options.toolchain}, not {seen.toolchain}"
    wanted = baselines_for(held.subject.level) if options.baselines else []
    if [each.name for each in seen.baselines] != wanted:
        yield "baselines", f"the job's baselines are {', '.join(wanted) or 'none'}"
    for figures in filter(None, [seen.figures, *(each.figures for each in seen.baselines)]):
        if [(each.rtt_ms, each.page_bytes) for each in figures.fetches] != options.settings:
            yield "fetches", "they are not of the job's round-trip times and pages"
        if options.model and figures.network != "model":
            yield "network", "the job asks for the model"
        sent = figures.certificate_bytes
        if figures.server_bytes < sent.intermediate + sent.leaf:
            yield "server_bytes", "the server sent less than its certificates"
        if not (figures.server_cpu_ms and figures.client_cpu_ms):
            yield "cpu_ms", "a side took no CPU time"
        for each in figures.fetches:
            if each.handshake_ms.min < _CLOCKS_AGREE * each.rtt_ms or each.round_trips.min < 1:
                yield "fetches", "a handshake took less than a round trip"
            times = [t.median for t in (each.handshake_ms, each.first_byte_ms, each.last_byte_ms)]
            if times != sorted(times):
                yield "fetches", "the handshake, the first byte and the last are out of order"


def _report(held: HeldJob, seen: TlsObservation) -> TlsReport:
    options = TlsOptions.model_validate(held.kind_options)
    testbed = seen.testbed.model_copy(update={"name": held.testbed.name})
    labelled = seen.model_copy(update={"testbed": testbed})
    return make_tls_report(held.subject, held.snapshot, options, labelled)


TLS = ReportKind(
    kind=Kind.TLS,
    path=TLS_JOBS,
    title="TLS handshakes",
    request=TlsRequest,
    observation=TlsObservation,
    answer=TlsJob,
    plan_set=_plan_set,
    objections=_objections,
    report=_report,
    reported=reported_by,
    is_reusable=lambda report: not report.is_disturbed,
    is_current=_is_current,
    command=tls_command,
)
