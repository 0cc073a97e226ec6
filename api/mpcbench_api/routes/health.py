"""For whatever supervises the service."""

from http import HTTPStatus

from fastapi import APIRouter
from sqlalchemy import select

from mpcbench_api.dependencies import Transaction

router = APIRouter(tags=["health"])


@router.get("/health", status_code=HTTPStatus.NO_CONTENT)
async def check_health() -> None:
    """The process answers."""


@router.get("/ready", status_code=HTTPStatus.NO_CONTENT)
def check_readiness(session: Transaction) -> None:
    """The database answers too."""
    session.execute(select(1))
