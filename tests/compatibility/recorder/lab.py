"""Gives a new service a little of everything, through real agents and real engines."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from nightly_lab import run_night, stage_regression
from scripted_lab import receiving
from service_clients import answer
from service_processes import Command, eventually
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from mpcbench.protocol.access import Role
from mpcbench_api.imports.import_schema import FigureRow, ImportRow
from mpcbench_api.nightly.scheduler import scheduling
from mpcbench_api.postgres.schema import SnapshotRow, TokenRow
from mpcbench_api.serving.tokens import hash_secret

from .comparing import Json
from .playing import example_secret

BOARD = "emu-stm32f407"
UNSERVED_BOARD = "emu-nucleo-l4r5zi"
LEAKAGE = {"implementation": "m4", "traces": 200}
TLS = {"implementation": "portable", "rtt_ms": [1], "samples": 1, "baselines": False}
DEVICE = {"implementation": "m4", "message_bytes": [100], "samples": 1}
_BUSY = """
    SELECT FROM jobs WHERE finished_at IS NULL
    UNION ALL SELECT FROM deliveries WHERE state = 'waiting'
    UNION ALL SELECT FROM ref_comparisons WHERE state IN ('waiting', 'running')"""


def issue_example_tokens(service: Any) -> None:
    """One for each role, named after it. The first admin's is there already."""
    with Session(service.running.database) as session, session.begin():
        for role in Role:
            token = session.scalar(select(TokenRow).filter_by(name=role))
            token = token or TokenRow(name=role, role=role, testbeds=[])
            token.secret_hash = hash_secret(example_secret(role))
            session.add(token)


def fill(service: Any, files: Path, scratch: Path) -> list[Json]:
    """Gives the messages that the webhooks got."""
    admin, submitter = service.admin, service.client(example_secret("submitter"))
    for engine in ("toy", "sieve"):
        answer(admin.post("/snapshots", content=(files / f"{engine}.tar.gz").read_bytes()))
    with ExitStack() as stack:
        receiver = stack.enter_context(receiving())
        hook = {"name": "lab", "url": receiver.url, "topics": ["alerts", "runs"]}
        answer(admin.post("/webhooks", json=hook))
        for name, target in (("bench", "host"), ("emulator", BOARD)):
            secret = answer(admin.post("/tokens", json={"name": name, "role": "agent"}))["secret"]
            arguments = ("agent", "--name", name, "--target", target, "--spool", scratch / "spool")
            environment = service.environment | {"MPCBENCH_TOKEN": secret}
            stack.enter_context(Command(scratch, arguments, environment)).expect("serving")
        stack.enter_context(scheduling(service.running.settings))

        portable = {"implementation": "portable"}
        service.submit("toy", by=submitter, options=portable | {"profile": True})
        service.submit("toy:interactive=true", "toy:fault=syntax", by=submitter, options=portable)
        service.submit("sieve", "sieve:habit=plain", by=submitter, options={"target": BOARD})
        assessment = {"spec": "sieve:habit=plain", "options": LEAKAGE}
        assessed = answer(submitter.post("/leakage-assessments", json=assessment))
        eventually(lambda: not service.sql(_BUSY), "the first jobs")

        story = stage_regression(admin, scratch / "toy")
        triage = {"state": "acknowledged", "note": "Seen"}
        answer(admin.post(f"/alerts/{story['alert']['id']}/triage", json=triage))
        # A night on which the regression is still outstanding.
        run_night(admin, story["schedule"])
        for path, spec, options in (("/tls-jobs", "toy", TLS), ("/device-jobs", "sieve", DEVICE)):
            answer(submitter.post(path, json={"specs": [spec], "options": options}))
        refs = {"base": story["culprit"], "head": "main"}
        answer(service.client(example_secret("ci")).post("/ref-comparisons", json=refs))
        eventually(lambda: not service.sql(_BUSY), "the reports and the comparison of refs")

    service.submit("sieve", by=submitter, options={"target": UNSERVED_BOARD})
    figures = (files / "figures.csv").read_bytes()
    answer(submitter.post("/imports", params={"source": "figures.csv"}, content=figures))
    [plain] = service.get("/series", spec="sieve:habit=plain")["items"]
    withdrawn = {"results": [plain["latest_result_id"]], "assessments": [assessed["id"]]}
    answer(admin.post("/retractions", json={"reason": "An example", **withdrawn}))
    for token in service.get("/tokens")["items"]:
        if token["name"] == "bench":
            answer(admin.delete(f"/tokens/{token['id']}"))
    sign_in = {"token": example_secret("submitter")}
    answer(service.client().post("/session", json=sign_in, headers={"X-Requested-With": "example"}))
    return [message for *_, message in receiver.messages]


def trim(service: Any) -> None:
    """Drops the bulk of what every start loads again: our engines, and all papers but one."""
    with Session(service.running.database) as session, session.begin():
        session.execute(delete(SnapshotRow).where(SnapshotRow.built_in))
        papers = select(ImportRow.id).filter_by(origin="published")
        shortest = papers.join(FigureRow).group_by(ImportRow.id).order_by(func.count()).limit(1)
        session.execute(delete(ImportRow).where(ImportRow.id.in_(papers.except_(shortest))))
