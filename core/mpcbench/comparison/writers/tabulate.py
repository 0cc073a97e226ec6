"""A table of rows as the plain cells that are typeset."""

from collections.abc import Callable

from mpcbench.comparison.columns import COLUMNS, Column
from mpcbench.comparison.rankings import conditions_of, testbed_text
from mpcbench.comparison.ratios import Ratio, ratios_to
from mpcbench.comparison.row import Row
from mpcbench.comparison.units import UNKNOWN, format_bytes
from mpcbench.comparison.view import TLS_COLUMN, Standings
from mpcbench.comparison.writers.cells import Table, TableRow
from mpcbench.comparison.writers.remarks import (
    build_of,
    credits_of,
    flags_of,
    footnotes_of,
    is_skewed,
    printed_notes,
)


def implementation_text(row: Row) -> str:
    return ", ".join(filter(None, [row.implementation, row.variant])) or UNKNOWN


def _ratio_text(ratio: Ratio) -> str:
    return f"({'≈' * (ratio.verdict == 'noise')}{ratio.text}{'?' * (ratio.verdict == 'unknown')})"


def figure_parts(table: Standings, row: Row, column: Column) -> list[str]:
    """The value, and then its interval and its ratio to the baseline."""
    if (estimate := row.figures.get(column.key)) is None:
        return [UNKNOWN]
    baseline = table.baseline
    ratios = ratios_to(baseline, row) if baseline and baseline.id != row.id else {}
    ratio = _ratio_text(ratios[column.key]) if column.key in ratios else None
    return list(filter(None, [estimate.text, estimate.margin, ratio]))


def _statistic_text(table: Standings) -> str:
    timed = table.placed_by and table.placed_by.quantity in ("count", "time")
    statistic = table.ranking.rows[0].statistic
    return f" ({statistic})" if timed and statistic and not table.mixed else ""


def _sentences(*texts: object) -> str:
    return " ".join(f"{text}." for text in texts if text)


def _builds(table: Standings) -> list[str]:
    return sorted({build_of(row) or "not stated" for row in table.ranking.rows})


def caption_of(table: Standings) -> str:
    ranking, most = table.ranking, table.view.max_ram
    return _sentences(
        ranking.title if table.mixed else f"{ranking.origin.title()} figures of {ranking.title}",
        most is not None and f"Only rows that need at most {format_bytes(most)} bytes of RAM",
    )


def conditions_text(table: Standings) -> str:
    ranking = table.ranking
    return _sentences(
        *(source.rstrip(".") for source in credits_of(ranking.rows)),
        ranking.conditions if table.mixed else f"Conditions: {ranking.conditions}",
        f"Compiler: {'; '.join(_builds(table))}",
    )


def baseline_text(table: Standings) -> str:
    if (baseline := table.baseline) is None:
        return ""
    name = baseline.label.replace(baseline.spec, table.name_of(baseline), 1)
    return (
        f"Ratios are to {name}{f' of {testbed_text(baseline)}' * table.mixed}; "
        "≈ marks overlapping intervals, and ? a missing one or a doubtful figure."
    )


def places_text(table: Standings) -> str:
    column = table.placed_by
    return _sentences(column and f"Places are by: {column.label}{_statistic_text(table)}")


def _legend(table: Standings, columns: list[Column]) -> str:
    shown = [
        estimate
        for row in table.ranking.rows
        for column in columns
        if (estimate := row.figures.get(column.key)) and estimate.margin
    ]
    margins = _sentences(
        any(each.low is not None for each in shown) and "Percentages are 95% confidence intervals",
        any(each.low is None and each.samples for each in shown)
        and "n is the number of samples, where they are too few for an interval",
    )
    texts = conditions_text(table), places_text(table), margins, baseline_text(table)
    return " ".join(filter(None, texts))


def _printed_columns(table: Standings) -> list[Column]:
    """Unasked, a page has no room for a time that only repeats a count."""
    if table.view.columns is not None:
        return table.columns
    rows = table.ranking.rows

    def repeats(column: Column) -> bool:
        count = COLUMNS[column.key.removesuffix("-time")]
        counted = all(count.key in row.figures for row in rows if column.key in row.figures)
        return count is not column and count in table.columns and counted

    return [each for each in table.columns if each is table.placed_by or not repeats(each)]


def tabulate(table: Standings, *, for_print: bool = False) -> Table:
    rows = table.ranking.rows
    columns = _printed_columns(table) if for_print else table.columns
    labels: dict[str, Callable[[Row], str | None]] = {
        "Set": table.name_of,
        "Implementation": implementation_text,
    }
    if any(row.level_text != UNKNOWN for row in rows):
        labels["Level"] = lambda row: row.level_text
    if table.mixed:
        labels["Testbed"] = lambda row: f"{testbed_text(row)} ({row.origin})"
        labels["Conditions"] = conditions_of
    if len(_builds(table)) > 1:
        labels["Compiler"] = build_of
    if len({row.version for row in rows if not row.linked}) > 1:
        labels["Version"] = lambda row: row.version
    if TLS_COLUMN in (table.view.columns or ()):
        labels["Fits TLS"] = lambda row: row.fits_tls

    def line(row: Row, place: int | None) -> TableRow:
        figures = [figure_parts(table, row, column) for column in columns]
        spreads = []
        for column, parts in zip(columns, figures, strict=True):
            if (estimate := row.figures.get(column.key)) and estimate.spread:
                if not for_print:
                    parts.append(f"({estimate.spread})")
                elif column is table.placed_by or is_skewed(estimate):
                    spreads.append(f"{column.label}: {estimate.spread}.")
        notes = printed_notes(row) if for_print else footnotes_of(row)
        return TableRow(
            place=str(place or UNKNOWN),
            labels=[read(row) or UNKNOWN for read in labels.values()],
            figures=figures,
            remarks=flags_of(row),
            footnotes=notes + [" ".join(spreads)] * bool(spreads),
        )

    return Table(
        caption=caption_of(table),
        legend=_legend(table, columns),
        label_titles=list(labels),
        figure_titles=[(column.label, column.unit or table.ranking.unit) for column in columns],
        rows=[line(*entry) for entry in table.entries],
    )
