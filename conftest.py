"""Options and fixtures for every test folder."""

import atexit
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent

pytest_plugins = ["service_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Builds are cached by content, so all tests can share one home, and keep it between runs.
os.environ["MPCBENCH_HOME"] = str(ROOT / "build" / "test-home")
# Tests assert nothing about speed, so parallel workers need not wait for each other's silence.
_private = tempfile.TemporaryDirectory(prefix="mpcbench-tests-")
atexit.register(_private.cleanup)
os.environ["MPCBENCH_QUIET_LOCK"] = str(Path(_private.name) / "quiet")
# Nor for figures to settle, which they would not on a machine that the tests keep busy.
os.environ |= {"MPCBENCH_TIMING_SECONDS": "0.1", "MPCBENCH_TIMING_TOLERANCE": "1e6"}
# So a search would choose at random. Its own tests turn it on.
os.environ["MPCBENCH_SEARCH_SECONDS"] = "0"
# Without bytecode, each start of the command would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
for name in ("DATABASE_URL", "MPCBENCH_URL", "MPCBENCH_TOKEN", "MPCBENCH_TOKEN_FILE"):
    os.environ.pop(name, None)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the exhaustive cases too")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def shared():
    """Gives the path of one of other people's vectors or samples, or skips the test."""

    def locate(relative):
        path = ROOT.parent / "shared" / relative
        if not path.exists():
            pytest.skip(f"third-party file {relative} is not beside the checkout")
        return path

    return locate


@pytest.fixture(scope="session")
def mpcbench():
    """Runs the command as a user would, and checks that it never shows a traceback."""

    def run(*arguments, env=None, **options):
        finished = subprocess.run(
            [sys.executable, "-m", "mpcbench_cli", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        assert "Traceback" not in finished.stderr, finished.stderr
        return finished

    return run
