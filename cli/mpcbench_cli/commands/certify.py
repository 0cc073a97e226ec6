"""`mpcbench certify`"""

import shlex
from pathlib import Path

import click

from mpcbench.comparison.units import format_time
from mpcbench.design.describe import describe_implementation
from mpcbench.design.sweeps import resolve_one
from mpcbench.results.device import DeviceOptions
from mpcbench.results.options import DEFAULT_TOOLCHAIN, RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_cli.local_options import board_option, log_on_failure, unsandboxed_option
from mpcbench_cli.options import implementation_option, toolchain_option
from mpcbench_cli.terminal.output import print_line, stderr
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_runner.build.export import insecurity_warning, require_new_folder, write_new_folder
from mpcbench_runner.build.recipe import Recipe
from mpcbench_runner.choosing.boards import BoardBench
from mpcbench_runner.choosing.choices import as_run_would
from mpcbench_runner.choosing.hosts import HostBench
from mpcbench_runner.device.certificates import read_request
from mpcbench_runner.device.issuing import LEAF_FILE, ROOT_FILE, issue
from mpcbench_runner.job import open_job
from mpcbench_runner.provider.building import provider_of
from mpcbench_runner.provider.exporting import loading_options, provider_folder
from mpcbench_runner.system.watch import Watch


@click.command()
@click.argument("spec")
@click.argument("request", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder."
)
@implementation_option
@board_option
@toolchain_option
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    default=30,
    show_default=True,
    help="For how long the certificates are valid.",
)
@click.option(
    "--allow-insecure", is_flag=True, help="Go on with a set whose signatures expose its key."
)
@unsandboxed_option
def command(
    spec: str,
    request: Path,
    out: Path,
    days: int,
    allow_insecure: bool,
    allow_unsandboxed: bool,
    **chosen: str,
) -> None:
    """Have a signing device issue a certificate for a REQUEST from `openssl req`.

    The board makes a key and its own root certificate first. The folder also gets the provider
    through which OpenSSL verifies them. All of it is for experiments only.
    """
    parameter_set = resolve_one(Catalogue.local(), spec)
    options = DeviceOptions.model_validate(chosen).run_options()
    wanted = read_request(request)
    require_new_folder(out)
    with log_on_failure(), progress_bar() as show:
        watch = Watch(lambda step: show(step.stage, step.done, step.total))
        job = open_job(parameter_set, options, watch, allow_unsandboxed=allow_unsandboxed)
        signer = Recipe(job.parameter_set, job.implementation)
        warning = insecurity_warning(signer, allow_insecure=allow_insecure)
        # Whoever verifies the certificates may have another CPU, so it is not built for this one.
        plain = RunOptions(toolchain=DEFAULT_TOOLCHAIN)
        on_host = open_job(parameter_set, plain, watch, allow_unsandboxed=allow_unsandboxed)
        provider = provider_of(as_run_would(on_host, HostBench()))
        job = as_run_would(job, BoardBench(None))
        issued = issue(job, provider, wanted, days)
    certificates = {name: SourceFile(text) for name, text in issued.certificates.items()}
    write_new_folder(SourceTree({**provider_folder(provider, warning).files, **certificates}), out)

    for entry in describe_implementation(parameter_set, job.implementation).warnings:
        stderr.print(f"warning: {entry.text}", soft_wrap=True)
    how = f"{job.implementation}{', streamed' * issued.streamed}"
    for name, call in issued.calls.items():
        print_line(
            f"{out / name}: signed by {parameter_set.spec} ({how}) on {options.target} in "
            f"{format_time(1e9 * call.computing_seconds)} of computing and "
            f"{format_time(1e9 * call.transfer_seconds)} of transfer"
            f"{', both modelled' * (job.target.kind == 'emulated')}"
        )
    files = shlex.join(["-CAfile", str(out / ROOT_FILE), str(out / LEAF_FILE)])
    print_line("OpenSSL accepts both. To see that for yourself:")
    print_line(f"  openssl verify {loading_options(str(out))} -check_ss_sig {files}")
