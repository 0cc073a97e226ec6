"""Reads commits of a git repository. Nothing is checked out, so no hook or filter can run."""

import contextlib
import io
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict

from mpcbench.errors import InputError, MpcbenchError
from mpcbench.intake.links import Link, Listing
from mpcbench.sources import SizeBudget, SourceFile

_REMOTE = re.compile(r"(https|ssh)://[^\s-]\S*|\w[\w.-]*@\w[\w.-]*:[^\s:-]\S*")
_REF = re.compile(r"\w[\w./+-]{0,199}")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_LONGEST_SUBJECT = 200
_LINK_MODE, _EXECUTABLE_MODE = "120000", "100755"


class GitLimits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MPCBENCH_GIT_")

    max_megabytes: int = 512
    max_seconds: int = 300


def redact(text: str) -> str:
    return _CREDENTIALS.sub("***@", text)


def looks_like_url(location: str) -> bool:
    return "://" in location or _REMOTE.fullmatch(location) is not None


def checked_url(url: str, local_root: Path | None) -> str:
    """An https or ssh URL as it is, or the path of a repository under `local_root`."""
    if _REMOTE.fullmatch(url):
        return url
    if looks_like_url(url.removeprefix("file://")):
        raise InputError(f"{redact(url)!r} is not an https, ssh or local git URL", "url")
    path = Path(url.removeprefix("file://")).resolve()
    if local_root is None or not path.is_relative_to(local_root.resolve()):
        raise InputError(f"{url!r} is not under the folder allowed for local repositories", "url")
    return str(path)


def checked_ref(ref: str) -> str:
    if not _REF.fullmatch(ref) or ".." in ref:
        raise InputError(f"{ref!r} is not a branch, tag or commit", "ref")
    return ref


class Repository:
    """A private bare repository that commits of one URL are fetched into."""

    def __init__(self, url: str, folder: Path) -> None:
        self._url = url
        self._folder = folder
        self._limits = GitLimits()

    def fetch(self, ref: str, *, history: bool = False) -> str:
        """Gives the commit that the ref names now."""
        depth = [] if history else ["--depth=1"]
        self.git("fetch", "--quiet", "--no-tags", *depth, "--", self._url, checked_ref(ref))
        return self.git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()

    def log(self, *revisions: str, most: int) -> list[tuple[str, str]]:
        """Commits with their subjects along first parents, newest first."""
        options = ("--first-parent", f"--max-count={most}", "--no-show-signature", "-z")
        found = self.git("log", *options, "--format=%H %s", "--end-of-options", *revisions, "--")
        records = (line.partition(" ") for line in found.decode(errors="replace").split("\0")[:-1])
        return [(commit, subject[:_LONGEST_SUBJECT]) for commit, _, subject in records]

    def listing(self, commit: str) -> Listing:
        budget = SizeBudget()
        blobs = []
        for record in self.git("ls-tree", "-r", "-z", "--long", commit).split(b"\0")[:-1]:
            description, _, path = record.decode(errors="replace").partition("\t")
            mode, kind, name, size = description.split()
            # Submodules are other repositories, which the user did not name.
            if kind == "blob":
                budget.spend(int(size))
                blobs.append((path, mode, name, int(size)))
        wanted = "".join(f"{name}\n" for _, _, name, _ in blobs).encode()
        stream = io.BytesIO(self.git("cat-file", "--batch", given=wanted))
        entries: dict[str, SourceFile | Link] = {}
        for path, mode, _, length in blobs:
            stream.readline()
            content = stream.read(length + 1)[:-1]
            if mode == _LINK_MODE:
                entries[path] = Link(content.decode(errors="replace"))
            else:
                entries[path] = SourceFile(content, mode == _EXECUTABLE_MODE)
        return Listing(entries)

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        limits = self._limits
        command = ["prlimit", f"--fsize={limits.max_megabytes * 2**20}", "git"]
        # One pack file, never loose objects, so that the limit on a file limits the download.
        for setting in ("core.hooksPath=/dev/null", "fetch.unpackLimit=1", "gc.auto=0"):
            command += ["-c", setting]
        environment = os.environ | {
            "GIT_DIR": str(self._folder),
            "GIT_ALLOW_PROTOCOL": "https:ssh:file",
            "GIT_TERMINAL_PROMPT": "0",
        }
        with subprocess.Popen(
            [*command, *arguments],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, complaints = process.communicate(given, timeout=limits.max_seconds)
            except BaseException as error:
                os.killpg(process.pid, signal.SIGKILL)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise self._failure(f"it took over {limits.max_seconds} s") from error
                raise
        if process.returncode:
            reason = complaints.decode(errors="replace").strip().partition("\n")[0]
            if f"signal {signal.SIGXFSZ.value}" in reason or "index-pack" in reason:
                reason += f" (the limit is {limits.max_megabytes} MB)"
            raise self._failure(reason.removeprefix("fatal: "))
        return output

    def _failure(self, reason: str) -> MpcbenchError:
        return MpcbenchError(redact(f"git could not read {self._url}: {reason}"))


@contextlib.contextmanager
def open_repository(url: str, local_root: Path | None) -> Iterator[Repository]:
    checked = checked_url(url, local_root)
    if shutil.which("git") is None:
        raise MpcbenchError("git is not installed")
    with tempfile.TemporaryDirectory(prefix="mpcbench-git-") as folder:
        repository = Repository(checked, Path(folder))
        repository.git("init", "--quiet", "--bare", "--template=")
        yield repository
