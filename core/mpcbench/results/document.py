"""The result document: a measurement, summarised and labelled with what was measured."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import AwareDatetime, Field, ValidationInfo, field_validator

from mpcbench.documents import Document
from mpcbench.results.kinds import MeasuredKind, measured_kind
from mpcbench.results.measurement import (
    Check,
    ConstantTime,
    Counter,
    Measurement,
    OperationFacts,
    OperationName,
    OperationSamples,
    Provenance,
)
from mpcbench.results.options import RunOptions
from mpcbench.results.statistics import SizeDistribution, Summary, size_distribution, summarise
from mpcbench.sets.description import SetDescription, SetWarning, as_shown

Origin = Literal["measured", "imported", "published"]
GENERATOR_WAIT = SetWarning(
    id="generator-wait",
    text="Modelled cycles leave out waiting for the chip's random number generator, so masked "
    "code may take longer on a board, and its overhead may be larger.",
)
UNSEEDED_KEYS = SetWarning(
    id="unseeded-keys",
    text="Key generation takes no bytes from randombytes, so every device makes the same keys in "
    "the same order, whatever the seed. The samples use those keys. They are no secret.",
)


class Sizes(Document):
    public_key: int | None
    secret_key: int | None
    signature: SizeDistribution | None
    exchanged: SizeDistribution | None = None
    """In identification, in place of `signature`: the bytes of all three moves."""
    sampled: SizeDistribution | None = None
    """Where either is exact: the samples that it was checked against."""
    framing_bytes: int = 0
    """What a signed message holds besides the message and `signature`."""


class Operation(Summary, OperationFacts):
    median_nanoseconds: float | None
    ram_bytes: int | None = None
    """Stack, heap, static data and the caller's buffers, unless one of them is unknown."""


class Result(Provenance, SetDescription):
    format_version: Literal[1] = 1
    origin: Origin = "measured"
    target: str
    testbed: str
    testbed_description: str
    counter: Counter
    toolchain: str
    compiler: str
    flags: list[str]
    binary_digest: str | None
    toolchain_digest: str | None = None
    harness_digest: str | None = None
    sandbox: str
    snapshot: str
    message_bytes: int
    seed: int
    measured_at: AwareDatetime
    sizes: Sizes
    operations: dict[OperationName, Operation]
    kind: MeasuredKind = Field(
        default_factory=lambda given: measured_kind(given["parameters"], given["operations"])
    )

    @field_validator("operations")
    @classmethod
    def _with_ram(
        cls, operations: dict[OperationName, Operation], given: ValidationInfo
    ) -> dict[OperationName, Operation]:
        """Derived here, so that stored results of release 0.1.0 have it too."""
        shared = given.data.get("static_bytes"), given.data.get("buffer_bytes")

        def with_ram(operation: Operation) -> Operation:
            parts: list[Any] = [operation.stack_bytes, operation.heap_bytes, *shared]
            if operation.ram_bytes is not None or None in parts:
                return operation
            return operation.model_copy(update={"ram_bytes": sum(parts)})

        return {name: with_ram(operation) for name, operation in operations.items()}

    @property
    def proving(self) -> Operation | None:
        """Signing or, in identification, the prover: the operation that holds the secret."""
        return self.operations.get("sign") or self.operations.get("prover")

    @property
    def statistic(self) -> Literal["mean", "median"]:
        """What it is ranked by: a board as by pqm4, and a host as by SUPERCOP."""
        return "median" if self.target == "host" else "mean"

    def typical(self, operation: Operation) -> float:
        return operation.mean if self.statistic == "mean" else operation.median

    @property
    def disturbed(self) -> bool:
        """Its timings did not settle."""
        return bool(self.conditions and self.conditions.disturbances)

    @property
    def failed_constant_time(self) -> ConstantTime | None:
        """The check, if it was made and the binary failed it."""
        check = self.constant_time
        return check if check and check.verdict == "failed" else None

    def series_fingerprint(self, tracked_ref: str | None = None) -> str:
        """Equal for the points of one history, whatever their snapshot or compiler release."""
        series = [self.set_fingerprint, self.implementation, self.toolchain, tracked_ref]
        series += [self.testbed, self.counter.value, self.counter_version]
        return hashlib.sha256(json.dumps([*series, self.message_bytes]).encode()).hexdigest()


def make_result(
    subject: SetDescription, snapshot: str, options: RunOptions, measurement: Measurement
) -> Result:
    """Identity comes from the caller's own record, and every statistic from the raw samples."""
    return Result(
        **dict(subject) | {"warnings": [*subject.warnings, *_warnings(measurement)]},
        **{name: getattr(measurement, name) for name in Provenance.model_fields},
        **dict(measurement.build),
        kind=measurement.kind or measured_kind(subject.parameters, measurement.operations),
        target=options.target,
        testbed=measurement.testbed.name,
        testbed_description=measurement.testbed.description,
        counter=measurement.counter,
        toolchain=measurement.toolchain_under(options),
        snapshot=snapshot,
        message_bytes=options.message_bytes,
        seed=options.seed,
        measured_at=measurement.measured_at,
        sizes=_sizes(measurement),
        operations={name: _operation(entry) for name, entry in measurement.operations.items()},
    )


def has_unseeded_keys(checks: Iterable[Check]) -> bool:
    return any((check.name, check.outcome) == ("randomness", "skipped") for check in checks)


def _warnings(measurement: Measurement) -> list[SetWarning]:
    found = as_shown(measurement.warnings)
    draws_masks = any(operation.mask_bytes for operation in measurement.operations.values())
    masked = draws_masks or measurement.unmasked_implementation is not None
    if masked and measurement.counter is Counter.MODELLED_CYCLES:
        found.append(GENERATOR_WAIT)
    if measurement.gate and has_unseeded_keys(measurement.gate.checks):
        found.append(UNSEEDED_KEYS)
    if leaks := [
        f"{operation.leaked_bytes:,} bytes in {name}"
        for name, operation in measurement.operations.items()
        if operation.leaked_bytes
    ]:
        text = (
            f"It leaks memory: a call loses {' and '.join(leaks)}. "
            "The figures are those of one call, so a program that goes on calling needs more."
        )
        found.append(SetWarning(id="leak", text=text))
    return found


def _sizes(measurement: Measurement) -> Sizes:
    observed = measurement.signature_bytes
    distribution = size_distribution(observed) if observed else None
    interactive = "prover" in measurement.operations
    return Sizes(
        public_key=measurement.public_key_bytes,
        secret_key=measurement.secret_key_bytes,
        signature=None if interactive else distribution,
        exchanged=distribution if interactive else None,
        framing_bytes=measurement.framing_bytes,
    )


def _operation(observed: OperationSamples) -> Operation:
    return Operation(
        **dict(summarise(observed.samples)),
        **{name: getattr(observed, name) for name in OperationFacts.model_fields},
        median_nanoseconds=summarise(observed.nanoseconds).median if observed.nanoseconds else None,
    )
