"""`mpcbench compare`: the service's latest figures, in groups that can fairly be ranked."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from mpcbench.client import Client, RefusedInputError
from mpcbench.errors import MpcbenchError
from mpcbench.exports.formats import FORMATS
from mpcbench.protocol.imports import StoredQuotedRow
from mpcbench.protocol.results import Comparison
from mpcbench.protocol.schedules import RefComparisonRequest
from mpcbench.results import Origin
from mpcbench_cli.options import json_option, read_percentage
from mpcbench_cli.remote.ref_comparing import compare_refs
from mpcbench_cli.terminal.output import print_json
from mpcbench_cli.terminal.quotations import print_quotations
from mpcbench_cli.terminal.tables import print_results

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
@click.option(
    "--origin",
    "origins",
    type=click.Choice(get_args(Origin), case_sensitive=False),
    multiple=True,
    default=["measured"],
    show_default=True,
    help="Others' figures are shown apart, unranked. There a SPEC may be part of any name.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Print the comparison as a file of this kind.",
)
@click.option("--base", metavar="REF", help="With --head: measure two git refs and compare them.")
@click.option("--head", metavar="REF", help="The ref that is judged against --base.")
@click.option(
    "--fail-above",
    metavar="N%",
    callback=read_percentage,
    help="How much worse --head may be.  [default: the schedule's threshold]",
)
@click.option("--schedule", help="Gives --base and --head their repository, if there are several.")
@json_option
def command(
    specs: tuple[str, ...],
    origins: tuple[str, ...],
    format_name: str | None,
    base: str | None,
    head: str | None,
    fail_above: float | None,
    schedule: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Compare the latest results of these sets, or of all. Filters may be repeated.

    The fastest signer comes first. The exit status is 1 if a set that was named has no figures.

    With --base and --head it prints Markdown, and the exit status is 1 if the head is worse.
    """
    if as_json and format_name:
        raise click.UsageError("give --json or --format, not both")
    if any(given is not None for given in (base, head, fail_above, schedule)):
        if base is None or head is None:
            raise click.UsageError("comparing refs needs both --base and --head")
        targets = filters.pop("target")
        if (
            any(filters.values())
            or origins != ("measured",)
            or format_name not in (None, "markdown")
        ):
            raise click.UsageError(
                "with --base and --head, only SPEC and --target narrow the suite"
            )
        request = RefComparisonRequest(
            schedule=schedule,
            base=base,
            head=head,
            specs=specs,
            targets=targets,
            fail_above=fail_above,
        )
        compare_refs(request, as_json=as_json)
        return
    others = [origin for origin in origins if origin != "measured"]
    with Client.from_environment() as client:
        names = [spec for spec in specs if others and not _is_ours(client, spec)]
        ours = [spec for spec in specs if spec not in names]
        # With no spec at all, every measured set would be shown.
        measured = ["measured"] if "measured" in origins and (ours or not names) else []
        if format_name:
            query = {"format": format_name, "origin": measured + others, "name": names}
            export = client.send(
                "GET", "/comparison/export", query=query | filters | {"spec": ours}
            )
            click.echo(export, nl=False)
            return
        pages = list(_pages(client, spec=ours, **filters)) if measured else []
        quoting = client.get_all(
            StoredQuotedRow, "/quotations", origin=others, spec=ours, name=names
        )
        levels = filters["level"]
        quoted = [row for row in quoting if not levels or row.level in levels] if others else []
    rows = [row for page in pages for ranking in page.rankings for row in ranking.rows]
    if as_json:
        print_json([*rows, *quoted])
    else:
        print_results(rows)
        print_quotations(quoted)
    covered = {row.spec for row in quoted}
    unmeasured = [spec for spec in (pages[0].unmeasured if pages else []) if spec not in covered]
    printed = {f"{row.scheme} {row.name}".casefold() for row in quoted}
    if unknown := [n for n in names if not any(n.casefold() in text for text in printed)]:
        raise MpcbenchError(f"{' '.join(unknown)} is no set of ours, and no source has that name")
    if unmeasured:
        missing = " ".join(unmeasured)
        raise MpcbenchError(f"no result matches {missing}; `mpcbench submit` has sets measured")
    if not rows and not quoted:
        if specs:
            raise MpcbenchError(f"no {' or '.join(origins)} figures match {' '.join(specs)}")
        click.echo("no result matches; `mpcbench submit picnic3-L1` measures a first", err=True)


def _is_ours(client: Client, spec: str) -> bool:
    try:
        client.send("GET", "/series", query={"spec": spec, "limit": 1})
    except RefusedInputError:
        return False
    return True


def _pages(client: Client, **query: Any) -> Iterator[Comparison]:
    offset = 0
    while True:
        page = client.get(Comparison, "/comparison", **query, limit=_PAGE_SIZE, offset=offset)
        yield page
        offset += _PAGE_SIZE
        if offset >= page.total:
            return
