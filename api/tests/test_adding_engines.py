"""Engines that an admin adds by upload or from git, and their check."""

import io
import zipfile

import pytest
from nightly_lab import GitRepository
from service_clients import answer, refusal, toy_tree

from mpcbench.sets.engines import Engine
from mpcbench.sets.sources import SourceFile, SourceTree, unpack


def zipped(tree, folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, file in tree.files.items():
            archive.writestr(f"{folder}/{path}", file.content)
    return packed.getvalue()


def upload(service, content, **query):
    query = {"file_name": "toy.zip"} | query
    return service.admin.post("/snapshots/from-archive", content=content, params=query)


def checked(service, added):
    jobs = service.get("/jobs", submission_id=added["check_id"])["items"]
    return [(job["engine"], job["options"]["target"], job["state"]) for job in jobs]


@pytest.mark.parametrize("file_name", ["toy (1).zip", "..", "../toy.zip"])
def test_an_upload_is_listed_and_checked_by_the_agents_that_there_are(service, file_name):
    agent = service.scripted_agent()
    archive = zipped(toy_tree(), "toy-main")
    [added] = answer(upload(service, archive, file_name=file_name, name="mine"))
    assert "mine" in [engine["name"] for engine in service.get("/engines")["items"]]
    assert set(checked(service, added)) == {("mine", "host", "queued")}
    agent.work()
    assert set(checked(service, added)) == {("mine", "host", "done")}


def test_a_folder_with_no_manifest_is_left_for_an_agent_to_survey(service):
    service.scripted_agent()
    headers = SourceTree({f"{name}/api.h": SourceFile(b"") for name in ("ref", "fast")})
    [added] = answer(upload(service, zipped(headers, "toy")))
    [job] = service.get("/jobs", submission_id=added["check_id"])["items"]
    assert job["options"]["implementation"] is None
    stored = unpack(service.admin.get(f"/snapshots/{added['snapshot']['digest']}").content)
    folders = Engine.from_sources(stored).manifest.unsurveyed.folders
    assert folders == {"fast": "fast/", "ref": "ref/"}


def test_a_bad_upload_names_its_fault_and_adds_nothing(service):
    assert refusal(upload(service, b"text"), 422).startswith("toy.zip is not a readable")
    archive = zipped(toy_tree(), "toy")
    assert "built-in" in refusal(upload(service, archive, name="picnic"), 422)
    assert "nowhere" in refusal(upload(service, archive, folder="nowhere"), 422)
    assert [engine["built_in"] for engine in service.get("/engines")["items"]] == [True, True]
    assert service.get("/jobs")["total"] == 0


def test_git_is_read_only_where_a_schedule_may_read_it(start_service, tmp_path):
    service = start_service(git_root=tmp_path / "allowed")
    commits = {}
    for place in ("allowed", "elsewhere"):
        repository = GitRepository(tmp_path / place / "toy")
        toy_tree().write(repository.folder / "scheme")
        repository.git("add", "--all")
        repository.git("commit", "--quiet", "--message", "Start")
        commits[place] = repository.git("rev-parse", "HEAD")

    def add(place, **more):
        body = {"url": str(tmp_path / place / "toy"), "folder": "scheme"} | more
        return service.admin.post("/snapshots/from-git", json=body)

    assert "MPCBENCH_GIT_ROOT" in refusal(add("elsewhere"), 422)
    assert "not a branch" in refusal(add("allowed", ref="--help"), 422)
    assert "git could not read" in refusal(add("allowed", ref="missing"), 422)
    [added] = answer(add("allowed"))
    assert added["snapshot"]["commit"] == commits["allowed"]
    assert ("toy", "host", "queued") in checked(service, added)
