"""`mpcbench compare`: the service's latest figures, in groups that can fairly be ranked."""

from collections.abc import Iterator
from typing import Any

import click

from mpcbench.client import Client
from mpcbench.protocol.results import Comparison, ComparisonRow
from mpcbench_cli.options import json_option
from mpcbench_cli.output import print_json
from mpcbench_cli.tables import print_results

_PAGE_SIZE = 10_000


@click.command()
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option("--level", type=click.IntRange(1, 5), multiple=True, help="Only this NIST level.")
@click.option("--engine", multiple=True, help="Only this engine.")
@click.option("--impl", "implementation", multiple=True, help="Only this implementation.")
@click.option("--target", multiple=True, help="Only this target.")
@click.option("--testbed", multiple=True, help="Only this machine or board.")
@click.option("--toolchain", multiple=True, help="Only this toolchain.")
@click.option(
    "--message-bytes", type=click.IntRange(0), multiple=True, help="Only this message length."
)
@click.option("--rank-below-level", is_flag=True, help="Also rank sets that miss their level.")
@json_option
def command(specs: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Compare the latest results of these sets, or of all. Filters may be repeated.

    The fastest signer comes first. The exit status is 1 if a set that was named has no result.
    """
    with Client.from_environment() as client:
        pages = list(_pages(client, spec=specs, **filters))
    rows = [row for page in pages for row in _rows(page)]
    if as_json:
        print_json(rows)
    elif rows:
        print_results(rows)
    unmeasured = pages[0].unmeasured
    if unmeasured:
        missing = " ".join(unmeasured)
        click.echo(f"no result yet for {missing}; `mpcbench submit` has it measured", err=True)
        raise click.exceptions.Exit(1)
    if not rows:
        click.echo("no result matches; `mpcbench submit picnic3-L1` measures a first", err=True)


def _rows(page: Comparison) -> list[ComparisonRow]:
    return [row for ranking in page.rankings for row in ranking.rows]


def _pages(client: Client, **query: Any) -> Iterator[Comparison]:
    offset = 0
    while True:
        page = client.get(Comparison, "/comparison", **query, limit=_PAGE_SIZE, offset=offset)
        yield page
        offset += _PAGE_SIZE
        if offset >= page.total:
            return
