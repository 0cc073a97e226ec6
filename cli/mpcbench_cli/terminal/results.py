"""Results that were just measured: their rows, and then what a row does not hold."""

from collections import defaultdict
from collections.abc import Sequence

from rich.table import Table

from mpcbench.comparison.labels import labelled
from mpcbench.comparison.row import Row
from mpcbench.comparison.units import UNKNOWN, format_bytes
from mpcbench.comparison.view import Standings, arrange
from mpcbench.files.text import printable
from mpcbench.results.choice import Choice
from mpcbench.results.document import Result
from mpcbench.results.measurement import OPERATIONS, OperationName
from mpcbench_cli.terminal.output import new_table, print_line, print_table
from mpcbench_cli.terminal.rows import print_tables

_LAYOUT_NOTE = "memory layout:"


def print_results(
    results: Sequence[Result],
    rows: Sequence[Row],
    tables: Sequence[Standings] | None = None,
    *,
    verbose: bool = False,
) -> None:
    """`rows` are those of the results, in the same order, and `tables` an arrangement of them."""
    print_tables(arrange(rows) if tables is None else tables, verbose=verbose)
    notes: dict[str, list[str]] = defaultdict(list)
    for result, row in zip(results, labelled(rows), strict=True):
        _print_checks(result, row.label)
        if result.choice:
            _print_choice(result.choice, result.spec, verbose=verbose)
        for note in result.conditions.notes if result.conditions else ():
            if verbose or not note.startswith(_LAYOUT_NOTE):
                notes[note].append(row.label)
        if result.sandbox == "none":
            notes["built and run without a sandbox"].append(row.label)
    if notes:
        print_line()
    for note, labels in notes.items():
        whose = "" if len(labels) == len(rows) else f" on {', '.join(labels)}"
        print_line(f"Note{whose}: {note}.")


def _print_choice(choice: Choice, spec: str, *, verbose: bool) -> None:
    first, *others = choice.tried
    verb = "Chosen" if choice.winner else "Nothing passed. Shown"
    where = "" if choice.spec == spec else f", as for {choice.spec}"
    print_line()
    print_line(f"{verb} for {spec}: {first.implementation} with {first.toolchain}{where}.")
    if verbose:
        for each in others:
            print_line(f"  {each.in_words}" + f": {each.detail}" * bool(each.detail))
    elif others:
        print_line(f"Also considered: {', '.join(each.in_words for each in others)}.")


def _print_checks(result: Result, label: str) -> None:
    steps = [step for step in OPERATIONS if step in result.operations]
    if any(operation.profile for operation in result.operations.values()):
        print_line()
        print_table(_profile_table(result, steps, label))
    counted = {step: result.operations[step].instructions for step in steps}
    if counted and all(counted.values()):
        print_line()
        counts = ", ".join(f"{step} {count:,}" for step, count in counted.items())
        print_line(f"Instructions of {label}: {counts}")
    if check := result.constant_time:
        print_line()
        verdict = ": ".join(filter(None, [check.verdict, check.detail]))
        print_line(f"Constant time of {label}: {verdict}")


def _profile_table(result: Result, steps: Sequence[OperationName], label: str) -> Table:
    def share(value: float | None) -> str:
        return UNKNOWN if value is None else f"{value:.1%}"

    profiles = {step: p for step in steps if (p := result.operations[step].profile)}
    table = new_table([printable(f"Profile of {label}")], [step.title() for step in profiles])
    proving_first = [*list(profiles.values())[1:], *profiles.values()]
    names = dict.fromkeys(name for profile in proving_first for name in profile.phases)
    for name in sorted(names, key=lambda name: name == "other"):
        table.add_row(name, *(share(profile.phases.get(name)) for profile in profiles.values()))
    table.add_row("hashing, in all phases", *(share(p.hashing_share) for p in profiles.values()))
    table.add_row("permutations", *(format_bytes(p.permutations) for p in profiles.values()))
    return table
