"""`mpcbench export`"""

from pathlib import Path

import click

from mpcbench.design.describe import describe_implementation
from mpcbench.design.limits import enforce_limits
from mpcbench.design.sweeps import resolve_one
from mpcbench.design.tls import require_signatures
from mpcbench.results.options import ANY_TOOLCHAIN, RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench_cli.local_options import log_on_failure, unsandboxed_option
from mpcbench_cli.terminal.output import stderr
from mpcbench_cli.terminal.progress import progress_bar
from mpcbench_runner.build.export import (
    export,
    insecurity_warning,
    lost_flags,
    require_new_folder,
    write_new_folder,
)
from mpcbench_runner.build.recipe import Recipe
from mpcbench_runner.choosing.choices import as_run_would
from mpcbench_runner.choosing.hosts import HostBench
from mpcbench_runner.job import Job, open_job
from mpcbench_runner.provider.building import provider_of
from mpcbench_runner.provider.exporting import PROVIDER_FILE, loading_options, provider_folder
from mpcbench_runner.system.sandbox import Sandbox, open_sandbox
from mpcbench_runner.system.watch import Watch


@click.command()
@click.argument("spec")
@click.option(
    "--impl",
    "implementation",
    help="For sources it must be given, and need not run on this machine. "
    "A provider is by default of the one that `run` chooses.",
)
@click.option(
    "--toolchain",
    default=ANY_TOOLCHAIN,
    help="For a provider. Name gcc if it is to run on other CPUs.  [default: as for run]",
)
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder."
)
@click.option(
    "--provider",
    is_flag=True,
    help=f"Build {PROVIDER_FILE}, an OpenSSL provider for experiments, in place of sources.",
)
@click.option(
    "--allow-insecure",
    is_flag=True,
    help="Export code that exposes its key or defeats its masking, with a warning in its files.",
)
@unsandboxed_option
def command(
    spec: str,
    implementation: str | None,
    toolchain: str,
    out: Path,
    provider: bool,
    allow_insecure: bool,
    allow_unsandboxed: bool,
) -> None:
    """Write a set as a SUPERCOP implementation folder, or as an OpenSSL provider."""
    if implementation is None and not provider:
        raise click.UsageError("give --impl for sources, or --provider for an OpenSSL provider")
    parameter_set = resolve_one(Catalogue.local(), spec)
    enforce_limits(parameter_set)
    require_new_folder(out)
    with log_on_failure(), progress_bar() as show:
        watch = Watch(lambda step: show(step.stage, step.done, step.total))
        if provider:
            options = RunOptions(implementation=implementation, toolchain=toolchain)
            job = open_job(parameter_set, options, watch, allow_unsandboxed=allow_unsandboxed)
            name, done = _write_provider(job, out, allow_insecure)
        else:
            assert implementation is not None
            spellings = {name.casefold(): name for name in parameter_set.implementations}
            recipe = Recipe(parameter_set, spellings.get(implementation.casefold(), implementation))
            sandbox = open_sandbox(parameter_set.engine, watch, allow_unsandboxed=allow_unsandboxed)
            name, done = recipe.name, _write_sources(recipe, sandbox, out, allow_insecure)
    described = describe_implementation(parameter_set, name)
    notes = [f"warning: {warning.text}" for warning in described.warnings]
    if described.meets_level is False:
        notes.insert(0, "warning: the set is below its level; `mpcbench check` says why")
    for note in (*notes, *done):
        stderr.print(note, soft_wrap=True)


def _write_sources(recipe: Recipe, sandbox: Sandbox, out: Path, allow_insecure: bool) -> list[str]:
    tree = export(recipe, sandbox, allow_insecure=allow_insecure)
    write_new_folder(tree, out)
    flags = " ".join(lost_flags(recipe))
    return [
        *([f"warning: SUPERCOP will not pass the manifest's {flags}"] if flags else []),
        f"wrote {len(tree.files)} files of {recipe.parameter_set.spec} ({recipe.name}) to {out}",
    ]


def _write_provider(job: Job, out: Path, allow_insecure: bool) -> tuple[str, list[str]]:
    """The implementation that it is of, and what to say."""
    # A search adds no masking and takes none away, so the refusal need not wait for it.
    preferred = Recipe(job.parameter_set, job.implementation)
    warning = insecurity_warning(preferred, allow_insecure=allow_insecure)
    require_signatures(job.parameter_set)
    job = as_run_would(job, HostBench())
    provider = provider_of(job)
    write_new_folder(provider_folder(provider, warning), out)
    return job.implementation, [
        f"wrote {out / PROVIDER_FILE}, a provider of {job.parameter_set.spec} "
        f"({job.implementation} with {job.options.toolchain}) for experiments only; try",
        f"  openssl genpkey {loading_options(str(out))} -algorithm {provider.identity.name}",
    ]
