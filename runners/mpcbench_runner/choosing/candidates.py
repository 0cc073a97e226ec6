"""What there is to choose among."""

from dataclasses import dataclass, field, replace

from mpcbench.design.limits import Limits
from mpcbench.results.measurement import Status
from mpcbench.results.options import DEFAULT_TOOLCHAIN, alternatives, candidate_implementations
from mpcbench_runner.build.selection import why_unsupported
from mpcbench_runner.build.toolchains import installed_names
from mpcbench_runner.job import Job

# Code that picks its kernels by the compiler's macros shows its speed only with the CPU's own.
_SCREENING = "gcc+native"
# The plainest first, since a tie goes to the earlier.
_FOR_SPEED = ("gcc", "clang", "gcc+native", "clang+native", "gcc+native+O2")
_AFTER_A_WRONG_RUN = ("gcc", "gcc+O2", "gcc+O1", "clang")
_MAY_MEND: dict[str, tuple[str, ...]] = {
    Status.BUILD_FAILED: ("gcc", "gcc+native", "clang"),
    Status.INCORRECT: _AFTER_A_WRONG_RUN,
    Status.CRASHED: _AFTER_A_WRONG_RUN,
    Status.UNSUPPORTED: ("gcc",),
    # Each of these costs a whole deadline.
    Status.TIMED_OUT: ("gcc+O1",),
}


@dataclass(frozen=True)
class Candidate:
    implementation: str
    toolchain: str

    def fill(self, job: Job) -> Job:
        options = job.options.model_copy(update=vars(self))
        return replace(job, options=options, implementation=self.implementation)


@dataclass(frozen=True)
class Field:
    implementations: list[str]
    """In the manifest's order of preference."""
    toolchains: list[str]
    """Those to race, the default first."""
    spare_toolchains: list[str]
    """All that may be used, if only because the others fail."""
    fallbacks: list[Candidate] = field(default_factory=list)
    """Never raced, since they serve only where nothing else fits a board."""

    @property
    def default(self) -> Candidate:
        return Candidate(self.implementations[0], self.toolchains[0])

    @property
    def leaves_a_choice(self) -> bool:
        return len(self.implementations) > 1 or len(self.toolchains) > 1

    @property
    def screening_toolchain(self) -> str:
        """With nothing to screen it is the default, which wins ties and so spares a second gate."""
        screens = len(self.implementations) > 1 and _SCREENING in self.toolchains
        return _SCREENING if screens else self.toolchains[0]

    def remedies(self, status: str) -> list[str]:
        """The toolchains under which code that ended so may yet pass."""
        return [name for name in _MAY_MEND.get(status, ()) if name in self.spare_toolchains]


def field_of(job: Job) -> Field:
    parameter_set, options = job.parameter_set, job.options
    first, named = job.implementation, options.first_toolchain
    offered, searches = candidate_implementations(parameter_set, options), Limits().search_seconds
    if job.target.kind != "host":
        rivals, smaller = alternatives(offered)
        fallbacks = [Candidate(name, named) for name in smaller]
        return Field([first, *rivals] if searches else [first], [named], [], fallbacks)
    if not searches or why_unsupported(parameter_set, first):
        return Field([first], [named], [])
    toolchain = job.toolchain
    runnable = {
        name: entry
        for name, entry in offered.items()
        if not why_unsupported(parameter_set, name, toolchain)
    }
    rivals, _ = alternatives({first: offered[first]} | runnable)
    if not options.leaves_toolchain_open or parameter_set.manifest.built_elsewhere:
        return Field([first, *rivals], [named], [])
    installed = installed_names()
    raced = [name for name in _FOR_SPEED if name in installed] or [DEFAULT_TOOLCHAIN]
    return Field([first, *rivals], raced, installed)
