import json
import shutil
from pathlib import Path

import pytest
from numbered_rows import local_rows

from mpcbench import locations
from mpcbench.comparison.view import arrange
from mpcbench.results.document import Result
from mpcbench.sets.description import SetWarning
from mpcbench_cli.terminal.rows import print_tables

TOY = Path(__file__).parents[2] / "runners" / "tests" / "toy"


@pytest.fixture(scope="module")
def results(mpcbench):
    finished = mpcbench("run", "Biscuit_128F", "--samples", 7, "--message-bytes", 32, "--json")
    assert finished.returncode == 0, finished.stderr
    assert "biscuit128f: timing" in finished.stderr
    return json.loads(finished.stdout)


def test_json_has_the_promised_keys(results):
    (result,) = results
    assert (result["spec"], result["status"], result["origin"]) == ("biscuit128f", "ok", "measured")
    assert (result["target"], result["message_bytes"]) == ("host", 32)
    assert result["counter"] in ("core-cycles", "tsc-ticks", "timer-ticks")
    assert all(result[key] for key in ("implementation", "testbed", "compiler", "code_bytes"))
    assert result["sizes"]["public_key"] == 68
    assert {result["sizes"]["signature"][key] for key in ("mean", "min", "max")} == {7544}
    for operation in map(result["operations"].get, ("keygen", "sign", "verify")):
        assert operation["sample_count"] == 7
        assert operation["min"] <= operation["median"] <= operation["max"]
        assert operation["stack_bytes"] > 0
    assert result["gate"]["checks"][0] == {
        "name": "known-answer",
        "outcome": "passed",
        "detail": "",
    }


def test_a_table_names_testbed_counter_and_warnings(results, capsys):
    result = Result.model_validate(results[0])
    hostile = SetWarning(id="x", text="[bold]red\x1b[31m")
    weak = result.model_copy(update={"meets_level": False, "warnings": [hostile]})
    print_tables(arrange(local_rows([result, weak])))
    brief = capsys.readouterr().out
    assert "not-a-standard (biscuit128f)" in brief
    assert "not a standard" not in brief
    print_tables(arrange(local_rows([result, weak])), verbose=True)
    text = capsys.readouterr().out
    assert text.count(result.testbed) == text.count(f"Medians in {result.counter}") == 1
    for expected in ("7,544", "not a standard", "below 1", "[bold]red"):
        assert expected in text


@pytest.mark.parametrize(
    "change", [{"testbed": "other"}, {"message_bytes": 1}, {"counter": "modelled-cycles"}]
)
def test_figures_that_cannot_be_ranked_together_get_tables_of_their_own(results, capsys, change):
    rows = local_rows(Result.model_validate(results[0] | each) for each in ({}, change, {}))
    print_tables(arrange(rows))
    assert capsys.readouterr().out.count("Medians in") == 2


def test_a_failure_exits_with_1_and_spares_the_other_results(mpcbench, tmp_path):
    shutil.copytree(TOY, tmp_path / "engines" / "toy")
    (locations.home() / "cache").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(locations.home() / "cache")
    arguments = ("toy:fault=syntax", "toy", "--samples", 3, "--profile", "--constant-time")
    finished = mpcbench("run", *arguments, env={"MPCBENCH_HOME": tmp_path})
    assert finished.returncode == 1
    assert "static assertion failed" in finished.stderr
    for expected in ("): build-failed: ", "Profile of toy/toy", "toy/toy (portable): passed"):
        assert expected in finished.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["biscuit128f", "picnic3-L2"], 2, "did you mean picnic3-L"),
        (["biscuit128f:parties=3"], 2, "no parameter 'parties'"),
        (["biscuit128f:N=1"], 2, "N must be a whole number from 2"),
        (["picnic3-L1:M=10,tau=20"], 2, "tau"),
        (["biscuit128f:N=65536,tau=1000"], 2, "past the limit"),
        (["biscuit128f", "--impl", "avx3"], 2, "did you mean avx2"),
        (["biscuit128f", "--toolchain", "icc"], 2, "unknown toolchain 'icc'"),
        (["biscuit128f", "--samples", "0"], 2, "--samples"),
        (["biscuit128f", "--toolchain", "gone"], 1, "no-such-cc is not installed"),
    ],
)
def test_bad_input_gets_one_line_before_anything_is_built(
    mpcbench, tmp_path, arguments, status, complaint
):
    (tmp_path / "toolchains.toml").write_text('[host.gone]\ncc = "no-such-cc"\n')
    finished = mpcbench("run", *arguments, env={"MPCBENCH_HOME": tmp_path})
    assert (finished.returncode, finished.stdout) == (status, "")
    (line,) = finished.stderr.splitlines()
    assert complaint in line
    assert not (tmp_path / "cache").exists()
