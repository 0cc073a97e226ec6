"""What a host or a board observes, and the one way from that to a measurement."""

from dataclasses import dataclass
from typing import Literal

from mpcbench.design.sizes import held_to_claimed_sizes
from mpcbench.errors import InputError
from mpcbench.results.kinds import Kind, MeasuredKind
from mpcbench.results.measurement import (
    Check,
    Conditions,
    ConstantTime,
    Counter,
    Footprint,
    Gate,
    Measurement,
    OperationName,
    OperationSamples,
    Testbed,
)
from mpcbench_runner.build.builder import NAMESPACE, EngineBuild
from mpcbench_runner.job import Attempt, Job


@dataclass(frozen=True)
class Figures:
    """Those of a run that came to its end. Each is the field of `Measurement` of the same name."""

    public_key_bytes: int
    secret_key_bytes: int
    buffer_bytes: int
    static_bytes: int | None
    signature_bytes: list[int]
    """Here still with any framing."""
    operations: dict[OperationName, OperationSamples]
    conditions: Conditions
    constant_time: ConstantTime | None


class Observations(Attempt):
    def __init__(
        self, job: Job, testbed: Testbed, counter: Counter, counter_version: str | None = None
    ) -> None:
        super().__init__(job)
        self.testbed = testbed
        self.counter = counter
        self.counter_version = counter_version
        self.gate: Gate | None = None
        self.figures: Figures | None = None

    def measurement(self) -> Measurement:
        parameter_set, implementation = self.job.parameter_set, self.job.implementation
        footprint = self.build.footprint if self.build else Footprint()
        figures = vars(self.figures) | self._without_framing(self.figures) if self.figures else {}
        needed = {"needed_bytes": self.failure.needed_bytes if self.failure else None}
        measurement = Measurement(
            **dict(self.observation()) | dict(footprint) | needed | figures,
            status=self.status,
            kind=_kind_of(self.build) if self.build else None,
            testbed=self.testbed,
            counter=self.counter,
            counter_version=self.counter_version,
            gate=self._failed_gate() or self.gate,
            unmasked_implementation=parameter_set.unmasked_counterpart(
                implementation, self.job.target.platform
            ),
            warnings=self.warnings,
        )
        return held_to_claimed_sizes(parameter_set, measurement)

    def _failed_gate(self) -> Gate | None:
        failure = self.failure
        if failure is None or failure.gate or not failure.check:
            return failure.gate if failure else None
        name: Literal["full", "board"] = "full" if self.job.target.kind == "host" else "board"
        failed = Check(name=failure.check, outcome="failed", detail=str(failure))
        return Gate(name=name, checks=[failed])

    def _without_framing(self, figures: Figures) -> dict[str, object]:
        """Harnesses see signed messages, but specifications and papers give the bare signature."""
        framing = self.job.parameter_set.manifest.framing_of(self.job.parameter_set.base)
        if "sign" not in figures.operations or not framing:
            return {}
        if (least := min(figures.signature_bytes)) <= framing:
            raise InputError(
                f"the manifest's framing_bytes is {framing}, but signing adds only {least} bytes"
            )
        bare = [size - framing for size in figures.signature_bytes]
        return {"signature_bytes": bare, "framing_bytes": framing}


def _kind_of(build: EngineBuild) -> MeasuredKind:
    """Read from what the adapter calls, so that it is known even of code that cannot run."""
    adapter = build.objects[0].read_bytes()
    commits = f"{NAMESPACE}_id_commit\0".encode() in adapter
    return Kind.IDENTIFICATION if commits else Kind.SIGNATURE
