"""Rows as tables for people. `run`, `submit` and `compare` all print through here."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mpcbench.comparison.caveats import BASELINE_DISTURBED, has
from mpcbench.comparison.columns import OVERHEAD, Column, available_columns
from mpcbench.comparison.labels import counter_text, message_text
from mpcbench.comparison.rankings import conditions_of, testbed_text
from mpcbench.comparison.row import Estimate, Row
from mpcbench.comparison.units import UNKNOWN
from mpcbench.comparison.view import TLS_COLUMN, Entry, Standings
from mpcbench.comparison.writers.remarks import (
    brief_text,
    build_of,
    credits_of,
    flags_of,
    footnotes_of,
    is_skewed,
)
from mpcbench.comparison.writers.tabulate import (
    baseline_text,
    figure_parts,
    implementation_text,
    places_text,
)
from mpcbench.results.document import GENERATOR_WAIT, UNSEEDED_KEYS
from mpcbench_cli.terminal.output import Footnotes, print_line, print_rows

_SPEED = ("keygen", "sign", "verify", "sign-time", "verify-time", "signature")
_MEMORY = (
    *("public-key", "secret-key", "ram"),
    *(f"{name}-{part}" for name in ("sign", "verify") for part in ("stack", "heap", "peak")),
    *("static", "code"),
)
_MASKING = (OVERHEAD.key, "random", "random-kb")
# Other warnings are about a set's security, and change the reading of no figure.
_ABOUT_FIGURES = (GENERATOR_WAIT.id, UNSEEDED_KEYS.id, "leak")
_MOST_NAMED = 3
_Labels = dict[str, Callable[[Entry], object]]


def print_tables(tables: Sequence[Standings], *, verbose: bool = False) -> None:
    notes = Footnotes()

    for index, table in enumerate(tables):
        if index:
            print_line()
        _print_heading(table)
        if entries := [entry for entry in table.entries if _has_a_line(table, entry.row)]:
            _print_figures(table, entries, notes, verbose=verbose)
        if failures := [row for row, _ in table.entries if row.has_failed]:
            print_line()
        for row in failures:
            texts = (c.text if c.severity == "failure" else c.label for c in row.caveats)
            pointers = notes.marks(warning.text for warning in row.warnings if verbose)
            print_line(f"{row.label}{pointers}: {'; '.join(texts)}")
    notes.print()
    if not verbose:
        _print_warnings([row for table in tables for row in table.ranking.rows])


def _has_a_line(table: Standings, row: Row) -> bool:
    """A row that failed has one only where a device's figure of it was asked for."""
    asked = filter(None, [*table.columns, table.placed_by])
    return not row.has_failed or any(c.group == "Device" and c.key in row.figures for c in asked)


def _on_figures(row: Row) -> list[str]:
    return [
        *(warning.text for warning in row.warnings if warning.id in _ABOUT_FIGURES),
        *(brief_text(caveat) for caveat in row.caveats if caveat.doubts),
        *(row.notes if row.source else ()),
    ]


def _print_warnings(rows: Sequence[Row]) -> None:
    """By their ids, in one line."""
    warned = defaultdict[str, dict[str, None]](dict)
    for row in rows:
        for warning in row.warnings:
            if warning.id not in _ABOUT_FIGURES:
                warned[warning.id][row.spec] = None
    texts = [
        f"{key} ({', '.join(specs) if len(specs) <= _MOST_NAMED else f'{len(specs)} sets'})"
        for key, specs in warned.items()
    ]
    if texts:
        print_line()
        print_line(f"Warnings, which --verbose explains: {'; '.join(texts)}.")


def _builds(rows: Sequence[Row]) -> list[str]:
    return sorted(set(filter(None, map(build_of, rows))))


def _print_heading(table: Standings) -> None:
    ranking, first = table.ranking, table.ranking.rows[0]
    description = " ".join(credits_of(ranking.rows))
    if table.mixed:
        print_line(f"{ranking.title}. {ranking.conditions}.")
    elif ranking.origin == "measured":
        print_line(f"{ranking.title}: {description}")
        counting = f"{str(first.statistic).title()}s in {counter_text(first)}"
        print_line(f"{counting}, {message_text(first)}")
    else:
        print_line(f"{ranking.origin.title()}, not measured here: {ranking.title}")
        for line in filter(None, (description, ranking.conditions)):
            print_line(line)
    if builds := _builds(ranking.rows):
        print_line(f"Compiled by {'; '.join(builds)}")
    for line in filter(None, [places_text(table) * (len(ranking.rows) > 1), baseline_text(table)]):
        print_line(line)


