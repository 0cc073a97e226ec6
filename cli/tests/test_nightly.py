"""Nightly runs from the command line, with a scheduler and agents as real processes."""

import json
import sys
from datetime import date, timedelta

import pytest
from click.testing import CliRunner
from nightly_lab import ROOT, GitRepository, bisected_alert, run_night, stage_regression
from scripted_lab import BOARD, receiving
from service_clients import answer
from service_processes import eventually

from mpcbench_cli.main import main


@pytest.fixture
def command(monkeypatch):
    """In this process, which saves a start of Python for each of many small commands."""

    def run(*arguments, env=None, status=0, stderr=False):
        monkeypatch.setattr(sys, "argv", ["mpcbench", *map(str, arguments)])
        with CliRunner().isolation(env=env) as (out, err, _):
            with pytest.raises(SystemExit) as ending:
                main()
            sys.stdout.flush()
            sys.stderr.flush()
            printed, complaints = out.getvalue().decode(), err.getvalue().decode()
        assert (ending.value.code or 0) == status, printed + complaints
        return printed + complaints if status or stderr else printed

    return run


def test_replay_prints_each_alert_with_the_night_that_raises_it(mpcbench, tmp_path):
    values = [100] * 10 + [105] * 10 + [84] * 3
    rows = [f"{date(2026, 1, 1) + timedelta(days=at)},{value}" for at, value in enumerate(values)]
    (tmp_path / "history.csv").write_text("\n".join(["date,value", *rows]))
    assert json.loads(
        mpcbench("alerts", "--replay", tmp_path / "history.csv", "--json").stdout
    ) == [
        {"date": "2026-01-13", "change": pytest.approx(0.05)},
        {"date": "2026-01-23", "change": pytest.approx(-0.2)},
    ]


def test_restoring_results_is_not_mistaken_for_restoring_a_database(command):
    assert "mpcbench backup restore" in command("restore", "lab.dump", status=2)


def test_schedules_alerts_and_webhooks_are_managed_by_commands(start_lab, command):
    lab = start_lab(webhook_allow="127.0.0.1")
    lab.add_agent()

    def admin(*arguments, status=0):
        return command(*arguments, env=lab.service.environment, status=status)

    terms = ("--target", BOARD, "--samples", 3, "--time-zone", "Asia/Tokyo", "--threshold", "2.5%")
    admin("schedule", "add", "toy", lab.repository.folder, "small", *terms)
    lab.schedule = json.loads(admin("schedule", "edit", "toy", "--cron", "0 9 * * *", "--json"))
    assert lab.schedule["next_run_at"].endswith("T00:00:00Z")
    assert (lab.schedule["threshold"], lab.schedule["suite"]["targets"]) == (0.025, [BOARD])
    assert "write it as 2%" in admin("schedule", "edit", "toy", "--threshold", "0.02", status=2)
    assert "did you mean toy" in admin("schedule", "run", "toys", status=2)
    admin("schedule", "run", "toy")
    lab.run_until_idle()
    culprit = lab.commit("Slow [bold]\x1b[2J", cost=1.05)
    lab.night()
    assert "+5.0%" in admin("schedule", "report", "toy")
    assert "1 worse" in admin("schedule", "runs")
    assert culprit[:12] in admin("alerts")
    assert "Slow [bold]" in admin("alerts", "show", 1)
    assert "open, muted" in admin("alerts", "mute", 1)
    # The commands send the revision that they read, so they can follow another admin's change.
    colleague = lab.service.environment | {"MPCBENCH_TOKEN": lab.service.token("admin")["secret"]}
    command("alerts", "accept", 1, "--note", "On purpose", env=colleague)
    command("schedule", "edit", "toy", "--paused", "--json", env=colleague)
    assert json.loads(admin("alerts", "--json")) == []
    assert "accepted" in admin("alerts", "--all")
    with receiving() as hook:
        admin("alerts", "webhook", "add", "chat", hook.url, "--slack")
    assert "slack" in admin("alerts", "webhook", "list")
    admin("alerts", "webhook", "remove", "chat")
    admin("schedule", "remove", "toy")
    assert lab.get("/schedules")["total"] == lab.get("/webhooks")["total"] == 0


def test_a_saved_schedule_is_offered_for_running_only_if_it_can_be_measured(
    start_lab, command, monkeypatch
):
    lab = start_lab()
    lab.add_agent()

    def once_checked(fetch):
        lab.scheduler.tick()
        yield fetch()

    def advice(*arguments):
        return command("schedule", *arguments, env=lab.service.environment, stderr=True)

    monkeypatch.setattr("mpcbench_cli.commands.schedule.polling", once_checked)
    refused = advice("add", "toy", lab.repository.folder, "smal", "--target", BOARD)
    assert "cannot be measured" in refused
    assert refused.endswith("`mpcbench schedule edit toy` changes it\n")
    assert advice("edit", "toy", "small").endswith("schedule run toy --wait` measures it now\n")


