"""What can be measured, and where."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Query

from mpcbench.documents import Line, Name
from mpcbench.manifest import Implementation
from mpcbench.parameter_sets import ParameterSet
from mpcbench.protocol.common import Page
from mpcbench.protocol.engines import (
    EngineDescription,
    ImplementationDescription,
    SetEntry,
    TargetDescription,
)
from mpcbench.results import describe_set
from mpcbench.targets import TARGETS
from mpcbench_api.access import READERS
from mpcbench_api.dependencies import Configuration, Paging, Transaction
from mpcbench_api.routing import Fleet
from mpcbench_api.snapshots import load_catalogue

router = APIRouter(tags=["engines"], dependencies=[READERS])


def _implementations(declared: Mapping[str, Implementation]) -> list[ImplementationDescription]:
    ordered = sorted(declared.items(), key=lambda entry: -entry[1].preference)
    return [ImplementationDescription(name=name, **dict(entry)) for name, entry in ordered]


def _entry(parameter_set: ParameterSet) -> SetEntry:
    named = parameter_set.named
    return SetEntry(
        **dict(describe_set(parameter_set)),
        description=named.description if named else "",
        named=named is not None,
        implementations=_implementations(parameter_set.implementations),
    )


@router.get("/engines")
def list_engines(session: Transaction, window: Paging) -> Page[EngineDescription]:
    engines = []
    for engine, snapshot in load_catalogue(session).snapshots.items():
        facts = dict(engine.manifest)
        facts["implementations"] = _implementations(engine.manifest.implementations)
        engines.append(
            EngineDescription(**facts, built_in=engine.built_in, snapshot=snapshot.digest)
        )
    return Page(items=window.cut(engines), total=len(engines))


@router.get("/sets")
def list_sets(session: Transaction, window: Paging, engine: Name | None = None) -> Page[SetEntry]:
    """The named sets."""
    named = load_catalogue(session).named_sets
    sets = [entry for entry in named if engine in (None, entry.manifest.name)]
    return Page(items=[_entry(entry) for entry in window.cut(sets)], total=len(sets))


@router.get("/sets/resolve")
def resolve_set(spec: Annotated[Line, Query()], session: Transaction) -> SetEntry:
    """The set that a spec names, under its canonical spelling."""
    return _entry(load_catalogue(session).resolve(spec))


@router.get("/targets")
def list_targets(session: Transaction, settings: Configuration) -> list[TargetDescription]:
    workers = Fleet(session, settings).workers
    described = []
    for target in TARGETS.values():
        serving = [worker for worker in workers if worker.capabilities.target == target.name]
        described.append(
            TargetDescription(
                **dict(target),
                testbeds=sorted({worker.row.testbed_name for worker in serving}),
                toolchains=sorted({name for w in serving for name in w.capabilities.toolchains}),
                available=any(worker.absence is None for worker in serving),
            )
        )
    return described
