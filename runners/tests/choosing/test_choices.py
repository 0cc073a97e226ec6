"""Searches among real builds. Their costs differ a hundredfold, or are modelled."""

import dataclasses
import json
import os
import uuid
from pathlib import Path

import pytest
from service_clients import answer
from service_processes import eventually

from mpcbench import locations
from mpcbench.results.device import DeviceOptions
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine, built_in_engines
from mpcbench_runner.choosing import candidates, choices
from mpcbench_runner.choosing.candidates import field_of
from mpcbench_runner.device.round_trips import time_device
from mpcbench_runner.job import open_job
from mpcbench_runner.measure import measure
from mpcbench_runner.system import machine
from mpcbench_runner.system.watch import Watch

FOLDER = Path(__file__).parent / "rivals"
RIVALS = Engine.from_folder(FOLDER)
BOARD = "emu-stm32f407"


@pytest.fixture(autouse=True)
def _afresh(monkeypatch):
    """A choice is remembered for its budget, so a new one keeps the builds and not the choices."""
    monkeypatch.setenv("MPCBENCH_SEARCH_SECONDS", str(10**6 + uuid.uuid4().int % 10**12))


def run(overrides="", engine=RIVALS, **options):
    stages = []
    found = measure(
        Catalogue([engine]).resolve(f"rivals:{overrides}"),
        RunOptions(samples=1, **options),
        progress=lambda step: stages.append(step.stage),
    )
    return found, any(stage.startswith("choosing") for stage in stages)


def fates(found):
    return {(each.implementation, each.toolchain): each.outcome for each in found.choice.tried}


def test_a_board_takes_the_fastest_that_passes_and_fits_and_searches_once():
    found, searched = run(target=BOARD)
    assert (found.status, found.implementation, searched) == ("ok", "greedy", True)
    assert fates(found) == {
        ("greedy", "gcc"): "chosen",
        ("slow", "gcc"): "timed",
        ("credulous", "gcc"): "incorrect",
        ("broken", "gcc"): "build-failed",
    }
    relative, searched = run("stack=2", target=BOARD)
    assert (relative.choice, searched) == (found.choice, False)
    large, searched = run("stack=300000", target=BOARD)
    assert (large.status, large.implementation, searched) == ("ok", "slow", False)
    assert fates(large) == {("slow", "gcc"): "chosen", ("greedy", "gcc"): "does-not-fit"}


@pytest.mark.full
@pytest.mark.parametrize(("stack", "expected"), [(1, "greedy"), (300_000, "slow")])
def test_a_device_is_of_the_implementation_that_a_run_chooses(stack, expected):
    assert run(target=BOARD)[0].implementation == "greedy"
    options = DeviceOptions(samples=1, message_bytes=[100])
    parameter_set = Catalogue([RIVALS]).resolve(f"rivals:stack={stack}")
    job = open_job(parameter_set, options.run_options(), Watch(), allow_unsandboxed=False)
    seen = time_device(job, options)
    assert (seen.status, seen.implementation) == ("ok", expected)


def with_only(**defines):
    """Implementations of these names and defines, in this order of preference."""
    plain = RIVALS.manifest.implementations["slow"]
    changed = {name: plain.model_copy(update={"defines": own}) for name, own in defines.items()}
    manifest = RIVALS.manifest.model_copy(update={"implementations": changed})
    return dataclasses.replace(RIVALS, manifest=manifest)


@pytest.mark.full
def test_what_did_not_fit_the_first_set_must_still_win_on_the_next():
    engine = with_only(slow={"WORK": 100}, greedy={"GREEDY": 1, "WORK": 200})
    large, _ = run("stack=300000", engine, target=BOARD)
    assert fates(large) == {("slow", "gcc"): "chosen", ("greedy", "gcc"): "does-not-fit"}
    small, _ = run("stack=2", engine, target=BOARD)
    assert fates(small) == {("slow", "gcc"): "chosen", ("greedy", "gcc"): "timed"}


@pytest.mark.full
def test_a_wrong_loser_is_passed_over_where_the_winner_no_longer_fits():
    engine = with_only(
        greedy={"GREEDY": 1}, credulous={"CREDULOUS": 1, "WORK": 50}, slow={"WORK": 100}
    )
    found, _ = run("stack=100000", engine, target=BOARD, message_bytes=36_000)
    assert fates(found) == {
        ("slow", "gcc"): "chosen",
        ("greedy", "gcc"): "does-not-fit",
        ("credulous", "gcc"): "incorrect",
    }


