"""A real agent process on a real service, with an engine that builds in a moment."""

import json
import signal
from pathlib import Path

import pytest
from service_clients import answer
from service_processes import descendants, eventually, is_alive

from mpcbench.sets.engines import Engine
from mpcbench_runner.agent import testbeds
from mpcbench_runner.m4.lab import load_lab
from mpcbench_runner.system import parallel

TOY = Path(__file__).parents[2] / "runners" / "tests" / "toy"
ENDLESS = "toy:fault=loop"


class Lab:
    def __init__(self, service, spawn, spool):
        self.service, self.spool, self._spawn = service, spool, spawn
        self.token = service.token("agent")
        answer(service.admin.post("/snapshots", content=Engine.from_folder(TOY).sources.pack()))

    def start_agent(self, *more, **env):
        env |= {"MPCBENCH_URL": self.service.url, "MPCBENCH_TOKEN": self.token["secret"]}
        agent = self._spawn("agent", "--spool", self.spool, "--allow-unsandboxed", *more, env=env)
        agent.expect("serving")
        return agent

    def submit(self, spec):
        return self.service.jobs(self.service.submit(spec))[0]["id"]

    def job(self, job_id, when):
        return eventually(lambda: when(job := self.service.get(f"/jobs/{job_id}")) and job)

    def ended(self, job_id):
        return self.job(job_id, lambda job: job["finished_at"])

    def forbid_results(self):
        """Makes the database turn results away with the error of a full disk."""
        self.service.sql("""
            CREATE FUNCTION forbid() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN RAISE disk_full; END $$;
            CREATE TRIGGER forbid BEFORE INSERT ON results EXECUTE FUNCTION forbid()""")


@pytest.fixture
def lab(service, spawn, tmp_path):
    return Lab(service, spawn, tmp_path / "spool")


def test_an_agent_outlasts_bad_engines_and_cancellations_and_stops_when_revoked(lab, mpcbench):
    agent = lab.start_agent()
    endless = lab.submit(ENDLESS)
    lab.job(endless, lambda job: job["stage"])
    answer(lab.service.admin.post(f"/jobs/{endless}/cancel"))
    agent.expect("has been cancelled")

    specs = ("toy:fault=syntax", "toy:fault=accept-all", "toy", "toy:interactive=true")
    waited = mpcbench(
        "submit",
        *specs,
        "--samples=3",
        "--profile",
        "--wait",
        "--json",
        env=lab.service.environment,
    )
    assert waited.returncode == 1
    results = json.loads(waited.stdout)
    assert [result["status"] for result in results] == ["build-failed", "incorrect", "ok", "ok"]
    assert results[2]["implementation"] == "portable"
    assert "prover" in results[3]["operations"]
    assert "error" in lab.service.admin.get(f"/results/{results[0]['id']}/log").text
    eventually(lambda: not list(lab.spool.rglob("*.json")), "the spool to empty")

    answer(lab.service.admin.delete(f"/tokens/{lab.token['id']}"))
    agent.expect("mpcbench: the token is unknown or has been revoked")
    assert agent.process.wait() == 1


def test_a_stopped_agent_hands_its_job_back_and_a_killed_one_loses_it(lab):
    job_id = lab.submit(ENDLESS)
    for how, outcome in ((signal.SIGTERM, "released"), (signal.SIGKILL, "expired")):
        agent = lab.start_agent()
        lab.job(job_id, lambda job: job["stage"])
        family = eventually(lambda agent=agent: descendants(agent.process.pid))
        assert agent.stop(how) == (0 if how == signal.SIGTERM else -how)
        job = lab.job(
            job_id, lambda job: lab.service.let_leases_lapse() or job["state"] == "queued"
        )
        assert job["attempts"][-1]["outcome"] == outcome
        eventually(lambda family=family: not any(map(is_alive, family)), "the engine to end")


@pytest.mark.skipif(parallel.CORES < 2, reason="one core runs one job")
def test_an_emulated_board_runs_several_jobs_at_once_and_hands_them_all_back(lab):
    options = {"target": "emu-stm32f407", "samples": 200}
    specs = ("biscuit128f", "biscuit192f")
    ids = [job["id"] for job in lab.service.jobs(lab.service.submit(*specs, options=options))]
    agent = lab.start_agent("--target", "emu-stm32f407")

    def jobs():
        return [lab.service.get(f"/jobs/{job_id}") for job_id in ids]

    eventually(lambda: [job["state"] for job in jobs()] == ["running"] * 2, "both to run")
    assert agent.stop(signal.SIGTERM) == 0
    assert [[each["outcome"] for each in job["attempts"]] for job in jobs()] == [["released"]] * 2


