"""What `engine add` tries before it adds, and how it says what came of that."""

import re
from collections.abc import Sequence

from mpcbench.errors import MpcbenchError
from mpcbench.intake.engines import with_default, with_framing
from mpcbench.intake.layouts import Folders, is_drafted
from mpcbench.results.measurement import Status
from mpcbench.results.targets import ROOMIEST_BOARD, find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench_cli.terminal.output import print_line
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_runner.admission import NOT_OFFERED, Outcome, outcomes_on
from mpcbench_runner.build.survey.folders import survey

_TARGETS = ("host", ROOMIEST_BOARD)
_MOST_SETS = 3
_FRAMING_BYTES = 4
# The first that matches the failure counts.
_MENDS = {
    r"crypto_\w+_\w+\.h.*(No such file|not found)": "name SUPERCOP's whole tree with --root",
    r"(openssl/|gmp\.h|NTL/).*(No such file|not found)|cannot find -l": "install that library's "
    "development package; a board can have none",
    r"api\.h.*(No such file|not found)": "give its folder in `include_dirs`, or in "
    "`build.include_dirs` if it is generated; code without one names its functions in [detached]",
    r"adapter\.c failed: .*api\.h.*undeclared": "api.h must give the sizes by itself; name the "
    "header that it relies on in `flags`, as -includeHEADER",
    r"unknown target|No rule to make target|the build made no": "correct `build.libraries`, or "
    "name the rule that makes them in `build.targets`",
    r"No such file|file not found": "add the header's folder to `include_dirs`, or bring it with "
    "`imports`",
    r"undefined reference to .(crypto_sign|mpcbench_engine)": "map the three functions of "
    "crypto_sign to the code's own with `defines`, or name its functions in [detached]",
    r"\[-fpermissive\]": "it is C++ of an older standard; add -fpermissive to `flags`",
    r"undefined reference": "add the file that defines it to `sources`, or its library to `flags`",
    r"multiple definition": "`exclude` one of the two files",
    r"target specific option mismatch|needs target feature": "give the instruction set in `flags` "
    "and `cpu_features`",
    r"randombytes": "`exclude` the code's own generator, or set the define that makes it call ours",
}


class RefusedEngineError(MpcbenchError):
    pass


def survey_with_progress(engine: Engine, folders: Folders) -> Folders:
    with progress_bar() as show:
        return survey(engine, folders, show)


def admit(engine: Engine) -> tuple[Engine, list[Outcome]]:
    """Tries its first sets until one passes, and refuses it if all of those fail. Where we drafted
    the manifest, we mend what the gate shows to be wrong in it."""
    outcomes: list[Outcome] = []
    for named in Catalogue([engine]).named_sets[:_MOST_SETS]:
        engine, tried = _try_set(engine, named.spec)
        # liboqs's files cannot say that signatures vary in length.
        if is_drafted(engine.manifest) and any("framing_bytes" in each.detail for each in tried):
            engine, tried = _try_set(with_framing(engine, _FRAMING_BYTES), named.spec)
        outcomes += tried
        if not _fails(outcomes):
            return engine, outcomes
    raise RefusedEngineError(
        "\n".join(
            [
                f"{engine.manifest.name} was not added, since nothing that was tried passed:",
                *_lines(engine, outcomes),
                "`mpcbench engine check` shows more, `engine init` drafts a manifest to "
                "correct, and --unchecked adds it all the same.",
            ]
        )
    )


def _try_set(engine: Engine, spec: str) -> tuple[Engine, list[Outcome]]:
    subject = Catalogue([engine]).resolve(spec)
    platforms = {name for entry in subject.implementations.values() for name in entry.platforms}
    outcomes: list[Outcome] = []
    for target in (find_target(name) for name in _TARGETS):
        if target.platform not in platforms:
            # A drafted implementation's description says where it did not compile, and why.
            outcomes += [
                Outcome(spec, target.name, name, NOT_OFFERED, entry.description)
                for name, entry in subject.implementations.items()
                if entry.description and is_drafted(engine.manifest)
            ]
            continue
        with progress_bar() as show:
            tried = list(outcomes_on(target.name, subject, show))
        failed = [outcome.implementation for outcome in tried if outcome.is_a_fault]
        if failed and tried[-1].status == Status.OK and is_drafted(engine.manifest):
            engine = with_default(engine, target.platform, failed)
        outcomes += tried
    return engine, outcomes


def _passed(outcomes: Sequence[Outcome]) -> Outcome | None:
    return next((outcome for outcome in outcomes if outcome.status == Status.OK), None)


def _fails(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.is_a_fault for outcome in outcomes) and not _passed(outcomes)


def what_to_run(engine: Engine, outcomes: Sequence[Outcome]) -> str:
    """The arguments that run what passed first."""
    passed = _passed(outcomes)
    if passed is None:
        return Catalogue([engine]).named_sets[0].spec
    return passed.spec + f" --target {passed.target}" * (passed.target != "host")


def print_outcomes(engine: Engine, outcomes: Sequence[Outcome]) -> None:
    for line in _lines(engine, outcomes):
        print_line(line)


def _lines(engine: Engine, outcomes: Sequence[Outcome]) -> list[str]:
    count = len(engine.manifest.sets)
    lines = [f"  {f'{each.spec} on ' * (count > 1)}{_describe(each)}" for each in outcomes]
    if outcomes and (left := count - len({each.spec for each in outcomes})):
        lines.append(
            f"  Not yet built or gated: {left} of its {count} sets. A run gates its own set, and "
            "`engine check --all-sets` gates them all."
        )
    return lines


def _describe(outcome: Outcome) -> str:
    status = "passed the gate" if outcome.status == Status.OK else outcome.status
    line = f"{outcome.target}, {outcome.implementation}: {status}"
    line += f" ({outcome.detail})" if outcome.detail else ""
    mends = [mend for sign, mend in _MENDS.items() if re.search(sign, outcome.detail)]
    return line + (f". Likely mend: {mends[0]}." if mends and outcome.is_a_fault else "")
