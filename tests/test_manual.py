"""The commands that the README and the manual show, typed into a shell page by page."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from nightly_lab import ROOT, GitRepository
from scripted_lab import receiving

from mpcbench import locations
from mpcbench_cli.main import mpcbench as root_command

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")))
}
REFERENCE = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
WRITTEN = [page for page, text in PAGES.items() if REFERENCE["NOTICE"] not in text]
USUAL = {"README.md", "docs/reference/api.md"}
NOT_TYPED = {
    r"^(make|npm) |\.venv/": "it installs, tests or benchmarks the checkout",
    r"^pip ": "test_installing.py runs it",
    r"^(docker|sudo|git pull)\b": "it changes the machine",
    r"mpcbench (serve|agent|scheduler|backup --cron)\b": "it keeps running, and has its own tests",
    r"backup restore|DATABASE_URL=": "it needs an idle database; test_backup.py has one",
    r"--target (stm32f407|nucleo-l4r5zi)\b|check-model": "it needs a physical board",
    r"^mpcbench emulate ": "it needs someone else's firmware",
    r"--package faest": "it downloads a package and compiles for minutes",
    r"sphincs": "it downloads a package and signs for many minutes",
    r"--submit|\.\..* --wait|table-4\.csv": "it queues dozens of builds",
    r"^mpcbench leakage (?!.*--traces \d{1,3}\b)": "it collects traces for many minutes",
}
PQM4_FILE = """Speed Evaluation,,,
Signature Schemes,,,
Scheme,Implementation,Key Generation [cycles] (mean),Sign [cycles] (mean)
toy (10 executions),m4f,1500,5000
"""


def commands_of(page):
    """Indented blocks and `sh` fences. Formulas are indented too, so a first word must be known."""
    text = re.sub(r"(?ms)^```(?!sh\n)\w+\n.*?^```$", "", PAGES[page])
    text = re.sub(r"(?ms)^```sh\n(.*?)^```$", lambda m: re.sub(r"(?m)^", "    ", m[1]), text)
    programs = r"mpcbench|openssl|curl|make|pip|npm|docker|sudo|git|cd|export|\.|\.venv/\S+"
    lines = re.findall(
        rf"(?m)^    ((?:[A-Z_]+=\S+ )*(?:{programs}) .*)$", re.sub(r"\\\n +", "", text)
    )
    return [re.sub(r"\s+# .*", "", line) for line in lines]


def is_typed(line):
    return not any(re.search(pattern, line) for pattern in NOT_TYPED)


@pytest.mark.parametrize("page", WRITTEN)
def test_every_subcommand_and_option_that_a_page_shows_exists(page):
    quoted = re.findall(r"`(mpcbench [^`]+)`", PAGES[page])
    for line in (*commands_of(page), *quoted):
        words = shlex.split(line)
        if "mpcbench" not in words[:1]:
            continue
        command, context, options = root_command, click.Context(root_command), {"--help"}
        for word in words[1:]:
            options |= {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
            if word.startswith("--"):
                assert word.partition("=")[0] in options, line
            elif command is root_command:
                command = command.get_command(context, word)
            elif isinstance(command, click.Group):
                command = command.get_command(context, word) or command


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_generated_pages_are_what_the_code_says():
    for path, text in REFERENCE["pages"]().items():
        assert path.read_text() == text, "run scripts/write_reference.py"


def test_the_index_lists_every_page():
    linked = re.findall(r"\]\(([^)#]+)", PAGES["docs/README.md"])
    listed = {os.path.normpath(f"docs/{path}") for path in linked}
    assert PAGES.keys() - listed == {"docs/README.md"}


def test_the_reference_has_every_command():
    names = root_command.list_commands(click.Context(root_command))
    page = PAGES["docs/reference/commands.md"]
    assert [name for name in names if f"### mpcbench {name}\n" not in page] == []


class Reader:
    """Has a service with agents, a shell, and the files of their own that a page speaks of."""

    def __init__(self, folder, spawn, webhook_url):
        self.folder = folder
        home = folder / "home"
        home.mkdir()
        (locations.home() / "cache").mkdir(parents=True, exist_ok=True)
        (home / "cache").symlink_to(locations.home() / "cache")
        (folder / "docs").symlink_to(ROOT / "docs")
        settings = {"MPCBENCH_GIT_ROOT": folder, "MPCBENCH_WEBHOOK_ALLOW": "127.0.0.1"}
        serve = spawn("serve", "--port", 0, "--with-agents", env={"MPCBENCH_HOME": home} | settings)
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "MPCBENCH_HOME": str(home),
            "MPCBENCH_URL": serve.url,
            "MPCBENCH_TOKEN": (home / "service" / "admin-token").read_text().strip(),
        }
        self.stand_ins = {
            "https://git.example.org/lab/engines.git": str(folder / "engines"),
            "https://chat.example.org/hooks/SECRET": webhook_url,
            "<96 hex digits>": "ab" * 48,
            "curl ": "curl --fail --noproxy '*' ",
        }

    def type(self, line):
        for shown, own in self.stand_ins.items():
            line = line.replace(shown, own)
        assert not re.search(r"://(?!127\.0\.0\.1|/)", line), f"no stand-in for a host in: {line}"
        finished = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert finished.returncode == 0, f"{line}\n{finished.stdout}{finished.stderr}"
        return finished.stdout


def with_results(reader):
    (reader.folder / "benchmarks.csv").write_text(PQM4_FILE)
    (reader.folder / "sets.csv").write_text("set,N,tau\nbiscuit128f,4,2\n")
    reader.type("mpcbench submit picnic3-L1 --samples 3 --wait")


def with_results_of_a_board(reader):
    (reader.folder / "results").mkdir()
    (reader.folder / "results" / "a.csv").write_text(PQM4_FILE.replace("1500", "1600"))
    repository = GitRepository(reader.folder / "zoo")
    (reader.folder / "zoo" / "data" / "schemes").mkdir(parents=True)
    repository.commit("Add figures", {"data/schemes/b.csv": PQM4_FILE.replace("1500", "1700")})
    reader.stand_ins["GIT_URL"] = f"file://{reader.folder / 'zoo'}"
    with_results(reader)
    reader.type("mpcbench submit picnic3-L1 --target emu-stm32f407 --samples 1 --wait")


def with_part_of_the_starter_suite(reader):
    """Its packages take minutes to build."""
    reader.stand_ins |= {"faest-128f ": "", " ml-dsa-44": ""}
    for target in ("host", "emu-nucleo-l4r5zi"):
        reader.type(f"mpcbench submit picnic3-L1 biscuit128f --target {target} --samples 1 --wait")


def with_something_to_retract(reader):
    with_results(reader)
    stored = json.loads(reader.type("mpcbench import benchmarks.csv --json"))
    reader.stand_ins |= {
        "bench-1": "local-host",
        "--import 7": f"--import {stored['import_id']}",
        # The page's dry run uses up the first number.
        "--retraction 4": "--retraction 2",
    }


def with_a_first_submission(reader):
    with_results(reader)
    reader.stand_ins["--status 12"] = "--status 1"


def with_a_repository(reader):
    repository = GitRepository(reader.folder / "engines")
    repository.copy(ROOT / "engines")
    repository.commit("Add the engines")
    proposed = repository.commit("Describe them", {"README": "Our engines.\n"})
    repository.git("update-ref", "refs/pull/7/head", proposed)
    repository.git("reset", "--quiet", "--hard", "HEAD~")


def with_third_party_code(reader):
    """Our own, exported, stands for it."""
    reader.type(
        "mpcbench export biscuit128f --impl portable --out supercop/crypto_sign/aimer128f/ref"
    )


def with_a_password(reader):
    (reader.folder / "reporting-password").write_text("chosen by the reader\n")


def with_little_patience(reader):
    reader.stand_ins["mpcbench tls "] = "mpcbench tls --samples 1 "


PREPARATIONS = {
    "docs/tutorial.md": with_part_of_the_starter_suite,
    "docs/how-to/tls.md": with_little_patience,
    "docs/reference/grafana.md": with_a_password,
    "docs/how-to/adding-an-engine.md": with_third_party_code,
    "docs/how-to/import-export.md": with_results_of_a_board,
    "docs/how-to/masking-overhead.md": with_results_of_a_board,
    "docs/how-to/nightly.md": with_a_repository,
    "docs/how-to/retraction.md": with_something_to_retract,
    "docs/reference/service.md": with_a_first_submission,
}


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=() if page in USUAL else pytest.mark.full)
        for page in WRITTEN
        if any(map(is_typed, commands_of(page)))
    ],
)
def test_the_commands_of_a_page_succeed_in_order(page, spawn, tmp_path):
    with receiving() as webhook:
        reader = Reader(tmp_path, spawn, webhook.url)
        if prepare := PREPARATIONS.get(page):
            prepare(reader)
        for line in filter(is_typed, commands_of(page)):
            reader.type(line)
