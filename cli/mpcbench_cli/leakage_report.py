"""A leakage report in the terminal, and what it means for the exit status."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from mpcbench.errors import MpcbenchError
from mpcbench.leakage import MAX_T, MODELS, LeakageFindings, LeakageReport, ModelFindings
from mpcbench_cli.output import print_table, stdout

_PEAKS_SHOWN = 8


def print_leakage_report(report: LeakageReport) -> None:
    if (findings := report.findings) is None:
        return
    options, (first, second) = report.options, findings.group_traces
    _say(f"{report.spec} ({report.implementation} on {options.target})")
    masks = f", {options.masks} masks" if findings.mask_bytes else ", no masks drawn"
    _say(f"{options.test}{masks}: {first:,} and {second:,} traces, seed {options.seed}")
    cut = "; cut off before the engine's stop" if findings.truncated else ""
    _say(f"{findings.points:,} points, of which {findings.judged_points:,} are judged{cut}")
    _print_verdicts(findings)
    _print_peaks(findings)
    _print_regions(findings)
    _say("")
    for line in (*(warning.text for warning in report.warnings), report.notice):
        _say(line)


def require_expected_verdict(report: LeakageReport, expected: str | None) -> None:
    if report.findings is None:
        raise MpcbenchError(f"{report.spec}: {report.status}: {report.detail}")
    value = report.findings.value
    if expected not in (None, value.verdict):
        raise MpcbenchError(
            f"{report.spec}: the value model's verdict is {value.verdict}, not {expected} "
            f"(|t| reaches {_t(value.max_t)}; the threshold is {report.findings.threshold})"
        )


def _models(findings: LeakageFindings) -> list[tuple[str, ModelFindings]]:
    return list(zip(MODELS, (findings.value, findings.distance), strict=True))


def _print_verdicts(findings: LeakageFindings) -> None:
    headings = ["Model", "Verdict", "Largest |t|", f"Points over {findings.threshold}"]
    if findings.control_traces:
        headings.append(f"With fixed masks ({findings.control_traces:,} traces)")
    rows = []
    for name, model in _models(findings):
        control = [] if model.control_max_t is None else [_t(model.control_max_t)]
        rows.append([name, model.verdict, _t(model.max_t), f"{model.points_over:,}", *control])
    _print(headings, rows, figures=range(2, 5))


def _print_peaks(findings: LeakageFindings) -> None:
    rows = [
        [name, f"{peak.function}+{peak.offset:#x}", _t(abs(peak.t)), f"{peak.points_over:,}"]
        for name, model in _models(findings)
        for peak in model.peaks[:_PEAKS_SHOWN]
        if peak.points_over
    ]
    _print(["Model", "Worst point of a function", "|t|", "Points over"], rows, figures=(2, 3))


def _print_regions(findings: LeakageFindings) -> None:
    rows = [
        [region.name, region.kind, f"{region.points:,}", *map(_t, region.max_t.values())]
        for region in findings.regions
    ]
    headings = ["Region, not judged", "Kind", "Points", "Value |t|", "Distance |t|"]
    _print(headings, rows, figures=range(2, 5))
    for region in findings.regions:
        _say(f"{region.name}: {region.reason}")


def _print(headings: Sequence[str], rows: Sequence[Sequence[str]], figures: Iterable[int]) -> None:
    if not rows:
        return
    table, right = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), set(figures)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index in right else "left")
    for row in rows:
        table.add_row(*map(_printable, row))
    _say("")
    print_table(table)


def _t(size: float) -> str:
    return f"{size:.2f}" if size < MAX_T else f"{MAX_T:,.0f} or more"


def _printable(text: str) -> str:
    """An engine's names and reasons must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _say(line: str) -> None:
    stdout.print(_printable(line), soft_wrap=True)
