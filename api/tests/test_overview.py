"""The overview is the comparison with keys left out, and never says anything else."""

from service_clients import refusal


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
