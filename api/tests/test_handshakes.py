"""TLS handshakes as jobs. The agents are scripted; cli/tests has a real one."""

import pytest
from service_clients import answer, refusal

PATH = "/tls-jobs"
ABLE = {"kinds": ["signature", "tls"], "openssl": "OpenSSL 3"}


def request(*specs, again=False, **options):
    return {"specs": specs or ["small"], "again": again, "options": options}


def figures(server_bytes=17_000, milliseconds=102, disturbed=False, **changes):
    def spread(value):
        return {"median": value, "min": value, "max": value}

    times = dict.fromkeys(("handshake_ms", "first_byte_ms", "last_byte_ms"), spread(milliseconds))
    fetches = {"rtt_ms": 50, "page_bytes": 1000, "samples": 7, "round_trips": spread(2)}
    return {
        "server_bytes": server_bytes,
        "client_bytes": 1474,
        "certificate_bytes": {"root": 300, "intermediate": 300, "leaf": 320},
        "server_cpu_ms": 2,
        "client_cpu_ms": 4,
        "cpu_disturbed": False,
        "network": "tcp",
        "fetches": [fetches | times | {"disturbed": disturbed}],
    } | changes


EARLY_PAGE = figures()["fetches"][0] | {"last_byte_ms": {"median": 60, "min": 60, "max": 60}}


def upload(agent, job, **changes):
    names = ["ECDSA-P256", "RSA-2048", "ML-DSA-44"] if job["tls"]["baselines"] else []
    seen = {"status": "ok", "implementation": "plain", "figures": figures(), "openssl": "OpenSSL 3"}
    seen |= {"baselines": [{"name": name, "figures": figures(2000)} for name in names]}
    seen |= {"build": {"compiler": "gcc 12", "sandbox": "bubblewrap"}, "toolchain": "gcc"}
    seen |= {"testbed": {"name": "elsewhere", "description": "A desk"}}
    seen |= {"measured_at": "2001-01-01T00:00:00Z"}
    return agent.http.put(f"/leases/{job['lease']}/tls", json=seen | changes)


@pytest.fixture
def agent(service):
    service.add_toy()
    return service.scripted_agent("desk", **ABLE)


def ask(service, *specs, **options):
    return answer(service.admin.post(PATH, json=request(*specs, **options)))


def test_handshakes_are_routed_stored_joined_and_reused(service, agent):
    older = service.scripted_agent("older")
    asked = ask(service, "small:rounds=1,2")
    assert older.claim() is None
    assert ask(service)["joined"] == 1
    first = agent.claim()
    assert "takes no result" in refusal(agent.report(first), 422)
    answer(upload(agent, first))
    second = agent.claim()
    answer(upload(agent, second, status="unsupported", limit="certificate-verify", figures=None))

    stored = answer(service.anyone.get(f"{PATH}/{first['job_id']}"))
    assert (stored["report"]["spec"], stored["report"]["testbed"]["name"]) == ("toy/small", "desk")
    assert stored["command"] == "mpcbench tls toy/small"
    measured, failed = service.get("/handshakes")["tables"]
    assert [e["spec"] for e in measured["entries"]] == [
        *("ECDSA-P256", "ML-DSA-44", "RSA-2048", "toy/small")
    ]
    assert measured["entries"][-1]["handshakes_per_second"] == 500
    assert [entry["limit"] for entry in failed["entries"]] == ["certificate-verify"]
    assert service.get(PATH, submission_id=asked["submission_id"])["total"] == 2

    again = service.admin.post(PATH, json=request("SMALL"))
    assert (again.status_code, again.json()["jobs"][0]["id"]) == (200, first["job_id"])
    assert ask(service, "small:rounds=1,3")["reused"] == 1
    assert ask(service, ca="small")["reused"] == 1
    assert ask(service, rtt_ms=[20])["reused"] == ask(service, again=True)["reused"] == 0


def test_the_warnings_on_the_implementation_go_with_its_handshakes(service, agent):
    ask(service)
    job, warning = agent.claim(), {"id": "slow", "text": "It recomputes."}
    answer(upload(agent, job, implementation_warnings=[warning]))

    assert service.get(f"{PATH}/{job['job_id']}")["report"]["warnings"] == [warning]
    [table] = service.get("/handshakes")["tables"]
    assert [entry["notes"] for entry in table["entries"]] == [[], [], [], ["It recomputes."]]


def test_a_trial_of_other_sources_does_not_pass_for_the_latest(service, agent):
    def sent(**query):
        [table] = service.get("/handshakes", **query)["tables"]
        return [entry["server_bytes"] for entry in table["entries"]]

    earlier = service.add_toy()["digest"]
    service.add_toy(source="// changed")
    ask(service, baselines=False)
    answer(upload(agent, agent.claim()))
    answer(service.admin.post(PATH, json=request(baselines=False) | {"snapshot": earlier}))
    trial = agent.claim()
    answer(upload(agent, trial, figures=figures(900)))

    assert (sent(), sent(job_id=trial["job_id"])) == ([17_000], [900])


