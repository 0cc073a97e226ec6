"""Turns one implementation of one set into objects, for the host or for a board."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.common.exceptions import ELFError

from mpcbench import locations
from mpcbench.documents import Document
from mpcbench.intake.support import SYSTEM_LIBRARIES
from mpcbench.results.measurement import Build, Footprint
from mpcbench.sets.manifest import Manifest
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceFile, SourceTree, collect, walk
from mpcbench_runner.build import cache
from mpcbench_runner.build.cargo import BuiltCrate, build_crate
from mpcbench_runner.build.compiler import (
    LOG_FILE,
    BuildError,
    Compiler,
    Unit,
    content_of,
    log_of,
    namespace_macros,
    run_step,
    toolchain_identity,
)
from mpcbench_runner.build.detached import compile_detached_adapter
from mpcbench_runner.build.footprint import footprint, sections
from mpcbench_runner.build.libraries import library_version
from mpcbench_runner.build.projects import Project, build_project
from mpcbench_runner.build.recipe import (
    COMPILED_SUFFIXES,
    CONFIG_HEADER,
    CXX_SUFFIXES,
    PREBUILT_SUFFIXES,
    Recipe,
    matching,
)
from mpcbench_runner.build.rust import find_rust
from mpcbench_runner.build.supplied import compile_subroutines
from mpcbench_runner.build.toolchains import Toolchain, find_toolchain
from mpcbench_runner.build.variants import EMULATED_SIMD, Variant
from mpcbench_runner.system import machine
from mpcbench_runner.system.sandbox import Sandbox, open_sandbox

__all__ = ["NAMESPACE", "BuildError", "EngineBuild", "build_engine", "engine_compiler", "prepare"]

NAMESPACE = "mpcbench_engine"
"""A program holds one engine, so all can share a prefix, and with it their common objects."""
SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections", "-fno-common")
_SUMMARY_FILE = "summary.json"
_DROPPED = re.compile(r"removing unused section '([^']+)' in file '[^']*/(\w+)/unit\.o'")


class _Summary(Document):
    objects: list[str]
    footprint: Footprint
    binary_digest: str
    has_cxx: bool
    log: str
    subroutines: list[str] = []
    link_flags: list[str] = []


@dataclass(frozen=True)
class EngineBuild:
    key: str
    recipe: Recipe
    variants: tuple[Variant, ...]
    compiler: Compiler
    """Compiles further files as the engine's own were, with its headers in reach."""
    objects: list[Path]
    """The engine's, and the adapter that mpcbench_engine.h declares."""
    has_cxx: bool
    footprint: Footprint
    subroutines: list[str]
    """The names of those that were supplied to it, and that its functions can reach."""
    link_flags: list[str]
    description: Build
    log: str

    @property
    def toolchain(self) -> Toolchain:
        return self.compiler.toolchain

    @property
    def sandbox(self) -> Sandbox:
        return self.compiler.sandbox


def build_engine(
    parameter_set: ParameterSet,
    implementation: str,
    toolchain: Toolchain | None = None,
    variants: Sequence[Variant] = (),
    sandbox: Sandbox | None = None,
) -> EngineBuild:
    """Raises BuildError where the engine is at fault, and LabFaultError where the machine is."""
    if refusal := parameter_set.engine.refusal:
        raise BuildError(refusal)
    recipe = Recipe(parameter_set, implementation)
    toolchain = toolchain or find_toolchain()
    sandbox = sandbox or open_sandbox(parameter_set.engine)
    flags = compiler_flags(recipe, toolchain, variants)
    identity = toolchain_identity(toolchain, flags)
    compiler = engine_compiler(recipe, toolchain, flags, sandbox)
    project = None
    if described := recipe.project_build:
        project = build_project(described, compiler)
        compiler = project.with_headers(compiler)
    manifest = parameter_set.manifest
    crate = build_crate(manifest.crate, recipe, compiler) if manifest.crate else None
    compiler = crate.calling(compiler) if crate else compiler
    maker = _maker_of(manifest, toolchain, sandbox)
    folders = {name: folder.name for name, folder in compiler.readable.items()}
    key = cache.key_of(identity, maker, folders, parameter_set.base, implementation, sandbox.mode)
    entry = cache.cached("builds", key, lambda: _build(recipe, compiler, project, crate))
    summary = _Summary.model_validate_json((entry / _SUMMARY_FILE).read_bytes())
    link_flags = [*recipe.link_flags, *summary.link_flags]
    # Code that compiled for a board without these libraries' headers does not call them there.
    if compiler.is_for_a_board and not any(flag.startswith("-L") for flag in link_flags):
        link_flags = [flag for flag in link_flags if flag not in SYSTEM_LIBRARIES.values()]
    return EngineBuild(
        key=key,
        recipe=recipe,
        variants=tuple(variants),
        compiler=compiler,
        objects=[entry / name for name in summary.objects],
        has_cxx=summary.has_cxx,
        # Of a shared library, no link tells what the functions can reach.
        footprint=Footprint() if manifest.library else summary.footprint,
        subroutines=summary.subroutines,
        link_flags=link_flags,
        description=Build(
            compiler=maker,
            flags=[
                *(project.facts.flags if project else ()),
                *(crate.flags if crate else flags),
                *link_flags,
            ],
            binary_digest=summary.binary_digest,
            sandbox=sandbox.mode,
        ),
        log=summary.log,
    )


