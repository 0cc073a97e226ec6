"""What a runner observed: raw samples and the facts of how they were taken, with no summaries."""

from enum import StrEnum
from typing import Annotated, Literal, Self, get_args

from pydantic import AwareDatetime, Field, model_validator

from mpcbench.documents import Amount, Count, Digest, Document, Line, Name
from mpcbench.results.choice import Choice
from mpcbench.results.kinds import MeasuredKind, measured_kind
from mpcbench.results.options import MAX_SAMPLES, RunOptions
from mpcbench.sets.manifest import SchemeWarning

OperationName = Literal["keygen", "sign", "verify", "prover", "verifier"]
OPERATIONS: tuple[OperationName, ...] = get_args(OperationName)
SIGNATURE_OPERATIONS: tuple[OperationName, ...] = ("keygen", "sign", "verify")
IDENTIFICATION_OPERATIONS: tuple[OperationName, ...] = ("keygen", "prover", "verifier")
Samples = Annotated[list[Count], Field(max_length=MAX_SAMPLES)]
MAX_READINGS = 50_000
"""Of one operation, in all rounds together."""


class Status(StrEnum):
    """A fact about the engine. A fault of the lab is never a status."""

    OK = "ok"
    INCORRECT = "incorrect"
    BUILD_FAILED = "build-failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"
    DOES_NOT_FIT = "does-not-fit"
    UNSUPPORTED = "unsupported"


class Counter(StrEnum):
    CORE_CYCLES = "core-cycles"
    """From perf events or the DWT."""
    TSC_TICKS = "tsc-ticks"
    """x86's time-stamp counter, which runs at a fixed rate whatever the core does."""
    TIMER_TICKS = "timer-ticks"
    """AArch64's generic timer, likewise at a fixed rate."""
    MODELLED_CYCLES = "modelled-cycles"
    """Estimated by an emulated board."""


class Testbed(Document):
    """The stable identity of a machine or board: nothing in it changes at boot."""

    name: Name
    description: Line
    facts: dict[Name, Line] = {}


class Build(Document):
    compiler: Line
    """Name and version."""
    flags: list[Line] = []
    binary_digest: Digest | None = None
    """Of the engine's code and data, so equal wherever the same code was built."""
    sandbox: Literal["bubblewrap", "none"]
    toolchain_digest: Digest | None = None
    """Of the toolchain's real flags, programs and libraries, on its machine."""
    harness_digest: Digest | None = None
    """Of the harness, or of the firmware and any emulator, with the runner that drives it."""


class Check(Document):
    name: Name
    outcome: Literal["passed", "failed", "skipped"]
    detail: Line = ""


class Gate(Document):
    """The correctness checks that came before any timing."""

    name: Literal["full", "board"]
    checks: list[Check]

    @property
    def was_passed(self) -> bool:
        outcomes = {check.outcome for check in self.checks}
        return "passed" in outcomes and "failed" not in outcomes


class ConstantTime(Document):
    verdict: Literal["passed", "failed", "not-checkable"]
    detail: Line = ""


class Conditions(Document):
    """The state of a host during the timed section. None means that the machine does not tell."""

    core: Count | None = None
    load: Amount | None = None
    steal_share: Amount | None = None
    context_switches: Count | None = None
    governor: Line | None = None
    turbo: bool | None = None
    smt: bool | None = None
    counter_overhead: Count | None = None
    """The median reading of an empty measurement, in the counter's unit."""
    attempts: Count = 1
    """The rounds in which each input was timed."""
    disturbances: list[Line] = []
    """Why the timings did not settle. Empty where they did."""
    notes: list[Line] = []


class Profile(Document):
    """One operation in the profiling build. Shares are fractions of the operation."""

    phases: dict[Name, Amount] = {}
    hashing_share: Amount | None = None
    permutations: Amount | None = None


class OperationFacts(Document):
    stack_bytes: Count | None = None
    heap_bytes: Count | None = None
    """The most held at once, with what earlier calls have kept."""
    leaked_bytes: Count | None = None
    """What a call that is not the first adds to the heap and does not free."""
    random_bytes: Count | None = None
    """All that one call draws: the signer's coins and any masks."""
    mask_bytes: Count | None = None
    """The part of `random_bytes` that comes from the source of masks."""
    instructions: Count | None = None
    """Executed by the first sample's call under Callgrind, so free of noise."""
    profile: Profile | None = None


