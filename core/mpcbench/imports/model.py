"""One figure of somebody else's, with everything that its source says about it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from mpcbench.documents import Amount, Count, Digest, Document, Line, Name, StrictDocument
from mpcbench.files.text import printable
from mpcbench.sets.description import Weakness
from mpcbench.sets.manifest import Level

Text = Annotated[Line, AfterValidator(printable)]
Statistic = Literal["median", "stabilised-median", "mean", "single", "min", "max", "stddev"]

METRIC_UNITS = {
    "cycles": ("cycles",),
    "time": ("ns", "us", "ms", "s"),
    "cpu_time": ("ns", "us", "ms", "s"),
    "hashing_cycles": ("cycles",),
    "hashing_share": ("percent",),
    "stack": ("bytes",),
    "heap": ("bytes",),
    "ram": ("bytes",),
    "public_key_size": ("bytes",),
    "secret_key_size": ("bytes",),
    "signature_size": ("bytes",),
    "code_size": ("bytes",),
    "data_size": ("bytes",),
    "bss_size": ("bytes",),
    "static_size": ("bytes",),
    "total_size": ("bytes",),
}
"""What an imported figure can be. The papers' tables have further metrics of their own."""
_VARYING = ("cycles", "hashing_cycles", "stack", "heap", "ram", "signature_size")


def is_whole(metric: str, statistic: str | None) -> bool:
    """Whether such a figure is a count, as opposed to a time, a share or perhaps an average."""
    if METRIC_UNITS[metric][0] not in ("cycles", "bytes"):
        return False
    return metric not in _VARYING or statistic in ("single", "min", "max")


class Figure(Document):
    """None always means that the source does not say."""

    origin: Literal["imported", "published"] = "imported"
    source: Text
    """The file's name, or the paper's citation."""
    place: Text
    """The line, entry or table that it stands in."""
    licence: Text | None = None
    platform: Text | None = None
    scheme: Text | None = None
    set_name: Text | None = None
    """As the source names it."""
    version: Text | None = None
    level: Level | None = None
    below_level: bool = False
    """The source itself says that the set does not reach `level`."""
    weakness: Weakness | None = None
    implementation: Text | None = None
    compiler: Text | None = None
    operation: Text | None = None
    metric: Name
    statistic: Statistic | None = None
    value: Count | Amount
    unit: Name
    counter: Text | None = None
    """One of mpcbench's counters where the source identifies it, else the source's own word."""
    message_bytes: Count | None = None
    sample_count: Count | None = None
    samples: Annotated[list[Count], Field(max_length=10_000)] = []
    note: Text | None = None
    flag: Literal["misprint", "inconsistent", "suspect"] | None = None
    spec: Text | None = None
    """With `set_fingerprint`: our set that has the same parameters."""
    set_fingerprint: Digest | None = None
    our_implementation: Name | None = None
    """Our implementation of the same way of masking. It shares no code with the source's."""


class ImportLabels(StrictDocument):
    """What the importing user knows and the file may not say."""

    source: Text
    platform: Text | None = None
    licence: Text | None = None
    set_name: Text | None = None
    implementation: Text | None = None
    compiler: Text | None = None
    counter: Text | None = None
    statistic: Statistic | None = None
    message_bytes: Count | None = None


class Omission(Document):
    reason: Text
    count: Count
    places: Annotated[list[Text], Field(max_length=20)]
    """The first few."""


class ImportSummary(Document):
    format: Name
    source: Text
    figure_count: Count
    omissions: list[Omission]
