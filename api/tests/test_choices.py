"""What the service makes of an agent's choice of implementation and toolchain."""

from service_clients import answer, refusal

CHOOSER = {"chooses": True, "toolchains": ["gcc", "clang"], "cpu_features": ["avx512f"]}
WINNER = {"implementation": "plain", "toolchain": "clang", "outcome": "chosen"}
LOSER = {"implementation": "wide", "toolchain": "gcc", "outcome": "timed", "relative_cost": 1.2}
CHOICE = {"spec": "toy/small", "tried": [WINNER, LOSER]}


def reused(service, **options):
    submission = service.submit("small", options=options)
    return all(job["state"] == "done" for job in service.jobs(submission))


def test_a_result_bears_the_toolchain_that_won_and_is_reused_only_for_that(service):
    service.add_toy()
    agent = service.scripted_agent(**CHOOSER)
    service.submit("small", options={"implementation": "wide", "toolchain": "gcc"})
    job = agent.claim()
    named = CHOICE | {"tried": [WINNER | {"implementation": "wide"}]}
    assert "toolchain gcc, not clang" in str(refusal(agent.report(job, choice=named), 422))
    answer(agent.report(job))

    assert not reused(service), "the preferred build is not known to be the best"
    job = agent.claim()
    assert job["options"]["toolchain"] == "auto"
    result = service.get(f"/results/{answer(agent.report(job, choice=CHOICE))['result_id']}")
    assert (result["toolchain"], result["choice"]["tried"][1]["relative_cost"]) == ("clang", 1.2)
    assert "--impl plain --toolchain clang" in result["command"]

    assert reused(service)
    assert reused(service, implementation="plain", toolchain="clang")
    assert not reused(service, implementation="plain", toolchain="gcc")
    assert not reused(service, toolchain="clang")


def test_an_agent_that_does_not_choose_is_told_a_toolchain(service):
    service.add_toy()
    agent = service.scripted_agent()
    service.submit("small")
    assert agent.claim()["options"]["toolchain"] == "gcc"


def test_later_nights_and_comparisons_keep_the_first_nights_choice(start_lab):
    lab = start_lab()
    agent = lab.service.scripted_agent(**CHOOSER)
    lab.add_schedule({"targets": ["host"]}, cron=None)

    def asked():
        lab.scheduler.tick()
        jobs = []
        while job := agent.claim():
            jobs.append((job["options"]["implementation"], job["options"]["toolchain"]))
            answer(agent.report(job, choice=CHOICE if jobs[-1][1] == "auto" else None))
        lab.run_until_idle()
        return set(jobs)

    def compare():
        answer(lab.admin.post("/ref-comparisons", json={"base": base, "head": "main"}))
        return asked()

    base = lab.repository.git("rev-parse", "HEAD")
    lab.commit("Change", cost=2)
    assert compare() == {("wide", "gcc")}
    for expected in ((None, "auto"), ("plain", "clang"), ("plain", "clang")):
        lab.start_run()
        assert asked() == {expected}
        lab.commit("Change again", comment=lab.repository.git("rev-parse", "HEAD"))
    assert compare() == {("plain", "clang")}


def test_our_own_engines_are_searched_on_a_host_and_need_no_search_on_a_board(service):
    for target, is_searched in {"host": True, "emu-stm32f407": False}.items():
        agent = service.scripted_agent(target, target=target, chooses=True)
        named = {"implementation": "portable" if is_searched else "m4", "toolchain": "gcc"}
        service.submit("picnic3-L1", options={"target": target, **named})
        answer(agent.report(agent.claim()))
        [job] = service.jobs(service.submit("picnic3-L1", options={"target": target}))
        assert job["reused"] != is_searched
