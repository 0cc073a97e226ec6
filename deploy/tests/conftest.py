"""docker-compose.yml as Compose itself reads it in a new clone."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMPOSE = ROOT / "build" / "compose" / "bin" / "docker-compose"


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Without whatever git ignores, such as a developer's own .env."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="session")
def read_compose(clone):
    """Gives the project, with the given variables in its .env."""
    if not COMPOSE.exists():
        pytest.skip("scripts/install.sh installs docker-compose only where there is micromamba")

    def read(*options, **variables):
        if variables:
            (clone / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        try:
            finished = subprocess.run(
                [COMPOSE, *options, "config", "--format=json"],
                cwd=clone,
                env={"PATH": os.defpath, "HOME": str(clone)},
                capture_output=True,
                text=True,
                check=False,
            )
        finally:
            (clone / ".env").unlink(missing_ok=True)
        assert (finished.returncode, finished.stderr) == (0, "")
        return json.loads(finished.stdout)

    return read
