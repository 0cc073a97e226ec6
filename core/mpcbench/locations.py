"""Where the shipped sources and the user's own data are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent


def bundled(relative: str) -> Path:
    """A shipped file or folder, given by its path in the checkout."""
    in_wheel = _PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1]) / relative


def home() -> Path:
    """Holds the build cache, locally added engines and this machine's configuration."""
    chosen = os.environ.get("MPCBENCH_HOME")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("mpcbench")
    )
