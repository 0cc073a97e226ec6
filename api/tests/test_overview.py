"""The overview and histories are results with keys left out, and never say anything else."""

from service_clients import answer, refusal


def assert_part_of(part, whole):
    if isinstance(part, dict):
        for key, value in part.items():
            assert_part_of(value, whole[key])
    else:
        assert part == whole


def test_it_holds_the_latest_points_or_the_pinned_ones(service):
    agent = service.scripted_agent()
    for cost in (500, 700):
        service.submit("picnic3-L1", "biscuit128f", again=True)
        agent.work(cost=cost, conditions={"disturbances": ["busy"]})
    [ranking] = service.get("/comparison")["rankings"]
    latest = {row["id"]: row for row in ranking["rows"]}
    entries = service.get("/comparison/overview")["items"]
    assert sorted(entry["id"] for entry in entries) == sorted(latest) == [3, 4]
    for entry in entries:
        labels = {key: value for key, value in entry.items() if key != "result"}
        assert_part_of(entry["result"] | labels, latest[entry["id"]])

    [pinned] = service.get("/comparison/overview", id=[1, 2], spec="Picnic3_L1")["items"]
    assert pinned["result"]["operations"]["sign"]["median"] == 501
    page = service.get("/comparison/overview", limit=1, offset=1)
    assert (page["items"], page["total"]) == (entries[1:], 2)
    refusal(service.anyone.get("/comparison/overview", params={"spec": "none"}), 422)


def test_a_history_says_what_the_results_do(service):
    agent = service.scripted_agent()
    most = {"samples": [10**15] * 3, "instructions": 2**63 - 1, "heap_bytes": 2**40}
    longest = {
        "build": {"compiler": "c" * 2000, "flags": [str(3**4000)] * 9, "sandbox": "bubblewrap"},
        "operations": dict.fromkeys(("keygen", "sign", "verify"), most),
    }
    failed = {"status": "crashed", "operations": {}, "signature_bytes": []}
    for changes in ({}, longest, failed):
        service.submit("picnic3-L1", again=True)
        agent.work(**changes)
    answer(service.admin.post("/retractions", json={"reason": "fan failed", "results": [1]}))
    history = service.get("/series/1/history", retracted=True)
    assert history["series"] == service.get("/series/1")
    assert [point["id"] for point in history["items"]] == [3, 2, 1]
    for point in history["items"]:
        assert_part_of(point, service.get(f"/results/{point['id']}"))
    page = service.get("/series/1/history", limit=1, offset=1)
    assert (page["items"], page["total"]) == (history["items"][1:2], 2)
    marked = [(marker["result_id"], marker["kind"]) for marker in service.get("/series/1/markers")]
    assert marked == [(3, "compiler"), (3, "flags")]


def signing_medians(service):
    entries = service.get("/comparison/overview")["items"]
    return {entry["id"]: entry["result"]["operations"]["sign"]["median"] for entry in entries}


def test_a_stored_brief_is_shown_only_for_its_own_result(service):
    agent = service.scripted_agent()
    for cost in (500, 700):
        service.submit("picnic3-L1", again=True)
        agent.work(cost=cost)
    assert service.sql("SELECT result_id FROM briefs") == [(2,)]
    assert signing_medians(service) == {2: 701}
    service.sql("UPDATE series SET latest_result_id = 1")
    assert signing_medians(service) == {1: 501}
    service.sql("DELETE FROM briefs")
    assert signing_medians(service) == {1: 501}


def test_a_retraction_stores_the_brief_of_the_point_before(service):
    agent = service.scripted_agent()
    for cost in (500, 700):
        service.submit("picnic3-L1", again=True)
        agent.work(cost=cost)
    answer(service.admin.post("/retractions", json={"reason": "fan failed", "results": [2]}))
    assert service.sql("SELECT result_id FROM briefs") == [(1,)]
    assert signing_medians(service) == {1: 501}


def test_answers_are_the_same_however_they_are_cut_and_packed(service, monkeypatch):
    def fetch(path, encoding):
        response = service.anyone.get(path, headers={"Accept-Encoding": encoding})
        assert response.headers.get("Content-Encoding", "identity") == encoding
        return answer(response)

    agent = service.scripted_agent()
    for message_bytes in (59, 60):
        service.submit("picnic3-L1:M=250..252", options={"message_bytes": message_bytes})
        agent.work()
    paths = ("/comparison", "/comparison/overview", "/series/1/history")
    whole = [fetch(path, "identity") for path in paths]
    assert [len(ranking["rows"]) for ranking in whole[0]["rankings"]] == [3, 3]
    for batch in (1, 2, 3, 4, 6):
        monkeypatch.setattr("mpcbench_api.measured.comparison._BATCH", batch)
        assert [fetch(path, "gzip") for path in paths] == whole
