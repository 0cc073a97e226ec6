"""A git repository of engines, and nights of measuring it.

Run as a program, it gives the service of MPCBENCH_URL a real regression to look at:
`python nightly_lab.py FOLDER`, where FOLDER is new and lies under the service's MPCBENCH_GIT_ROOT.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
from service_clients import answer
from service_processes import eventually

ROOT = Path(__file__).parents[3]
_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))
}


class GitRepository:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        environment = os.environ | _IDENTITY | {"GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-C", self.folder, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def copy(self, source, destination=""):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(source, self.folder / destination, ignore=skipped, dirs_exist_ok=True)

    def replace(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text, (path, old)
        (self.folder / path).write_text(text.replace(old, new, 1))

    def commit(self, subject, files=None):
        for path, content in (files or {}).items():
            (self.folder / path).write_text(content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")


def run_night(admin, schedule):
    """With a scheduler and agents that run by themselves."""
    run = answer(admin.post(f"/schedules/{schedule['id']}/runs"))

    def finished():
        report = answer(admin.get(f"/runs/{run['id']}"))
        return report["finished_at"] and report

    return eventually(finished, "the run")


def bisected_alert(admin):
    def bisected():
        [bisection] = answer(admin.get("/bisections", params={"limit": 1}))["items"]
        return bisection["finished_at"] and answer(admin.get(f"/alerts/{bisection['alert_id']}"))

    return eventually(bisected, "the bisection")


def stage_regression(admin, folder):
    """Three nights of the toy engine. Before the last, one commit of six slows its signing."""
    repository = GitRepository(folder)
    repository.copy(ROOT / "runners/tests/toy")
    repository.commit("Add the toy engine")
    suite = {"specs": ["toy"], "implementations": ["portable"], "samples": 3}
    request = {"name": repository.folder.name, "url": str(folder), "ref": "main", "suite": suite}
    schedule = answer(admin.post("/schedules", json=request))
    reports = [run_night(admin, schedule), run_night(admin, schedule)]
    repository.commit("Describe the engine", {"README": "A keyed checksum.\n"})
    repository.commit("Say what it is for", {"README": "A keyed checksum, for tests.\n"})
    repository.replace("mix.c", "return state;", "return state")
    repository.commit("Tidy the mixer")
    repository.replace("mix.c", "return state", "return state;")
    repository.commit("Mend the build")
    hold = "    hold_memory();\n"
    repository.replace("toy.c", hold, f"{hold}    sink = (unsigned char)mix(0, m, 0) & 1;\n")
    culprit = repository.commit("Stir the state before signing")
    repository.commit("Add a licence", {"LICENCE": "MIT\n"})
    reports.append(run_night(admin, schedule))
    return {
        "schedule": schedule,
        "reports": reports,
        "culprit": culprit,
        "alert": bisected_alert(admin),
    }


if __name__ == "__main__":
    with httpx.Client(
        base_url=f"{os.environ['MPCBENCH_URL']}/api/v1",
        headers={"Authorization": f"Bearer {os.environ['MPCBENCH_TOKEN']}"},
        timeout=120,
        trust_env=False,
    ) as client:
        json.dump(stage_regression(client, Path(sys.argv[1]).absolute()), sys.stdout)
