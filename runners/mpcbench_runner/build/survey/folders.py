"""The survey of each folder: its sources, its sizes and the platforms that it compiles for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mpcbench.intake.implementations import (
    ON_AARCH64,
    ON_CORTEX_M4,
    Findings,
    ImplementationFolder,
    is_plain,
)
from mpcbench.intake.support import libraries_for
from mpcbench.results.targets import ROOMIEST_BOARD, find_target
from mpcbench.sets.engines import Engine
from mpcbench_runner.build.builder import NAMESPACE
from mpcbench_runner.build.compiler import BuildError
from mpcbench_runner.build.survey import x86
from mpcbench_runner.build.survey.makefile import Made, read_makefile
from mpcbench_runner.build.survey.trials import NoInterfaceError, Trials, symbols, system_headers
from mpcbench_runner.build.toolchains import (
    AARCH64,
    UnusableToolError,
    find_toolchain,
    toolchain_for,
)
from mpcbench_runner.system import machine
from mpcbench_runner.system.sandbox import Sandbox, open_sandbox

_ASSEMBLY = (".s", ".S")
_ALL_OF_AARCH64 = ("-march=armv8.2-a+crypto+sha3",)
_OURS_TO_DEFINE = {"main", "randombytes", "support_sized_randombytes"}
_KEYPAIR = re.compile(rf"\w*crypto_sign_keypair|{NAMESPACE}_keypair")
# Of the reasons why code does not compile for a board, those that tie it to this architecture.
_TIED = re.compile(r"intrin\.h|cpuid\.h|arm_neon\.h|Assembler messages|'asm'|__builtin_ia32")
_LONGEST_REASON = 300

Placement = Mapping[str, Any]


def survey(
    engine: Engine,
    folders: list[ImplementationFolder],
    show: Callable[[str, int, int], None],
    sandbox: Sandbox | None = None,
) -> list[ImplementationFolder]:
    """Without those whose api.h is no interface. A fault of the lab ends it, as findings last."""
    surveyed, sandbox = [], sandbox or open_sandbox(engine)
    for done, folder in enumerate(folders):
        show(f"trial builds of {engine.manifest.name}", done, len(folders))
        with suppress(NoInterfaceError):
            surveyed.append(_survey(engine, folder, sandbox))
    return surveyed


def _survey(engine: Engine, folder: ImplementationFolder, sandbox: Sandbox) -> ImplementationFolder:
    """If nothing compiles, the first way of building stands, and the gate gives its error."""
    failed = []
    for way in _ways(engine, folder, sandbox):
        trials = Trials(engine, replace(folder, found=way.findings), find_toolchain(), sandbox)
        found = replace(way.findings, sizes=trials.sizes() or _sizes_on_a_board(trials))
        asked = x86.Needs.of_flags([*(folder.named_for or {}).get("flags", []), *way.machine_flags])
        # Without the cross compiler that it needs, a folder stays where its name puts it.
        with suppress(BuildError, UnusableToolError):
            found = _choose_sources(trials, found, asked)
            return replace(folder, found=_place(trials, found, asked))
        failed.append(replace(folder, found=found))
    return failed[0]


def _for_a_board(trials: Trials) -> Trials:
    return replace(trials, toolchain=toolchain_for(find_target(ROOMIEST_BOARD)))


def _sizes_on_a_board(trials: Trials) -> tuple[int, ...] | None:
    with suppress(UnusableToolError):
        return _for_a_board(trials).sizes()
    return None


def _ways(engine: Engine, folder: ImplementationFolder, sandbox: Sandbox) -> Iterator[Made]:
    """The other layouts' rules say what is compiled, whatever a Makefile may do."""
    if folder.layout == "nist" and (made := read_makefile(engine, folder, sandbox)):
        # Reference code is often given its authors' own CPU, which it does not need.
        yield replace(made, machine_flags=[]) if is_plain(folder.name) else made
    yield Made(Findings(sources=[folder.path + name for name in folder.possible_sources]), [])


