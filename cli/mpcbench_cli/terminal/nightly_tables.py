"""Runs, alerts and comparisons of refs, as text."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from mpcbench.comparison.units import UNKNOWN, format_change, format_count
from mpcbench.comparison.writers.markdown import markdown_text
from mpcbench.files.text import printable
from mpcbench.protocol.alerts import Alert, AlertDetail, AlertFinding, Change, Contribution, Subject
from mpcbench.protocol.schedules import OutstandingFinding, RefComparison, RunReport
from mpcbench_cli.terminal.output import print_line, print_rows

# Unchanged figures would bury the rest, but a reader always wants these.
_HEADLINE = ("sign.median", "verify.median", "prover.median", "verifier.median")


def when(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}" if moment else UNKNOWN


def short(commit: str | None) -> str:
    return commit[:12] if commit else UNKNOWN


def _subject(subject: Subject) -> list[str]:
    return [subject.spec, subject.implementation or UNKNOWN, subject.testbed or subject.target]


def _change(change: Change) -> list[str]:
    """The figure, before, after and the change."""
    levels = [
        f"{value:.12}" if isinstance(value, str) else f"{value:,.0f}"
        for value in (change.before, change.after)
    ]
    size = "" if change.change is None else format_change(change.change)
    if change.interval:
        size += f" ({' to '.join(map(format_change, change.interval))})"
    return [f"{change.label} ({change.unit})" if change.unit else change.label, *levels, size]


def _remark(finding: AlertFinding) -> str | None:
    if isinstance(finding, OutstandingFinding) and finding.remaining not in (None, finding.change):
        return f"now {format_change(finding.remaining or 0)}"
    return "recovered" if finding.recovered else finding.confirmation


def _print_findings(title: str, findings: Sequence[AlertFinding]) -> None:
    if not findings:
        return
    print_line()
    print_rows(
        [title, "Implementation", "Testbed", "Figure"],
        ["Before", "After", "Change", "Alert", ""],
        ([*_subject(f), *_change(f), f.alert_id, _remark(f)] for f in findings),
    )


def print_report(report: RunReport) -> None:
    print_line(f"{report.schedule}, run {report.id} ({report.trigger}), due {when(report.due_at)}")
    if report.commit:
        print_line(f"{report.ref} at {short(report.commit)}: {report.commit_subject}")
    print_line(f"{report.state.capitalize()}: {report.problem or report.tally.in_words}")
    if report.cells:
        print_line()
        print_rows(
            ["Set", "Implementation", "Testbed", "Outcome", "Median signing", "Detail"],
            [],
            (
                [
                    *_subject(cell),
                    cell.outcome,
                    f"{format_count(cell.cost)} {cell.counter}" if cell.cost else UNKNOWN,
                    cell.detail,
                ]
                for cell in report.cells
            ),
        )
    for direction in ("worse", "better"):
        _print_findings(direction.title(), [f for f in report.findings if f.direction == direction])
    _print_findings("Still worse", report.outstanding)


def _state(alert: Alert) -> str:
    remarks = ["confirming"] * alert.confirming + ["muted"] * bool(alert.muted_until)
    return ", ".join([alert.state, *remarks])


def print_alerts(alerts: Sequence[Alert]) -> None:
    print_rows(
        ["Id", "Raised", "Schedule", "State", "Cause", "Culprit", "What"],
        [],
        (
            [
                *(alert.id, when(alert.created_at), alert.schedule, _state(alert), alert.cause),
                *(short(alert.culprit.commit if alert.culprit else None), alert.title),
            ]
            for alert in alerts
        ),
    )


def _print_contributions(contributions: Sequence[Contribution]) -> None:
    rows = (
        [
            short(each.commit) + (f" or {each.among - 1} before it" if each.among > 1 else ""),
            *(each.subject, format_change(each.change), f"{each.share:.0%}"),
        ]
        for each in contributions
    )
    print_rows(["Moved by", "Subject"], ["Change", "Share"], rows)


def print_alert(alert: AlertDetail) -> None:
    print_line(f"Alert {alert.id} of {alert.schedule} ({_state(alert)}): {alert.title}")
    print_line(f"{alert.cause_detail} ({short(alert.good_commit)} to {short(alert.bad_commit)})")
    _print_findings("Set", alert.findings)
    if bisection := alert.bisection:
        print_line()
        progress = bisection.detail or f"{len(bisection.suspects)} suspects are left"
        print_line(
            f"Bisection by {bisection.label} of {bisection.spec}, {bisection.state}: {progress}"
        )
        tried = [commit for commit in bisection.commits if commit.verdict]
        rows = ([short(c.commit), c.verdict, c.subject, c.detail] for c in tried)
        print_rows(["Commit", "Verdict", "Subject", "Seen"], [], rows)
        if bisection.contributions:
            print_line()
            _print_contributions(bisection.contributions)
    print_line()
    for event in alert.events:
        admin = f" ({event.admin})" if event.admin else ""
        print_line(f"{when(event.created_at)}  {event.text}{admin}")


def comparison_as_markdown(comparison: RefComparison) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(markdown_text(printable(cell)) for cell in cells)} |"

    head = f"{markdown_text(comparison.head)} ({short(comparison.head_commit)})"
    base = f"{markdown_text(comparison.base)} ({short(comparison.base_commit)})"
    allowed = f"{100 * comparison.fail_above:g}%"
    rows, notes = [], []
    for entry in comparison.rows:
        for change in entry.changes:
            failing = change.figure in entry.failing
            moved = change.repeatable and change.before != change.after
            if failing or moved or change.figure in _HEADLINE:
                rows.append(line([*_subject(entry), *_change(change), "FAILS" if failing else ""]))
        if entry.detail:
            text = (
                f"{entry.spec} on {entry.testbed or entry.target}, {entry.verdict}: {entry.detail}"
            )
            notes.append(f"- {markdown_text(printable(text))}")
    headings = ["Set", "Implementation", "Testbed", "Figure", "Base", "Head", "Change", "Verdict"]
    table = [line(headings), "|---|---|---|---|--:|--:|--:|---|", *rows] if rows else []
    title = (
        f"**{str(comparison.verdict).capitalize()}**: {head} against {base}, allowing {allowed}."
    )
    return "\n\n".join(filter(None, [title, "\n".join(table), "\n".join(notes)]))
