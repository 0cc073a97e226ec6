"""`mpcbench tls`"""

import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, get_args

import click

from mpcbench.comparison.handshakes import reported_by
from mpcbench.design.describe import describe_set
from mpcbench.design.tls import other_ca
from mpcbench.protocol.client import Client
from mpcbench.protocol.tls import TlsRequest
from mpcbench.results.options import DEFAULT_MESSAGE_BYTES
from mpcbench.results.tls import (
    BASELINES,
    Baseline,
    TlsOptions,
    TlsReport,
    baseline_named,
    make_tls_report,
)
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_cli.local.reported import keep_reported
from mpcbench_cli.local_options import expand, print_log, unsandboxed_option
from mpcbench_cli.options import implementation_option, json_option, searched_toolchain_option
from mpcbench_cli.remote import handshaking, reporting
from mpcbench_cli.remote.submit_options import submit_options
from mpcbench_cli.terminal.handshake_tables import HandshakeFormat, show_handshakes
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_runner.build.selection import choose_implementation
from mpcbench_runner.job import open_job
from mpcbench_runner.system.watch import Watch

_DEFAULTS = TlsOptions()
_RTTS_OF_A_PLOT = [10, 25, 50, 100, 200]
_Group = tuple[Sequence[str], TlsOptions]


def _numbers(units: dict[str, int], example: str) -> Callable[..., list[float] | None]:
    """Reads an option that may be repeated, or list its values with commas."""

    def read(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> Any:
        values = []
        for text in (part.strip() for each in given for part in each.split(",")):
            # In 1,000 the comma is not meant to part two values.
            found = re.fullmatch(r"((?!0\d)\d{1,12}(?:\.\d+)?) *([a-z]*)", text, re.I | re.A)
            if found is None or found[2].lower() not in units:
                raise click.BadParameter(f"cannot read {text!r}; write it as {example}")
            values.append(round(float(found[1]) * units[found[2].lower()], 6))
        return values or None

    return read


@click.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@click.option(
    "--rtt",
    "rtt_ms",
    metavar="MS",
    multiple=True,
    callback=_numbers({"": 1, "ms": 1}, "50 or 10,50,200"),
    help="Round-trip times, with commas between them.  [default: 50; for a plot, 10 to 200]",
)
@click.option(
    "--bandwidth",
    "bandwidth_mbit",
    type=float,
    metavar="MBIT",
    help="In Mbit/s, each way.  [default: no limit]",
)
@click.option(
    "--initial-window",
    type=int,
    default=_DEFAULTS.initial_window,
    show_default=True,
    help="TCP's, in segments.",
)
@click.option(
    "--page",
    "page_bytes",
    metavar="BYTES",
    multiple=True,
    callback=_numbers(
        {"": 1, "b": 1, "k": 10**3, "kb": 10**3, "m": 10**6, "mb": 10**6}, "1000 or 45,10k,1M"
    ),
    help="Sizes of the page that is fetched afterwards, such as 45,10k,1M.  [default: 1k]",
)
@click.option(
    "--ca",
    metavar="SPEC",
    help=f"Another scheme for the root and the intermediate: a set, or {', '.join(BASELINES)}. "
    "Under a set, those names serve as SPEC too.",
)
@click.option("--client-certificates", is_flag=True, help="The client has a chain too.")
@click.option(
    "--samples",
    type=int,
    default=_DEFAULTS.samples,
    show_default=True,
    help="Connections for each round-trip time and page.",
)
@click.option("--model", is_flag=True, help="Model the network, which takes no time.")
@click.option(
    "--baselines/--no-baselines", default=True, help="Run ECDSA, RSA and ML-DSA beside the sets."
)
@implementation_option
@searched_toolchain_option
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(HandshakeFormat)),
    help="svg and pdf plot handshake time against round-trip time.  [default: table]",
)
@submit_options(testbed="machine")
@unsandboxed_option
@json_option
def command(
    specs: tuple[str, ...],
    form: HandshakeFormat | None,
    submit: bool,
    wait: bool,
    again: bool,
    testbed: str | None,
    allow_unsandboxed: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Time real TLS 1.3 handshakes whose certificates use these sets.

    The chain has a root, an intermediate and a leaf, and the key exchange is X25519MLKEM768.
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError("give --json or --format, not both")
    form = form or ("json" if as_json else "table")
    if form in ("svg", "pdf"):
        if submit and not wait:
            raise click.UsageError("a plot needs the reports, so give --wait with --submit")
        if sys.stdout.isatty():
            raise click.UsageError(f"send the plot to a file, as in > handshakes.{form}")
        chosen["rtt_ms"] = chosen["rtt_ms"] or _RTTS_OF_A_PLOT
    groups = _groups(specs, {name: value for name, value in chosen.items() if value is not None})
    if not submit:
        reports = _measure_here(groups, allow_unsandboxed)
        show_handshakes(reports, len(reports), form)
        return
    with Client.from_environment() as client:
        jobs = []
        for sets, options in groups:
            request = TlsRequest(specs=sets, options=options, again=again, testbed=testbed)
            jobs += reporting.queue_jobs(client, handshaking.PATH, request)
        if wait:
            show_handshakes(handshaking.wait_for_handshakes(client, jobs), len(jobs), form)
        else:
            reporting.print_queued(client, jobs, as_json=form == "json")


def _groups(specs: Sequence[str], chosen: dict[str, Any]) -> list[_Group]:
    """A job is about a set, so under a baseline's leaf it is about the CAs' set."""
    options = TlsOptions(**chosen)
    sets = [spec for spec in specs if not baseline_named(spec)]
    groups: list[_Group] = [(sets, options)] if sets else []
    for leaf in dict.fromkeys(filter(None, map(baseline_named, specs))):
        if options.ca is None or baseline_named(options.ca):
            raise click.UsageError(
                f"{leaf} is a baseline, which runs beside the sets; it is a SPEC only with --ca SET"
            )
        groups.append(([options.ca], options.model_copy(update={"ca": None, "leaf": leaf})))
    return groups


def _measure_here(groups: Sequence[_Group], allow_unsandboxed: bool) -> list[TlsReport]:
    catalogue = Catalogue.local()
    wanted = [
        (each, options.with_ca(other_ca(each, options, catalogue)))
        for specs, options in groups
        for each in expand(catalogue, specs, DEFAULT_MESSAGE_BYTES)
    ]
    for parameter_set, options in wanted:
        choose_implementation(parameter_set, options.run_options())
    reports: list[TlsReport] = []
    for parameter_set, options in wanted:
        known = [each.name for report in reports for each in report.baselines]
        reports.append(_measure(catalogue, parameter_set, options, known, allow_unsandboxed))
        keep_reported(reported_by(reports[-1]))
    return reports


def _measure(
    catalogue: Catalogue,
    parameter_set: ParameterSet,
    options: TlsOptions,
    known: Sequence[Baseline],
    allow_unsandboxed: bool,
) -> TlsReport:
    # Imported late, so that `mpcbench tls --help` does not wait for NumPy.
    from mpcbench_runner.tls.measure import measure_handshakes

    with progress_bar() as show:
        watch = Watch(lambda now: show(f"{parameter_set.spec}: {now.stage}", now.done, now.total))
        job = open_job(
            parameter_set, options.run_options(), watch, allow_unsandboxed=allow_unsandboxed
        )
        seen = measure_handshakes(
            job, options, catalogue, known, allow_unsandboxed=allow_unsandboxed
        )
    if not (seen.figures or seen.limit):
        print_log(seen.log)
    snapshot = parameter_set.engine.sources.digest
    return make_tls_report(describe_set(parameter_set), snapshot, options, seen)
