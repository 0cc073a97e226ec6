"""`mpcbench device`"""

from typing import Any

import click

from mpcbench.comparison.devices import reported_by_device
from mpcbench.design.describe import describe_set
from mpcbench.protocol.client import Client
from mpcbench.protocol.device import DeviceRequest
from mpcbench.results.device import (
    LONGEST_MESSAGE,
    MESSAGE_BYTES,
    MOST_CALLS,
    DeviceOptions,
    DeviceReport,
    make_device_report,
)
from mpcbench.results.measurement import Status
from mpcbench.results.options import MAX_SEED
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_cli.local.reported import keep_reported
from mpcbench_cli.local_options import board_option, expand, print_log, unsandboxed_option
from mpcbench_cli.options import implementation_option, json_option, toolchain_option
from mpcbench_cli.remote import devices, reporting
from mpcbench_cli.remote.submit_options import submit_options
from mpcbench_cli.terminal.device_report import show_devices
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_runner.build.selection import choose_implementation
from mpcbench_runner.job import open_job
from mpcbench_runner.system.watch import Watch


@click.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@implementation_option
@board_option
@toolchain_option
@click.option(
    "--message-bytes",
    type=click.IntRange(0, LONGEST_MESSAGE),
    multiple=True,
    default=MESSAGE_BYTES,
    show_default=True,
    help="A length of message to sign. Repeat it for several.",
)
@click.option(
    "--streaming/--no-streaming",
    default=True,
    help="Whether an engine that can hand out its signature in pieces does so.",
)
@click.option(
    "--samples",
    type=click.IntRange(1, MOST_CALLS),
    help="Calls for each length.  [default: 10, within a budget of time]",
)
@click.option(
    "--seed",
    type=click.IntRange(0, MAX_SEED),
    default=0,
    help="Fixes the messages, and an emulated board's keys.",
)
@submit_options(testbed="board")
@unsandboxed_option
@json_option
def command(
    specs: tuple[str, ...],
    submit: bool,
    wait: bool,
    again: bool,
    testbed: str | None,
    allow_unsandboxed: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Time a board that keeps a key and signs on request.

    Each round trip over its serial line is split into computing and transfer.
    """
    options = DeviceOptions(**chosen)
    building = options.run_options()
    if not submit:
        sets = expand(Catalogue.local(), specs, building.message_bytes)
        for parameter_set in sets:
            choose_implementation(parameter_set, building)
        reports = (_time_here(each, options, allow_unsandboxed) for each in sets)
        show_devices(reports, len(sets), as_json=as_json)
        return
    request = DeviceRequest(specs=list(specs), options=options, again=again, testbed=testbed)
    with Client.from_environment() as client:
        jobs = reporting.queue_jobs(client, devices.PATH, request)
        if wait:
            show_devices(devices.wait_for_devices(client, jobs), len(jobs), as_json=as_json)
        else:
            reporting.print_queued(client, jobs, as_json=as_json)


def _time_here(
    parameter_set: ParameterSet, options: DeviceOptions, allow_unsandboxed: bool
) -> DeviceReport:
    # Imported late, so that `mpcbench --help` does not wait for the emulator.
    from mpcbench_runner.device.round_trips import time_device

    with progress_bar() as show:
        watch = Watch(lambda now: show(f"{parameter_set.spec}: {now.stage}", now.done, now.total))
        job = open_job(
            parameter_set, options.run_options(), watch, allow_unsandboxed=allow_unsandboxed
        )
        seen = time_device(job, options)
    if seen.status is Status.BUILD_FAILED:
        print_log(seen.log)
    subject = describe_set(parameter_set)
    report = make_device_report(subject, parameter_set.engine.sources.digest, options, seen)
    keep_reported(reported_by_device(report))
    return report
