"""The one path from a set and options to its handshakes, for `mpcbench tls` and for agents."""

from collections.abc import Collection
from dataclasses import replace

from mpcbench.design.describe import describe_set
from mpcbench.design.tls import other_ca
from mpcbench.errors import LabFaultError
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench.results.tls import (
    CERTIFICATE_LIST_LIMIT,
    SIGNATURE_LIMIT,
    Baseline,
    BaselineHandshake,
    Limit,
    TlsObservation,
    TlsOptions,
    baseline_named,
    baselines_for,
)
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.description import flags_of
from mpcbench_runner.build.builder import EngineBuild
from mpcbench_runner.build.openssl import POST_QUANTUM, find_openssl
from mpcbench_runner.choosing.choices import as_run_would
from mpcbench_runner.choosing.hosts import HostBench
from mpcbench_runner.host.deadlines import host_limits
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.job import Attempt, Job, open_job
from mpcbench_runner.provider.building import Provider, build_shared, make_provider
from mpcbench_runner.provider.identity import PRIVATE_CODE_POINTS
from mpcbench_runner.system import machine
from mpcbench_runner.system.failures import BlamedError
from mpcbench_runner.tls.driver import Driver, Signer
from mpcbench_runner.tls.figures import figures_of

# Of a certificate, beside its key and its signature.
_MOST_OTHER_BYTES = 400


class LimitError(EngineError):
    def __init__(self, limit: Limit, detail: str) -> None:
        super().__init__(Status.UNSUPPORTED, detail)
        self.limit = limit


def measure_handshakes(
    job: Job,
    options: TlsOptions,
    catalogue: Catalogue | None = None,
    known_baselines: Collection[Baseline] = (),
    *,
    allow_unsandboxed: bool = False,
) -> TlsObservation:
    """`catalogue` has further engines for the CAs. `known_baselines` are not measured again."""
    ca_set, ca_job = other_ca(job.parameter_set, options, catalogue), None
    if ca_set:
        allowed = allow_unsandboxed or ca_set.engine == job.parameter_set.engine
        building = RunOptions(toolchain=options.toolchain)
        ca_job = open_job(ca_set, building, job.sandbox.watch, allow_unsandboxed=allowed)
        ca_job = as_run_would(ca_job, HostBench())
    job = as_run_would(job, HostBench())
    driver = Driver(find_openssl(POST_QUANTUM, job.sandbox.watch), job.sandbox, options)
    attempt, figures = Attempt(job), None
    with attempt.noting_failure():
        attempt.build = _build(job)
        report = driver.run(*_signers(attempt.build, ca_job, options), "shaking hands")
        attempt.log, figures = report.output, figures_of(report, options)
    names = baselines_for(job.parameter_set.level) if options.baselines else []
    ca = describe_set(ca_set) if ca_set else None
    return TlsObservation(
        **dict(attempt.observation()),
        status=attempt.status,
        limit=attempt.failure.limit if isinstance(attempt.failure, LimitError) else None,
        testbed=machine.host_testbed(),
        toolchain=job.options.first_toolchain,
        implementation_warnings=attempt.warnings,
        openssl=driver.openssl.name,
        ca_snapshot=ca_set.engine.sources.digest if ca_set else None,
        ca_flags=flags_of(ca.verdict, ca.meets_level) if ca else [],
        figures=figures,
        baselines=[_baseline(driver, name) for name in names if name not in known_baselines],
    )


def _build(job: Job) -> EngineBuild:
    return build_shared(job.parameter_set, job.implementation, job.toolchain, job.sandbox)


def _signers(build: EngineBuild, ca_job: Job | None, options: TlsOptions) -> tuple[Signer, Signer]:
    """That of the leaves and that of the CAs."""
    own = make_provider(build)
    if not options.leaf and own.signature_bytes > SIGNATURE_LIMIT:
        raise LimitError(
            "certificate-verify",
            f"its signatures take up to {own.signature_bytes:,} bytes, and TLS 1.3's "
            f"CertificateVerify holds {SIGNATURE_LIMIT:,}; it can still be a CA, with --ca",
        )
    leaf = ca = _signer(own, 0)
    if options.leaf:
        leaf = Signer.of(options.leaf)
    elif ca_job:
        ca = _signer(_ca_provider(ca_job), 1)
    elif baseline := baseline_named(options.ca or ""):
        ca = Signer.of(baseline)
    if (most := 2 * ca.certificate_bytes + leaf.certificate_bytes) > CERTIFICATE_LIST_LIMIT:
        raise LimitError(
            "certificate-list",
            f"its two certificates take up to {most:,} bytes, and TLS 1.3's Certificate message "
            f"holds {CERTIFICATE_LIST_LIMIT:,}",
        )
    return leaf, ca


def _ca_provider(job: Job) -> Provider:
    try:
        return make_provider(_build(job))
    except BlamedError as error:
        detail = f"the CAs' {job.parameter_set.spec}: {error}"
        raise BlamedError(error.status, detail, error.log) from error


def _signer(provider: Provider, number: int) -> Signer:
    """Two sets may have one name or one code point, so each gets its own here."""
    identity = replace(
        provider.identity, name=f"mpcbench-{number}", code_point=PRIVATE_CODE_POINTS[number]
    )
    limits = host_limits(provider.build, samples=1, message_bytes=provider.public_key_bytes)
    return Signer(
        identity.name,
        replace(provider, identity=identity).link(),
        provider.public_key_bytes + provider.signature_bytes + _MOST_OTHER_BYTES,
        limits.silence_seconds,
        limits.memory_bytes,
    )


def _baseline(driver: Driver, name: Baseline) -> BaselineHandshake:
    try:
        report = driver.run(Signer.of(name), Signer.of(name), f"shaking hands with {name}")
    except EngineError as error:
        raise LabFaultError(f"{driver.openssl.name} fails with its own {name}: {error}") from error
    return BaselineHandshake(name=name, figures=figures_of(report, driver.options))
