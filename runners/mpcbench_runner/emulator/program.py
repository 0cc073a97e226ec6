"""Compiles the emulator with the installed Unicorn, once for each board and version of it."""

import importlib.metadata
import platform
import re
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path

from mpcbench import locations
from mpcbench.errors import LabFaultError
from mpcbench.results.board_types import BoardType
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build.cache import cached_once, key_of, scratch
from mpcbench_runner.build.toolchains import find_tool
from mpcbench_runner.emulator.board_headers import board_headers
from mpcbench_runner.system import quiet
from mpcbench_runner.system.watch import Watch

SOURCES = locations.bundled("runners/m4/emulator")
MODEL_VERSION = int(
    re.findall(r"#define CYCLE_MODEL_VERSION (\d+)", (SOURCES / "timing.h").read_text("utf-8"))[0]
)
_NAME = "m4-emulator"
_FLAGS = ("-std=gnu11", "-O2", "-flto")


def emulator_program(board: BoardType, watch: Watch | None = None) -> Path:
    headers, emulation = board_headers(board), board.file("emulation.c")
    key = key_of(_shared_key(), headers.name, emulation.read_text("utf-8"))
    make = partial(_compile, headers, emulation)
    return cached_once("emulator", key, make, watch or Watch()) / _NAME


def unicorn_folder() -> Path:
    return Path(str(importlib.metadata.distribution("unicorn").locate_file("unicorn")))


@cache
def _shared_key() -> str:
    sources = {path.name: path.read_text("utf-8") for path in SOURCES.glob("*.[ch]")}
    unicorn = importlib.metadata.version("unicorn")
    return key_of(sources, _FLAGS, unicorn, platform.machine(), platform.libc_ver())


def _compile(headers: Path, emulation: Path) -> SourceTree:
    compiler = next(filter(shutil.which, ("cc", "gcc", "clang")), None)
    if compiler is None:
        raise LabFaultError("the emulated boards need a C compiler for this machine: install gcc")
    unicorn = unicorn_folder()
    with quiet.busy(), scratch() as folder:
        finished = subprocess.run(
            [
                find_tool(compiler),
                *_FLAGS,
                *("-isystem", unicorn / "include"),
                *("-iquote", SOURCES, "-iquote", headers),
                *sorted(SOURCES.glob("*.c")),
                emulation,
                unicorn / "lib" / "libunicorn.so.2",
                "-lm",
                *("-o", folder / _NAME),
            ],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if finished.returncode != 0:
            lines = finished.stderr.splitlines() or ["no message"]
            reason = next((line for line in lines if "error" in line), lines[-1])
            raise LabFaultError(f"cannot compile the emulator: {reason}")
        return SourceTree({_NAME: SourceFile((folder / _NAME).read_bytes(), executable=True)})
