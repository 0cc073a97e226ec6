"""What every kind of job starts from, and the one place where its failures become a status."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from mpcbench.design.limits import enforce_limits
from mpcbench.results.measurement import Build, Observation, Status
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import Target, find_target
from mpcbench.sets.manifest import SchemeWarning
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.build.builder import EngineBuild, compiler_flags
from mpcbench_runner.build.harnesses import harness_digest
from mpcbench_runner.build.recipe import Recipe
from mpcbench_runner.build.rust import find_rust, rust_options
from mpcbench_runner.build.selection import choose_implementation
from mpcbench_runner.build.supplied import supplied_warnings
from mpcbench_runner.build.toolchains import Toolchain, toolchain_for
from mpcbench_runner.system.failures import BlamedError
from mpcbench_runner.system.sandbox import Sandbox, open_sandbox
from mpcbench_runner.system.watch import Watch

_LONGEST_DETAIL = 2000


@dataclass(frozen=True)
class Job:
    """One implementation of one set, ready to be built."""

    parameter_set: ParameterSet
    options: RunOptions
    implementation: str
    sandbox: Sandbox

    @property
    def target(self) -> Target:
        return find_target(self.options.target)

    @property
    def toolchain(self) -> Toolchain:
        return toolchain_for(self.target, self.options.toolchain)


def open_job(
    parameter_set: ParameterSet, options: RunOptions, watch: Watch, *, allow_unsandboxed: bool
) -> Job:
    """Raises InputError for a request that cannot be met.

    Whatever the engine then does becomes a status. The work raises LabFaultError where the machine
    or board fails, and CancelledError once the watch is cancelled.
    """
    enforce_limits(parameter_set, options.message_bytes)
    implementation = choose_implementation(parameter_set, options)
    sandbox = open_sandbox(parameter_set.engine, watch, allow_unsandboxed=allow_unsandboxed)
    if parameter_set.manifest.unsurveyed:
        # Imported late, since few engines need all that reads other people's folders.
        from mpcbench_runner.build.survey.deferred import surveyed

        parameter_set = surveyed(parameter_set, options, sandbox)
        implementation = choose_implementation(parameter_set, options)
    return Job(parameter_set, options, implementation, sandbox)


class Attempt:
    """What is known of a job grows with each stage, and a failure reports as much as there is."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.harness_digest = harness_digest(job.target)
        self.build: EngineBuild | None = None
        self.log = ""
        """What was printed after the build."""
        self.failure: BlamedError | None = None

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except BlamedError as error:
            self.failure = error
            self.log += error.log or f"{error}\n"

    @property
    def status(self) -> str:
        return self.failure.status if self.failure else Status.OK

    @property
    def warnings(self) -> list[SchemeWarning]:
        """On the implementation and its build. Those on the set are the server's to add."""
        build, job = self.build, self.job
        supplied = supplied_warnings(build.recipe, build.subroutines) if build else []
        return [*job.parameter_set.warnings_of(job.implementation), *supplied]

    def observation(self) -> Observation:
        """The part of the report that all kinds share."""
        return Observation(
            detail=str(self.failure or "").replace("\0", "")[:_LONGEST_DETAIL],
            implementation=self.job.implementation,
            build=self._described_build(),
            measured_at=datetime.now(UTC),
            log=(self.build.log if self.build else "") + self.log,
        )

    def _described_build(self) -> Build:
        job = self.job
        if self.build:
            toolchain, built = self.build.compiler.toolchain, self.build.description
        else:
            toolchain = job.toolchain
            flags = compiler_flags(Recipe(job.parameter_set, job.implementation), toolchain)
            compiler = toolchain.compiler
            if job.parameter_set.manifest.crate:
                compiler, flags = find_rust().version, rust_options(flags)
            built = Build(compiler=compiler, flags=flags, sandbox=job.sandbox.mode)
        digests = {"toolchain_digest": toolchain.digest, "harness_digest": self.harness_digest}
        return built.model_copy(update=digests)
