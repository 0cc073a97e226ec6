"""What a scheme costs in a TLS 1.3 handshake: the options of such a job, and its report."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from mpcbench.documents import Amount, Count, Digest, Document, Line, Name, StrictDocument
from mpcbench.results.command_lines import as_word, command_line
from mpcbench.results.measurement import Observation, Status, Testbed
from mpcbench.results.options import ANY_TOOLCHAIN, RunOptions
from mpcbench.sets.description import SetDescription
from mpcbench.sets.manifest import SchemeWarning
from mpcbench.sets.parameter_sets import ParameterSet

Baseline = Literal["ECDSA-P256", "RSA-2048", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
"""OpenSSL's own."""
BASELINES: tuple[Baseline, ...] = get_args(Baseline)
Network = Literal["tcp", "model"]
"""The kernel's TCP through a delay line, or a model of slow start."""
Limit = Literal["certificate-verify", "certificate-list"]
SIGNATURE_LIMIT = 2**16 - 1
"""Of CertificateVerify: RFC 8446, section 4.4.3."""
CERTIFICATE_LIST_LIMIT = 2**24 - 1
"""RFC 8446, section 4.4.2."""
USUAL_RTT_MS = 50.0
MAX_SETTINGS = 64
_MOST_MINUTES = 20
# TCP's own, those of the largest handshake, and those of the largest page.
_MOST_ROUND_TRIPS = 16


def baseline_named(text: str) -> Baseline | None:
    return next((name for name in BASELINES if name.casefold() == text.casefold()), None)


def baselines_for(level: int | None) -> list[Baseline]:
    """The classical two, and the ML-DSA of that level."""
    by_level: dict[int | None, Baseline] = {3: "ML-DSA-65", 4: "ML-DSA-87", 5: "ML-DSA-87"}
    return ["ECDSA-P256", "RSA-2048", by_level.get(level, "ML-DSA-44")]


class TlsOptions(StrictDocument):
    implementation: Name | None = None
    """By default the fastest that the machine supports."""
    toolchain: Name = ANY_TOOLCHAIN
    """`auto` is the one that a measurement would be made with."""
    ca: Line | None = Field(None, min_length=1)
    """The set or baseline of the root and the intermediate. By default the job's own set."""
    leaf: Baseline | None = None
    """With this, the job's set signs only the certificates."""
    client_certificates: bool = False
    rtt_ms: list[Annotated[float, Field(ge=0, le=2000)]] = Field([USUAL_RTT_MS], min_length=1)
    bandwidth_mbit: float | None = Field(None, ge=0.01, le=10_000)
    """In each direction, of IP packets. By default there is no limit."""
    initial_window: int = Field(10, ge=1, le=100)
    """In segments, on both sides."""
    page_bytes: list[Annotated[int, Field(ge=1, le=2**24)]] = Field([1000], min_length=1)
    """Each page is fetched at each round-trip time."""
    samples: int = Field(7, ge=1, le=100)
    """Of each such pair."""
    model: bool = False
    """Model the network even where the kernel's TCP could be had."""
    baselines: bool = True

    @property
    def settings(self) -> list[tuple[float, int]]:
        """Round-trip times, each with each page."""
        pages = sorted(set(self.page_bytes))
        return [(rtt, page) for rtt in sorted(set(self.rtt_ms)) for page in pages]

    def fetch_seconds(self, rtt_ms: float, sent_bytes: int) -> float:
        """A generous estimate of the network's part."""
        sending = 9 * sent_bytes / (1e6 * self.bandwidth_mbit) if self.bandwidth_mbit else 0
        return _MOST_ROUND_TRIPS * rtt_ms / 1000 + sending

    def with_ca(self, other: ParameterSet | None) -> Self:
        """With its CAs' one spelling, given their set if it is not the job's own."""
        return self.model_copy(
            update={"ca": other.spec if other else baseline_named(self.ca or "")}
        )

    def run_options(self) -> RunOptions:
        return RunOptions(implementation=self.implementation, toolchain=self.toolchain)

    @model_validator(mode="after")
    def _can_be_done(self) -> Self:
        if self.ca and self.leaf:
            raise ValueError("with both ca and leaf, the set itself would sign nothing")
        if len(self.rtt_ms) * len(self.page_bytes) > MAX_SETTINGS:
            raise ValueError(f"round-trip times × pages may come to {MAX_SETTINGS} at most")
        seconds = sum(self.fetch_seconds(rtt, page + 100_000) for rtt, page in self.settings)
        if not self.model and self.samples * seconds > 60 * _MOST_MINUTES:
            raise ValueError(
                f"these fetches could take {self.samples * seconds / 60:,.0f} minutes for each "
                f"scheme, and the limit is {_MOST_MINUTES}; ask for fewer samples, or for the model"
            )
        return self


