"""Stored results, their series and comparisons."""

from pydantic import AwareDatetime, computed_field

from mpcbench.comparison.caveats import retracted
from mpcbench.comparison.making import measured_row
from mpcbench.comparison.masking import MaskingCost
from mpcbench.comparison.rankings import is_x86, plain_title
from mpcbench.comparison.row import Row
from mpcbench.documents import Document
from mpcbench.protocol.common import Page
from mpcbench.protocol.retractions import RetractionMark
from mpcbench.results.document import Result
from mpcbench.results.kinds import MeasuredKind
from mpcbench.results.measurement import Counter, OperationName, Round, Status
from mpcbench.results.options import RunOptions
from mpcbench.sets.description import Verdict


class StoredResult(Result):
    id: int
    series_id: int
    in_series: bool
    """False for a point that stays out of its series' history and of comparisons."""
    tracked_ref: str | None
    commit: str | None
    retraction: RetractionMark | None
    """A retracted result is in a comparison only if it is pinned, and then has no rank."""

    def row(self) -> Row:
        row = measured_row(self, self.id, self.series_id, self.tracked_ref)
        return retracted(row, self.retraction.reason) if self.retraction else row


class ResultDetail(StoredResult):
    job_id: int
    agent: str
    testbed_facts: dict[str, str]
    received_at: AwareDatetime
    options: RunOptions
    command: str
    """Repeats the measurement without a server."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def testbed_title(self) -> str:
        """Its testbed in plain words."""
        x86 = is_x86(self.testbed_description, self.counter)
        return plain_title(self.testbed, self.target, x86=x86)


class RawOperation(Document):
    samples: list[int]
    nanoseconds: list[int]
    rounds: list[Round] = []
    """On a host, every reading. A sample is the least of its input's."""


class RawSamples(Document):
    """In the order in which they were taken."""

    operations: dict[OperationName, RawOperation]
    signature_bytes: list[int]


class Series(Document):
    id: int
    spec: str
    set_fingerprint: str
    engine: str
    scheme: str
    version: str
    level: int | None
    meets_level: bool | None
    implementation: str
    target: str
    testbed: str
    counter: Counter
    counter_version: str | None
    toolchain: str
    tracked_ref: str | None
    message_bytes: int
    latest_result_id: int | None
    verdict: Verdict | None = None
    """With `level_text`, that of the result which it shows."""
    level_text: str | None = None


class PointOperation(Document):
    median: float
    ci_low: float | None
    ci_high: float | None
    instructions: int | None
    stack_bytes: int | None
    heap_bytes: int | None


class PointFigures(Document):
    """Each key means what it does in a full result."""

    # An index holds it, whose entries are limited to 2.7 KB: no key may be free text or a list.
    status: Status
    measured_at: AwareDatetime
    snapshot: str
    commit: str | None
    seed: int
    code_bytes: int | None
    static_bytes: int | None
    operations: dict[OperationName, PointOperation]


class HistoryPoint(PointFigures):
    id: int
    """Of the result, which has the rest."""
    retraction: RetractionMark | None


class History(Page[HistoryPoint]):
    series: Series
    """What was measured, where, and with which counter."""


class ComparisonRow(StoredResult, MaskingCost):
    rank: int | None
    """By signing (or proving) cost. None if not `ok`, retracted, or below its level unasked."""
    caveats: list[str]
    """The labels of its row's caveats."""


class RankedResults(Document):
    """The whole results of one ranking."""

    testbed: str
    testbed_description: str
    target: str
    counter: Counter
    counter_version: str | None
    message_bytes: int
    kind: MeasuredKind
    rows: list[ComparisonRow]


class Comparison(Document):
    rankings: list[RankedResults]
    total: int
    """Rows on all pages."""
    unmeasured: list[str]
    """The specs that were asked for and have no row."""
