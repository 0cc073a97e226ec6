"""For whatever supervises the service."""

from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from mpcbench_api.gauges import LabGauges
from mpcbench_api.postgres.database import schema_is_current
from mpcbench_api.serving.access import READERS
from mpcbench_api.serving.dependencies import Configuration, Transaction

router = APIRouter(tags=["health"])


@router.get("/health", status_code=HTTPStatus.NO_CONTENT)
async def check_health() -> None:
    """The process answers."""


@router.get("/ready", status_code=HTTPStatus.NO_CONTENT)
def check_readiness(session: Transaction) -> None:
    """The database answers too, and has the schema of this release."""
    if not schema_is_current(session):
        detail = "the database has been migrated by another release; restart with that one"
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, detail)


@router.get("/metrics", dependencies=[READERS], response_class=PlainTextResponse)
def get_metrics(request: Request, session: Transaction, settings: Configuration) -> Response:
    """This process's requests and the state of the lab, in Prometheus's text format."""
    collectors = (request.app.state.metrics.registry, LabGauges(session, settings))
    text = b"".join(map(generate_latest, collectors))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