def test_a_choice_owes_nothing_to_the_first_message_and_yields_to_a_new_library(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(choices, "_LIBRARY_PLACES", [tmp_path])
    engine = with_only(broken={"BROKEN": 1}, slow={"WORK": 100}, greedy={"GREEDY": 1})
    first, _ = run(engine=engine, target=BOARD, message_bytes=2000)
    os.utime(tmp_path, (0, 0))
    again, searched = run(engine=engine, target=BOARD)
    assert (again.choice, searched) == (first.choice, True)
    assert not run(engine=engine, target=BOARD)[1]


def test_a_named_implementation_and_toolchain_are_not_searched_for():
    found, searched = run(implementation="aliasing", toolchain="gcc")
    assert (found.status, found.choice, searched) == ("incorrect", None, False)


@pytest.mark.full
def test_a_named_toolchain_is_the_only_one_tried():
    found, _ = run(toolchain="gcc")
    assert (found.status, found.implementation) == ("ok", "slow")
    assert {toolchain for _, toolchain in fates(found)} == {"gcc"}


@pytest.mark.parametrize("spec", ["picnic3-L1", "biscuit128f"])
def test_our_own_engines_race_what_others_do_and_nothing_that_cannot_win(spec, monkeypatch):
    def field(parameter_set, **options):
        job = open_job(parameter_set, RunOptions(**options), Watch(), allow_unsandboxed=False)
        return field_of(job)

    ours = Catalogue(built_in_engines()).resolve(spec)
    theirs = field(Catalogue([RIVALS]).resolve("rivals"))
    assert field(ours).toolchains == theirs.toolchains != ["gcc"]
    for lacking, expected in {
        "-": ["avx512", "avx2"],
        "gfni": ["avx2"],
        "avx2": ["portable"],
    }.items():

        def lacks(entry, lacking=lacking):
            return lacking in entry.cpu_features or "aarch64" in entry.architectures

        monkeypatch.setattr(machine, "lacks", lacks)
        assert field(ours).implementations == expected
    on_a_board = field(ours, target=BOARD)
    assert not on_a_board.leaves_a_choice
    assert [each.implementation for each in (on_a_board.default, *on_a_board.fallbacks)] == [
        "m4",
        "m4-small",
    ]


@pytest.mark.full
def test_one_search_serves_every_set_of_one_of_our_engines(monkeypatch):
    monkeypatch.setattr(candidates, "_FOR_SPEED", ("gcc+O1", "gcc"))
    catalogue, options = Catalogue(built_in_engines()), RunOptions(samples=1)
    first, second = (
        measure(catalogue.resolve(f"biscuit128f:{changes}"), options)
        for changes in ("tau=2", "tau=3")
    )
    assert (first.status, second.status, second.choice) == ("ok", "ok", first.choice)
    assert {toolchain for _, toolchain in fates(first)} == {"gcc", "gcc+O1"}


@pytest.mark.full
def test_code_that_is_right_only_at_a_low_level_is_added_and_wins(mpcbench, tmp_path):
    (tmp_path / "cache").symlink_to(locations.home() / "cache")
    home = {"MPCBENCH_HOME": tmp_path}
    assert mpcbench("engine", "add", FOLDER, env=home).returncode == 0
    [result] = json.loads(mpcbench("run", "rivals", "--json", env=home).stdout)
    assert (result["status"], result["implementation"]) == ("ok", "aliasing")
    assert (result["toolchain"], result["flags"][0]) == ("gcc+O1", "-O1")
    shown = mpcbench("run", "rivals", env=home).stdout
    assert "Chosen for rivals/rivals: aliasing with gcc+O1." in shown
    assert "aliasing with gcc (incorrect)" in " ".join(shown.split())


@pytest.mark.full
@pytest.mark.parametrize("seconds", [0, 100])
def test_a_fallback_serves_only_where_nothing_else_fits(seconds, monkeypatch):
    monkeypatch.setenv("MPCBENCH_SEARCH_SECONDS", str(seconds))
    facts = {
        "greedy": {"preference": 1, "supersedes": ["credulous"]},
        "credulous": {"preference": 0},
        "slow": {"preference": -1, "fallback": True},
    }
    ranked = {
        name: RIVALS.manifest.implementations[name].model_copy(update=own)
        for name, own in facts.items()
    }
    manifest = RIVALS.manifest.model_copy(update={"implementations": ranked})
    engine = dataclasses.replace(RIVALS, manifest=manifest)
    small, searched = run(engine=engine, target=BOARD)
    assert (small.implementation, small.choice, searched) == ("greedy", None, False)
    found, searched = run("stack=300000", engine, target=BOARD)
    assert (found.status, searched) == ("ok", False)
    assert fates(found) == {("slow", "gcc"): "chosen", ("greedy", "gcc"): "does-not-fit"}


@pytest.mark.full
def test_an_agent_searches_and_the_service_reuses_what_it_found(service, spawn, tmp_path):
    answer(service.admin.post("/snapshots", content=RIVALS.sources.pack()))
    access = {"MPCBENCH_URL": service.url, "MPCBENCH_TOKEN": service.token("agent")["secret"]}
    spawn("agent", "--spool", tmp_path, env=access).expect("serving")
    submission = service.submit("rivals")
    result_id = eventually(lambda: service.jobs(submission)[0]["result_id"])
    result = service.get(f"/results/{result_id}")
    assert (result["status"], result["toolchain"]) == ("ok", "gcc+O1")
    for options in ({}, {"implementation": "aliasing", "toolchain": "gcc+O1"}):
        assert service.jobs(service.submit("rivals", options=options))[0]["result_id"] == result_id
