import shutil
from pathlib import Path

import pytest

from mpcbench import locations
from mpcbench.errors import MpcbenchError
from mpcbench.results.leakage import SIMULATION_NOTICE, LeakageReport, leakage_command
from mpcbench_cli.terminal.leakage_report import require_expected_verdict

SIEVE = Path(__file__).parents[2] / "runners" / "tests" / "leakage" / "sieve"


@pytest.fixture
def leakage(mpcbench, tmp_path):
    cache = locations.home() / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(cache)
    shutil.copytree(SIEVE, tmp_path / "engines" / "sieve")

    def run(*arguments):
        words = ("leakage", *arguments, "--allow-unsandboxed")
        return mpcbench(*words, env={"MPCBENCH_HOME": tmp_path})

    return run


def test_the_report_gives_verdicts_places_regions_and_the_notice(leakage):
    finished = leakage("sieve:habit=overwriting", "--traces=2500", "--expect=none-found")
    assert finished.returncode == 0, finished.stderr
    rows = [line.split() for line in finished.stdout.splitlines()]
    assert ["value", "none-found"] in (row[:2] for row in rows)
    assert ["distance", "leaks"] in (row[:2] for row in rows)
    assert any(row[:1] == ["distance"] and "+0x" in row[1] for row in rows)
    assert ["second-order", "none-found"] in (row[:2] for row in rows)
    assert "Verdict: leaks\nNot run: random-vs-random needs" in finished.stdout
    assert "key-loading: The key arrives whole." in finished.stdout
    assert finished.stdout.endswith(f"{SIMULATION_NOTICE}\n")
    assert "tracing the control" in finished.stderr


def test_an_unexpected_verdict_fails_but_its_document_is_printed_and_can_be_repeated(leakage):
    options = ("--masks=fixed", "--traces=200", "--seed=3", "--json")
    finished = leakage("sieve", *options, "--expect=none-found")
    assert finished.returncode == 1
    assert "verdict is leaks, not none-found" in finished.stderr
    assert SIMULATION_NOTICE in finished.stdout
    report = LeakageReport.model_validate_json(finished.stdout)
    again = leakage(*leakage_command(report.spec, report.options).split()[2:], "--json")
    assert again.returncode == 0
    assert LeakageReport.model_validate_json(again.stdout).findings == report.findings


@pytest.mark.parametrize(
    ("habit", "complaint"),
    [("shared", "inconclusive, not none-found. Known leaks need"), ("packing", "leaks, not")],
)
def test_few_traces_and_a_second_order_leak_both_fail_a_check(leakage, habit, complaint):
    finished = leakage(f"sieve:habit={habit}", "--traces=200", "--expect=none-found")
    assert (finished.returncode, complaint in finished.stderr) == (1, True)


def test_traces_that_were_cut_off_clear_nothing(leakage):
    report = LeakageReport.model_validate_json(leakage("sieve", "--traces=2500", "--json").stdout)
    require_expected_verdict(report, "none-found")
    cut_off = report.findings.model_copy(update={"truncated": True})
    with pytest.raises(MpcbenchError, match="cut off"):
        require_expected_verdict(report.model_copy(update={"findings": cut_off}), "none-found")


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["sieve:habit=branching"], 1, "misaligned: trace"),
        (["sieve", "--target=stm32f407"], 2, "the target must be emu-stm32f407 or"),
        (["sieve", "--impl=portable"], 2, "no implementation 'portable' for emu-stm32f407"),
        (["sieve", "--traces=99"], 2, "--traces"),
    ],
)
def test_what_gives_no_verdict_is_explained(leakage, arguments, status, complaint):
    finished = leakage(*arguments)
    assert (finished.returncode, finished.stdout) == (status, "")
    assert complaint in finished.stderr
