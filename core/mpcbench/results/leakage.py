"""A leakage assessment's request and its report. docs/how-to/leakage.md has the method."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, computed_field, model_validator

from mpcbench.documents import Count, Document, Line, Name, StrictDocument
from mpcbench.errors import InputError
from mpcbench.results.command_lines import command_line
from mpcbench.results.measurement import Observation
from mpcbench.results.options import DEFAULT_TOOLCHAIN, MAX_SEED, FixedToolchain, RunOptions
from mpcbench.results.targets import DEFAULT_BOARD, TARGETS, find_target
from mpcbench.sets.description import SetDescription
from mpcbench.sets.manifest import MAX_LEAKAGE_REGIONS

MIN_TRACES = 100
MAX_TRACES = 1_000_000
CONCLUSIVE_TRACES = 2500
"""The faintest leak that is known, one secret bit in a register of random ones, has a t of
sqrt(traces / 32) when sorted by that bit. That is now 8.8, which seldom falls under a threshold."""
MAX_CURVE_BINS = 2000
MAX_GROWTH_POINTS = 64
MAX_PEAKS = 20
MAX_SPANS = 2000
MAX_T = 1000.0
"""Where t is cut off. Without noise, two groups of constants would give an infinite one."""
SIMULATION_NOTICE = (
    "This is a simulation of register values on an emulated board. "
    "It is no evidence about a physical chip."
)

LeakageTest = Literal["fixed-vs-random", "random-vs-random"]
TESTS: tuple[LeakageTest, ...] = get_args(LeakageTest)
TestChoice = Literal["both", LeakageTest]
LeakageModel = Literal["value", "distance", "second_order"]
"""The mean Hamming weight of what is written to a register, its mean distance from what was there,
or the variance of that weight."""
MODELS: tuple[LeakageModel, ...] = get_args(LeakageModel)
LeakageVerdict = Literal["leaks", "inconclusive", "none-found"]
"""`inconclusive`: nothing was found, but the test could not be trusted to find it."""
GRAVEST_FIRST: tuple[LeakageVerdict, ...] = get_args(LeakageVerdict)
TValue = Annotated[float, Field(ge=-MAX_T, le=MAX_T)]
AbsoluteT = Annotated[float, Field(ge=0, le=MAX_T)]


def threshold_for(points: int) -> float:
    """Those of Aranha et al. (TCHES 2021), which grow with the length of a trace."""
    return 6.1 if points > 10**6 else 5.7


def are_conclusive(group_traces: tuple[int, int]) -> bool:
    return sum(group_traces) >= CONCLUSIVE_TRACES and min(group_traces) >= 0.4 * CONCLUSIVE_TRACES


def gravest(verdicts: Iterable[LeakageVerdict]) -> LeakageVerdict:
    return min(verdicts, key=GRAVEST_FIRST.index, default="inconclusive")


class LeakageOptions(StrictDocument):
    target: Name = DEFAULT_BOARD
    implementation: Name | None = None
    """By default the fastest that the target supports."""
    toolchain: FixedToolchain = DEFAULT_TOOLCHAIN
    test: TestChoice = "both"
    """A fixed key against random keys, or one key with traces sorted by a bit of the engine's."""
    masks: Literal["fresh", "fixed"] = "fresh"
    """`fixed` makes every mask 0: a control, which must leak."""
    traces: int = Field(10_000, ge=MIN_TRACES, le=MAX_TRACES)
    """Of each test, in both groups together."""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    """Fixes every key, message, coin and mask, and the order of the groups."""

    @property
    def tests(self) -> tuple[LeakageTest, ...]:
        return TESTS if self.test == "both" else (self.test,)

    def run_options(self) -> RunOptions:
        """What chooses and builds the implementation. Refuses a target that cannot be traced."""
        if find_target(self.target).kind != "emulated":
            offered = " or ".join(name for name, t in TARGETS.items() if t.kind == "emulated")
            raise InputError(f"traces are simulated, so the target must be {offered}", "target")
        return RunOptions(
            target=self.target,
            implementation=self.implementation,
            toolchain=self.toolchain,
            seed=self.seed,
        )


def leakage_command(spec: str, options: LeakageOptions) -> str:
    """The command line that assesses this without a server."""
    return command_line(["leakage", spec], options.model_dump(exclude_defaults=True))


class LeakageStatus(StrEnum):
    """A fact about the engine. With `ok` the test ran, whatever it found."""

    OK = "ok"
    INCORRECT = "incorrect"
    BUILD_FAILED = "build-failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"
    DOES_NOT_FIT = "does-not-fit"
    UNSUPPORTED = "unsupported"
    MISALIGNED = "misaligned"
    """Two traces took different paths, so their points cannot be compared."""


class TCurve(Document):
    """Bin i has the extremes of the points from i * points_per_bin on, so no peak is lost."""

    points_per_bin: int = Field(ge=1)
    lowest: list[TValue] = Field(max_length=MAX_CURVE_BINS)
    highest: list[TValue] = Field(max_length=MAX_CURVE_BINS)
    judged_lowest: list[TValue] = Field(max_length=MAX_CURVE_BINS)
    judged_highest: list[TValue] = Field(max_length=MAX_CURVE_BINS)
    """The same without the declared regions; 0 for a bin that lies wholly inside them."""


class GrowthPoint(Document):
    traces: Count
    max_t: AbsoluteT
    """Outside the declared regions."""