def _title(column: Column) -> str:
    return f"{column.label} bytes" if column.key in ("signature", "exchanged") else column.label


def _print_table(
    table: Standings, entries: Sequence[Entry], labels: _Labels, columns: Sequence[Column]
) -> None:
    lines = (
        [
            *(read(entry) for read in labels.values()),
            *(" ".join(figure_parts(table, entry.row, column)) for column in columns),
        ]
        for entry in entries
    )
    print_line()
    print_rows(list(labels), [_title(column) for column in columns], lines)


def _print_figures(
    table: Standings, entries: Sequence[Entry], notes: Footnotes, *, verbose: bool
) -> None:
    rows = [row for row, _ in entries]
    footnotes = footnotes_of if verbose else _on_figures
    implementation: _Labels = {"Implementation": lambda entry: implementation_text(entry.row)}
    if table.mixed:
        implementation["Testbed"] = lambda e: f"{testbed_text(e.row)} ({conditions_of(e.row)})"
    placed = len(rows) > 1 and table.placed_by
    labels: _Labels = {"#": lambda entry: entry.place or UNKNOWN} if placed else {}
    labels |= {
        "Set": lambda entry: table.name_of(entry.row) + notes.marks(footnotes(entry.row)),
        "Level": lambda entry: entry.row.level_text,
        **implementation,
    }
    if len(_builds(rows)) > 1:
        labels["Compiler"] = lambda entry: build_of(entry.row)
    if len({row.version for row in rows if not row.linked}) > 1:
        labels["Version"] = lambda entry: entry.row.version
    if any(row.caveats for row in rows):
        labels["Caveats"] = lambda entry: "; ".join(flags_of(entry.row))
    if table.view.columns is not None:
        if TLS_COLUMN in table.view.columns:
            labels["Fits TLS"] = lambda entry: entry.row.fits_tls or UNKNOWN
        _print_table(table, entries, labels, table.columns)
        _print_spreads(table, rows, table.columns, verbose=verbose)
        return
    speed = available_columns(_SPEED, rows)
    shown = available_columns([*_SPEED, *_MEMORY, *_MASKING], rows)
    if table.placed_by and table.placed_by not in shown:
        speed.append(table.placed_by)
    _print_table(table, entries, labels, speed)
    _print_spreads(table, rows, speed, verbose=verbose)
    if memory := available_columns(_MEMORY, rows):
        labels = {"Bytes": lambda entry: table.name_of(entry.row), **implementation}
        _print_table(table, entries, labels, memory)
    if masked := [entry for entry in entries if entry.row.masking]:
        labels = {
            "Masking": lambda entry: (
                table.name_of(entry.row) + notes.marks(_overhead_hint(entry.row))
            ),
            **implementation,
            "Against": lambda entry: entry.row.masking and (entry.row.masking.against or "its own"),
        }
        _print_table(table, masked, labels, available_columns(_MASKING, [r for r, _ in masked]))


def _print_spreads(
    table: Standings, rows: Sequence[Row], columns: Sequence[Column], *, verbose: bool
) -> None:
    """Where the mean and the median differ: always of the figure that gives the places."""

    def matters(column: Column, each: Estimate) -> bool:
        return verbose or column is table.placed_by or is_skewed(each)

    lines = [
        [
            table.name_of(row),
            implementation_text(row),
            column.key,
            f"{row.statistic} {each.text}, {each.spread}",
        ]
        for row in rows
        for column in columns
        if (each := row.figures.get(column.key)) and each.spread and matters(column, each)
    ]
    if lines:
        print_line()
        print_rows(["Spread", "Implementation", "Operation", "Ranked by the first"], [], lines)


def _overhead_hint(row: Row) -> list[str]:
    explained = OVERHEAD.key in row.figures or has(row, BASELINE_DISTURBED.id)
    if explained or not (row.masking and row.masking.against):
        return []
    return [
        f"The overhead needs {row.masking.against} measured in the same way, "
        "from the same sources and by the same compiler: "
        f"submit it with --toolchain {row.toolchain}, or give `mpcbench run` the option --overhead."
    ]
