"""From `run` to a table and a plot, with no server."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import click
import pytest
from click.testing import CliRunner

from mpcbench import locations
from mpcbench.comparison.writers.citations import bibliography
from mpcbench.comparison.writers.formats import FORMATS
from mpcbench.errors import InputError, MpcbenchError
from mpcbench.imports.published import published_papers
from mpcbench_cli.commands import compare as compare_module
from mpcbench_cli.local.comparing import LocalSource
from mpcbench_cli.local.store import KeptResult, LocalStore
from mpcbench_cli.presenting.flags import read_memory
from mpcbench_cli.presenting.sources import Query

BOARD = "--target=emu-stm32f407"


@pytest.fixture(scope="module")
def measured(mpcbench, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (locations.home() / "cache").mkdir(parents=True, exist_ok=True)
    (home / "cache").symlink_to(locations.home() / "cache")
    arguments = ("picnic-L1-full", BOARD, "--samples=1", "--format=latex")
    finished = mpcbench("run", *arguments, env={"MPCBENCH_HOME": home})
    assert finished.returncode == 0, finished.stderr
    return home, finished.stdout


@pytest.fixture
def store(measured, tmp_path, monkeypatch):
    shutil.copytree(measured[0] / "results", tmp_path / "results")
    monkeypatch.setenv("MPCBENCH_HOME", str(tmp_path))
    return LocalStore.opened()


def add(store, sign, ram=1000, samples=1, **changes):
    """Another result like the first."""
    kept = store.read()[0].model_dump()
    kept["result"] |= {"binary_digest": f"{sign:064}", **changes}
    for operation in kept["result"]["operations"].values():
        operation |= dict.fromkeys(("mean", "median", "min", "max"), sign)
        operation |= {"ram_bytes": ram, "sample_count": samples}
    return str(store.keep(KeptResult.model_validate(kept)).id)


def compare(*arguments):
    finished = CliRunner().invoke(
        compare_module.command,
        ["--local", *arguments],
        catch_exceptions=False,
        standalone_mode=False,
    )
    return finished.stdout_bytes.decode("utf-8", "replace")


def lines(*arguments):
    return list(csv.DictReader(io.StringIO(compare("--format=csv", *arguments))))


def ids(*arguments):
    return [line["id"] for line in lines(*arguments)]


def test_run_prints_a_boards_table_whole_and_compare_gives_it_again(measured, store):
    table = measured[1]
    assert table.count(r"\begin{tabular*}") == 1
    assert re.search(r"Keygen & Sign & Verify & RAM & Code \\\\", table)
    assert compare("--format=latex") == table


def test_a_boards_table_of_several_builds_is_not_split(store):
    for name in ("masked-selective", "m4-small"):
        add(
            store,
            363_000_000,
            ram=135_310,
            implementation=name,
            spec="picnic3-L1:N=32,M=258,tau=32",
        )
    assert compare("--format=latex").count(r"\begin{tabular*}") == 1


def test_a_result_displaces_no_sounder_one_of_its_binary(store):
    sound = add(store, 500, samples=9)
    add(store, 500, samples=2)
    assert ids() == [sound]
    assert [add(store, 700)] == ids()


def test_a_failed_constant_time_check_shows_on_every_result_of_its_binary(store):
    sound = add(store, 500, samples=9)
    add(store, 500, constant_time={"verdict": "failed", "detail": "a branch"})
    assert ids() == [sound]
    assert "not constant-time" in compare("--format=markdown")
    add(store, 700)
    assert "not constant-time" not in compare("--format=markdown")


def test_a_level_filter_counts_the_rows_of_unknown_level_that_it_alone_left_out(store):
    add(store, 100, level=None, implementation="unrated")
    add(store, 100, level=None, implementation="unrated", testbed="other")
    add(store, 100, level=5, implementation="strong")

    def told(*filters):
        return CliRunner().invoke(compare_module.command, ["--local", *filters]).stderr

    assert "since their level is not known: 2" in told("--level=1")
    assert "since their level is not known: 1" in told("--level=1", "--testbed=other")
    assert "level" not in told() + told("--level=5", "--impl=strong")


def test_filters_order_labels_and_ram(store):
    small = add(store, 100, ram=32_768, implementation="small")
    large = add(store, 50, ram=32_769, implementation="large")
    other = add(store, 70, testbed="other", toolchain="clang")
    assert ids("--impl=small", "--impl=large") == [large, small]
    assert ids("--toolchain=clang") == ids("--testbed=other") == [other]
    assert ids("--level=3") == ids("--target=host") == ids("--message-bytes=1") == []
    both = ("--id", f"{small},{large}")
    assert ids(*both, "--max-ram=32 KB") == [small]
    assert ids(*both, "--sort=ram") == ids(*both, "--sort=given") == [small, large]
    assert ids(*both, "--sort=ram", "--descending") == [large, small]
    options = (
        "--columns=ram,sign",
        "--baseline=Picnic-L1-full (large)",
        f"--label={small}=Ours (N=3)",
    )
    text = compare(*both, *options, "--format=markdown")
    assert "| RAM (bytes) | Sign (modelled cycles) |" in text
    assert re.search(r"\| Ours \(N=3\) \| small .* 100 n = 1 \(2.00×\?\) \|", text)
    assert re.search(r"Ours \(N=3\) .* 32,768 .* \(2.00×", compare(*both, *options))


@pytest.mark.parametrize("name", [*FORMATS, "svg"])
def test_every_export_holds_a_command_that_gives_it_again(store, name):
    masked = add(store, 300, implementation="masked", unmasked_implementation="plain")
    plain = add(store, 100, implementation="plain")
    options = (
        "--impl=masked",
        f"--baseline={plain}",
        f"--label={masked}=It's ours",
        "--sort=verify",
    )
    text = compare(f"--format={name}", *options)
    assert datetime.now(UTC).date().isoformat() in text
    readers = {
        "csv": lambda: next(csv.DictReader(io.StringIO(text)))["export_command"],
        "json": lambda: json.loads(text)[0]["export_command"],
        "svg": lambda: "".join(ElementTree.fromstring(text).itertext()),
    }
    found = readers.get(name, lambda: text)()
    command = re.search(r"mpcbench compare --local (.*?),*$", found, re.MULTILINE)[1]
    add(store, 900, implementation="masked", unmasked_implementation="plain")
    add(store, 200, implementation="plain")
    again = compare(*shlex.split(command))
    if name == "svg":
        text, again = (re.findall("<text.*", each) for each in (text, again))
        assert any("Sign (modelled cycles)" in line for line in text)
        assert any("It's ours" in line for line in text)
    assert again == text


def test_a_plot_has_the_pareto_front_of_each_level_among_the_rows_with_a_place(store):
    figures = {"quick": (100, 900), "small": (900, 100), "beaten": (901, 500), "tied": (100, 900)}
    chosen = [add(store, *both, spec=name, set_fingerprint=name) for name, both in figures.items()]
    chosen.append(add(store, 1, 1, spec="weak", set_fingerprint="weak", meets_level=False))
    chosen.append(add(store, 2, 2, spec="alone", set_fingerprint="alone", level=5))

    def words(*options):
        plot = compare("--format=svg", "--x=ram", f"--id={' '.join(chosen)}", *options)
        assert ("stroke-dasharray" in plot) == (">Pareto front<" in plot) == (not options)
        return " ".join(re.findall("<text[^>]*>([^<]*)", plot))

    assert re.findall(r"Pareto front of (.*?)\.", words()) == ["level 1: small; quick; tied"]
    assert "Pareto front of level 1: weak." in words("--rank-below-level")


def test_a_plot_says_each_points_implementation_and_level(store):
    def words(*chosen):
        plot = compare("--format=svg", f"--id={' '.join(chosen)}")
        return " ".join(re.findall("<text[^>]*>([^<]*)", plot))

    a, b, c = (
        add(store, sign, spec=name, set_fingerprint=name, implementation=build, level=level)
        for sign, name, build, level in ((1, "a", "m4", 1), (2, "b", "m4", 1), (3, "c", "ref", 2))
    )
    assert "Implementation: m4. Intended level: 1." in words(a, b)
    mixed = words(a, b, c)
    assert "Implementation m4: a; b. Implementation ref: c." in mixed
    assert "Intended level 1: a; b. Intended level 2: c." in mixed


def test_quoted_rows_come_with_citations_that_bibtex_reads(store, tmp_path):
    for name in ("csv", "json", "markdown", "latex"):
        text = compare("picnic3-L1-M252", "--origin=published", f"--format={name}")
        assert "Daniel Kales and Greg Zaverucha. Improving" in text
        assert "@article{KZ20," in text
    (tmp_path / "all.bib").write_text(compare("--origin=published", "--format=bibtex"))
    [row, *_] = LocalSource([]).find(Query(origins=["published"]), (), ()).rows
    odd = row.model_copy(update={"origin": "imported", "source": "a}@b_%.csv"})
    (tmp_path / "odd.bib").write_text(bibliography([odd])[0])
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{all,odd}\n")
    subprocess.run(["bibtex", "paper"], cwd=tmp_path, check=True, capture_output=True)
    keys = re.findall(r"\\bibitem\{(.*)\}", (tmp_path / "paper.bbl").read_text())
    assert len(keys) == 6
    assert {each.paper.key for each in published_papers()} < set(keys)


def test_an_amount_of_memory_reads_as_people_type_it():
    for text in (
        "32768",
        "32,768",
        "32 768 bytes",
        "32 KB",
        "32k",
        " 32KiB",
        "32\xa0kB",
        "32.0 KB",
    ):
        assert read_memory(None, None, text) == 32_768
    assert read_memory(None, None, "1,5 MB") == 1_572_864
    for text in ("", "lots", "-1", "32.768", "1,024 KB", "1.5", "32 kbit", "1e9"):
        with pytest.raises(click.BadParameter):
            read_memory(None, None, text)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--columns=sign,rams"], "did you mean ram"),
        (["--baseline=biscuit128f"], "none of the rows"),
        (["--baseline=picnic-L1-full"], "a table has only one"),
        (["--label=Ours"], "ROW=NAME"),
        (["--id=1,99"], "id 99"),
        (["--origin=imported"], "kept by the service"),
        (["--format=svg", "--y=masking-overhead"], "no row has both"),
        (["biscuit128f"], "`mpcbench run` has sets measured"),
    ],
)
def test_mistakes_are_named(store, arguments, complaint):
    add(store, 5, implementation="second")
    with pytest.raises((MpcbenchError, click.UsageError), match=complaint):
        compare(*arguments)


def test_a_damaged_file_is_named_and_not_passed_over(store):
    Path(store.folder, "2.json").write_text("{")
    with pytest.raises(InputError, match=r"2\.json is no result"):
        compare()
