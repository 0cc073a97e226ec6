"""The service's scale benchmark: `python scripts/scale`. docs/reliability.md has its method."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from latency import Latency, run_latency
from simulation import Model
from throughput import Throughput, run_throughput

from mpcbench.errors import MpcbenchError

Line = tuple[str, bool]
"""What was found, and whether it meets its target."""


def _throughput_lines(found: Throughput, agents: int, jobs: int) -> Iterator[Line]:
    events = ", ".join(f"{count:,} {event}" for event, count in found.events.items())
    verdict = "; ".join(found.violations) or "each finished exactly once"
    yield f"{jobs:,} jobs, {agents} agents ({events}): {verdict}", not found.violations
    rate, cost = jobs / found.seconds, 1000 * found.cpu_seconds / jobs
    yield f"{rate:.1f} jobs a second (target 50), {cost:.1f} ms of CPU time a job", rate >= 50


def _latency_lines(small: Latency, large: Latency) -> Iterator[Line]:
    for name, slower in large.milliseconds.items():
        quicker = small.milliseconds[name]
        yield (
            f"{name}, 95th percentile: {quicker:.0f} ms with {small.results:,} results in "
            f"{small.series:,} series, {slower:.0f} ms with {large.results:,} in {large.series:,} "
            f"(target 200), ratio {slower / quicker:.2f} (target 2)",
            slower < 200 and slower <= 2 * quicker,
        )
    peak = large.peak_megabytes
    yield f"the API's peak memory: {peak:.0f} MB (target 300)", peak < 300


@click.command()
@click.option("--only", type=click.Choice(["throughput", "latency"]), help="One of the two parts.")
@click.option("--agents", type=click.IntRange(1, 400), default=200, show_default=True)
@click.option("--jobs", type=click.IntRange(100, 100_000), default=10_000, show_default=True)
@click.option("--lease-seconds", type=click.FloatRange(1, 60), default=8, show_default=True)
@click.option("--most-seconds", type=click.FloatRange(1, 3600), default=400, show_default=True)
@click.option("--results", type=click.IntRange(50_000, 10**7), default=10**6, show_default=True)
@click.option("--requests", type=click.IntRange(2, 1000), default=60, show_default=True)
def main(
    only: str | None,
    agents: int,
    jobs: int,
    lease_seconds: float,
    most_seconds: float,
    results: int,
    requests: int,
) -> None:
    """Runs a throw-away service on loopback. The exit status is 1 if a target is missed."""

    def lines(folder: Path) -> Iterator[Line]:
        model = Model.measured_here()
        if only != "latency":
            found = run_throughput(folder / "a", model, agents, jobs, lease_seconds, most_seconds)
            yield from _throughput_lines(found, agents, jobs)
        if only != "throughput":
            yield from _latency_lines(*run_latency(folder / "b", model, results, requests))

    missed = False
    with tempfile.TemporaryDirectory(prefix="mpcbench-scale-") as folder:
        try:
            for line, met in lines(Path(folder)):
                click.echo(f"{'met   ' if met else 'MISSED'} {line}")
                missed |= not met
        except MpcbenchError as error:
            raise click.ClickException(str(error)) from error
    sys.exit(missed)


if __name__ == "__main__":
    main()
