"""`mpcbench run`"""

from collections.abc import Iterator
from contextlib import suppress

import click

from mpcbench.comparison.masking import ComparedResult, masking_cost, with_overheads
from mpcbench.design.describe import describe_set
from mpcbench.design.sizes import with_exact_sizes
from mpcbench.errors import InputError, MpcbenchError
from mpcbench.results.document import make_result
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_cli.local.comparing import LocalSource
from mpcbench_cli.local.measuring import measure_in_order
from mpcbench_cli.local.store import KeptResult, LocalStore
from mpcbench_cli.local_options import expand, print_log, unsandboxed_option
from mpcbench_cli.options import json_option, run_options
from mpcbench_cli.presenting.arranging import arranged
from mpcbench_cli.presenting.flags import Presentation, presentation_options
from mpcbench_cli.presenting.printing import print_arrangement
from mpcbench_cli.terminal.output import print_json
from mpcbench_cli.terminal.progress import Show
from mpcbench_cli.terminal.results import print_results
from mpcbench_runner.build.selection import choose_implementation
from mpcbench_runner.build.toolchains import find_tool, find_toolchain
from mpcbench_runner.measure import measure


@click.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@run_options
@click.option(
    "--overhead",
    is_flag=True,
    help="With a masked implementation, also measure the unmasked one and give their ratio.",
)
@unsandboxed_option
@presentation_options
@json_option
def command(
    specs: tuple[str, ...],
    options: RunOptions,
    overhead: bool,
    allow_unsandboxed: bool,
    shown: Presentation,
    as_json: bool,
) -> None:
    """Build, check and measure sets on this machine, with no server.

    The results are kept, and `mpcbench compare --local` shows them again.
    """
    if as_json and shown.format_name:
        raise click.UsageError("give --json or --format, not both")
    parameter_sets = expand(Catalogue.local(), specs, options.message_bytes)
    # A mistake in the last spec must not show only after the others have run for minutes.
    target = find_target(options.target)
    platform = target.platform
    find_tool(find_toolchain(options.toolchain, platform).cc)
    for parameter_set in parameter_sets:
        chosen = choose_implementation(parameter_set, options)
        if overhead and parameter_set.unmasked_counterpart(chosen, platform) is None:
            raise InputError(
                f"--overhead needs a masked implementation, and {chosen} of {parameter_set.spec} "
                f"names no unmasked one for {options.target}; choose another with --impl"
            )

    def measure_one(parameter_set: ParameterSet, show: Show) -> Iterator[KeptResult]:
        first = _measure(parameter_set, options, allow_unsandboxed, show)
        yield first
        if overhead and (masked := first.result).status is Status.OK:
            twin = {"implementation": masked.unmasked_implementation, "toolchain": masked.toolchain}
            yield _measure(parameter_set, options.model_copy(update=twin), allow_unsandboxed, show)

    store = LocalStore.opened()
    kept: list[KeptResult] = []
    try:
        measure_in_order(
            parameter_sets, target, measure_one, lambda new: kept.append(store.keep(new))
        )
    except BaseException:
        # What was measured before a fault or an interruption is still printed.
        if kept:
            with suppress(InputError):
                _print(kept, shown, as_json=as_json)
        raise
    _print(kept, shown, as_json=as_json)
    for result in (each.result for each in kept):
        if result.status is not Status.OK:
            raise MpcbenchError(f"{result.spec}: {result.status}: {result.detail}")


def _print(kept: list[KeptResult], shown: Presentation, *, as_json: bool) -> None:
    results, rows = [each.result for each in kept], [each.row() for each in kept]
    rows = with_overheads(rows, rows)
    if as_json:
        print_json(
            [
                ComparedResult(**dict(result), **dict(masking_cost(row))) if row.masking else result
                for result, row in zip(results, rows, strict=True)
            ]
        )
        return
    source = LocalSource(kept)
    arrangement = arranged(rows, shown, source)
    if shown.format_name:
        print_arrangement(arrangement, shown, source)
    else:
        print_results(results, rows, arrangement.tables, verbose=shown.verbose)


def _measure(
    parameter_set: ParameterSet, options: RunOptions, allow_unsandboxed: bool, show: Show
) -> KeptResult:
    measurement = measure(
        parameter_set,
        options,
        progress=lambda now: show(f"{parameter_set.spec}: {now.stage}", now.done, now.total),
        allow_unsandboxed=allow_unsandboxed,
    )
    if measurement.status is not Status.OK:
        print_log(measurement.log)
    snapshot = parameter_set.engine.sources.digest
    result = make_result(describe_set(parameter_set), snapshot, options, measurement)
    return KeptResult(
        result=with_exact_sizes(result),
        counts={name: operation.samples for name, operation in measurement.operations.items()},
        signature_bytes=measurement.signature_bytes,
    )
