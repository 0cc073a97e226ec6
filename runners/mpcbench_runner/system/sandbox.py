"""Where engines are prepared, compiled and run: with limits, and under bubblewrap if it works."""

import os
import platform
import re
import resource
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from mpcbench.errors import LabFaultError
from mpcbench.sets.engines import Engine
from mpcbench_runner.system import quiet
from mpcbench_runner.system.failures import raise_if_killed
from mpcbench_runner.system.processes import Finished, Limits, Process, supervise
from mpcbench_runner.system.watch import Watch

SandboxMode = Literal["bubblewrap", "none"]
NOBODY = 65534
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_MAX_PROCESSES = 512
_SYSTEM_FOLDERS = ("/bin", "/lib", "/lib32", "/lib64", "/sbin")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache")
# The fixed date keeps __DATE__ from making every build a new binary.
_ENVIRONMENT = {"PATH": SYSTEM_PATH, "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}


@dataclass(frozen=True)
class Sandbox:
    mode: SandboxMode
    watch: Watch = field(default_factory=Watch)

    @property
    def silent(self) -> "Sandbox":
        """For work on the side, whose progress would only confuse that of the job."""
        return replace(self, watch=Watch(None, self.watch.cancel))

    def run(
        self,
        command: Sequence[str | Path],
        *,
        readable: Mapping[str, Path] | None = None,
        writable: Path | None = None,
        tools: Sequence[Path] = (),
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        limits: Limits | None = None,
        on_report: Callable[[str], None] | None = None,
    ) -> Finished:
        """The command sees /usr, `tools` where they are, and the other folders under fixed names.

        Their paths are rewritten in the command and the environment, so nothing that is built or
        logged depends on where the cache is.
        """
        limits = limits or Limits()
        arguments = [*self._limiter(limits), *map(str, command)]
        variables = _ENVIRONMENT | dict(environment or {})
        if self.mode == "bubblewrap":
            mounts = {path: f"/mpcbench/{name}" for name, path in (readable or {}).items()}
            if writable:
                mounts[writable] = "/mpcbench/out"
            variables = {name: _rewrite(value, mounts) for name, value in variables.items()}
            arguments = [
                *_bubblewrap(mounts, writable, tools, limits),
                *("--chdir", _rewrite(str(folder or "/tmp"), mounts), "--"),
                *_leave_root(),
                *(_rewrite(argument, mounts) for argument in arguments),
            ]
        process = Process(arguments, variables, folder, writable, limits, on_report)
        with quiet.busy(self.watch):
            finished = supervise(process, self.watch)
        if finished.exceeded is None:
            raise_if_killed(Path(command[0]).name, finished.status - 128)
        if not finished.succeeded and finished.output.startswith(("bwrap: ", "setpriv: ")):
            raise LabFaultError(f"the sandbox failed: {finished.output.splitlines()[0]}")
        return finished

    def _limiter(self, limits: Limits) -> list[str]:
        wanted = {
            ("core", resource.RLIMIT_CORE): 0,
            # Ends an endless loop even if mpcbench is killed and there is no sandbox to follow it.
            ("cpu", resource.RLIMIT_CPU): int(limits.seconds + 1) * (os.cpu_count() or 1) + 1,
            ("fsize", resource.RLIMIT_FSIZE): limits.disk_bytes,
            ("stack", resource.RLIMIT_STACK): limits.stack_bytes,
            ("as", resource.RLIMIT_AS): limits.memory_bytes,
        }
        if self.mode == "bubblewrap" and _processes_are_counted_apart():
            wanted["nproc", resource.RLIMIT_NPROC] = _MAX_PROCESSES
        options = []
        for (name, kind), value in wanted.items():
            ceiling = resource.getrlimit(kind)[1]
            if value is not None:
                options.append(f"--{name}={value if ceiling < 0 else min(value, ceiling)}")
        return ["prlimit", *options, "--"]


def open_sandbox(
    engine: Engine, watch: Watch | None = None, *, allow_unsandboxed: bool = False
) -> Sandbox:
    """Without a working sandbox, only the built-in engines run unless the user says otherwise."""
    fault = sandbox_fault()
    if fault and not (engine.built_in or allow_unsandboxed):
        raise LabFaultError(
            f"{engine.manifest.name} is not a built-in engine and {fault}; "
            "pass --allow-unsandboxed to run it with your own rights"
        )
    return Sandbox(sandbox_mode(), watch or Watch())


def sandbox_mode() -> SandboxMode:
    return "none" if sandbox_fault() else "bubblewrap"


@cache
def sandbox_fault() -> str | None:
    """Containers and some distributions forbid the namespaces, which only trying shows."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    limits = Limits(seconds=60)
    command = [*_bubblewrap({}, None, (), limits), "--", *_leave_root(), "true"]
    finished = supervise(Process(command, _ENVIRONMENT, None, None, limits, None), Watch())
    if finished.succeeded:
        return None
    return f"bubblewrap does not work here ({' '.join(finished.output.split()) or finished.ending})"


def _bubblewrap(
    mounts: Mapping[Path, str], writable: Path | None, tools: Sequence[Path], limits: Limits
) -> list[str]:
    options = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
    options += [f"--unshare-{space}" for space in ("ipc", "pid", "net", "uts", "cgroup-try")]
    options += ["--hostname", "sandbox", "--cap-drop", "ALL"]
    if os.geteuid() == 0:
        options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        if writable:
            os.chown(writable, NOBODY, NOBODY)
            writable.chmod(0o755)
    options += ["--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev"]
    options += ["--remount-ro", "/dev"]
    options += ["--perms", "1777", "--size", str(limits.disk_bytes), "--tmpfs", "/tmp"]
    for system in map(Path, _SYSTEM_FOLDERS):
        if system.is_symlink():
            options += ["--symlink", str(system.readlink()), str(system)]
        elif system.is_dir():
            options += ["--ro-bind", str(system), str(system)]
    places = {path: str(path) for path in (*map(Path, _SYSTEM_FILES), *tools) if path.exists()}
    for path, inside in {**places, **mounts}.items():
        # Left to itself, bubblewrap makes parents that only root can enter.
        options += ["--dir", str(Path(inside).parent)]
        options += ["--bind" if path == writable else "--ro-bind", str(path), inside]
    return [*options, "--remount-ro", "/"]


def _leave_root() -> list[str]:
    """A user namespace would only disguise root: its files would still be the process's own."""
    if os.geteuid() != 0:
        return []
    identity = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return ["setpriv", *identity, "--inh-caps=-all", "--no-new-privs", "--"]


def _processes_are_counted_apart() -> bool:
    """Before Linux 5.14 a limit on processes counted the user's own too."""
    release = tuple(int(part) for part in re.findall(r"\d+", platform.release())[:2])
    return os.geteuid() == 0 or release >= (5, 14)


def _rewrite(text: str, mounts: Mapping[Path, str]) -> str:
    for path, inside in mounts.items():
        text = text.replace(str(path), inside)
    return text
