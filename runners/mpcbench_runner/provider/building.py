"""Builds, gates and links one set as a provider."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mpcbench import locations
from mpcbench.design.tls import require_signatures
from mpcbench.results.measurement import Gate, Status
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import NAMESPACE, EngineBuild, build_engine
from mpcbench_runner.build.compiler import namespace_macros, run_step
from mpcbench_runner.build.linker import copy_of, link_program
from mpcbench_runner.build.openssl import WITH_PROVIDERS, find_openssl
from mpcbench_runner.build.selection import why_unsupported
from mpcbench_runner.build.toolchains import Toolchain
from mpcbench_runner.build.variants import Variant
from mpcbench_runner.host.deadlines import host_limits
from mpcbench_runner.host.gate import run_gate
from mpcbench_runner.host.harness import EngineError, harness_folder, link_harness, run_harness
from mpcbench_runner.job import Job
from mpcbench_runner.provider.framing import Framing, probe_framing
from mpcbench_runner.provider.identity import Identity, identity_of
from mpcbench_runner.system.sandbox import Sandbox

SHARED = Variant(("-fPIC", "-fvisibility=hidden"))
# Symbolic, so that two providers in one process each call their own engine.
_LINK_FLAGS = ("-shared", "-pthread", "-Wl,-Bsymbolic,-z,defs,-z,now,-z,noexecstack", "-lm")


@dataclass(frozen=True)
class Provider:
    """A gated engine, with all that is needed to link it as a provider."""

    build: EngineBuild
    gate: Gate
    identity: Identity
    framing: Framing
    public_key_bytes: int
    secret_key_bytes: int
    signature_bytes: int
    """CRYPTO_BYTES, the most."""

    def public_key_info(self, public_key: bytes) -> bytes:
        """A SubjectPublicKeyInfo."""
        return self.identity.public_key_prefix(len(public_key)) + public_key

    def link(self) -> Path:
        """The shared object, in the cache."""
        return link_around(self, self.build, link_flags=_LINK_FLAGS)


def build_shared(
    parameter_set: ParameterSet,
    implementation: str,
    toolchain: Toolchain | None = None,
    sandbox: Sandbox | None = None,
) -> EngineBuild:
    require_signatures(parameter_set)
    if reason := why_unsupported(parameter_set, implementation, toolchain):
        raise EngineError(Status.UNSUPPORTED, reason)
    return build_engine(parameter_set, implementation, toolchain, [SHARED], sandbox)


def make_provider(build: EngineBuild) -> Provider:
    """From what `build_shared` gives. Raises a BlamedError where the engine is at fault."""
    gate = run_gate(build)
    sizes = link_harness(build, "sizes.c")
    found = run_harness(sizes, [], host_limits(build, 1, 0)).numbers("size")
    public_key, secret_key, signature = (size for (size,) in found)
    identity = identity_of(build.recipe.parameter_set)
    return Provider(build, gate, identity, probe_framing(build), public_key, secret_key, signature)


def provider_of(job: Job) -> Provider:
    shared = build_shared(job.parameter_set, job.implementation, job.toolchain, job.sandbox)
    return make_provider(shared)


def link_around(
    provider: Provider,
    build: EngineBuild,
    sources: Sequence[Path] = (),
    link_flags: Sequence[str] = (),
) -> Path:
    """The provider's code with any build of its set, and with `sources` to make a program."""
    common = _common_objects(build)
    scheme = cache.stored(SourceTree({"scheme.c": SourceFile(_scheme_source(provider).encode())}))
    both = replace(build, key=cache.key_of(build.key, common), objects=[*common, *build.objects])
    return link_program(
        both, [scheme / "scheme.c", *sources], include_dirs=[_sources()], link_flags=link_flags
    ).path


def _sources() -> Path:
    return locations.bundled("runners/provider")


def _common_objects(build: EngineBuild) -> list[Path]:
    """All that is the same for every set. `link_program` cannot show it OpenSSL's headers."""
    toolchain, support = build.toolchain, build.compiler.readable["support"]
    own, harness = copy_of(_sources()), copy_of(harness_folder())
    openssl = find_openssl(WITH_PROVIDERS, build.sandbox.watch)
    command: list[str | Path] = [
        toolchain.c_compiler,
        *toolchain.flags,
        *(flag for variant in build.variants for flag in variant.flags),
        *("-D_GNU_SOURCE", f"-I{support}", f"-I{support}/include", *namespace_macros(NAMESPACE)),
        *openssl.compiler_flags,
        *sorted(own.glob("*.c")),
        *(support / "exported_masks.c", harness / "declassify.c"),
        "-c",
    ]
    folder = cache.cached(
        "providers",
        cache.key_of(toolchain.digest, openssl.version, command),
        lambda: run_step(
            build.sandbox,
            "compiling the provider",
            lambda _out: command,
            {"provider": own, "support": support, "harness": harness, **openssl.readable},
            tool=toolchain.c_compiler,
        ),
    )
    return sorted(folder.glob("*.o"))


def _scheme_source(provider: Provider) -> str:
    def der(content: bytes) -> str:
        return f"{{(const unsigned char[]){{{', '.join(map(str, content))}}}, {len(content)}}}"

    identity, framing = provider.identity, provider.framing
    key_pair_bytes = provider.secret_key_bytes + provider.public_key_bytes
    fields = {
        "name": json.dumps(identity.name),
        "description": json.dumps(f"mpcbench's {identity.name}, for experiments only"),
        "oid": json.dumps(identity.oid),
        "code_point": identity.code_point,
        "security_bits": identity.security_bits,
        "message_margin": framing.margin,
        "margin_is_before": int(framing.is_before),
        "algorithm_identifier": der(identity.algorithm_identifier),
        "public_key_prefix": der(identity.public_key_prefix(provider.public_key_bytes)),
        "private_key_prefix": der(identity.private_key_prefix(key_pair_bytes)),
    }
    values = "".join(f"    .{name} = {value},\n" for name, value in fields.items())
    return f'#include "scheme.h"\n\nconst struct scheme mpcbench_scheme = {{\n{values}}};\n'
