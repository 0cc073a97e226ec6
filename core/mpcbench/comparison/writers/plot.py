"""A comparison as a plot, with a panel for each table. Matplotlib is slow to import."""

import io
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox

from mpcbench.comparison.columns import COLUMNS, Column, available
from mpcbench.comparison.row import Row
from mpcbench.comparison.view import Standings, placings
from mpcbench.comparison.writers.citations import bibliography
from mpcbench.comparison.writers.remarks import footnotes_of
from mpcbench.comparison.writers.stamp import Stamp
from mpcbench.comparison.writers.tabulate import caption_of, conditions_text, implementation_text
from mpcbench.errors import InputError
from mpcbench.files.text import printable

MAX_PANELS = 12
_MOST_NAMED = 60
# In inches. The width is that of the text in LNCS.
WIDTH, _PANEL_HEIGHT, _LINE_HEIGHT = 4.75, 3.0, 0.125
# Okabe and Ito's, as in the web app. Shapes tell the schemes apart in grey too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
SHAPES = "osD^vP"
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_SIDES = [(side, rise) for rise in (2, -8, 10, -16) for side in (4, -4)] + [(0, 6), (0, -12)]
_Point = tuple[Row, float, float]


def write_plot(
    format_name: Literal["svg", "pdf"], tables: Sequence[Standings], x: str, y: str, stamp: Stamp
) -> bytes:
    drawn = [table for table in tables if _points(table, x, y)]
    if not drawn:
        raise InputError(f"no row has both {x} and {y}; choose other axes with --x and --y")
    if len(drawn) > MAX_PANELS:
        raise InputError(f"a plot holds {MAX_PANELS} rankings, not {len(drawn)}; narrow it")
    captions = [_caption(table, x, y) for table in drawn]
    if left_out := len(tables) - len(drawn):
        captions[-1].append(f"Rankings not drawn, for lack of a figure: {left_out}.")
    captions[-1] += textwrap.wrap(stamp.lines()[0], 80, max_lines=2)
    heights = [h for lines in captions for h in (_PANEL_HEIGHT, _LINE_HEIGHT * (len(lines) + 1))]
    rows = [row for table in drawn for row in table.ranking.rows]
    notes = (f"{row.label}: {text}" for row in rows for text in footnotes_of(row))
    about = "\n".join(map(printable, [*stamp.lines(), *notes])) + "\n".join(
        ["", *bibliography(rows)]
    )
    with mpl.rc_context(STYLE):
        figure = Figure((WIDTH, sum(heights)), layout="constrained")
        parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        panels = [part.subplots() for part in parts[::2]]
        for panel, part, table, lines in zip(panels, parts[1::2], drawn, captions, strict=True):
            _draw(panel, table, x, y)
            part.text(0.01, 0.98, "\n".join(lines), va="top", fontsize=7)
        figure.draw_without_rendering()
        for panel, table in zip(panels, drawn, strict=True):
            _name_points(panel, table, _points(table, x, y))
        file = io.BytesIO()
        key = "Description" if format_name == "svg" else "Subject"
        figure.savefig(file, format=format_name, metadata={key: about})
    return file.getvalue()


def _axis(table: Standings, key: str) -> Column:
    return available(COLUMNS[key], table.ranking.rows) or COLUMNS[key]


def _points(table: Standings, x: str, y: str) -> list[_Point]:
    across, up = _axis(table, x).key, _axis(table, y).key
    return [
        (row, row.figures[across].value, row.figures[up].value)
        for row, _ in table.entries
        if across in row.figures and up in row.figures
    ]


def _fronts(table: Standings, points: Sequence[_Point]) -> dict[int | None, list[_Point]]:
    """Of each level, the points that no other beats on one axis without losing on the other.

    As in the web app, only rows that get a place count, and one that is alone makes no front.
    """
    allowed = placings(rank_below_level=table.view.rank_below_level)
    levels = defaultdict(list)
    for point in sorted(points, key=lambda point: point[1:]):
        if point[0].placing in allowed:
            levels[point[0].level].append(point)
    fronts = {level: rivals[:1] for level, rivals in levels.items() if len(rivals) > 1}
    for level, front in fronts.items():
        for point in levels[level][1:]:
            if point[2] < front[-1][2] or point[1:] == front[-1][1:]:
                front.append(point)
    return fronts


def _names(table: Standings, points: Sequence[_Point]) -> dict[str, str]:
    rows = [row for row, *_ in points]
    namesakes = Counter(map(table.name_of, rows))
    return {
        row.id: printable(
            table.name_of(row)
            + f" ({implementation_text(row)})" * (namesakes[table.name_of(row)] > 1)
        )
        for row in rows
    }


def _listed(names: Sequence[str]) -> str:
    return "; ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)