def test_a_result_outlives_an_outage_and_the_agent_that_measured_it(lab):
    lab.forbid_results()
    agent = lab.start_agent()
    job_id = lab.submit("toy")
    agent.expect("waiting for the server")
    agent.stop(signal.SIGKILL)
    [spooled] = lab.spool.rglob("*.json")
    samples = json.loads(spooled.read_text())["measurement"]["operations"]["sign"]["samples"]
    spooled.with_name("0-torn.json").write_text('{"lease": ')

    lab.service.sql("DROP TRIGGER forbid ON results")
    lab.start_agent().expect("a spooled result is damaged; it is kept as")
    stored = lab.service.get(f"/results/{lab.ended(job_id)['result_id']}/samples")
    assert stored["operations"]["sign"]["samples"] == samples
    eventually(lambda: not spooled.exists())


def test_a_result_that_is_refused_for_good_is_kept_and_reported(start_service, spawn, tmp_path):
    lab = Lab(start_service(max_attempts=1, max_request_bytes=5000), spawn, tmp_path / "spool")
    agent = lab.start_agent()
    [job] = lab.service.jobs(lab.service.submit("toy", options={"samples": 500}))
    job = lab.ended(job["id"])
    assert job["state"] == "failed"
    assert "larger than the limit" in job["fault"]
    kept = Path(agent.expect(r"it is kept as (\S+)")[1])
    assert json.loads(kept.read_text())["measurement"]["status"] == "ok"


@pytest.mark.full
def test_a_result_is_sent_even_if_it_cannot_be_spooled(lab):
    agent = lab.start_agent()
    lab.spool.write_text("not a folder")
    assert lab.ended(lab.submit("toy"))["result_status"] == "ok"
    assert "held in memory only" in agent.output


def write_lab(folder):
    boards = {"left": ("AA01", "false"), "right": ("AA02", "true")}
    (folder / "lab.toml").write_text(
        'openocd = "false"\n'
        + "".join(
            f'[boards.{name}]\ntype = "stm32f407"\nprobe = "{probe}"\n'
            f'port = "{folder / name}"\nthird_party = {opted_in}\n'
            for name, (probe, opted_in) in boards.items()
        )
    )
    return folder / "lab.toml"


def test_one_agent_serves_several_boards_and_reports_their_quarantine(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("MPCBENCH_HOME", str(tmp_path))
    left, _right = load_lab(write_lab(tmp_path))
    lab.start_agent("--lab", tmp_path / "lab.toml")

    def states():
        return [agent["state"] for agent in lab.service.get("/agents")["items"]]

    left.set_quarantine("it stayed silent")
    eventually(lambda: states() == ["quarantined", "idle"])
    left.set_quarantine(None)
    eventually(lambda: states() == ["idle", "idle"])


@pytest.mark.parametrize(
    ("sandbox", "allowed", "admitted"),
    [
        ("bubblewrap", False, [True, False, True]),
        ("none", False, [False, False, False]),
        ("none", True, [True, False, True]),
    ],
)
def test_others_code_needs_a_sandbox_and_a_board_s_consent(
    monkeypatch, tmp_path, sandbox, allowed, admitted
):
    monkeypatch.setattr(testbeds, "sandbox_mode", lambda: sandbox)
    boards = load_lab(write_lab(tmp_path))
    found = testbeds.find_testbeds(["host", "stm32f407"], boards, allow_unsandboxed=allowed)
    assert [testbed.admits(Engine.from_folder(TOY).sources.digest) for testbed in found] == admitted
    for engine in testbeds.built_in_engines():
        assert all(testbed.admits(engine.sources.digest) for testbed in found)


@pytest.mark.full
def test_an_emulated_board_s_result_reaches_its_own_ranking(lab):
    lab.start_agent("--target", "emu-stm32f407")
    submission = lab.service.submit(
        "biscuit128f", options={"target": "emu-stm32f407", "samples": 1}
    )
    job = lab.job(lab.service.jobs(submission)[0]["id"], lambda j: j["finished_at"] or j["fault"])
    assert (job["fault"], job["result_status"]) == (None, "ok")
    [ranking] = lab.service.get("/comparison")["rankings"]
    assert (ranking["testbed"], ranking["counter"]) == ("emu-stm32f407", "modelled-cycles")
