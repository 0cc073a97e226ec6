"""What nightly runs find, what they put it down to, and what follows."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_lab import receiving
from service_clients import answer, refusal

from mpcbench.protocol.alerts import BisectionCommit
from mpcbench_api.nightly.bisection.search import Search, bounds


@pytest.fixture
def lab(start_lab):
    """With a webhook whose messages are only ever queued."""
    lab = start_lab(webhook_allow="127.0.0.1")
    with receiving() as hook:
        answer(lab.admin.post("/webhooks", json={"name": "hook", "url": hook.url}))
        yield lab


@pytest.fixture
def board(lab):
    lab.add_agent()
    lab.add_schedule()
    lab.night()
    return lab


@pytest.fixture
def host(lab):
    """Six nights at 0.3% noise, one of them an outlier."""
    noise = random.Random(1)
    lab.add_agent("bench", "host")
    lab.add_schedule({"targets": ["host"]})
    for night in range(6):
        lab.machine = 1.3 if night == 2 else 1
        lab.slowness = lambda: lab.machine * noise.gauss(1, 0.003)
        lab.night()
    assert lab.alerts() == []
    return lab


def figures(alert):
    return [finding["figure"] for finding in alert["findings"]]


def test_memory_is_back_once_what_is_left_would_raise_no_alert(board):
    outcomes = []
    for stack in (2000, 1072, 1064):
        board.commit("Change the stack", stack=stack)
        outcomes += [cell["outcome"] for cell in board.night()["cells"]]
    assert [alert["state"] for alert in board.alerts()] == ["resolved"]
    assert outcomes == ["worse", "better", "ok"]


def test_one_commit_makes_one_alert_on_the_first_night_and_is_named(lab):
    lab.add_agent()
    lab.add_schedule({"specs": ["small:rounds=1,2"]})
    lab.night()
    commits = []
    for index in range(10):
        status = "build-failed" if index in (3, 4) else "ok"
        slow = {"cost": 1.05, "stack": 2000} if index == 6 else {}
        commits.append(lab.commit(f"Commit {index}", index=index, status=status, **slow))
    report = lab.night()
    [alert] = lab.alerts()
    assert (alert["state"], alert["cause"], alert["change"]) == (
        "open",
        "code",
        pytest.approx(0.05),
    )
    assert figures(alert) == ["sign.median"] * 2 + ["sign.stack_bytes"] * 2
    assert alert["culprit"] == {"commit": commits[6], "subject": "Commit 6"}
    assert "skipped" in [commit["verdict"] for commit in alert["bisection"]["commits"]]
    assert lab.events() == ["alert.opened", "alert.bisected"]

    series = report["cells"][0]["series_id"]
    assert lab.get(f"/series/{series}/history")["total"] == 2
    assert lab.get(f"/series/{series}/markers")[0]["alert_id"] == alert["id"]
    assert len(lab.night()["outstanding"]) == 4
    lab.commit("Mend half", cost=1)
    assert lab.night()["tally"]["better"] == 2
    assert lab.alerts()[0]["state"] == "open"
    lab.commit("Mend the rest", stack=1000)
    lab.night()
    assert [alert["state"] for alert in lab.alerts()] == ["resolved"]
    assert lab.events()[2:] == ["alert.resolved"]


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.data())
def test_bisection_keeps_the_culprit_and_leaves_only_what_does_not_build(builds, data):
    builds = [True, *builds, True]
    culprit = data.draw(st.integers(1, len(builds) - 1))
    search = Search(commits=[BisectionCommit(commit="", subject="") for _ in builds])
    search.mark(0, verdict="good")
    tried = 0
    while (at := search.next_commit()) is not None:
        search.mark(at, verdict=("good" if at < culprit else "bad") if builds[at] else "skipped")
        tried += builds[at]
    good, bad = bounds(search.commits)
    assert good < culprit <= bad
    assert not any(builds[good + 1 : bad])
    assert not all(builds) or tried <= len(builds).bit_length() + 1


@given(st.lists(st.sampled_from([0, 0.2, 0.4, 0.6, 1]), min_size=1, max_size=20))
def test_the_search_for_other_contributors_blames_no_commit_that_was_undone(middle):
    changes = [0, *middle, 1]
    search = Search(commits=[BisectionCommit(commit="", subject="") for _ in changes])
    search.mark(0, verdict="good")
    while at := search.next_commit() or search.next_contributor(0.1):
        search.mark(at, verdict="bad" if changes[at] > 0.5 else "good", change=changes[at])
    good, bad = bounds(search.commits)
    assert bad == good + 1
    assert "good" not in [commit.verdict for commit in search.commits[bad:]]
    assert sum(each.share for each in search.find_contributions(0.1)) == pytest.approx(1)


def test_a_culprit_behind_a_broken_build_is_not_guessed_at(board):
    suspects = [board.commit("Break", status="build-failed")]
    suspects.append(board.commit("Mend, slowly", status="ok", cost=1.2))
    board.night()
    [alert] = board.alerts()
    assert (alert["culprit"], alert["bisection"]["state"]) == (None, "ambiguous")
    assert [suspect["commit"] for suspect in alert["bisection"]["suspects"]] == suspects


def test_creep_and_a_small_step_after_an_accepted_large_one_are_found(board):
    board.commit("Much slower", cost=2)
    board.night()
    board.triage(board.alerts()[0], state="accepted", note="It is masked now")
    for cost in (2.012, 2.024):
        assert len(board.alerts()) == 1
        board.commit("A little slower", cost=cost)
        assert board.night()["outstanding"] == []
    large, creep = board.alerts()
    assert creep["change"] == pytest.approx(0.012)
    assert (creep["culprit"], creep["bisection"]["state"]) == (None, "gradual")
    assert len(creep["bisection"]["suspects"]) == 2
    assert [event["admin"] for event in large["events"][-2:]] == ["admin", "admin"]
    board.commit("One more byte", key=33)
    board.repository.replace("engine.toml", "level = 1", f'level = 1, known_answer = "{"a" * 64}"')
    board.repository.commit("State a known answer")
    board.night()
    board.repository.replace("engine.toml", "a" * 64, "b" * 64)
    board.commit("Change the format", format=2)
    board.night()
    assert [figures(alert) for alert in board.alerts()[2:]] == [
        ["sizes.public_key"],
        ["known_answer"],
    ]


def test_muting_silences_the_same_figures_but_never_a_failure(board):
    board.commit("Slower", cost=1.1)
    board.night()
    board.triage(board.alerts()[0], mute_days=7)
    board.commit("Slower again", cost=1.2)
    board.night()
    assert board.alerts()[1]["muted_until"] is not None
    assert board.events() == ["alert.opened", "alert.bisected"]

    board.commit("Harmless", comment=1)
    culprit = board.commit("Crash", status="crashed")
    assert board.night()["tally"]["failed"] == 1
    failure = board.alerts()[2]
    assert "from ok to crashed" in failure["title"]
    assert (failure["culprit"]["commit"], board.events()[2]) == (culprit, "alert.opened")

    board.commit("Mend, and slip something in", status="ok", cost=1.5)
    board.night()
    assert board.alerts()[2]["state"] == "resolved"
    assert board.alerts()[3]["change"] == pytest.approx(0.25)


@pytest.mark.parametrize(("old", "new"), [("sets.small", "sets.tiny"), ("licence =", "licence")])
def test_a_set_that_a_commit_no_longer_offers_alerts(board, old, new):
    board.repository.replace("engine.toml", old, new)
    culprit = board.repository.commit("Edit the manifest")
    board.commit("Go on", comment=1)
    board.night()
    [alert] = board.alerts()
    assert (alert["findings"][0]["after"], alert["culprit"]["commit"]) == ("unavailable", culprit)


def test_changes_that_are_not_the_codes_are_shown_as_what_they_are(board):
    def slower_night(slowness):
        board.slowness = lambda: slowness
        board.commit("Only a comment", comment=slowness)
        return board.night()

    slower_night(1.1)
    board.compiler = "gcc 13"
    slower_night(1.2)
    board.flags = ["-O2"]
    first = slower_night(1.3)["cells"][0]["series_id"]
    board.agents.clear()
    board.service.sql("UPDATE agents SET last_seen_at = now() - interval '1 hour'")
    board.add_agent("spare")
    second = slower_night(1.4)["cells"][0]["series_id"]
    alerts = board.alerts()
    assert [alert["cause"] for alert in alerts] == ["environment", "compiler", "flags", "testbed"]
    assert [alert["culprit"] for alert in alerts] == [None] * 4
    assert alerts[0]["bisection"] is None
    assert alerts[1]["bisection"]["state"] == "not-reproduced"
    assert "added -O2, removed -O3" in alerts[2]["cause_detail"]
    kinds = [[m["kind"] for m in board.get(f"/series/{key}/markers")] for key in (first, second)]
    assert kinds == [["step", "compiler", "step", "flags", "step"], ["testbed", "step"]]


@pytest.mark.parametrize("scale", [0.8, 1.2])
def test_a_new_cycle_model_is_marked_and_neither_raises_nor_resolves_an_alert(board, scale):
    board.commit("Slower", cost=1.1)
    board.night()
    board.agents.clear()
    board.service.sql("UPDATE agents SET last_seen_at = now() - interval '1 hour'")
    board.add_agent(cycle_model="2")
    board.slowness = lambda: scale
    board.commit("Only a comment", comment="new")
    [cell] = board.night()["cells"]
    markers = board.get(f"/series/{cell['series_id']}/markers")
    assert [marker["text"] for marker in markers] == ["The cycle model changed from 1 to 2"]
    board.commit("Another comment", comment="newer")
    board.night()
    assert [alert["state"] for alert in board.alerts()] == ["open"]
    log = [event["text"] for event in board.get("/alerts/1")["events"]]
    assert sum("from 1 to 2" in text and "resolve it by hand" in text for text in log) == 1
    board.commit("Slower again", cost=1.21)
    board.night()
    assert [alert["cause"] for alert in board.alerts()] == ["code", "code"]


def test_retracted_points_leave_baselines_and_close_their_alerts(board):
    board.slowness = lambda: 2
    wrong = board.night()["cells"][0]["result_id"]
    [alert] = board.alerts()
    assert "no commit lies" in refusal(board.admin.post(f"/alerts/{alert['id']}/bisect"), 409)
    answer(board.admin.post("/retractions", json={"reason": "Wrong clock", "results": [wrong]}))
    board.slowness = lambda: 1
    assert board.night()["findings"] == []
    assert "retracted" in board.alerts()[0]["events"][-1]["text"]


def test_a_step_on_a_host_is_confirmed_in_turn_before_anyone_is_told(host):
    host.commit("Harmless", index=1)
    culprit = host.commit("Slower", cost=1.05)
    host.commit("Harmless too", index=2)
    host.night()
    host.commit("And the work goes on", index=3)
    host.night()
    assert host.alerts() == []
    host.start_run()
    host.scheduler.tick()
    host.work()
    host.scheduler.tick()
    assert (host.alerts()[0]["confirming"], host.events()) == (True, [])

    host.jobs.clear()
    host.run_until_idle()
    old, new = (job["snapshot"] for job in host.jobs[:2])
    assert old != new
    assert [job["snapshot"] for job in host.jobs[:12]] == [old, new, new, old] * 3
    [alert] = host.alerts()
    [finding] = alert["findings"]
    assert finding["confirmation"] == "confirmed"
    assert finding["confirmed_change"] == pytest.approx(0.05, abs=0.01)
    assert (alert["culprit"]["commit"], host.events()[0]) == (culprit, "alert.opened")

    host.commit("Revert", cost=1)
    for _ in range(3):
        host.night()
    assert [alert["state"] for alert in host.alerts()] == ["resolved"]


def test_a_host_that_slows_down_twice_alerts_twice(host):
    for host.machine in (1.3, 1.4):
        for _ in range(3):
            host.night()
        host.triage(host.alerts()[-1], state="accepted")
    changes = [alert["change"] for alert in host.alerts()]
    assert changes == pytest.approx([0.3, 0.077], abs=0.01)


@pytest.mark.full
def test_a_host_that_speeds_up_does_not_credit_the_commit_of_that_night(host):
    host.machine = 0.9
    host.commit("Innocent", index=1)
    reports = [host.night() for _ in range(3)]
    [alert] = host.alerts("better")
    assert (alert["cause"], reports[-1]["tally"]["ok"]) == ("environment", 1)


def test_a_wrong_known_answer_is_the_commits_fault_though_the_binary_is_the_same(board):
    board.repository.replace("engine.toml", "level = 1", f'level = 1, known_answer = "{"a" * 64}"')
    board.repository.commit("State a known answer")
    board.night()
    board.repository.replace("engine.toml", "a" * 64, "b" * 64)
    culprit = board.repository.commit("State another")
    board.night()
    [alert] = board.alerts()
    assert (alert["cause"], alert["culprit"]["commit"]) == ("code", culprit)


def test_a_set_that_drops_out_of_a_sweep_alerts(lab):
    lab.add_agent()
    lab.add_schedule({"specs": ["small:rounds=1,2"]}, bisect=False)
    lab.night()
    constraint = '\n[[constraints]]\nrequire = "rounds < 2"\nmessage = "Too many"\n'
    manifest = (lab.repository.folder / "engine.toml").read_text()
    lab.repository.commit("Allow fewer", {"engine.toml": manifest + constraint})
    assert [cell["outcome"] for cell in lab.night()["cells"]] == ["ok", "failed"]
    assert [figures(alert) for alert in lab.alerts()] == [["status"]]
    assert [cell["outcome"] for cell in lab.night()["cells"]] == ["ok"]


@pytest.mark.parametrize("trait", ["comment", "index"])
def test_a_host_that_slows_down_does_not_blame_the_commit_of_that_night(host, trait):
    host.machine = 1.1
    host.commit("Innocent", **{trait: 1})
    for _ in range(4):
        host.night()
    [alert] = host.alerts()
    assert (alert["cause"], alert["bisection"]) == ("environment", None)
    unchanged_binary = trait == "comment"
    assert alert["findings"][0]["confirmation"] == (None if unchanged_binary else "refuted")
    assert host.events() == (["alert.opened"] if unchanged_binary else [])