def _maker_of(manifest: Manifest, toolchain: Toolchain, sandbox: Sandbox) -> str:
    """What a result gives as its compiler: first that to which the scheme's speed is due."""
    if manifest.crate:
        return f"{find_rust().version}, linked by {toolchain.c_compiler.name}"
    if manifest.library:
        version = library_version(manifest.library, toolchain, sandbox)
        return f"{version} as installed, linked by {toolchain.c_compiler.name}"
    return toolchain.compiler


def compiler_flags(
    recipe: Recipe, toolchain: Toolchain, variants: Sequence[Variant] = ()
) -> list[str]:
    required = [flag for flag in recipe.flags if not toolchain.overrules(flag)]
    if EMULATED_SIMD in variants:
        required = machine.without_missing_instructions(required)
    extra = (flag for variant in variants for flag in variant.flags)
    return [*toolchain.flags, *SECTION_FLAGS, *required, *extra]


def support_folder() -> Path:
    """The headers and sources that every harness shares, where the sandbox can read them."""
    support = locations.bundled("runners/support")
    return cache.stored(collect(walk(support, support)))


def prepare(recipe: Recipe, sandbox: Sandbox) -> Path | None:
    """The folder that the manifest's preparation command fills, if it has one."""
    preparation = recipe.parameter_set.manifest.prepare
    if preparation is None:
        return None
    sources = cache.stored(recipe.parameter_set.engine.sources)
    variables = recipe.preparation_variables
    host = find_toolchain()

    def make() -> SourceTree:
        sandbox.watch.report("preparing")
        return run_step(
            sandbox,
            "the preparation",
            lambda _: preparation.command,
            {"source": sources},
            tool=host.c_compiler,
            folder=sources,
            environment=variables | {"HOST_CC": str(host.c_compiler)},
        )

    # The command may compile for this very CPU, and homes can be shared between machines.
    machine_identity = [host.digest, machine.cpu_model()]
    return cache.cached("prepared", cache.key_of(sources.name, variables, machine_identity), make)


def engine_compiler(
    recipe: Recipe, toolchain: Toolchain, flags: Sequence[str], sandbox: Sandbox
) -> Compiler:
    config = SourceTree({CONFIG_HEADER: SourceFile(recipe.config_header().encode())})
    readable = {
        "source": cache.stored(recipe.parameter_set.engine.sources),
        "config": cache.stored(config),
        "support": support_folder(),
    }
    searched = [readable["config"], *(readable["source"] / name for name in recipe.include_dirs)]
    if prepared := prepare(recipe, sandbox):
        readable["prepared"] = prepared
        searched.append(prepared)
    searched += [readable["support"] / "include", readable["support"]]
    preprocessor_flags = [
        *(f"-I{folder}" for folder in searched),
        *("-include", str(readable["config"] / CONFIG_HEADER)),
        *namespace_macros(NAMESPACE),
    ]
    return Compiler(toolchain, sandbox, flags, readable, preprocessor_flags)


def generated_files(recipe: Recipe, prepared: Path | None) -> list[str]:
    """Those of the preparation's files that the manifest wants compiled or linked."""
    preparation = recipe.parameter_set.manifest.prepare
    if preparation is None or prepared is None:
        return []
    present = (str(path.relative_to(prepared)) for path in prepared.rglob("*"))
    return matching(present, preparation.sources)