class Round(Document):
    """A host's readings of one operation in one process, with one value for each input."""

    counts: Samples
    nanoseconds: Samples
    off_core_nanoseconds: Samples
    crowding: Samples
    """The reference loop's higher reading, of those before and after the call."""
    clock_periods: Samples
    """Likewise, the ticks that a fixed number of the core's cycles took."""


class OperationSamples(OperationFacts):
    samples: Samples = Field(min_length=1)
    """One counter reading for each input: on a host, the least of all rounds."""
    nanoseconds: Samples = []
    rounds: list[Round] = Field([], max_length=MAX_READINGS)


class Footprint(Document):
    code_bytes: Count | None = None
    """The engine's text and read-only data, hashing and constant tables included."""
    table_bytes: Count | None = None
    """The part of `code_bytes` that is constant tables outside the hashing code."""
    hashing_code_bytes: Count | None = None
    """The part of `code_bytes` that is hashing."""
    static_bytes: Count | None = None
    """The engine's .data and .bss."""
    buffer_bytes: Count | None = None
    """What the caller holds: keys, signed message and, in identification, the prover's state."""
    needed_bytes: Count | None = None
    """With `does-not-fit`: the least memory known to be needed."""


class Provenance(Footprint):
    """What a measurement and the result made from it have in common."""

    status: Status
    detail: Line = ""
    """One line on why the status is not `ok`."""
    implementation: Name
    unmasked_implementation: Name | None = None
    """For a masked implementation, the one that its overhead is taken against."""
    counter_version: Name | None = None
    """The version of the cycle model, for modelled cycles."""
    choice: Choice | None = None
    """What else was tried, where the request left that open."""
    gate: Gate | None = None
    constant_time: ConstantTime | None = None
    conditions: Conditions | None = None


class Observation(Document):
    """What a runner reports for a job of any kind. Each kind adds a `status` and what it found."""

    detail: Line = ""
    """One line on why the status is not `ok`."""
    implementation: Name
    build: Build
    measured_at: AwareDatetime
    log: str = Field("", exclude=True)
    """Compiler and harness output. It can be large, so it travels apart."""


class Measurement(Observation, Provenance):
    kind: MeasuredKind | None = None
    """What the code turned out to be, once it was built."""
    testbed: Testbed
    counter: Counter
    public_key_bytes: Count | None = None
    secret_key_bytes: Count | None = None
    signature_bytes: Samples = []
    """For each sample: the signed length less message and framing, or all three moves."""
    framing_bytes: Count = 0
    operations: dict[OperationName, OperationSamples] = {}
    warnings: list[SchemeWarning] = Field([], max_length=100)
    """The manifest's on this implementation. Those on the set are the server's to add."""

    @model_validator(mode="after")
    def _is_of_its_choice(self) -> Self:
        if self.choice and self.choice.tried[0].implementation != self.implementation:
            raise ValueError("a choice begins with the implementation that was measured")
        return self

    def toolchain_under(self, options: RunOptions) -> str:
        return self.choice.tried[0].toolchain if self.choice else options.first_toolchain

    @model_validator(mode="after")
    def _figures_only_if_correct(self) -> Self:
        if self.status is not Status.OK:
            if self.operations or self.signature_bytes:
                raise ValueError("only a measurement whose status is ok carries figures")
            return self
        if not (self.gate and self.gate.was_passed):
            raise ValueError("an ok measurement needs a gate that it passed")
        if set(self.operations) not in ({*SIGNATURE_OPERATIONS}, {*IDENTIFICATION_OPERATIONS}):
            raise ValueError("operations are keygen with sign and verify, or prover and verifier")
        if self.kind not in (None, measured_kind({}, self.operations)):
            raise ValueError(f"the operations are not those of kind {self.kind}")
        if self.public_key_bytes is None or self.secret_key_bytes is None:
            raise ValueError("an ok measurement needs its key sizes")
        counts = {len(operation.samples) for operation in self.operations.values()}
        if counts != {len(self.signature_bytes)}:
            raise ValueError("every operation, and the signature's size, needs one value a sample")
        return self
