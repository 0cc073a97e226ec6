"""Reports on TLS as tables that can fairly be compared, and as figures of the comparison's rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mpcbench.comparison.reported import Reported
from mpcbench.documents import Document
from mpcbench.results.measurement import Status
from mpcbench.results.options import DEFAULT_TOOLCHAIN
from mpcbench.results.tls import (
    USUAL_RTT_MS,
    CertificateBytes,
    Fetches,
    HandshakeFigures,
    Limit,
    Network,
    Spread,
    TlsOptions,
    TlsReport,
)
from mpcbench.sets.description import flags_of

_SPREAD = ("round_trips", "handshake_ms", "first_byte_ms", "last_byte_ms")
_NETWORKS = {
    "tcp": "the kernel's TCP (cubic) through a delay line",
    "model": "MODELLED by slow start, not measured",
}
_CPU_DISTURBED = "Its CPU times did not settle, so they may be too long."
LINE_DISTURBED = "The machine was busy, so its times over the network are too long."


class Handshake(Document):
    """One scheme at one round-trip time with one page. Without `ok` it has no figures."""

    spec: str
    """The leaf's set, or a baseline's name."""
    ca: str
    label: str
    baseline: bool
    implementation: str | None
    status: Status
    detail: str = ""
    limit: Limit | None = None
    """The part of TLS that cannot carry the set."""
    flags: list[str] = []
    """The known weaknesses of its sets."""
    notes: list[str] = []
    """The warnings on its set and implementation, and then what qualifies its figures."""
    ranking: str
    """Its conditions in words. Entries can fairly be compared only where this is equal."""
    testbed: str
    openssl: str
    client_certificates: bool
    bandwidth_mbit: float | None
    initial_window: int
    network: Network | None = None
    rtt_ms: float | None = None
    page_bytes: int | None = None
    server_bytes: int | None = None
    client_bytes: int | None = None
    certificate_bytes: CertificateBytes | None = None
    server_cpu_ms: float | None = None
    client_cpu_ms: float | None = None
    handshakes_per_second: float | None = None
    """That one core of the server could do."""
    cpu_disturbed: bool = False
    round_trips: int | None = None
    """Of TLS, without TCP's own. This and the next three are medians."""
    handshake_ms: float | None = None
    """From TCP's being connected."""
    first_byte_ms: float | None = None
    """From the SYN, as is the next."""
    last_byte_ms: float | None = None
    spread: dict[str, Spread] = {}
    """Of those four."""
    samples: int | None = None
    discarded: int | None = None
    disturbed: bool = False
    """The machine kept the delay line or a side waiting."""


class HandshakeTable(Document):
    ranking: str
    network: Network | None
    """None for the table of what could not be measured."""
    entries: list[Handshake]
    """The schemes with the fewest bytes first, each by round-trip time and page."""


def _ranking(report: TlsReport, network: Network | None) -> str:
    options = report.options
    if network is None:
        return f"Not measured on {report.testbed.name}"
    bandwidth = f"{options.bandwidth_mbit:g} Mbit/s" if options.bandwidth_mbit else "any bandwidth"
    parts = [report.testbed.name, report.openssl, _NETWORKS[network], bandwidth]
    parts += [f"initial window {options.initial_window}"]
    return " · ".join(parts + ["client certificates"] * options.client_certificates)


def _figures(figures: HandshakeFigures, fetches: Fetches, warnings: list[str]) -> dict[str, Any]:
    spread: dict[str, Spread] = {name: getattr(fetches, name) for name in _SPREAD}
    doubts = [_CPU_DISTURBED] * figures.cpu_disturbed + [LINE_DISTURBED] * fetches.disturbed
    return {
        **dict(figures),
        **dict(fetches),
        **{name: each.median for name, each in spread.items()},
        "round_trips": round(fetches.round_trips.median),
        "spread": spread,
        "handshakes_per_second": round(1000 / max(figures.server_cpu_ms, 1e-3), 2),
        "notes": [*warnings, *figures.notes, *doubts],
    }


def _entries(
    report: TlsReport, figures: HandshakeFigures | None, spec: str, ca: str, **own: Any
) -> Iterator[Handshake]:
    conditions = {"client_certificates", "bandwidth_mbit", "initial_window"}
    shared = report.options.model_dump(include=conditions) | own
    label = spec if spec == ca else f"{spec} under {ca}"
    if not own["baseline"] and report.toolchain != DEFAULT_TOOLCHAIN:
        label += f" ({report.toolchain})"
    shared |= {
        "spec": spec,
        "ca": ca,
        "label": label,
        "ranking": _ranking(report, figures.network if figures else None),
        "testbed": report.testbed.name,
        "openssl": report.openssl,
    }
    if figures is None:
        yield Handshake(**shared)
    else:
        warnings = [] if own["baseline"] else [warning.text for warning in report.warnings]
        for each in figures.fetches:
            yield Handshake(**shared, **_figures(figures, each, warnings))


