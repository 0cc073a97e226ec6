"""How a measurement becomes a result, and which results are compared."""

from datetime import UTC, datetime, timedelta

import pytest
from service_clients import answer, refusal

from mpcbench.comparison.writers.formats import FORMATS
from mpcbench.protocol.results import Comparison

FAILED = {"status": "incorrect", "detail": "wrong answer", "operations": {}, "signature_bytes": []}


def standings(service, **query):
    comparison = service.get("/comparison", **query)
    # Stored results are sent unparsed, so nothing else checks its shape.
    assert Comparison.model_validate(comparison).model_dump(mode="json") == comparison
    rankings = comparison["rankings"]
    return [[(row["spec"], row["rank"]) for row in ranking["rows"]] for ranking in rankings]


def test_labels_come_from_the_job_and_statistics_from_the_samples(service):
    agent = service.scripted_agent()
    service.submit("Picnic3_L1:tau=32,M=258,N=32", options={"seed": 7, "message_bytes": 33})
    job = agent.claim()
    answer(agent.http.put(f"/leases/{job['lease']}/log", content=b"<i>cc\0 \xff"))
    observed = {"samples": [30, 2**40, 10], "median": 1, "profile": {"phases": {"z": 1, "a": 0}}}
    claims = {
        "spec": "biscuit128s",
        "meets_level": False,
        "measured_at": "2001-01-01T00:00:00Z",
        "operations": dict.fromkeys(("keygen", "sign", "verify"), observed),
    }
    path = f"/results/{answer(agent.report(job, **claims))['result_id']}"
    result = service.get(path)
    assert (result["spec"], result["meets_level"]) == ("picnic3-L1:N=32,M=258,tau=32", True)
    sign = result["operations"]["sign"]
    assert (sign["median"], sign["max"], list(sign["profile"]["phases"])) == (30, 2**40, ["z", "a"])
    assert datetime.fromisoformat(result["measured_at"]) > datetime.now(UTC) - timedelta(hours=1)
    assert result["command"] == (
        "mpcbench run picnic3-L1:N=32,M=258,tau=32 "
        "--impl portable --toolchain gcc --message-bytes 33 --samples 3 --seed 7"
    )
    assert service.get(f"{path}/samples")["operations"]["sign"]["samples"] == [30, 2**40, 10]
    bins = service.get(f"{path}/histograms")["operations"]["sign"]["bins"]
    assert [each["count"] for each in bins] == [2, 0, 0, 1]
    answer(agent.http.put(f"/leases/{job['lease']}/log", content=b"rewritten"))
    log = service.anyone.get(f"{path}/log")
    assert (log.text, log.headers["content-type"][:10]) == ("<i>cc\ufffd \ufffd", "text/plain")


def test_absurd_or_mislabelled_figures_are_refused_and_leave_the_job_open(service):
    service.add_toy()
    agent = service.scripted_agent()
    service.submit("small", options={"implementation": "plain"})
    job = agent.claim()

    def operations(names=("keygen", "sign", "verify"), **facts):
        return {"operations": {name: {"samples": [5, 6, 7], **facts} for name in names}}

    for change, hint in [
        ({"testbed": {"name": "elsewhere", "description": ""}}, "ran on bench"),
        ({"implementation": "wide"}, "is for plain"),
        ({"counter": "modelled-cycles"}, "no counter"),
        ({"counter_version": "9"}, "cycle model"),
        (FAILED | {"counter_version": "9"}, "cycle model"),
        ({"gate": None}, "needs a gate"),
        ({"gate": {"name": "board", "checks": [{"name": "a", "outcome": "passed"}]}}, "full gate"),
        ({"signature_bytes": [9, 0, 9]}, "cannot be empty"),
        ({"status": "crashed"}, "only a measurement whose status is ok"),
        ({"code_bytes": 2**50}, "code_bytes"),
        (operations(samples=[5]) | {"signature_bytes": [9]}, "asks for 3 samples"),
        (operations(samples=[0, 1, 2]), "cannot take"),
        (operations(samples=[1, 2, 10**18]), "cannot take"),
        (operations(samples=[-1, 1, 2]), "must be at least 0"),
        (operations(nanoseconds=[1]), "one time for each sample"),
        (operations(heap_bytes=2**50), "heap_bytes"),
        (operations(profile={"hashing_share": 7}), "share"),
        (operations(names=("keygen", "sign")), "operations are"),
    ]:
        assert hint in refusal(agent.report(job, **change), 422)
    assert service.get("/results")["total"] == service.get("/series")["total"] == 0
    answer(agent.report(job))


def test_a_result_must_be_of_the_job_s_kind_and_fit_its_board(service):
    agent = service.scripted_agent(target="stm32f407")
    service.submit("biscuit128f", options={"target": "stm32f407", "implementation": "m4"})
    job = agent.claim()
    timings = {"samples": [5, 6, 7]}
    identifying = dict.fromkeys(("keygen", "prover", "verifier"), timings)
    assert "of kind signature" in refusal(agent.report(job, operations=identifying), 422)
    assert "RAM" in refusal(agent.report(job, static_bytes=2**20), 422)
    for memory in ("stack_bytes", "heap_bytes"):
        hungry = dict.fromkeys(("keygen", "sign", "verify"), timings | {memory: 2**20})
        assert "RAM" in refusal(agent.report(job, operations=hungry), 422)

    host = service.scripted_agent("host")
    service.submit("picnic3-iL1-M72")
    signing = dict.fromkeys(("keygen", "sign", "verify"), timings)
    assert "of kind identification" in refusal(host.report(host.claim(), operations=signing), 422)


