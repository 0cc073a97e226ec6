"""`mpcbench leakage`"""

from typing import Any, get_args

import click

from mpcbench.design.describe import describe_implementation
from mpcbench.protocol.assessments import AssessmentRequest
from mpcbench.results.leakage import (
    CONCLUSIVE_TRACES,
    MAX_TRACES,
    MIN_TRACES,
    LeakageOptions,
    LeakageReport,
    LeakageStatus,
    TestChoice,
    make_leakage_report,
)
from mpcbench.results.options import MAX_SEED
from mpcbench.results.targets import find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench_cli.local_options import print_log, unsandboxed_option
from mpcbench_cli.options import implementation_option, json_option, toolchain_option
from mpcbench_cli.remote.assessing import assess_on_service
from mpcbench_cli.remote.submit_options import submit_options
from mpcbench_cli.terminal.leakage_report import print_leakage_report, require_expected_verdict
from mpcbench_cli.terminal.output import print_json
from mpcbench_cli.terminal.progress import progress_bar

_DEFAULTS = LeakageOptions()


@click.command()
@click.argument("spec")
@implementation_option
@click.option(
    "--target",
    default=_DEFAULTS.target,
    show_default=True,
    callback=lambda _context, _option, name: find_target(name).name,
    help="An emulated board.",
)
@toolchain_option
@click.option(
    "--test",
    type=click.Choice(get_args(TestChoice)),
    default=_DEFAULTS.test,
    show_default=True,
    help="A fixed key against random keys, or one key with traces sorted by a revealed bit.",
)
@click.option(
    "--masks",
    type=click.Choice(["fresh", "fixed"]),
    default=_DEFAULTS.masks,
    show_default=True,
    help="With fixed masks, masked code must leak: a control.",
)
@click.option(
    "--traces",
    type=click.IntRange(MIN_TRACES, MAX_TRACES),
    default=_DEFAULTS.traces,
    show_default=True,
    help=f"Of each test. Under {CONCLUSIVE_TRACES:,}, finding nothing is inconclusive.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, MAX_SEED),
    default=0,
    help="Fixes every key, message, coin and mask.",
)
@click.option(
    "--expect",
    type=click.Choice(["none-found", "leaks"]),
    help="Exit with 1 unless this is the verdict on registers' values, in mean and variance.",
)
@submit_options(testbed=None)
@unsandboxed_option
@json_option
def command(
    spec: str,
    expect: str | None,
    submit: bool,
    wait: bool,
    again: bool,
    allow_unsandboxed: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Test simulated traces of signing for leakage of the key.

    The traces are register values on an emulated board, and no evidence about a physical chip.
    """
    if submit and expect and not wait:
        raise click.UsageError("--expect needs a report, so give --wait with --submit")
    options = LeakageOptions(**chosen)
    if submit:
        request = AssessmentRequest(spec=spec, options=options, again=again)
        report = assess_on_service(request, wait=wait, as_json=as_json)
    else:
        report = _assess_here(spec, options, allow_unsandboxed)
    if report is not None:
        (print_json if as_json else print_leakage_report)(report)
        require_expected_verdict(report, expect)


def _assess_here(spec: str, options: LeakageOptions, allow_unsandboxed: bool) -> LeakageReport:
    # Imported late, so that `mpcbench --help` does not wait for NumPy and the emulator.
    from mpcbench_runner.leakage.assess import assess

    parameter_set = Catalogue.local().resolve(spec)
    with progress_bar() as show:
        assessment = assess(
            parameter_set,
            options,
            progress=lambda now: show(f"{parameter_set.spec}: {now.stage}", now.done, now.total),
            allow_unsandboxed=allow_unsandboxed,
        )
    if assessment.status is LeakageStatus.BUILD_FAILED:
        print_log(assessment.log)
    snapshot = parameter_set.engine.sources.digest
    subject = describe_implementation(parameter_set, assessment.implementation)
    return make_leakage_report(subject, snapshot, options, assessment)
