"""Imports that meet earlier ones, and imports of many files or of our own results."""

import json
import re
import subprocess

from service_clients import answer, refusal

FILE = b"set,operation,metric,value,statistic\ntoy,sign,cycles,1234567,median\n"


def upload(caller, content=FILE, **query):
    return caller.post("/imports", content=content, params={"source": "ours.csv", **query})


def imported(service, *names):
    rows = service.get("/quotations", origin="imported")["items"]
    return [tuple(row[name] for name in names) for row in rows] if names else rows


def test_other_labels_double_nothing_unless_that_is_wanted(service):
    owner = service.caller("submitter")
    answer(upload(owner))
    [(row_id,)] = imported(service, "id")
    assert "platform unknown (given: Box)" in refusal(upload(owner, platform="Box"), 409)
    changes = answer(upload(owner, platform="Box", dry_run=True))["label_changes"]
    assert changes == [{"label": "platform", "stored": None, "given": "Box"}]
    refusal(upload(service.caller("submitter"), platform="Box", if_stored="relabel"), 403)
    assert answer(upload(owner, platform="Box", if_stored="relabel"))["relabelled"]
    assert imported(service, "id", "testbed") == [(row_id, "Box")]
    assert answer(upload(owner, platform="Box"))["label_changes"] == []
    answer(upload(owner, platform="Twin", if_stored="keep-both"))
    assert imported(service, "testbed") == [("Box",), ("Twin",)]


def test_the_command_says_which_licence_stays_and_corrects_it(service, mpcbench, tmp_path):
    (tmp_path / "ours.csv").write_bytes(FILE)
    answer(upload(service.admin, licence="CC0"))
    again = "import", tmp_path / "ours.csv", "--licence", "MIT"
    assert "keeps licence CC0" in mpcbench(*again, env=service.environment).stdout
    assert "Relabelled" in mpcbench(*again, "--relabel", env=service.environment).stdout
    assert imported(service, "licence") == [("MIT",)]


def test_a_folder_s_other_files_are_stored_past_a_conflict(service, mpcbench, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    for name in "abc":
        (folder / f"{name}.csv").write_bytes(FILE.replace(b"toy", name.encode()))
    answer(upload(service.admin, (folder / "b.csv").read_bytes(), platform="Old"))
    stored = mpcbench("import", folder, "--platform", "Box", env=service.environment)
    assert stored.returncode == 1
    assert re.search(r"data/b.csv: import \d+ holds these figures with platform Old", stored.stderr)
    assert sorted(imported(service, "name", "testbed")) == [
        ("a", "Box"),
        ("b", "Old"),
        ("c", "Box"),
    ]


def test_two_files_of_one_name_can_be_told_apart(service):
    for value in (b"1234567", b"7654321"):
        answer(upload(service.admin, FILE.replace(b"1234567", value)))
    answer(upload(service.admin, FILE.replace(b"toy", b"other"), source="other.csv"))
    assert imported(service, "source") == [("ours.csv",), ("ours.csv (2)",), ("other.csv",)]


def test_our_own_results_move_as_imported_figures(service):
    service.submit("picnic3-L1", "picnic2-L5-FS")
    service.scripted_agent("bench").work(cost=2_000_000)
    exported = service.anyone.get("/comparison/export", params={"format": "json"}).content
    assert answer(upload(service.admin, exported))["format"] == "mpcbench"
    rows = {row["name"]: row for row in imported(service)}
    for result in json.loads(exported):
        row = rows[result["spec"]]
        assert (row["testbed"], row["counter"]) == ("bench", result["counter"])
        assert row["operations"]["sign"]["median"] == result["operations"]["sign"]["median"]
        assert row["sizes"]["signature"]["mean"] == result["sizes"]["signature"]["mean"]
    quoted = rows["picnic2-L5-FS"]
    assert (quoted["level"], quoted["meets_level"], quoted["weakness"]) == (5, False, "exposes-key")
    assert rows["picnic3-L1"]["meets_level"] is None


def test_timings_that_did_not_settle_are_not_imported(service):
    service.submit("picnic3-L1")
    service.scripted_agent("bench").work(conditions={"disturbances": ["it was busy"]})
    exported = service.anyone.get("/comparison/export", params={"format": "json"}).content
    assert "did not settle" in str(answer(upload(service.admin, exported))["omissions"])
    [row] = imported(service)
    assert row["sizes"]["public_key"] == json.loads(exported)[0]["sizes"]["public_key"]
    assert row["operations"].get("sign", {}).get("median") is None


def test_a_folder_or_repository_gives_an_import_for_each_source(service, mpcbench, tmp_path):
    logs = "data/speed/crypto_sign/toy/m4/2026010100000"
    files = {
        "data/a.csv": FILE,
        "data/bad.csv": FILE + b"toy,sign,cycles,x,\n",
        "data/a.png": b"\0",
    }
    files |= {f"{logs}{n}": b"sign cycles:\n%d00\n#\n" % n for n in (1, 2, 3)}
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    stored = mpcbench("import", tmp_path / "data", env=service.environment)
    assert "bad.csv, line 3" in stored.stderr
    assert "a.png" in stored.stderr
    cycles = {row["source"]: row["operations"]["sign"]["cycles"] for row in imported(service)}
    assert cycles == {"data/a.csv": 1234567, "data": 200}

    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Results"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    fetched = "import", f"file://{tmp_path}", "--folder", "data", "--json"
    found = json.loads(mpcbench(*fetched, "--dry-run").stdout)
    assert [len(source["figures"]) for source in found] == [1, 3]
    outcomes = json.loads(mpcbench(*fetched, env=service.environment).stdout)
    assert [outcome["already_stored"] for outcome in outcomes] == [True, True]
