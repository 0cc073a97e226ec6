"""Links a built engine with a harness, a firmware or a test into a program."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import NAMESPACE, SECTION_FLAGS, EngineBuild
from mpcbench_runner.build.compiler import Compiler, content_of, log_of, namespace_macros, run_step
from mpcbench_runner.build.recipe import COMPILED_SUFFIXES, CXX_SUFFIXES
from mpcbench_runner.build.toolchains import installation_of
from mpcbench_runner.system import parallel
from mpcbench_runner.system.processes import Finished, Limits

_PROGRAM_FILE = "program"
_VISIBLE_SUFFIXES = (*COMPILED_SUFFIXES, ".h", ".inc", ".ld")


@dataclass(frozen=True)
class Program:
    path: Path
    build: EngineBuild

    @property
    def log(self) -> str:
        return log_of(self.path)

    def run(
        self,
        arguments: Sequence[object] = (),
        *,
        limits: Limits | None = None,
        under: Sequence[str] = (),
        readable: Mapping[str, Path] | None = None,
        writable: Path | None = None,
        environment: Mapping[str, str] | None = None,
        on_report: Callable[[str], None] | None = None,
    ) -> Finished:
        """In the build's sandbox. `under` is a tool to run it with, such as Valgrind."""
        toolchain = self.build.toolchain
        launcher = [*under, *toolchain.launcher]
        limits = limits or Limits()
        if launcher or any(flag.startswith("-fsanitize") for flag in self.build.compiler.flags):
            limits = replace(limits, memory_bytes=None)
        tools = [toolchain.c_compiler, *map(Path, launcher[:1])]
        return self.build.sandbox.run(
            [*launcher, self.path, *map(str, arguments)],
            readable={"program": self.path.parent, **(readable or {})},
            writable=writable,
            tools=[folder for tool in tools for folder in installation_of(tool)],
            folder=writable,
            environment=environment,
            limits=limits,
            on_report=on_report,
        )


def link_program(
    build: EngineBuild,
    sources: Sequence[Path] = (),
    *,
    engine_sources: Sequence[Path] = (),
    include_dirs: Sequence[Path] = (),
    flags: Sequence[str] = (),
    link_flags: Sequence[str] = (),
    linker_script: Path | None = None,
) -> Program:
    """`sources` know the engine only through mpcbench_engine.h, so they are compiled once for
    all engines. `engine_sources` are compiled as the engine's own files are, and see its headers.
    Every file sees those directly in its own folder and in `include_dirs`; `flags` go to both.
    """
    script = [linker_script] if linker_script else []
    wanted = [*(path.parent for path in (*sources, *engine_sources, *script)), *include_dirs]
    copies = {folder: copy_of(folder) for folder in dict.fromkeys(wanted)}
    readable = {f"harness{index}": copy for index, copy in enumerate(copies.values())}
    includes = [f"-I{copies[folder]}" for folder in include_dirs]
    toolchain, support = build.toolchain, build.compiler.readable["support"]
    variant_flags = [flag for variant in build.variants for flag in variant.flags]
    apart = Compiler(
        toolchain,
        build.sandbox,
        [*toolchain.flags, *SECTION_FLAGS, *variant_flags, *flags],
        {"support": support, **readable},
        [*includes, f"-I{support}", f"-I{support}/include", *namespace_macros(NAMESPACE)],
    )
    within = replace(
        build.compiler,
        flags=[*build.compiler.flags, *flags],
        readable={**build.compiler.readable, **readable},
        preprocessor_flags=[*build.compiler.preprocessor_flags, *includes],
    )
    units = [(apart, path) for path in sources] + [(within, path) for path in engine_sources]
    has_cxx = build.has_cxx or any(path.name.endswith(CXX_SUFFIXES) for _, path in units)
    options = [flag for variant in build.variants for flag in variant.link_flags]
    for path in script:
        options += [f"-L{copies[path.parent]}", f"-T{copies[path.parent] / path.name}"]
    options += ["-Wl,--gc-sections", *build.link_flags, *link_flags]

    def compile_one(unit: tuple[Compiler, Path]) -> Path:
        compiler, path = unit
        return _compile(compiler, copies[path.parent], path.name)

    def make() -> SourceTree:
        tool = toolchain.cxx_compiler if has_cxx else toolchain.c_compiler
        objects = parallel.each(compile_one, units, build.sandbox.watch)
        folders = dict.fromkeys(path.parent for path in (*objects, *build.objects))
        command: list[str | Path] = [
            tool,
            *toolchain.flags,
            *objects,
            *build.objects,
            *options,
            "-o",
        ]
        made = run_step(
            build.sandbox,
            "linking",
            lambda out: [*command, out / _PROGRAM_FILE],
            {**within.readable, **{f"objects{i}": folder for i, folder in enumerate(folders)}},
            tool=tool,
        )
        content_of(made, _PROGRAM_FILE)
        return made

    named = [(compiler is apart, copies[path.parent], path.name) for compiler, path in units]
    key = cache.key_of(build.key, named, includes, flags, options)
    return Program(
        cache.cached_once("programs", key, make, build.sandbox.watch) / _PROGRAM_FILE, build
    )


def _compile(compiler: Compiler, folder: Path, name: str) -> Path:
    """Folders are named by content, so asking again need not even run the preprocessor."""
    inputs = [compiler.flags, compiler.readable, compiler.preprocessor_flags, folder, name]
    key = cache.key_of(compiler.toolchain.digest, compiler.sandbox.mode, inputs)

    def make() -> SourceTree:
        return SourceTree({"unit.o": SourceFile(compiler.compile(folder, name).read_bytes())})

    return cache.cached_once("harness", key, make, compiler.sandbox.watch) / "unit.o"


def copy_of(folder: Path) -> Path:
    paths = (path for path in folder.iterdir() if path.suffix in _VISIBLE_SUFFIXES)
    return cache.stored(SourceTree({path.name: SourceFile(path.read_bytes()) for path in paths}))
