"""Tables of plain cells as LaTeX, at 8 pt within the text block of `article` and of LNCS.

Nothing is scaled. A table that is too wide first has its intervals and lesser labels put under
their figures and names, and is then split by columns. A long one continues in a new float.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, product, zip_longest

from mpcbench.comparison.units import UNKNOWN
from mpcbench.comparison.writers.cells import Table, TableRow, footnote_marks
from mpcbench.comparison.writers.latex_text import latex_text, width_of, wrapped

# In points. The text block of `article` is 345 by 550, and that of LNCS 347 by 549.
_WIDTH, _HEIGHT = 343, 530
_GAP, _LINE, _ROW_SPACE, _RULES = 6, 9.5, 2, 28
_NAME_WIDTHS = (120, 100, 85, 70)
_LABEL_WIDTH, _FIGURE_WIDTH = 45, 80
# LaTeX can hold only so many floats back.
_FLOATS_HELD_BACK = 16
_POWER_OF_TWO = re.compile(rf"(?<!\S){re.escape(latex_text('2^'))}(\d+(?:\.\d+)?)(?=[.,;]?(?!\S))")


@dataclass(frozen=True)
class _Column:
    """Its title and cells are lines of LaTeX."""

    title: list[str]
    cells: list[list[str]]
    width: float
    unit: str | None = None


def _column(
    title: str, cells: Sequence[Sequence[str]], most: float, unit: str | None = None
) -> _Column:
    """Each of a cell's texts starts a line. A title never widens it by more than one word."""
    lines = [[line for text in cell for line in wrapped(text, most)] for cell in cells]
    width = max(map(width_of, [*chain.from_iterable(lines), *title.split()]), default=0)
    spelt = [list(map(latex_text, cell)) for cell in lines]
    return _Column(list(map(latex_text, wrapped(title, width))), spelt, width, unit)


def _names(title: str, cells: list[list[str]], marks: list[list[str]], most: float) -> _Column:
    column = _column(title, cells, most)
    width = column.width
    for cell, lines, own in zip(cells, column.cells, marks, strict=True):
        if not own:
            continue
        # Marks follow the name's last line or, where they are many, take lines of their own.
        name = wrapped(cell[0], most) or [""]
        groups = [",".join(own[start : start + 8]) for start in range(0, len(own), 8)]
        raised = [rf"\textsuperscript{{{group}}}" for group in groups]
        lines[len(name) - 1 : len(name)] = [latex_text(name[-1]) + raised[0], *raised[1:]]
        width = max(width, width_of(name[-1]) + 0.9 * max(map(width_of, groups)) + 1)
    return replace(column, width=width)


def _width(columns: Sequence[_Column]) -> float:
    spans = (
        max(sum(each.width + _GAP for each in span), _GAP + max(map(width_of, unit.split() or " ")))
        for unit, span in groupby(columns, lambda column: column.unit or "")
    )
    return sum(spans) - _GAP


def _stacked(parts: list[str]) -> list[str]:
    """An interval's two ends each take a line."""
    return [line for part in parts for line in re.split(r" (?=\+)", part)]


def _layouts(table: Table, marks: list[list[str]]) -> Iterator[tuple[list[_Column], list[_Column]]]:
    """The columns of labels and of figures, from the roomiest to the narrowest."""
    rows, titles = table.rows, table.label_titles
    placed = any(row.place != UNKNOWN for row in rows)
    places = [_column("#", [[row.place] for row in rows], _WIDTH)] * placed

    def under_name(row: TableRow, n: int) -> str:
        bare = row.labels[n][:1].isdigit()
        return f"{titles[n].lower()} {row.labels[n]}" if bare else row.labels[n]

    def labels(beside: list[int], name_width: float, label_width: float) -> list[_Column]:
        under = [n for n in range(1, len(titles)) if n not in beside]
        names = [
            [
                row.labels[0],
                "; ".join(under_name(row, n) for n in under if row.labels[n] != UNKNOWN),
            ]
            for row in rows
        ]
        others = (_column(titles[n], [[r.labels[n]] for r in rows], label_width) for n in beside)
        return [*places, _names(titles[0], names, marks, name_width), *others]

    def figures(*, stacked: bool) -> list[_Column]:
        return [
            _column(
                title,
                [
                    _stacked(row.figures[n]) if stacked else [" ".join(row.figures[n])]
                    for row in rows
                ],
                _FIGURE_WIDTH if stacked else _WIDTH,
                unit,
            )
            for n, (title, unit) in enumerate(table.figure_titles)
        ]

    roomy, stacked = labels(list(range(1, len(titles))), _WIDTH, _WIDTH), figures(stacked=True)
    yield roomy, figures(stacked=False)
    yield roomy, stacked
    level = [n for n, title in enumerate(titles) if n and title == "Level"]
    for beside, width in product((level, []), _NAME_WIDTHS):
        yield labels(beside, width, _LABEL_WIDTH), stacked


def _parts(table: Table, marks: list[list[str]]) -> list[list[_Column]]:
    """As few tabulars as hold all figures, each with the labels again."""
    layouts, total = list(_layouts(table, marks)), max(len(table.figure_titles), 1)
    for count, (labels, figures) in product(range(1, total + 1), layouts):
        size = math.ceil(total / count)
        parts = [[*labels, *figures[at : at + size]] for at in range(0, total, size)]
        if all(_width(part) <= _WIDTH for part in parts):
            break
    return parts


def _lines(cells: Iterable[Sequence[str]]) -> list[str]:
    return [" & ".join(line) + r" \\" for line in zip_longest(*cells, fillvalue="")]


