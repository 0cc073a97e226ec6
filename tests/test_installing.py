"""The project as pip installs it, away from the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from nightly_lab import ROOT
from service_processes import Command

UV = Path(sys.executable).with_name("uv")
pytestmark = pytest.mark.full


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def install(requirement, folder):
    run(UV, "venv", "--python", sys.executable, folder)
    constraints = ("--constraint", ROOT / "constraints.txt")
    run(UV, "pip", "install", "--python", folder / "bin" / "python", *constraints, requirement)
    return folder / "bin" / "mpcbench"


def test_the_base_install_from_git_measures_on_the_host_and_on_an_emulated_board(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("MPCBENCH_SKIP_WEB", "1")
    command = install(f"mpcbench @ git+{ROOT.as_uri()}", tmp_path / "environment")
    for target in ("host", "emu-stm32f407"):
        options = ("--target", target, "--samples", "1", "--json")
        [result] = json.loads(run(command, "run", "biscuit128f", *options, cwd=tmp_path))
        assert (result["status"], result["sizes"]["public_key"]) == ("ok", 68)


def test_a_wheel_serves_the_web_app_and_measures_what_is_submitted(tmp_path, monkeypatch):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    run(UV, "build", "--out-dir", tmp_path, tmp_path / "clone")
    [wheel] = tmp_path.glob("*.whl")
    command = install(f"{wheel}[server]", tmp_path / "environment")
    data = tmp_path / "data"
    arguments = ("serve", "--data", data, "--port", 0, "--with-agents")
    with Command(tmp_path, arguments, launcher=[command]) as serve:
        assert "<script" in httpx.get(serve.url, trust_env=False, timeout=120).text
        monkeypatch.setenv("MPCBENCH_URL", serve.url)
        monkeypatch.setenv("MPCBENCH_TOKEN_FILE", str(data / "admin-token"))
        [result] = json.loads(run(command, "submit", "picnic3-L1", "--wait", "--json"))
        assert result["status"] == "ok"