def _current(reports: Sequence[TlsReport]) -> list[TlsReport]:
    """Without those of a build's earlier sources, and the failures that a later report overcame."""

    def build(report: TlsReport) -> tuple[object, ...]:
        chosen = report.toolchain, report.options.leaf, report.options.ca
        return report.testbed.name, report.spec, report.implementation, *chosen

    last = {build(report): report for report in reports}
    return [
        report
        for report in reports
        if report is (latest := last[build(report)])
        or (report.figures and report.snapshot == latest.snapshot)
    ]


def handshakes_of(reports: Sequence[TlsReport]) -> list[Handshake]:
    """The sets' entries and then the baselines'. Of those that were measured alike, the last."""
    found: list[Handshake] = []
    for report in _current(reports):
        options = report.options
        flags = flags_of(report.verdict, report.meets_level)
        found += _entries(
            *(report, report.figures, options.leaf or report.spec, options.ca or report.spec),
            baseline=False,
            implementation=report.implementation,
            status=report.status,
            detail=report.detail,
            limit=report.limit,
            flags=[*flags, *(f"CA {flag}" for flag in report.ca_flags)],
        )
    for report in reports:
        for each in report.baselines:
            found += _entries(
                *(report, each.figures, each.name, each.name),
                baseline=True,
                implementation=None,
                status=Status.OK,
            )
    latest = {(e.ranking, e.label, e.implementation, e.rtt_ms, e.page_bytes): e for e in found}
    return sorted(latest.values(), key=lambda entry: entry.baseline)


def tables_of(entries: Iterable[Handshake]) -> list[HandshakeTable]:
    """Measured networks come first, then modelled ones, then what has no figures."""
    groups: dict[str, list[Handshake]] = defaultdict(list)
    for entry in entries:
        groups[entry.ranking].append(entry)
    tables = [
        HandshakeTable(ranking=ranking, network=own[0].network, entries=_in_order(own))
        for ranking, own in groups.items()
    ]
    return sorted(tables, key=lambda table: [*_NETWORKS, None].index(table.network))


def _in_order(entries: list[Handshake]) -> list[Handshake]:
    builds: dict[str, set[str | None]] = defaultdict(set)
    for entry in entries:
        builds[entry.label].add(entry.implementation)
    named = [
        entry.model_copy(update={"label": f"{entry.label} ({entry.implementation})"})
        if len(builds[entry.label]) > 1
        else entry
        for entry in entries
    ]
    sizes = {entry.label: entry.server_bytes or 0 for entry in named}
    return sorted(named, key=lambda e: (sizes[e.label], e.label, e.rtt_ms, e.page_bytes))


def reported_by(report: TlsReport) -> Reported | None:
    """A column has one meaning, so only the usual chain and network count, if undisturbed."""
    figures, options = report.figures, report.options
    if figures is None or options.ca or options.leaf or options.client_certificates:
        return None
    found: dict[str, float] = {
        "tls-handshake": figures.server_bytes,
        "tls-client": figures.client_bytes,
        "tls-certificate": figures.certificate_bytes.leaf,
    }
    if not figures.cpu_disturbed:
        found["tls-server-time"] = 1e6 * figures.server_cpu_ms
        found["tls-client-time"] = 1e6 * figures.client_cpu_ms
    usual = (options.bandwidth_mbit, options.initial_window) == (None, TlsOptions().initial_window)
    fetches = next((each for each in figures.fetches if each.rtt_ms == USUAL_RTT_MS), None)
    if usual and fetches and figures.network == "model":
        # The model is fed with the CPU times.
        if not figures.cpu_disturbed:
            found["tls-modelled-time"] = 1e6 * fetches.handshake_ms.median
    elif usual and fetches:
        found["tls-round-trips"] = fetches.round_trips.median
        if not fetches.disturbed:
            found["tls-time"] = 1e6 * fetches.handshake_ms.median
    return Reported(
        testbed=report.testbed.name,
        spec=report.spec,
        snapshot=report.snapshot,
        implementation=report.implementation,
        toolchain=report.toolchain,
        compiler=report.build.compiler,
        figures=found,
        note=f"Its TLS figures are of real handshakes with {report.openssl}.",
    )