def _choose_sources(trials: Trials, found: Findings, needs: x86.Needs) -> Findings:
    """What looks like a program or a generator stays only if the rest needs a symbol of it."""
    folder, listed = trials.folder, found.sources or []
    doubtful = [p for p in listed if folder.looks_like_harness(p.removeprefix(folder.path))]
    if not doubtful:
        return found
    kept = [path for path in listed if path not in doubtful]
    tables = {}
    on_x86 = machine.architecture() == "x86_64"
    for path in listed:
        for flags in (needs.flags, x86.EVERYTHING.flags) if on_x86 else ((),):
            with suppress(BuildError):
                tables[path] = symbols(trials.compile(path, flags))
                break

    def is_needed(path: str) -> bool:
        defined = {name for other in kept if other in tables for name in tables[other][0]}
        wanted = {name for other in kept if other in tables for name in tables[other][1]}
        offered = tables[path][0] - defined - _OURS_TO_DEFINE
        return bool(offered & wanted) or any(map(_KEYPAIR.fullmatch, offered))

    while needed := next((p for p in tables if p not in kept and is_needed(p)), None):
        kept.append(needed)
    in_the_way = [path for path in kept if path in tables and tables[path][0] & _OURS_TO_DEFINE]
    return replace(found, sources=sorted(kept), with_a_generator=in_the_way)


def _place(trials: Trials, found: Findings, asked: x86.Needs) -> Findings:
    """Raises BuildError if it compiles nowhere. A name only says where to try first."""
    folder, here = trials.folder, machine.architecture()
    # Assembly for another platform fails at once.
    sources = sorted(found.sources or [], key=lambda path: not path.endswith(_ASSEMBLY))
    stated, named = folder.stated_architectures, folder.named_for or {}
    if not sources or (stated and here not in stated):
        return found
    if here != "x86_64" and named.get("architectures") == ["x86_64"]:
        return found
    if named in (ON_CORTEX_M4, ON_AARCH64) and not _why_not(named, trials, sources):
        return replace(found, placement={"platforms": ["host"], **named})
    try:
        on_host, objects = _on_this_host(trials, sources, asked)
    except BuildError as error:
        for other in (ON_CORTEX_M4, ON_AARCH64):
            if not _why_not(other, trials, sources):
                reason = _reason(f"On {here}", error)
                return replace(found, placement={"platforms": ["host"], **other, **reason})
        raise
    placement = {"platforms": ["host"], **on_host}
    if not on_host and (not stated or "armv7l" in stated):
        placement |= _beside_the_host(trials, sources)
    return replace(found, placement=placement, libraries=libraries_for(system_headers(objects)))


def _on_this_host(
    trials: Trials, sources: Sequence[str], asked: x86.Needs
) -> tuple[Placement, list[Path]]:
    if machine.architecture() == "x86_64":
        return x86.place(trials, sources, asked)
    try:
        return {}, [trials.compile(source) for source in sources]
    except BuildError:
        return ON_AARCH64, [trials.compile(source, _ALL_OF_AARCH64) for source in sources]


def _beside_the_host(trials: Trials, sources: Sequence[str]) -> Placement:
    """Of code that needs none of the host's extensions."""
    try:
        error = _why_not(ON_CORTEX_M4, trials, sources)
    except UnusableToolError:
        error = None
    if error is None:
        return {"platforms": ["host", "cortex-m4"]}
    tied = {"architectures": [machine.architecture()]} if _TIED.search(_complaints(error)) else {}
    return tied | _reason("On a Cortex-M4", error)


def _why_not(platform: Placement, trials: Trials, sources: Sequence[str]) -> BuildError | None:
    if platform == ON_CORTEX_M4:
        there, flags = _for_a_board(trials), []
    else:
        native = machine.architecture() == "aarch64"
        there, flags = trials if native else replace(trials, toolchain=AARCH64), [*_ALL_OF_AARCH64]
    try:
        for source in sources:
            there.compile(source, flags)
    except BuildError as error:
        return error
    return None


def _complaints(error: BuildError) -> str:
    """Without the list of headers."""
    return re.sub(r"^(\.+ \S+|/\S+)\n", "", error.log, flags=re.MULTILINE)


def _reason(heading: str, error: BuildError) -> dict[str, str]:
    text = "".join(filter(str.isprintable, f"{heading}: {error}"))
    return {"description": text[:_LONGEST_REASON]}
