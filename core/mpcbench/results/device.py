"""A signing device's request and its report. docs/how-to/signing-device.md has the method."""

from statistics import fmean, stdev
from typing import Annotated, Literal, Self

from pydantic import Field, computed_field, field_validator, model_validator

from mpcbench.documents import Amount, Count, Document, Line, Name, StrictDocument
from mpcbench.errors import InputError
from mpcbench.results.command_lines import command_line
from mpcbench.results.measurement import Counter, Gate, Observation, Status, Testbed
from mpcbench.results.options import DEFAULT_TOOLCHAIN, MAX_SEED, FixedToolchain, RunOptions
from mpcbench.results.statistics import half_width
from mpcbench.results.targets import DEFAULT_BOARD, TARGETS, find_target
from mpcbench.sets.description import SetDescription
from mpcbench.sets.manifest import SchemeWarning

MESSAGE_BYTES = (100, 1024, 10_240)
"""Those of the published table that docs/how-to/signing-device.md names."""
LONGEST_MESSAGE = 32_768
MOST_LENGTHS = 16
MOST_CALLS = 1000
# 8N1: a start bit, eight of data and a stop bit.
_BITS_A_BYTE = 10

MessageLength = Annotated[int, Field(ge=0, le=LONGEST_MESSAGE)]


class DeviceOptions(StrictDocument):
    target: Name = DEFAULT_BOARD
    implementation: Name | None = None
    """By default the one that a measurement on the target would be of."""
    toolchain: FixedToolchain = DEFAULT_TOOLCHAIN
    message_bytes: list[MessageLength] = Field(
        list(MESSAGE_BYTES), min_length=1, max_length=MOST_LENGTHS
    )
    streaming: bool = True
    """Whether an engine that can hand out its signature in pieces does so."""
    samples: int | None = Field(None, ge=1, le=MOST_CALLS)
    """Calls for each length. By default ten, within a budget of the board's time."""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    """Fixes the messages, and the random generator of an emulated board."""

    @field_validator("message_bytes")
    @classmethod
    def _ascending(cls, lengths: list[int]) -> list[int]:
        return sorted(set(lengths))

    def run_options(self) -> RunOptions:
        """What chooses and builds the implementation. Refuses a target that is no board."""
        if find_target(self.target).board is None:
            boards = ", ".join(name for name, target in TARGETS.items() if target.board)
            raise InputError(f"a device is a board, so the target is one of {boards}", "target")
        return RunOptions(
            target=self.target,
            implementation=self.implementation,
            toolchain=self.toolchain,
            message_bytes=self.message_bytes[-1],
            seed=self.seed,
        )


def device_command(spec: str, options: DeviceOptions) -> str:
    """The command line that measures this without a server."""
    return command_line(["device", spec], options.model_dump(exclude_defaults=True))


def line_seconds(line_bytes: int, baud: int) -> float:
    return line_bytes * _BITS_A_BYTE / baud


class Call(Document):
    """One request and its reply."""

    cycles: Count
    """The engine's, without those in which the device was sending."""
    computing_seconds: Amount
    transfer_seconds: Amount
    line_bytes: Count
    """In both directions, with the frames' headers and checksums."""


class Exchange(Document):
    """Calls of one kind. The times are their means."""

    calls: list[Call] = Field(min_length=1, max_length=MOST_CALLS)
    stack_bytes: Count
    heap_bytes: Count
    """With the allocator's headers and holes."""
    ram_bytes: Count
    """All that the device needs for it: stack, heap, keys, buffers, static data and firmware."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def computing_seconds(self) -> float:
        return fmean(call.computing_seconds for call in self.calls)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def transfer_seconds(self) -> float:
        return fmean(call.transfer_seconds for call in self.calls)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def round_trip_seconds(self) -> float:
        return self.computing_seconds + self.transfer_seconds

    @computed_field  # type: ignore[prop-decorator]
    @property
    def margin_seconds(self) -> float | None:
        """Half the width of the round trip's 95% confidence interval. One call gives none."""
        times = [call.computing_seconds + call.transfer_seconds for call in self.calls]
        return half_width(stdev(times), len(times)) if len(times) > 1 else None


class Signing(Exchange):
    message_bytes: MessageLength
    signature_bytes: Amount
    """The mean of the signed lengths less message and framing."""


class DeviceFindings(Document):
    streamed: bool
    """The engine handed out its signatures in pieces, so the RAM holds none."""
    transfer: Literal["measured", "modelled"]
    """By the host's clock, or from the bytes on the line and its rate."""
    baud: Count
    clock_hertz: Count
    public_key_bytes: Count
    keygen: Exchange
    signing: list[Signing] = Field(min_length=1, max_length=MOST_LENGTHS)
    notes: list[Line] = Field([], max_length=100)


class DeviceObservation(Observation):
    status: Status
    testbed: Testbed
    counter: Counter
    counter_version: Name | None = None
    implementation_warnings: list[SchemeWarning] = Field([], max_length=100)
    """A report has them among its `warnings` too."""
    gate: Gate | None = None
    needed_bytes: Count | None = None
    """With `does-not-fit`: the least memory known to be needed."""
    findings: DeviceFindings | None = None

    @model_validator(mode="after")
    def _findings_only_if_correct(self) -> Self:
        if (self.findings is None) == (self.status is Status.OK):
            raise ValueError("a device has findings exactly when its status is ok")
        if self.findings is None:
            return self
        if not (self.gate and self.gate.was_passed):
            raise ValueError("findings need a gate that was passed")
        if (self.findings.transfer == "modelled") != (self.counter is Counter.MODELLED_CYCLES):
            raise ValueError("transfer is modelled exactly where cycles are")
        return self


class DeviceReport(DeviceObservation, SetDescription):
    format_version: Literal[1] = 1
    snapshot: str
    options: DeviceOptions


def make_device_report(
    subject: SetDescription, snapshot: str, options: DeviceOptions, seen: DeviceObservation
) -> DeviceReport:
    """Identity comes from the caller's own record."""
    chosen = options.model_copy(update={"implementation": seen.implementation})
    described = subject.with_warnings(seen.implementation_warnings)
    return DeviceReport(**dict(described), **dict(seen), snapshot=snapshot, options=chosen)
