"""Compiles the subroutines that an engine names and leaves to its surroundings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mpcbench.intake.subroutines import FOLDER, Subroutine, subroutines_for
from mpcbench.sets.manifest import SchemeWarning
from mpcbench_runner.build.compiler import Compiler, Unit, namespace_macros
from mpcbench_runner.build.recipe import Recipe

_WARNING = "supplied-subroutines"


def compile_subroutines(
    recipe: Recipe, compiler: Compiler, objects: Sequence[bytes]
) -> list[tuple[Subroutine, dict[str, Path]]]:
    """Those that the objects name, and that these name in turn, each with its objects by source."""
    tree = recipe.parameter_set.engine.sources
    offered = subroutines_for(tree, recipe.name, "cortex-m4" if compiler.is_for_a_board else "host")
    contents, taken = list(objects), []
    while wanted := next((entry for entry in offered if entry.is_named_in(contents)), None):
        offered.remove(wanted)
        apart, source = _compiler_for(wanted, compiler), compiler.readable["source"]
        paths = [path for path in wanted.paths if path not in recipe.files]
        units = [Unit(source, path) for path in paths]
        made = dict(zip(paths, apart.compile_all(units), strict=True))
        contents += [path.read_bytes() for path in made.values()]
        taken.append((wanted, made))
    return taken


def _compiler_for(subroutine: Subroutine, compiler: Compiler) -> Compiler:
    """With the engine's options, but with none of its headers or defines."""
    source, readable = compiler.readable["source"], compiler.readable
    searched = [source / subroutine.folder, source / FOLDER, readable["config"]]
    flags = [f"-I{folder}" for folder in (*searched, readable["support"] / "include")]
    macros = ["-DSUPERCOP", *namespace_macros(subroutine.namespace)]
    return replace(compiler, preprocessor_flags=[*flags, *macros])


def supplied_warnings(recipe: Recipe, linked: Sequence[str]) -> list[SchemeWarning]:
    declared = (warning.id for warning in recipe.parameter_set.manifest.warnings)
    if not linked or _WARNING in declared:
        return []
    text = (
        f"Linked beside the engine's own code: {', '.join(linked)}. "
        "Figures taken with other subroutines differ."
    )
    return [SchemeWarning(id=_WARNING, text=text)]