def _head(columns: Sequence[_Column]) -> list[str]:
    """A unit stands once over the columns that share it."""
    spans, rules, first = [], "", 1
    for unit, group in groupby(columns, lambda column: column.unit):
        span = list(group)
        last = first + len(span) - 1
        texts = wrapped(unit, _width(span)) if unit else []
        edge = "@{}" * (last == len(columns))
        start = rf"\multicolumn{{{len(span)}}}{{c{edge}}}"
        spans.append((start, list(map(latex_text, texts))))
        rules += rf"\cmidrule(l){{{first}-{last}}}" * bool(unit)
        first = last + 1
    depth = max(len(texts) for _, texts in spans)
    units = _lines(
        [f"{start}{{{text}}}" for text in [""] * (depth - len(texts)) + texts]
        for start, texts in spans
    )
    return [*units, *filter(None, [rules]), *_lines(column.title for column in columns)]


def _tabular(columns: Sequence[_Column], rows: range) -> list[str]:
    alignment = "".join("l" if column.unit is None else "r" for column in columns)
    body = [_lines(column.cells[n] for column in columns) for n in rows]
    spaced = any(len(lines) > 1 for lines in body)
    between = [rf"\addlinespace[{_ROW_SPACE}pt]"] * spaced
    return [
        rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{alignment}@{{}}}}",
        *(r"\toprule", *_head(columns), r"\midrule"),
        *[line for lines in body for line in (*between, *lines)][len(between) :],
        *(r"\bottomrule", r"\end{tabular*}\par\smallskip"),
    ]


def _paragraph(text: str) -> str:
    """A long word, such as a URL, may break anywhere. A word such as 2^128 is set as a power."""
    pieces = re.split(r"(?<=\S{16})(?=\S{8})", " ".join(text.split()))
    spelt = r"\allowbreak{}".join(map(latex_text, pieces))
    return _POWER_OF_TWO.sub(r"2\\textsuperscript{\1}", spelt)


def _prose_height(text: str, scale: float = 1) -> float:
    return len(wrapped(text, (_WIDTH - 10) / scale)) * _LINE * scale


def _without_constants(table: Table) -> Table:
    """A label that all rows share is said once."""
    shared = {
        n: table.rows[0].labels[n]
        for n in range(1, len(table.label_titles))
        if len({row.labels[n] for row in table.rows}) == 1
    }

    def others(cells: list[str]) -> list[str]:
        return [cell for n, cell in enumerate(cells) if n not in shared]

    said = (f"{table.label_titles[n]}: {text}." for n, text in shared.items() if text != UNKNOWN)
    return replace(
        table,
        legend=" ".join([*said, table.legend]),
        label_titles=others(table.label_titles),
        rows=[replace(row, labels=others(row.labels)) for row in table.rows],
    )


def _floats(table: Table) -> Iterator[list[str]]:
    table = _without_constants(table)
    own = [row.footnotes for row in table.rows]
    marks = footnote_marks(chain.from_iterable(own))
    in_order = [sorted({marks[text] for text in texts}, key=lambda m: (len(m), m)) for texts in own]
    parts = _parts(table, in_order)
    room = _HEIGHT - _prose_height(f"Table 100: Continued. {table.caption}", 1.27)
    heights = {text: _prose_height(f"aa {text}") for text in marks}

    def blocks(rows: range, notes: Iterable[str]) -> Iterator[tuple[list[str], float]]:
        for part in parts:
            yield _tabular(part, rows), head_height(part) + sum(row_height(part, n) for n in rows)
        yield [_paragraph(table.legend) + r"\par"], _prose_height(table.legend)
        for text in sorted(notes, key=lambda text: (len(marks[text]), marks[text])):
            yield [rf"\textsuperscript{{{marks[text]}}}\,{_paragraph(text)}\par"], heights[text]

    def head_height(part: list[_Column]) -> float:
        return _RULES + _LINE * sum(line.endswith("\\") for line in _head(part))

    def row_height(part: list[_Column], n: int) -> float:
        return _ROW_SPACE + _LINE * max(len(column.cells[n]) for column in part)

    def pages() -> Iterator[tuple[range, set[str]]]:
        fixed = _prose_height(table.legend) + sum(map(head_height, parts))
        start, used, notes = 0, fixed, set[str]()
        for n, texts in enumerate(own):
            height = sum(row_height(part, n) for part in parts)
            if n > start and used + height + sum(heights[t] for t in {*texts} - notes) > room:
                yield range(start, n), notes
                start, used, notes = n, fixed, set()
            used += height + sum(heights[text] for text in {*texts} - notes)
            notes.update(texts)
        yield range(start, len(own)), notes

    # Even a single row's parts and notes may be more than a page holds.
    for page in pages():
        body, used = list[str](), 0.0
        for lines, height in blocks(*page):
            if body and used + height > room:
                yield body
                body, used = [], 0
            body += lines
            used += height
        yield body


def write_latex(tables: Iterable[Table]) -> str:
    lines, count = [r"% Needs \usepackage{booktabs}."], 0
    for table in tables:
        for index, body in enumerate(_floats(table)):
            if count and count % _FLOATS_HELD_BACK == 0:
                lines.append(r"\clearpage")
            count += 1
            lines += [
                r"\begin{table}\sloppy",
                rf"\caption{{{'Continued. ' * bool(index)}{_paragraph(table.caption)}}}",
                rf"\smallskip\raggedright\fontsize{{8}}{{{_LINE}}}\selectfont",
                rf"\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
                *(*body, r"\end{table}", ""),
            ]
    return "\n".join(lines) + "\n"