def _build(
    recipe: Recipe, compiler: Compiler, project: Project | None, crate: BuiltCrate | None
) -> SourceTree:
    if missing := recipe.missing_files:
        raise BuildError(f"the manifest lists {missing[0]}, which is not in the engine's tree")
    prepared = compiler.readable.get("prepared")
    listed = [(compiler.readable["source"], name) for name in recipe.files]
    listed += [(prepared, name) for name in generated_files(recipe, prepared) if prepared]
    units = [Unit(folder, name) for folder, name in listed if name.endswith(COMPILED_SUFFIXES)]
    prebuilt = [folder / name for folder, name in listed if name.endswith(PREBUILT_SUFFIXES)]
    prebuilt += crate.objects(compiler) if crate else []
    prebuilt += [project.archive] if project else []
    if not units and not prebuilt:
        raise BuildError(f"the manifest lists nothing to compile for {recipe.name}")
    compiled = compiler.compile_all(units, "building")
    contents = [path.read_bytes() for path in (*compiled, *prebuilt)]
    adapter = _compile_adapter(recipe, compiler, contents)
    if project:
        prebuilt[-1] = project.code_for(compiler, [adapter, *compiled])
        contents[-1] = prebuilt[-1].read_bytes()

    supplied = compile_subroutines(recipe, compiler, contents)
    by_source = {name: path for (_, name), path in zip(units, compiled, strict=True)}
    extra = {name: path for _, made in supplied for name, path in made.items()}
    by_source |= extra

    # The engine's own archives come first, so that what they define is taken from them.
    inputs = [adapter, *compiled, *prebuilt, *extra.values()]
    reach = _link_alone(compiler, inputs)
    # A project's objects do not say which source they are of.
    patterns = [] if project else recipe.parameter_set.manifest.hashing_sources
    hashing = [by_source[name] for name in matching(by_source, patterns)]
    used = [path for path in extra.values() if reach is None or reach.includes(path)]
    linked = [entry for entry, made in supplied if set(made.values()) & set(used)]
    made_by_steps = filter(None, [prepared, project.folder if project else None])
    summary = _Summary(
        objects=[f"{index}{path.suffix}" for index, path in enumerate(inputs)],
        footprint=reach.footprint(hashing if patterns else None) if reach else Footprint(),
        binary_digest=hashlib.sha256(
            b"".join([*contents, *map(Path.read_bytes, used)])
        ).hexdigest(),
        has_cxx=any(name.endswith(CXX_SUFFIXES) for name in by_source)
        or bool(project and project.facts.has_cxx),
        log="".join(map(log_of, [*(folder / LOG_FILE for folder in made_by_steps), *compiled])),
        subroutines=[entry.name for entry in linked],
        link_flags=[flag for entry in linked for flag in entry.link_flags],
    )
    files = dict(zip(summary.objects, map(Path.read_bytes, inputs), strict=True))
    files[_SUMMARY_FILE] = summary.model_dump_json().encode()
    return SourceTree({name: SourceFile(content) for name, content in files.items()})


def _compile_adapter(recipe: Recipe, compiler: Compiler, objects: Sequence[bytes]) -> Path:
    """An engine that took its names from crypto_sign.h is called through that header. Any other
    is called as its own api.h declares, whatever the names and the types of the lengths."""
    if detached := recipe.detached:
        framing_bytes = recipe.parameter_set.manifest.framing_of(recipe.parameter_set.base)
        return compile_detached_adapter(compiler, detached, framing_bytes)
    namespaced = any(f"{NAMESPACE}_keypair\0".encode() in content for content in objects)
    define = f"-DMPCBENCH_NAMESPACED={namespaced:d}"
    for_adapter = replace(compiler, preprocessor_flags=[*compiler.preprocessor_flags, define])
    return for_adapter.compile(compiler.readable["support"], "adapter.c")


@dataclass(frozen=True)
class _Reach:
    """What the three functions can reach, which alone counts, as in an image for a device."""

    linked: bytes
    dropped: list[tuple[str, str]]
    """Sections, each with the folder of its object."""

    def _dropped_from(self, path: Path) -> set[str]:
        return {name for name, owner in self.dropped if owner == path.parent.name}

    def includes(self, path: Path) -> bool:
        dropped = self._dropped_from(path)
        return any(s.size and s.name not in dropped for s in sections(path.read_bytes()))

    def footprint(self, hashing: Sequence[Path] | None) -> Footprint:
        kept = [(path.read_bytes(), self._dropped_from(path)) for path in hashing or ()]
        try:
            return footprint(self.linked, None if hashing is None else kept)
        except ELFError as error:
            raise BuildError(f"the compiler's output is no ELF object: {error}") from error


def _link_alone(compiler: Compiler, inputs: Sequence[Path]) -> _Reach | None:
    tool = compiler.toolchain.c_compiler
    options = ["-r", "-nostdlib", "-Wl,--gc-sections,--print-gc-sections,-u,mpcbench_adapter"]
    # Objects made for link-time optimisation hold no code until a link asks for it.
    if any(flag.startswith("-flto") for flag in compiler.flags):
        return None
    objects = {path.parent.name: path.parent for path in inputs if path.name == "unit.o"}
    made = run_step(
        compiler.sandbox,
        "linking",
        lambda out: [tool, *compiler.toolchain.flags, *options, *inputs, "-o", out / "engine.o"],
        {**compiler.readable, **objects},
        tool=tool,
    )
    reachable = content_of(made, "engine.o")
    if b".gnu.lto_" in reachable:
        return None
    return _Reach(reachable, _DROPPED.findall(made.files[LOG_FILE].content.decode()))
