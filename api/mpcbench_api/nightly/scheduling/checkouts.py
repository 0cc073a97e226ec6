"""Turns a commit into snapshots, and a suite into plans for them. No code of it is run."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product

from sqlalchemy.orm import Session

from mpcbench.errors import InputError, MpcbenchError
from mpcbench.intake.engines import imported_trees, take_in
from mpcbench.intake.git import Repository, open_repository, redact
from mpcbench.intake.links import Listing
from mpcbench.intake.origins import Origin, origin_within
from mpcbench.protocol.schedules import ScheduleRequest, Suite
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import find_target
from mpcbench.sets.engines import Engine, installed_engine, is_in_built_in_snapshot
from mpcbench.sets.manifest import MANIFEST_FILE, parse_manifest
from mpcbench.sets.sources import SourceTree
from mpcbench_api.queueing.planning import Plan, Planner
from mpcbench_api.queueing.routing import Fleet
from mpcbench_api.settings import Settings
from mpcbench_api.snapshots import engine_of, store_snapshot


@dataclass(frozen=True)
class Checkout:
    commit: str
    subject: str = ""
    snapshots: dict[Engine, str] = field(default_factory=dict)
    problem: str | None = None
    """Why one of its engines could not be read."""

    def plan(self, spec: str, options: RunOptions, testbed: str | None = None) -> list[Plan]:
        """Their points stay out of the series."""
        # Commits are compared on equal inputs, so their number must not depend on the code.
        samples = options.samples or find_target(options.target).default_samples
        options = options.model_copy(update={"samples": samples})
        try:
            plans, _ = Planner(self.snapshots, options, testbed, in_series=False).plan([spec])
        except InputError as error:
            raise InputError(self.problem or str(error)) from error
        return [replace(plan, commit=self.commit) for plan in plans]


@contextmanager
def repository_of(settings: Settings, definition: ScheduleRequest) -> Iterator[Repository]:
    """Failures do not name the URL, since reports are open to those who may not see schedules."""
    try:
        with open_repository(definition.url, settings.git_root) as repository:
            yield repository
    except (MpcbenchError, OSError) as error:
        raise MpcbenchError(str(error).replace(redact(definition.url), "the repository")) from error


def _engine_folders(listing: Listing, folder: str) -> list[str]:
    found = listing.folders_with(MANIFEST_FILE)
    if folder in found:
        return [folder]
    parents = (folder, posixpath.join(folder, "engines"))
    return [path for path in found if posixpath.dirname(path) in parents] or [folder]


def _trees(origin: Origin) -> list[SourceTree]:
    tree = origin.read("")
    file = tree.files.get(MANIFEST_FILE)
    manifest = parse_manifest(file.content) if file else None
    if manifest is None or installed_engine(manifest.name) is None:
        return [engine.sources for engine in take_in(origin)]
    # As they are shipped, so that the same code is the same snapshot.
    files = {
        prefix + path: file
        for prefix, mounted in {"": tree, **imported_trees(origin, tree, manifest)}.items()
        for path, file in mounted.files.items()
        if is_in_built_in_snapshot(path)
    }
    return [SourceTree(files)]


def check_out(
    session: Session, settings: Settings, definition: ScheduleRequest, *refs: str
) -> list[Checkout]:
    """Raises MpcbenchError if git fails. A commit whose engine is broken is no such failure."""
    fetched = []
    with repository_of(settings, definition) as repository:
        for ref in refs:
            revision = repository.revision(repository.fetch(ref))
            fetched.append((revision.commit, revision.subject, repository.listing(revision.commit)))
    checkouts = []
    for commit, subject, listing in fetched:
        snapshots, problem = {}, None
        for folder in _engine_folders(listing, definition.folder):
            try:
                for tree in _trees(origin_within(listing, folder, definition.name)):
                    snapshot = store_snapshot(session, tree, commit)
                    snapshots[engine_of(snapshot)] = snapshot.digest
            except InputError as error:
                problem = f"{folder}: {error}" if folder else str(error)
        checkouts.append(Checkout(commit, subject, snapshots, problem))
    return checkouts


@dataclass(frozen=True)
class Entry:
    """One of a suite's specs, with one implementation on one target."""

    spec: str
    options: RunOptions
    testbed: str | None
    plans: list[Plan]
    problem: str | None = None
    mismatch: bool = False
    """The implementation is for another of the suite's targets, so nothing is amiss."""


def _places(fleet: Fleet, suite: Suite) -> Iterator[tuple[RunOptions, str | None]]:
    shared = suite.model_dump(include=set(RunOptions.model_fields))
    named: list[str | None] = [*suite.implementations]
    for target, implementation in product(suite.targets, named or [None]):
        options = RunOptions(**shared, target=target, implementation=implementation)
        if find_target(target).kind != "host":
            options = options.model_copy(update={"instructions": False, "constant_time": False})
        # A toolchain that no agent has is the lab's lack, which the waiting job will name.
        with suppress(InputError):
            options = fleet.canonical(options, None)
        # A named testbed that has lost its agent must be missed, not replaced by another.
        pinned: list[str | None] = [*sorted(fleet.testbeds_ever(target) & set(suite.testbeds))]
        for testbed in pinned or [None]:
            yield options, testbed


def plan_suite(checkout: Checkout, fleet: Fleet, suite: Suite) -> Iterator[Entry]:
    places = list(_places(fleet, suite))
    for spec in dict.fromkeys(suite.specs):
        entries = []
        for options, testbed in places:
            try:
                entries.append(Entry(spec, options, testbed, checkout.plan(spec, options, testbed)))
            except InputError as error:
                entries.append(Entry(spec, options, testbed, [], " ".join(str(error).split())))
        targets = {entry.options.target for entry in entries if entry.plans}
        implementations = {entry.options.implementation for entry in entries if entry.plans}
        for entry in entries:
            used = entry.options.target in targets
            used &= entry.options.implementation in implementations
            yield replace(entry, mismatch=used and not entry.plans)


def on_testbed(plan: Plan, testbed: str | None) -> Plan:
    return replace(plan, needs=plan.needs.model_copy(update={"testbed": testbed}))
