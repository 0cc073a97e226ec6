import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpcbench.comparison.writers.cells import Table, TableRow
from mpcbench.comparison.writers.latex import write_latex
from mpcbench.comparison.writers.latex_text import latex_text
from mpcbench.comparison.writers.markdown import write_markdown
from mpcbench.comparison.writers.spreadsheet import inert


def table(text, rows=1):
    return Table(
        text, text, [text], [(text, text)], [TableRow("1", [text], [[text]], [text], [text])] * rows
    )


def test_a_spreadsheet_runs_no_text_and_keeps_every_number():
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"]
    assert [inert(formula) for formula in formulas] == [f"'{formula}" for formula in formulas]
    assert [repr(inert(cell)) for cell in (-1, 2.0, 0.125, None)] == ["-1", "2", "0.125", "None"]


def test_a_footnote_is_printed_once():
    text = write_markdown([table("x", rows=50)])
    assert (text.count("; a | x"), text.count("(a) x")) == (50, 1)


def test_a_note_raises_the_exponent_of_a_strength_and_nothing_else():
    text = write_latex([table("At 2^139.00, below 2^143. Not x2^3 or 2^3x")])
    raised = r"At 2\textsuperscript{139.00}, below 2\textsuperscript{143}."
    assert rf"\,{raised} {latex_text('Not x2^3 or 2^3x')}\par" in text


@given(st.text(alphabet="\\{}$&#^_~%|<>[]*`\n\r\"',τ漢 a").map("a{}".format))
def test_no_text_can_add_a_cell_a_line_or_a_command(text):
    def skeletons(name):
        tables = [table(name)]
        literal = r"\\text\w+\{[^}]*\}|\\ensuremath\{\\\w+\}|\{[\[*]\}|\\`\{\}|\\[#$%&_{}]"
        return (
            re.sub(r"\\.|[^|<\[`*\n]", "", write_markdown(tables)),
            re.sub(r"[a-z ,'?\]]", "", re.sub(literal, "", latex_text(name))),
        )

    assert skeletons(text) == skeletons("a")


def random_table(chance):
    """From one narrow column to far too many, with names and notes of any length and letters."""

    def text(most):
        letters = chance.choice(["abcm WM-,:=019", "WM%m", '\\{}$&#^_~%|<>[]*`"τ漢±≈ a'])
        return "a" + "".join(chance.choices(letters, k=chance.randint(0, most)))

    def figure():
        extras = chance.sample(["±<0.1%", "−12.0% +30.5%", "(≈1.02×)"], chance.randint(0, 2))
        return [f"{chance.randint(1, 10 ** chance.randint(1, 10)):,}", *extras]

    labels = ["Set", "Implementation", "Level", "Compiler"][: chance.randint(1, 4)]
    units = chance.choices(["bytes", "modelled cycles", "over unmasked"], k=chance.randint(1, 16))
    notes, longest = [text(400) for _ in range(12)], chance.choice([8, 60])
    rows = [
        TableRow(
            str(place),
            [text(longest) for _ in labels],
            [figure() for _ in units],
            footnotes=chance.sample(notes, chance.choice([0, 1, 2, 9])),
        )
        for place in range(chance.choice([1, 5, 30]))
    ]
    return Table(text(100), text(600), labels, [("Sign peak memory", u) for u in units], rows)


@pytest.mark.parametrize("style", ["article", "llncs"])
def test_any_table_fits_the_page_at_8_points_and_loses_no_figure(tmp_path, style):
    chance = random.Random(style)
    tables = [random_table(chance) for _ in range(12)]
    text = write_latex(tables)
    cells = set(re.split(r" & | \\\\\n| ", text))
    assert {parts[0] for t in tables for row in t.rows for parts in row.figures} <= cells
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{{style}}}\usepackage{{booktabs}}\pdfcompresslevel=0"
        rf"\begin{{document}}{text}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert log.returncode == 0, log.stdout[-2000:]
    assert not re.findall(r".*(?:Overfull|too large).*", log.stdout)

    pdf = (tmp_path / "paper.pdf").read_text("latin-1")
    # Nothing is scaled but the images that a bitmap font is made of.
    assert set(re.findall(r"(\S+) \S+ \S+ (\S+) \S+ \S+ cm\n(?!BI)", pdf)) == {("1", "1")}
    # A point of TeX's is 0.99626 of a PDF's. Only the raised marks of notes are smaller.
    for size, shown in re.findall(r"([\d.]+) Tf[^\[]*\[(.*?)\]TJ", pdf):
        if float(size) < 8 * 0.996:
            assert re.fullmatch(r"[a-z,]+", "".join(re.findall(r"\((.*?)\)", shown)))
    assert "7.9701 Tf" in pdf
