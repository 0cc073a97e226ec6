"""A running agent notices that a toolchain has changed, and its old figure is not reused."""

import shutil
from pathlib import Path

import pytest
from service_clients import answer
from service_processes import eventually

from mpcbench import locations
from mpcbench.sets.engines import Engine

TINY = Path(__file__).parents[2] / "runners" / "tests" / "cases" / "tiny"
OPTIONS = {"target": "emu-stm32f407", "toolchain": "lab"}


@pytest.mark.parametrize(
    "edited", ["toolchains.toml", pytest.param("wrapped-gcc", marks=pytest.mark.full)]
)
def test_an_edited_toolchain_is_measured_again(service, spawn, tmp_path, edited):
    wrapper = tmp_path / "wrapped-gcc"
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("arm-none-eabi-gcc")} "$@" -O0\n')
    wrapper.chmod(0o755)
    cc = wrapper if edited == wrapper.name else "arm-none-eabi-gcc"
    (tmp_path / "toolchains.toml").write_text(f'[cortex-m4.lab]\ncc = "{cc}"\nflags = ["-O0"]\n')
    (locations.home() / "cache").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(locations.home() / "cache")
    answer(service.admin.post("/snapshots", content=Engine.from_folder(TINY).sources.pack()))
    env = {"MPCBENCH_HOME": str(tmp_path), "MPCBENCH_TOKEN": service.token("agent")["secret"]}
    agent = spawn(
        *("agent", "--spool", tmp_path / "spool", "--allow-unsandboxed"),
        *("--target", OPTIONS["target"]),
        env=service.environment | env,
    )
    agent.expect("serving")

    def submit():
        submission = service.submit("tiny", options=OPTIONS)
        eventually(lambda: service.jobs(submission)[0]["result_id"])
        [job] = service.jobs(submission)
        return job["reused"], service.get(f"/results/{job['result_id']}")["operations"]["sign"][
            "mean"
        ]

    slow = pytest.approx(157_000, rel=0.05)
    assert submit() == (False, slow)
    assert submit() == (True, slow)
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace("-O0", "-O3"))
    agent.expect("announced a change")
    assert submit() == (False, pytest.approx(27_400, rel=0.05))
