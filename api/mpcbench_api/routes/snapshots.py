"""Engines' source trees."""

import re
import tempfile
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from mpcbench.documents import SHORT_DIGEST, Digest, Name
from mpcbench.errors import InputError, MpcbenchError
from mpcbench.intake.engines import take_in
from mpcbench.intake.git import checked_ref, open_repository
from mpcbench.intake.origins import Origin, open_origin, origin_within
from mpcbench.protocol.common import Page
from mpcbench.protocol.engines import (
    AddedEngine,
    EngineArchive,
    EngineRepository,
    EngineRequest,
    Snapshot,
)
from mpcbench.sets.engines import installed_engine
from mpcbench.sets.sources import unpack
from mpcbench_api.kinds.engine_checks import plan_check
from mpcbench_api.nightly.scheduling.schedules import check_url
from mpcbench_api.postgres.schema import SnapshotRow, TokenRow
from mpcbench_api.queueing.routing import Fleet
from mpcbench_api.queueing.submissions import Heading, submit
from mpcbench_api.serving.access import ADMINS, TOKEN_HOLDERS, Admin
from mpcbench_api.serving.bodies import Upload, raw_body
from mpcbench_api.serving.dependencies import Configuration, Paging, Transaction
from mpcbench_api.serving.problems import require
from mpcbench_api.settings import Settings
from mpcbench_api.snapshots import make_current, store_snapshot

router = APIRouter(prefix="/snapshots", tags=["snapshots"], dependencies=[TOKEN_HOLDERS])
_ARCHIVE = "application/gzip"


def _describe(row: SnapshotRow) -> Snapshot:
    return Snapshot.model_validate(row, from_attributes=True)


@router.get("")
def list_snapshots(
    session: Transaction, window: Paging, engine: Name | None = None
) -> Page[Snapshot]:
    query = select(SnapshotRow).order_by(SnapshotRow.created_at.desc(), SnapshotRow.digest)
    if engine is not None:
        query = query.filter_by(engine=engine)
    return window.page(session, query, lambda rows: [_describe(row) for row in rows])


@router.post(
    "", status_code=HTTPStatus.CREATED, dependencies=[ADMINS], openapi_extra=raw_body(_ARCHIVE)
)
def upload_snapshot(
    archive: Upload,
    session: Transaction,
    commit: Annotated[str | None, Query(pattern=SHORT_DIGEST)] = None,
    current: bool = True,
) -> Snapshot:
    """Takes a gzipped tar archive of regular files, with `engine.toml` at its top. A snapshot of a
    built-in engine never becomes current: a built-in name always means the shipped code."""
    row = store_snapshot(session, unpack(archive), commit)
    if current and installed_engine(row.engine) is None:
        make_current(session, row)
    return _describe(row)


def _add_engines(
    session: Session, settings: Settings, token: TokenRow, origin: Origin, request: EngineRequest
) -> list[AddedEngine]:
    stated = request.model_dump(include={"name", "version", "licence"}, exclude_none=True)
    added = []
    for engine in take_in(origin, stated=stated):
        row = store_snapshot(session, engine.sources, origin.commit)
        make_current(session, row)
        plans = plan_check(session, Fleet(session, settings), engine)
        heading = Heading(f"Check of {row.engine}", token, reuses=True)
        check_id = submit(session, settings, heading, plans).id if plans else None
        added.append(AddedEngine(snapshot=_describe(row), check_id=check_id))
    return added


@router.post(
    "/from-archive",
    status_code=HTTPStatus.CREATED,
    dependencies=[ADMINS],
    openapi_extra=raw_body("application/octet-stream"),
)
def add_engines_from_archive(
    archive: Upload,
    request: Annotated[EngineArchive, Query()],
    token: Admin,
    session: Transaction,
    settings: Configuration,
) -> list[AddedEngine]:
    """Reads a tar or zip archive as `mpcbench engine add` does, and queues each engine's check."""
    with tempfile.TemporaryDirectory(prefix="mpcbench-upload-") as folder:
        path = Path(folder, re.sub(r"^\.|[^\w.+-]", "-", request.file_name, flags=re.ASCII))
        path.write_bytes(archive)
        try:
            origin = open_origin(str(path), request.folder)
        except InputError as error:
            raise InputError(str(error).replace(str(path), request.file_name)) from error
        return _add_engines(session, settings, token, origin, request)


@router.post("/from-git", status_code=HTTPStatus.CREATED)
def add_engines_from_git(
    body: EngineRepository, token: Admin, session: Transaction, settings: Configuration
) -> list[AddedEngine]:
    """The same for a commit of a repository, which is read within the limits of a schedule's."""
    check_url(settings, body.url)
    ref = checked_ref(body.ref)
    try:
        with open_repository(body.url, settings.git_root) as repository:
            commit = repository.fetch(ref)
            listing = repository.listing(commit)
    except (MpcbenchError, OSError) as error:
        raise InputError(str(error), "url") from error
    name = re.split(r"[/:]", body.url.rstrip("/"))[-1].removesuffix(".git")
    origin = origin_within(listing, body.folder, name, commit)
    return _add_engines(session, settings, token, origin, body)


@router.get("/{digest}", response_class=Response, responses={200: {"content": {_ARCHIVE: {}}}})
def download_snapshot(digest: Digest, session: Transaction) -> Response:
    return Response(require(session, SnapshotRow, digest, "snapshot").archive, media_type=_ARCHIVE)