def _remarks(made: Iterable[tuple[str, str]]) -> list[str]:
    """A sentence for each remark, with the names of the points that it is made of."""
    whose = defaultdict(list)
    for remark, name in made:
        whose[remark].append(name)
    return [f"{remark}: {_listed(names)}." for remark, names in whose.items()]


def _traits(title: str, values: Sequence[tuple[str | int | None, str]]) -> list[str]:
    """What a table has a column for, and a point does not show. Each value has its point's name."""
    first = values[0][0]
    if all(value == first for value, _ in values):
        return [f"{title}: {first}."] if first else []
    return _remarks((f"{title} {value or 'not stated'}", name) for value, name in values)


def _caption(table: Standings, x: str, y: str) -> list[str]:
    points = _points(table, x, y)
    names, rows = _names(table, points), [row for row, *_ in points]
    sentences = [
        caption_of(table),
        conditions_text(table),
        *_traits("Implementation", [(row.implementation, names[row.id]) for row in rows]),
        *_traits("Intended level", [(row.level, names[row.id]) for row in rows]),
        *_remarks((each.label.capitalize(), names[r.id]) for r in rows for each in r.caveats),
    ]
    for level, front in sorted(_fronts(table, points).items(), key=lambda item: item[0] or 0):
        members = _listed([names[row.id] for row, *_ in front])
        sentences.append(f"Pareto front{f' of level {level}' if level else ''}: {members}.")
    if any(row.placing != "always" for row, *_ in points):
        sentences.append("Hollow marks are not ranked by default.")
    if missing := len(table.entries) - len(points):
        sentences.append(f"Rows not drawn, for lack of a figure: {missing}.")
    return textwrap.wrap(printable(" ".join(sentences)), 80, break_on_hyphens=False)


def _by_scheme(points: Sequence[_Point]) -> Iterator[tuple[str, list[_Point]]]:
    schemes = defaultdict(list)
    for point in points:
        schemes[point[0].scheme or "not stated"].append(point)
    names = sorted(schemes)
    yield from ((name, schemes[name]) for name in names[: len(SHAPES)])
    if others := names[len(SHAPES) :]:
        yield "others", [point for name in others for point in schemes[name]]


def _formatter(column: Column) -> FuncFormatter:
    return FuncFormatter(lambda value, _: column.text(value) if value >= 0 else "")


def _draw(panel: Axes, table: Standings, x: str, y: str) -> None:
    points = _points(table, x, y)
    for (scheme, own), colour, shape in zip(
        _by_scheme(points), COLOURS, f"{SHAPES}X", strict=False
    ):
        rows, across, up = zip(*own, strict=True)
        fills = [colour if row.placing == "always" else "white" for row in rows]
        name = printable(scheme).lstrip("_")[:30]
        panel.scatter(across, up, 22, fills, marker=shape, edgecolors=colour, label=name, zorder=2)
    lines = (front for front in _fronts(table, points).values() if len(front) > 1)
    for number, front in enumerate(lines):
        _, across, up = zip(*front, strict=True)
        label = None if number else "Pareto front"
        panel.step(across, up, "--", where="post", color="0.45", lw=0.8, label=label, zorder=1)
    for axis, set_scale, key in (
        (panel.xaxis, panel.set_xscale, x),
        (panel.yaxis, panel.set_yscale, y),
    ):
        column = _axis(table, key)
        values = [row.figures[column.key].value for row, *_ in points]
        # A log scale has no round ticks within less than a decade, and no place for zero.
        log = 0 < 10 * min(values) < max(values)
        if log:
            set_scale("log")
        dense = max(values) < 100 * min(values)
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if dense else (1,))
            if log
            else MaxNLocator(5, steps=[1, 2, 5, 10])
        )
        axis.set_major_formatter(_formatter(column))
        axis.set_minor_formatter(NullFormatter())
        axis.set_label_text(
            f"{column.label} ({column.unit or table.ranking.unit}{', log scale' * log})"
        )
    panel.margins(0.12)
    panel.grid(color="#e8ecf0")
    panel.set_axisbelow(True)
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, handletextpad=0.3)


def _name_points(panel: Axes, table: Standings, points: Sequence[_Point]) -> None:
    """Each name takes the first free spot beside its point. One that finds none is left off."""
    names, frame = _names(table, points), panel.get_window_extent()
    spots = panel.transData.transform([point[1:] for point in points])
    taken = [Bbox.from_bounds(across - 3, up - 3, 6, 6) for across, up in spots]
    for row, across, up in points[:_MOST_NAMED]:
        for side, rise in _SIDES:
            name = panel.annotate(
                names[row.id],
                (across, up),
                (side, rise),
                textcoords="offset points",
                ha="left" if side > 0 else "right" if side else "center",
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0.3, "alpha": 0.8},
                in_layout=False,
            )
            box = name.get_window_extent()
            if frame.x0 <= box.x0 and box.x1 <= frame.x1 and not box.count_overlaps(taken):
                taken.append(box)
                break
            name.remove()
