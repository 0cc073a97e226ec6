"""The outcome of `mpcbench bench` as tables."""

from collections.abc import Sequence

from rich.table import Table

from mpcbench.comparison.units import UNKNOWN, format_bytes, format_count
from mpcbench.files.text import printable
from mpcbench.sets.description import flags_of
from mpcbench_cli.terminal.output import Footnotes, new_table, print_line, print_table
from mpcbench_runner.bench.race import Entry, Race, Ratio


def print_races(races: Sequence[Race]) -> None:
    notes = Footnotes()
    groups: dict[object, list[Race]] = {}
    for race in races:
        groups.setdefault((race.counter, *race.medians), []).append(race)
    for group in groups.values():
        first = group[0]
        print_line(f"{first.testbed}: {first.testbed_description}; {first.compiler}")
        print_line(
            f"Medians in {first.counter}, {first.message_bytes:,}-byte messages, {first.rounds} "
            f"rounds of {first.samples} calls"
        )
        print_line(
            "Ratios: the median over the rounds, its quartiles, then that of the fastest calls"
        )
        for table in (_costs(group, notes), _speed_ups(group), _distances(group)):
            if table.row_count:
                print_line()
                print_table(table)
    notes.print()


def _name(entry: Entry) -> str:
    return ", ".join([printable(entry.spec), *flags_of(entry.verdict, entry.meets_level)])


def _ratio(ratio: Ratio) -> str:
    return f"{ratio.median:.2f}× ({ratio.q1:.2f}–{ratio.q3:.2f}) {ratio.of_minima:.2f}×"


def _costs(races: Sequence[Race], notes: Footnotes) -> Table:
    steps = [step.title() for step in races[0].medians]
    table = new_table(["Set", "Implementation"], [*steps, "Signing RAM", "Disturbed rounds"])
    for race in races:
        for entry in (race, *race.peers):
            table.add_row(
                _name(entry) + notes.marks(warning.text for warning in entry.warnings),
                entry.implementation
                + (f" ({entry.compiler})" if entry.compiler != races[0].compiler else ""),
                *map(format_count, entry.medians.values()),
                format_bytes(entry.signing_ram_bytes)
                if entry.signing_ram_bytes
                else f"over {format_bytes(entry.signing_memory_bytes)}",
                str(race.disturbed_rounds),
            )
    return table


def _speed_ups(races: Sequence[Race]) -> Table:
    steps = [step.title() for step in races[0].medians]
    table = new_table(["Times faster", "than"], [*steps, "Share of its RAM"])
    for race in races:
        for peer in race.peers:
            ours, theirs = race.signing_ram_bytes, peer.signing_ram_bytes
            table.add_row(
                _name(race),
                _name(peer),
                *map(_ratio, peer.speed_up.values()),
                f"{ours / theirs:.0%}" if ours and theirs else UNKNOWN,
            )
    return table


def _distances(races: Sequence[Race]) -> Table:
    steps = [step.title() for step in races[0].medians][1:]
    table = new_table(["Above the floor"], [*steps, "Permutation, batched", "alone"])
    for race in races:
        if floor := race.floor:
            table.add_row(
                _name(race),
                *map(_ratio, floor.distance.values()),
                format_count(floor.batched_permutation),
                format_count(floor.single_permutation),
            )
    return table
