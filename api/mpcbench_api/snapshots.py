"""Stores engines' source trees under their digests. The server reads only their manifests."""

from collections.abc import Mapping
from functools import partial
from typing import NoReturn

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from mpcbench.design.describe import describe_set
from mpcbench.errors import InputError
from mpcbench.protocol.engines import ImplementationDescription, SetEntry
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine, built_in_engines, installed_engine
from mpcbench.sets.manifest import (
    MANIFEST_FILE,
    Implementation,
    fold_name,
    parse_manifest,
)
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench.sets.sources import SourceTree
from mpcbench_api.postgres.database import take_turns
from mpcbench_api.postgres.schema import SnapshotRow

_KEPT_ENGINES = 256
_engines: dict[str, Engine] = {}


class ServerCatalogue(Catalogue):
    def __init__(self, snapshots: dict[Engine, SnapshotRow]) -> None:
        super().__init__(snapshots)
        self.snapshots = snapshots


def _no_sources(digest: str) -> NoReturn:
    raise RuntimeError(f"the server has no use for the sources of snapshot {digest}")


def engine_of(snapshot: SnapshotRow) -> Engine:
    """The same object for the same digest, since what is derived from an engine is cached by it."""
    engine = _engines.get(snapshot.digest)
    if engine is None:
        if len(_engines) >= _KEPT_ENGINES:
            _engines.clear()
        manifest = parse_manifest(snapshot.manifest)
        engine = Engine(manifest, partial(_no_sources, snapshot.digest), snapshot.built_in)
        _engines[snapshot.digest] = engine
    return engine


def load_catalogue(session: Session, digest: str | None = None) -> ServerCatalogue:
    """Every engine's current snapshot, or else only the one named."""
    chosen = SnapshotRow.current if digest is None else SnapshotRow.digest == digest
    order = (SnapshotRow.built_in.desc(), SnapshotRow.engine)
    rows = session.scalars(select(SnapshotRow).where(chosen).order_by(*order)).all()
    if digest is not None and not rows:
        raise InputError(f"there is no snapshot {digest}; an admin can upload it", "snapshot")
    return ServerCatalogue({engine_of(row): row for row in rows})


def describe_implementations(
    declared: Mapping[str, Implementation],
) -> list[ImplementationDescription]:
    """The preferred first."""
    ordered = sorted(declared.items(), key=lambda entry: -entry[1].preference)
    return [ImplementationDescription(name=name, **dict(entry)) for name, entry in ordered]


def describe_entry(parameter_set: ParameterSet) -> SetEntry:
    named = parameter_set.named
    return SetEntry(
        **dict(describe_set(parameter_set)),
        description=named.description if named else "",
        named=named is not None,
        implementations=describe_implementations(parameter_set.implementations),
    )


def store_snapshot(session: Session, sources: SourceTree, commit: str | None = None) -> SnapshotRow:
    """Storing a tree again changes nothing. It is not yet its engine's current snapshot."""
    take_turns(session, "snapshots")
    row = session.get(SnapshotRow, sources.digest)
    if row is not None:
        row.commit = row.commit or commit
        return row
    manifest = Engine.from_sources(sources).manifest
    shipped = installed_engine(manifest.name)
    # Our formulas read our parameters, so they cannot be applied to a tree that lacks some.
    built_in = (
        shipped is not None and shipped.manifest.parameters.keys() <= manifest.parameters.keys()
    )
    for known in session.scalars(select(SnapshotRow.engine).distinct()):
        if known != manifest.name and fold_name(known) == fold_name(manifest.name):
            raise InputError(f"the engine's name is too like {known}; change it", "name")
    if not built_in:
        # One engine whose sets cannot be described would break every list of sets.
        for parameter_set in Catalogue([Engine.from_sources(sources)]).named_sets:
            describe_entry(parameter_set)
    archive = sources.pack()
    row = SnapshotRow(
        digest=sources.digest,
        engine=manifest.name,
        version=manifest.version,
        built_in=built_in,
        current=False,
        commit=commit,
        packed_bytes=len(archive),
        manifest=sources.files[MANIFEST_FILE].content,
        archive=archive,
    )
    session.add(row)
    session.flush()
    return row


def make_current(session: Session, snapshot: SnapshotRow) -> None:
    others = (SnapshotRow.engine == snapshot.engine, SnapshotRow.digest != snapshot.digest)
    session.execute(update(SnapshotRow).where(SnapshotRow.current, *others).values(current=False))
    snapshot.current = True
    session.flush()


def register_built_in_engines(session: Session) -> None:
    for engine in built_in_engines():
        make_current(session, store_snapshot(session, engine.sources))
