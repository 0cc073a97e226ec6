"""The survey of an engine that was drafted where nothing is compiled, made before its first job."""

import json
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from mpcbench.errors import InputError
from mpcbench.intake.engines import surveyed_implementations, with_implementations
from mpcbench.results.options import RunOptions, candidate_implementations
from mpcbench.results.targets import find_target
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.survey.folders import survey
from mpcbench_runner.build.toolchains import available_toolchains, find_toolchain
from mpcbench_runner.system.sandbox import Sandbox

_FILE = "implementations.json"


def surveyed(guessed: ParameterSet, options: RunOptions, sandbox: Sandbox) -> ParameterSet:
    """The set as `engine add` would have read it here, with the implementations that the request
    allows. Where that is no one set, or leaves none, its builds fail and say so."""
    engine, allowed = guessed.engine, candidate_implementations(guessed, options)
    try:
        engine = with_implementations(engine, _on_target(engine, list(allowed), options, sandbox))
    except InputError as error:
        engine = replace(engine, refusal=str(error))
    return Catalogue([engine]).resolve(guessed.spec)


def _on_target(
    engine: Engine, names: list[str], options: RunOptions, sandbox: Sandbox
) -> dict[str, Any]:
    found, target = _remembered(engine, sandbox), find_target(options.target)
    placed = {name for name, entry in found.items() if target.platform in entry["platforms"]}
    if kept := {name: found[name] for name in names if name in placed}:
        return kept
    first = names[0]
    cause = found[first].get("description") if first in found else "Its api.h is no interface"
    verdict = f"trial builds show that {first} is not for {target.name}"
    raise InputError(f"{verdict}. {cause}" if cause else verdict)


def _remembered(engine: Engine, sandbox: Sandbox) -> dict[str, Any]:
    def make() -> SourceTree:
        surveyor = partial(survey, show=sandbox.watch.report, sandbox=sandbox)
        text = json.dumps(surveyed_implementations(engine, surveyor))
        return SourceTree({_FILE: SourceFile(text.encode())})

    tools = [find_toolchain().digest, available_toolchains("cortex-m4")]
    key = cache.key_of(engine.sources.digest, tools, version("mpcbench"))
    found: dict[str, Any] = json.loads((cache.cached("surveys", key, make) / _FILE).read_bytes())
    return found
