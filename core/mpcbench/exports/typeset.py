"""A comparison as Markdown, or as LaTeX tables that need only booktabs."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from mpcbench.exports.columns import OPERATIONS, Row, Sheet
from mpcbench.units import UNKNOWN, format_bytes, format_count, format_ratio, format_time

_LATEX = {
    **{character: rf"\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    # After the end of a row these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "µ": r"\ensuremath{\mu}",
    "μ": r"\ensuremath{\mu}",
    "τ": r"\ensuremath{\tau}",
    "λ": r"\ensuremath{\lambda}",
}
_SIZES = {
    "public_key_bytes": "Public key (B)",
    "signature_bytes": "Signature (B)",
    "exchanged_bytes": "Exchanged (B)",
}


@dataclass(frozen=True)
class _Table:
    caption: str
    titles: list[str]
    text_columns: int
    rows: list[list[str]]
    notes: list[str]


def _varies(sheet: Sheet, name: str) -> bool:
    return len({row.get(name) for row in sheet.rows}) > 1


def _repeats_a_name(sheet: Sheet) -> bool:
    """Two versions of an added engine spell their sets alike."""
    versions = {(row["spec"], row["version"]) for row in sheet.rows}
    return len(versions) > len({spec for spec, _ in versions})


def _caption(sheet: Sheet) -> str:
    facts = {"Testbed": sheet.testbed, "Counter": sheet.counter}
    shared = ("compiler", "statistic", "toolchain" if sheet.origin == "measured" else "source")
    facts |= {
        name.title(): str(sheet.rows[0][name] or "") for name in shared if not _varies(sheet, name)
    }
    facts["Message"] = None if sheet.message_bytes is None else f"{sheet.message_bytes} bytes"
    stated = [f"{name}: {fact or 'not stated'}." for name, fact in facts.items()]
    licences = {f"Licence: {row['licence']}." for row in sheet.rows if row.get("licence")}
    return " ".join([f"{sheet.origin.title()} figures.", *stated, *sorted(licences)])


def _mark(index: int) -> str:
    """a to z, then aa, ab and so on."""
    before, last = divmod(index, 26)
    return (_mark(before - 1) if before else "") + chr(ord("a") + last)


def _table(sheet: Sheet) -> _Table:
    distinct = dict.fromkeys(chain.from_iterable(sheet.footnotes))
    marks = {text: _mark(index) for index, text in enumerate(distinct)}
    texts = {"spec": "Set", "implementation": "Implementation"}
    if any(row["level"] for row in sheet.rows):
        texts["level"] = "Level"
    telling = ["compiler", "toolchain", "statistic"]
    if sheet.origin != "measured":
        telling += ["version", "source"]
    elif _repeats_a_name(sheet):
        telling.append("version")
    texts |= {name: name.title() for name in telling if _varies(sheet, name)}
    figures: dict[str, tuple[str, Callable[[float | None], str]]] = {}
    for operation in OPERATIONS:
        figures[f"{operation}_count"] = operation.title(), format_count
        if sheet.origin != "measured":
            figures[f"{operation}_nanoseconds"] = f"{operation.title()} (time)", format_time
    figures |= {name: (title, format_bytes) for name, title in _SIZES.items()}
    if any(row.get("unmasked_implementation") or row["masking_overhead"] for row in sheet.rows):
        figures["masking_overhead"] = "Overhead", format_ratio
        figures["random_bytes"] = "Random (B)", format_bytes
    shown = [name for name in figures if any(row.get(name) is not None for row in sheet.rows)]

    def cells(row: Row, footnotes: list[str]) -> list[str]:
        remarks = [row["status"] if row["status"] != "ok" else None, row["flags"]]
        remarks.append(", ".join(marks[text] for text in footnotes))
        values = (row.get(name) for name in shown)
        return [
            *(str(row[name] or UNKNOWN) for name in texts),
            "; ".join(str(remark) for remark in remarks if remark),
            *(
                figures[name][1](None if isinstance(value, str) else value)
                for name, value in zip(shown, values, strict=True)
            ),
        ]

    return _Table(
        caption=_caption(sheet),
        titles=[*texts.values(), "Notes", *(figures[name][0] for name in shown)],
        text_columns=len(texts) + 1,
        rows=list(map(cells, sheet.rows, sheet.footnotes)),
        notes=[f"({mark}) {text}" for text, mark in marks.items()],
    )


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def write_markdown(sheets: Iterable[Sheet]) -> str:
    blocks = []
    for table in map(_table, sheets):
        rule = ["---"] * table.text_columns + ["---:"] * (len(table.titles) - table.text_columns)
        rows = [table.titles, rule, *([markdown_text(cell) for cell in row] for row in table.rows)]
        blocks += [markdown_text(table.caption), "\n".join(f"| {' | '.join(r)} |" for r in rows)]
        blocks += map(markdown_text, table.notes)
    return "\n\n".join(blocks) + "\n"


def latex_text(text: str) -> str:
    """Pure ASCII, so that it compiles under any engine and preamble."""
    return "".join(map(_latex_character, " ".join(text.split())))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() and base.isprintable() and base not in _LATEX else "?"


def write_latex(sheets: Iterable[Sheet]) -> str:
    lines = [r"% Needs \usepackage{booktabs}."]
    for table in map(_table, sheets):
        alignment = "l" * table.text_columns + "r" * (len(table.titles) - table.text_columns)
        titles, *rows = (
            " & ".join(map(latex_text, row)) + r" \\" for row in (table.titles, *table.rows)
        )
        lines += [
            r"\begin{table}",
            r"\centering\footnotesize",
            rf"\caption{{{latex_text(table.caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", titles, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            *(rf"\par\raggedright {latex_text(note)}" for note in table.notes),
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)
