"""Links and runs the programs of runners/host, and turns the way that one ends into a status."""

import re
import signal
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mpcbench import locations
from mpcbench.errors import LabFaultError
from mpcbench.results.measurement import Status
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import EngineBuild, support_folder
from mpcbench_runner.build.compiler import BuildError, run_step
from mpcbench_runner.build.linker import Program, copy_of, link_program
from mpcbench_runner.build.toolchains import find_toolchain
from mpcbench_runner.system.failures import BlamedError
from mpcbench_runner.system.processes import MEBIBYTE, Finished, Limits
from mpcbench_runner.system.sandbox import Sandbox, sandbox_mode

_IN_EVERY_PROGRAM = ("report.c", "randomness.c", "declassify.c", "sample.c", "crashes.c")
_SUPPORT_SOURCES = ("drbg.c", "seeded.c")
_LONGEST_DETAIL = 1000
_LINE = re.compile(
    r"alive|finished|(?:size|overhead) \d{1,18}|seconds \d+\.\d+"
    r"|call(?: \d{1,18}){7}|memory(?: \d{1,18}){6}"
    r"|(?:engine|hashing)(?: \d{1,18}){4}|phase(?: \d{1,18}){3} .*"
    r"|(?:pk|sk|sm|seed|message|transcript|checksum) [0-9a-f]*"
    r"|(?:check|unusable|exhausted) [a-z-]{1,40}"
    r"|(?:detail|skipped|failed|refused|fault) [ -~]{1,500}"
)
_FLAGS = ("-D_GNU_SOURCE",)


class EngineError(BlamedError):
    """An engine ran, and did not do what it should."""

    status: Status

    def __init__(self, status: Status, detail: str, log: str = "", check: str = "") -> None:
        super().__init__(status, detail[:_LONGEST_DETAIL].replace("\0", ""), log, check)


@dataclass
class Report:
    """A program's lines by their first word."""

    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    output: str = ""
    garbled: bool = False
    own_lines: str = "(?!)"
    """A pattern of the lines that only this program writes."""

    def last(self, word: str) -> str:
        return self.lines[word][-1] if self.lines[word] else ""

    def numbers(self, word: str) -> list[list[int]]:
        return [[int(number) for number in line.split()] for line in self.lines[word]]

    def take(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if _LINE.fullmatch(line) or re.fullmatch(self.own_lines, line):
            self.lines[word].append(rest)
        else:
            self.garbled = True


def harness_folder() -> Path:
    return locations.bundled("runners/host")


def link_harness(build: EngineBuild, *mains: str, link_flags: Sequence[str] = ()) -> Program:
    sources = [harness_folder() / name for name in (*mains, *_IN_EVERY_PROGRAM)]
    sources += [locations.bundled("runners/support") / name for name in _SUPPORT_SOURCES]
    # Lazy binding would charge the loader's time and stack to an engine's first call.
    return link_program(build, sources, flags=_FLAGS, link_flags=["-Wl,-z,now", *link_flags, "-lm"])


def run_harness(
    program: Program,
    arguments: Sequence[object],
    limits: Limits,
    *,
    readable: Mapping[str, Path] | None = None,
    under: Sequence[str] = (),
    on_line: Callable[[str], None] | None = None,
) -> Report:
    report = Report()

    def take(line: str) -> None:
        report.take(line)
        if on_line:
            on_line(line)

    finished = program.run(arguments, limits=limits, readable=readable, under=under, on_report=take)
    report.output = finished.output
    judge(report, finished)
    return report


def judge(report: Report, finished: Finished) -> None:
    """Raises EngineError unless the program came to its proper end."""
    if finished.succeeded and report.lines["finished"] == [""] and not report.garbled:
        return
    if fault := report.last("fault"):
        raise LabFaultError(f"the harness failed at {fault}")
    raise EngineError(*_diagnose(report, finished), finished.output, report.last("check"))


def _diagnose(report: Report, finished: Finished) -> tuple[Status, str]:
    limits, cause = finished.limits, ""
    if report.last("exhausted") == "stack":
        cause = f", past the limit of {limits.stack_bytes // MEBIBYTE:,} MB of stack"
    elif report.last("exhausted") and limits.memory_bytes:
        cause = f", past the limit of {limits.memory_bytes // MEBIBYTE:,} MB of memory"
    elif finished.status == 128 + signal.SIGILL:
        cause = ", at a trap or an instruction that this CPU lacks"
    if refusal := report.last("refused"):
        return Status.UNSUPPORTED, refusal
    if failure := report.last("failed"):
        return Status.DOES_NOT_FIT if cause else Status.INCORRECT, failure + cause
    if finished.succeeded and (report.garbled or report.lines["finished"]):
        return Status.CRASHED, "the engine forked, or wrote into the harness's report"
    late = finished.exceeded in ("time", "silence")
    return Status.TIMED_OUT if late else Status.CRASHED, f"the engine {finished.ending}{cause}"


def run_tool(sources: Sequence[str], arguments: Sequence[object]) -> Report:
    """Builds and runs one of the programs that need no engine."""
    toolchain, sandbox = find_toolchain(), Sandbox(sandbox_mode())
    harness, support = copy_of(harness_folder()), support_folder()
    files = [*(harness / name for name in (*sources, "report.c")), support / "drbg.c"]
    command: list[str | Path] = [toolchain.c_compiler, "-O2", *_FLAGS, f"-I{support}", *files, "-o"]
    try:
        folder = cache.cached_once(
            "tools",
            cache.key_of(toolchain.digest, command),
            lambda: run_step(
                sandbox,
                "building the harness",
                lambda out: [*command, out / "tool"],
                {"harness": harness, "support": support},
                tool=toolchain.c_compiler,
            ),
            sandbox.watch,
        )
        report = Report()
        run = [str(part) for part in (folder / "tool", *arguments)]
        judge(report, sandbox.run(run, readable={"tool": folder}, on_report=report.take))
    except (BuildError, EngineError) as error:
        raise LabFaultError(f"the harness does not work on this machine: {error}") from error
    return report