def announce(agent, **changes):
    able = agent.record["capabilities"] | changes
    agent.http.put(f"/agents/{agent.record['id']}/capabilities", json=able).raise_for_status()


def test_a_report_is_reused_only_while_the_agent_has_its_openssl_and_its_ca(service, agent):
    def reused(**able):
        announce(agent, **able)
        return ask(service, ca="biscuit128f")["reused"]

    old, new = "a" * 64, "b" * 64
    reused()
    answer(upload(agent, agent.claim(), ca_snapshot=old))

    assert reused(built_in_snapshots=[old]) == 1
    assert reused(built_in_snapshots=[new]) == 0
    assert reused(built_in_snapshots=[old], openssl="OpenSSL 4") == 0
    assert reused(built_in_snapshots=[old], openssl=None) == 0


def test_the_agent_chooses_the_toolchain_unless_one_is_named(service, agent):
    able = {"toolchains": ["gcc", "clang"], "chooses": True}
    announce(agent, **able, compilers={"gcc": "gcc 12", "clang": "clang 14"})
    chosen = {"toolchain": "clang", "build": {"compiler": "clang 14", "sandbox": "bubblewrap"}}
    ask(service)
    job = agent.claim()
    answer(upload(agent, job, **chosen))

    assert (job["options"]["toolchain"], ask(service)["reused"]) == ("auto", 1)
    assert ask(service, toolchain="gcc")["reused"] == 0
    assert "is for gcc, not clang" in refusal(upload(agent, agent.claim(), **chosen), 422)


def test_a_repeated_request_queues_nothing_more(service, agent):
    options = {"json": request(again=True), "headers": {"Idempotency-Key": "once"}}
    assert answer(service.admin.post(PATH, **options)) == answer(
        service.admin.post(PATH, **options)
    )
    assert service.get(PATH)["total"] == 1


def test_rows_get_measured_figures_in_place_of_the_formula(service, agent):
    def row(**query):
        return service.get("/rows", origin="measured", **query)["rankings"][0]["rows"][0]

    def shown(**query):
        return {key: each for key, each in row(**query)["figures"].items() if "tls" in key}

    def measure(found, **options):
        ask(service, again=True, **options)
        job = agent.claim()
        answer(upload(agent, job, figures=found))
        return job["job_id"]

    service.submit("small")
    agent.work()
    formula = shown()
    assert formula["tls-handshake"]["value"] == 2 * 32 + 3 * 5000 + 1770
    measure(figures(), client_certificates=True)
    assert shown() == formula

    busy = measure(figures(network="model", cpu_disturbed=True))
    assert not any(key.endswith("-time") for key in shown())
    modelled = measure(figures(network="model"))
    assert (shown()["tls-handshake"]["text"], shown()["tls-handshake"]["margin"]) == (
        *("17,000", "measured"),
    )
    assert shown().keys() & {"tls-time", "tls-modelled-time"} == {"tls-modelled-time"}
    pins, pinned = [row()["id"], *row()["reports"]], shown()
    real = measure(figures(milliseconds=105))
    late = measure(figures(milliseconds=300, disturbed=True))
    assert (shown()["tls-time"]["text"], shown()["tls-round-trips"]["value"]) == ("105 ms", 2)
    assert (shown(id=pins), shown(id=pins[0])) == (pinned, formula)
    assert ask(service)["jobs"][0]["id"] == real
    tables = service.get("/handshakes", job_id=[modelled, real])["tables"]
    assert [table["network"] for table in tables] == ["tcp", "model"]

    selection = {"assessments": [busy, modelled, real, late]}
    answer(service.admin.post("/retractions", json=selection | {"reason": "A fan"}))
    assert shown() == formula
    assert service.get("/handshakes", job_id=real)["tables"] == []


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"figures": figures(server_bytes=500)}, "less than its certificates"),
        ({"figures": figures(milliseconds=30)}, "less than a round trip"),
        ({"figures": figures(server_cpu_ms=0)}, "no CPU time"),
        ({"figures": figures(fetches=[EARLY_PAGE])}, "out of order"),
        ({"figures": figures(fetches=figures()["fetches"] * 2)}, "not of the job's"),
        ({"baselines": []}, "the job's baselines"),
        ({"status": "crashed"}, "exactly when"),
    ],
)
def test_a_report_that_cannot_be_true_is_refused(service, agent, changes, complaint):
    ask(service)
    assert complaint in refusal(upload(agent, agent.claim(), **changes), 422)


def test_bad_requests_are_refused(service, agent):
    for body, complaint in [
        (request("picnic3-L1:interactive=true"), "identification"),
        (request("biscuit128f", ca="toy/small"), "of the leaf's engine or of a built-in one"),
        (request(ca="RSA-2048", leaf="RSA-2048"), "would sign nothing"),
        (request(page_bytes=[2**24], bandwidth_mbit=0.01), "minutes"),
        (request("small:rounds=1..201"), "limit of 200"),
    ]:
        assert complaint in refusal(service.admin.post(PATH, json=body), 422)
    refusal(service.anyone.post(PATH, json=request()), 401)
    assert service.get(PATH)["total"] == 0