class LeakagePeak(Document):
    """The worst point of one function, outside the declared regions."""

    function: Line
    offset: Count
    """Of the instruction, in bytes from the start of the function."""
    address: Count
    point: Count
    t: TValue
    points_over: Count
    """How many of the function's points pass the threshold."""


class ModelFindings(Document):
    verdict: LeakageVerdict
    max_t: AbsoluteT
    """The largest |t| outside the declared regions."""
    points_over: Count
    """How many points outside them pass the threshold."""
    control_max_t: AbsoluteT | None
    """The same as `max_t`, in the control with fixed masks. The second order has the value's."""
    curve: TCurve
    growth: list[GrowthPoint] = Field(max_length=MAX_GROWTH_POINTS)
    peaks: list[LeakagePeak] = Field(max_length=MAX_PEAKS)
    """The worst first."""


class TracedRegion(Document):
    name: Name
    kind: Literal["public", "unmasked"]
    reason: Line
    points: Count
    spans: list[tuple[Count, Count]] = Field(max_length=MAX_SPANS)
    """First point and end, for drawing. Spans less than a bin apart are joined."""
    max_t: dict[LeakageModel, AbsoluteT]


class LeakageFindings(Document):
    """Those of one test. Release 0.1.0 wrote neither `test` nor `second_order`."""

    test: LeakageTest | None = None
    points: Count
    """The length of a trace: one point for each write to a register."""
    judged_points: Count
    """Those outside the declared regions."""
    truncated: bool
    """The traces were cut off at the most points that can be held, before the engine's stop."""
    group_traces: tuple[Count, Count]
    """With the fixed key and with random keys, or with the sorting bit 0 and 1."""
    control_traces: Count
    """Of the control with fixed masks, which is run whenever fresh masks were drawn; else 0."""
    mask_bytes: Count
    """Drawn for one trace."""
    threshold: float = Field(gt=0, le=MAX_T)
    regions: list[TracedRegion] = Field(max_length=MAX_LEAKAGE_REGIONS)
    value: ModelFindings
    distance: ModelFindings
    second_order: ModelFindings | None = None

    @property
    def models(self) -> dict[LeakageModel, ModelFindings]:
        return {name: found for name in MODELS if (found := getattr(self, name))}

    def doubts(self) -> Iterator[str]:
        """Why it would mean little to have found nothing."""
        if not self.judged_points:
            yield "Every point lies in a declared region."
        if not are_conclusive(self.group_traces):
            yield f"Known leaks need {CONCLUSIVE_TRACES:,} traces to show, in about even groups."
        controls = self.value.control_max_t, self.distance.control_max_t
        if self.mask_bytes and min(t or 0 for t in controls) <= self.threshold:
            yield "The code was not seen to leak with its masks fixed, so the test may be blind."
        if self.truncated:
            yield "The traces were cut off, so the rest of signing was not tested."
        if self.second_order is None:
            yield "No second-order test was run."


def _verdicts(findings: LeakageFindings, model: LeakageModel) -> Iterator[LeakageVerdict]:
    found = findings.models.get(model)
    yield found.verdict if found else "inconclusive"
    if findings.truncated:
        yield "inconclusive"


class LeakageAssessment(Observation):
    status: LeakageStatus
    findings: LeakageFindings | None = None
    """Of two tests, those with the graver verdicts."""
    other_findings: LeakageFindings | None = None
    skipped: Line = ""
    """Why a test that was asked for does not apply to this code."""

    @property
    def all_findings(self) -> list[LeakageFindings]:
        return [found for found in (self.findings, self.other_findings) if found]

    def verdict_in(self, models: Iterable[LeakageModel]) -> LeakageVerdict:
        """The gravest in any test. What was cut off or never tested is not cleared."""
        return gravest(
            verdict
            for name in models
            for findings in self.all_findings
            for verdict in _verdicts(findings, name)
        )

    @model_validator(mode="after")
    def _findings_only_if_ok(self) -> Self:
        if not (self.findings if self.status is LeakageStatus.OK else not self.all_findings):
            raise ValueError("an assessment has findings exactly when its status is ok")
        return self


class LeakageReport(LeakageAssessment, SetDescription):
    format_version: Literal[1] = 1
    snapshot: str
    options: LeakageOptions

    @computed_field  # type: ignore[prop-decorator]
    @property
    def leakage_verdict(self) -> LeakageVerdict:
        """The gravest of all its tests and models."""
        return self.verdict_in(MODELS)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def doubts(self) -> list[str]:
        """Why the verdict is `inconclusive`, if it is."""
        doubts = (doubt for findings in self.all_findings for doubt in findings.doubts())
        return list(dict.fromkeys(doubts)) if self.leakage_verdict == "inconclusive" else []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def notice(self) -> str:
        """To be shown wherever the findings are."""
        return SIMULATION_NOTICE


def make_leakage_report(
    subject: SetDescription, snapshot: str, options: LeakageOptions, assessment: LeakageAssessment
) -> LeakageReport:
    """Identity comes from the caller's own record."""
    chosen = options.model_copy(update={"implementation": assessment.implementation})
    if assessment.findings and assessment.findings.test is None:
        chosen = chosen.model_copy(update={"test": options.tests[0]})
    return LeakageReport(**dict(subject), **dict(assessment), snapshot=snapshot, options=chosen)