@pytest.mark.parametrize("delay", ["retried", "slow"])
def test_a_delayed_job_of_older_code_does_not_become_the_latest_point(service, delay):
    service.add_toy()
    agent = service.scripted_agent()
    service.submit("small")
    old = agent.claim()
    service.add_toy(source="// newer")
    service.submit("small")
    new = answer(agent.report(agent.claim()))["result_id"]
    if delay == "retried":
        for step in ("cancel", "retry"):
            answer(service.admin.post(f"/jobs/{old['job_id']}/{step}"))
        old = agent.claim()
    late = answer(agent.report(old))["result_id"]
    assert service.get(f"/results/{late}")["in_series"] is False
    assert service.get("/series/1")["latest_result_id"] == new


def test_a_tracked_ref_s_figures_are_never_exported_as_the_shipped_code_s(service):
    service.submit("biscuit128f")
    service.sql("UPDATE submissions SET tracked_ref = 'experiment'")
    service.scripted_agent().work()
    for name in FORMATS.keys() - {"bibtex"}:
        assert "experiment" in service.anyone.get(f"/comparison/export?format={name}").text


def test_figures_that_cannot_be_compared_never_share_a_ranking(service):
    service.add_toy()
    for testbed, able, options, report in [
        ("one", {}, {}, {}),
        ("two", {}, {}, {}),
        ("one", {}, {}, {"counter": "tsc-ticks"}),
        ("one", {}, {"message_bytes": 1000}, {}),
        ("emu", {"target": "emu-stm32f407", "counter_version": "1"}, {}, {}),
        ("emu", {"target": "emu-stm32f407", "counter_version": "2"}, {}, {}),
    ]:
        agent = service.scripted_agent(testbed, **able)
        options["target"] = able.get("target", "host")
        service.submit("small:rounds=2,3", options=options, again=True)
        answer(agent.report(agent.claim(), cost=900, **report))
        answer(agent.report(agent.claim(), cost=100, **report))
    assert standings(service) == [[("toy/small:rounds=3", 1), ("toy/small:rounds=2", 2)]] * 6
    assert len(standings(service, testbed="one")) == 3
    swept = service.get("/comparison", spec="small:rounds=3..30")
    assert (swept["total"], len(swept["unmeasured"])) == (6, 27)
    assert len(standings(service, target="EMU-stm32f407")) == 2
    assert standings(service, limit=2, offset=1) == [
        [("toy/small:rounds=2", 2)],
        [("toy/small:rounds=3", 1)],
    ]
    assert [service.get("/comparison", offset=offset)["total"] for offset in (0, 99)] == [12, 12]


def test_weak_sets_failures_and_identification_stay_out_of_the_signature_ranking(service):
    agent = service.scripted_agent()
    weak = "picnic3-L1:tau=10"
    service.submit("picnic3-L1", weak, "biscuit128f", "picnic3-iL1-M72")
    for report in ({"cost": 900}, {"cost": 100}, FAILED, {"cost": 50}):
        answer(agent.report(agent.claim(), **report))
    assert standings(service) == [
        [("picnic3-L1", 1), (weak, None), ("biscuit128f", None)],
        [("picnic3-iL1-M72", 1)],
    ]
    assert standings(service, rank_below_level=True)[0][:2] == [(weak, 1), ("picnic3-L1", 2)]
    chosen = service.get("/comparison", spec=["PICNIC3_L1:tau=10", "biscuit128s"])
    assert [row["meets_level"] for row in chosen["rankings"][0]["rows"]] == [False]
    assert chosen["unmeasured"] == ["biscuit128s"]
    assert "did you mean" in refusal(service.anyone.get("/comparison?spec=picnic3-L2"), 422)


def test_a_comparison_shows_each_series_latest_point_unless_it_is_pinned(service):
    old = service.add_toy()
    agent = service.scripted_agent()

    def measure(cost, **request):
        service.submit("small", again=True, **request)
        return answer(agent.report(agent.claim(), cost=cost))["result_id"]

    def shown(**query):
        [ranking] = service.get("/comparison", **query)["rankings"]
        return [row["id"] for row in ranking["rows"]]

    first = measure(100)
    service.add_toy(source="// slower")
    second = measure(200)
    aside = measure(50, snapshot=old["digest"])
    assert shown() == [second]
    assert shown(id=[first, aside]) == [aside, first]
    [series] = service.get("/series", spec="small")["items"]
    history = service.get(f"/series/{series['id']}/history")["items"]
    assert [point["id"] for point in history] == [second, first]
    assert service.get(f"/series/{series['id']}")["latest_result_id"] == second