@pytest.fixture
def real_lab(start_service, spawn, database_url, tmp_path):
    def start(*targets, schedulers=1):
        service = start_service(git_root=tmp_path, webhook_allow="127.0.0.1")
        settings = {"MPCBENCH_GIT_ROOT": tmp_path, "MPCBENCH_WEBHOOK_ALLOW": "127.0.0.1"}
        settings |= {"DATABASE_URL": database_url, "MPCBENCH_INTERLEAVED_ROUNDS": 6}
        for _ in range(schedulers):
            spawn("scheduler", env=settings)
        for target in targets:
            own = service.environment | {"MPCBENCH_TOKEN": service.token("agent")["secret"]}
            spawn("agent", "--target", target, "--spool", tmp_path / target, env=own)
        eventually(lambda: service.get("/agents")["total"] == len(targets), "the agents")
        return service

    return start


@pytest.mark.full
def test_instruction_counts_lead_to_the_commit_that_slowed_a_real_engine(real_lab, tmp_path):
    staged = stage_regression(real_lab("host").admin, tmp_path / "toy")
    assert [report["tally"]["worse"] for report in staged["reports"]] == [0, 0, 1]
    alert = staged["alert"]
    assert [finding["figure"] for finding in alert["findings"]] == ["sign.instructions"]
    assert alert["culprit"]["commit"] == staged["culprit"]
    assert "skipped" in [commit["verdict"] for commit in alert["bisection"]["commits"]]


def slow_signing(repository, report, admin):
    """By about 5% of the board's cycles and of the host's instructions."""
    signing = {}
    for cell in report["cells"]:
        result = answer(admin.get(f"/results/{cell['result_id']}"))
        signing[cell["target"]] = result["operations"]["sign"]
    # A turn of the loop takes four cycles on the board, and two instructions on the host.
    board, host = int(signing[BOARD]["median"]) // 80, signing["host"]["instructions"] // 40
    start = "    WORKSPACE_ACQUIRE(struct signer, signer);\n"
    idling = (
        f"#ifdef __arm__\n#define TURNS {board}\n#else\n#define TURNS {host}\n#endif\n"
        "#pragma GCC unroll 1\n"
        '    for (unsigned turn = TURNS; turn; turn--) { __asm__ volatile(""); }\n'
    )
    repository.replace("engines/biscuit/sign.c", start, idling + start)


@pytest.mark.full
@pytest.mark.timeout(2400)
def test_a_lab_names_the_one_commit_in_ten_that_slows_signing(real_lab, command, tmp_path):
    service = real_lab("host", BOARD, schedulers=2)
    admin, environment = service.admin, service.environment
    repository = GitRepository(tmp_path / "engines")
    repository.copy(ROOT / "engines", "engines")
    base = repository.commit("Add the engines")
    terms = ("--target", "host", "--target", BOARD, "--samples", 1, "--ref", "main", "--json")
    adding = ("schedule", "add", "ours", repository.folder, "biscuit128f", *terms)
    schedule = json.loads(command(*adding, env=environment))
    with receiving() as hook:
        command("alerts", "webhook", "add", "hook", hook.url, env=environment)
        command("alerts", "webhook", "test", "hook", env=environment)
        assert "2 ok" in command("schedule", "run", "ours", "--wait", env=environment)
        quiet = run_night(admin, schedule)
        assert (quiet["tally"]["ok"], quiet["findings"]) == (2, [])

        commits, source = [], repository.folder / "engines/biscuit/sign.c"
        for index in range(10):
            if index == 6:
                slow_signing(repository, quiet, admin)
            text = source.read_text().replace("#error\n", "")
            source.write_text(text + ("#error\n" if index == 4 else f"/* {index} */\n"))
            commits.append(repository.commit(f"Commit {index}"))
        assert run_night(admin, schedule)["tally"]["worse"] == 2
        alert = bisected_alert(admin)
        assert run_night(admin, schedule)["findings"] == []
        eventually(lambda: len(hook.messages) >= 3, "the webhook")

    assert alert["culprit"]["commit"] == hook.messages[2][2]["alert"]["culprit"]["commit"]
    assert alert["culprit"]["commit"] == commits[6]
    changes = {finding["figure"]: finding["change"] for finding in alert["findings"]}
    assert changes == pytest.approx({"sign.median": 0.05, "sign.instructions": 0.05}, abs=0.015)
    assert (service.get("/alerts")["total"], service.get("/runs")["total"]) == (1, 4)

    ci = environment | {"MPCBENCH_TOKEN": service.token("ci")["secret"]}
    refs = ("compare", "--base", base, "--fail-above", "2%", "--target", BOARD, "--head")
    assert "**Passed**" in command(*refs, commits[5], env=ci)
    assert "| FAILS |" in command(*refs, commits[6], env=ci, status=1)