def tls_command(spec: str, options: TlsOptions) -> str:
    """The command line that measures this without a server."""
    given = options.model_dump(exclude_defaults=True, exclude={"leaf"})
    lists = {name: ",".join(map(as_word, v)) for name, v in given.items() if isinstance(v, list)}
    subject = [options.leaf, "--ca", spec] if options.leaf else [spec]
    return command_line(["tls", *subject], given | lists)


class Spread(Document):
    median: Amount
    min: Amount
    max: Amount

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if not self.min <= self.median <= self.max:
            raise ValueError("a median lies between the least and the greatest")
        return self


class Fetches(Document):
    """Connections at one round-trip time, each with a handshake and one page."""

    rtt_ms: Amount
    page_bytes: Count
    samples: Count
    discarded: Count = 0
    """Further ones, which a busy machine made late."""
    disturbed: bool = False
    """Most were late, so all were kept, and the times are too long."""
    round_trips: Spread
    """Of TLS, without TCP's own."""
    handshake_ms: Spread
    """From TCP's being connected."""
    first_byte_ms: Spread
    """From the SYN, as is the next."""
    last_byte_ms: Spread


class CertificateBytes(Document):
    root: Count
    """It is not sent."""
    intermediate: Count
    leaf: Count


class HandshakeFigures(Document):
    server_bytes: Count
    """The mean of the TLS records that it sends, without TCP's and IP's headers."""
    client_bytes: Count
    certificate_bytes: CertificateBytes
    server_cpu_ms: Amount
    """The least of five rounds' medians."""
    client_cpu_ms: Amount
    cpu_disturbed: bool
    """No second round came near that one."""
    network: Network
    fetches: list[Fetches] = Field(min_length=1, max_length=MAX_SETTINGS)
    notes: list[Line] = Field([], max_length=10)


class BaselineHandshake(Document):
    name: Baseline
    figures: HandshakeFigures


class TlsObservation(Observation):
    status: Status
    limit: Limit | None = None
    """With `unsupported`: the part of TLS that cannot carry the set."""
    testbed: Testbed
    toolchain: Name
    """The one that built the set."""
    implementation_warnings: list[SchemeWarning] = Field([], max_length=100)
    """A report has them among its `warnings` too."""
    openssl: Line
    ca_snapshot: Digest | None = None
    """The sources of another set that signed the certificates."""
    ca_flags: list[Line] = Field([], max_length=10)
    """The weaknesses of another set that signed the certificates."""
    figures: HandshakeFigures | None = None
    baselines: list[BaselineHandshake] = Field([], max_length=len(BASELINES))

    @model_validator(mode="after")
    def _figures_only_if_correct(self) -> Self:
        if (self.status is Status.OK) != (self.figures is not None):
            raise ValueError("there are figures exactly when the status is ok")
        return self


class TlsReport(TlsObservation, SetDescription):
    format_version: Literal[1] = 1
    snapshot: str
    options: TlsOptions

    @property
    def is_disturbed(self) -> bool:
        measured = filter(None, [self.figures, *(each.figures for each in self.baselines)])
        return any(f.cpu_disturbed or any(each.disturbed for each in f.fetches) for f in measured)


def make_tls_report(
    subject: SetDescription, snapshot: str, options: TlsOptions, seen: TlsObservation
) -> TlsReport:
    """Identity comes from the caller's own record."""
    described = subject.with_warnings(seen.implementation_warnings)
    return TlsReport(**dict(described), **dict(seen), snapshot=snapshot, options=options)
