"""Every test that takes `release` runs once for each recorded release."""

import json
import uuid

import pytest

from .recorder import RELEASES
from .recorder.playing import restore, serving

RECORDED = sorted(RELEASES.glob("[0-9]*"))


@pytest.fixture(scope="session", params=RECORDED, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def recorded(release):
    return lambda name: json.loads((release / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def new_database(cluster):
    def create(**options):
        name = f"release_{uuid.uuid4().hex}"
        cluster.create_database(name, **options)
        return name

    return create


@pytest.fixture(scope="session")
def upgraded(release, cluster, new_database, tmp_path_factory):
    """The name of a database that `mpcbench backup restore` has made of the release's backup."""
    name = new_database()
    restore(release, cluster.url(name), tmp_path_factory.mktemp("restored"))
    return name


@pytest.fixture
def old_lab(upgraded, cluster, new_database, tmp_path):
    """Today's service on a copy of that."""
    with serving(cluster.url(new_database(template=upgraded)), tmp_path / "data") as service:
        yield service
