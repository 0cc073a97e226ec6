"""Signing in from a browser, where scripts never keep the token."""

from http import HTTPStatus

from fastapi import APIRouter, Depends, Request, Response

from mpcbench.protocol import API_PREFIX
from mpcbench.protocol.access import Role, SignIn, Viewer
from mpcbench_api.serving import tokens
from mpcbench_api.serving.access import (
    SESSION_COOKIE,
    Caller,
    SessionCookie,
    require_own_page,
    valid_token,
)
from mpcbench_api.serving.dependencies import Configuration, Transaction
from mpcbench_api.serving.problems import forbidden

router = APIRouter(prefix="/session", tags=["session"])


@router.get("")
def get_viewer(caller: Caller, settings: Configuration) -> Viewer:
    """Who the caller is."""
    token = tokens.describe_token(caller) if caller else None
    return Viewer(token=token, public_results=settings.public_results)


@router.post("", dependencies=[Depends(require_own_page)])
def sign_in(
    body: SignIn,
    request: Request,
    response: Response,
    session: Transaction,
    settings: Configuration,
) -> Viewer:
    """Exchanges a token for a cookie. This, and every write with that cookie, needs the header
    `X-Requested-With`."""
    token = valid_token(session, body.token)
    if token.role in (Role.AGENT, Role.CI):
        raise forbidden(f"the role {token.role} cannot sign in; use a submitter's or admin's token")
    seconds = round(settings.session_days * 24 * 3600)
    response.set_cookie(
        SESSION_COOKIE,
        tokens.open_browser_session(session, token, seconds),
        max_age=seconds,
        path=API_PREFIX,
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return get_viewer(token, settings)


@router.delete("", status_code=HTTPStatus.NO_CONTENT, dependencies=[Depends(require_own_page)])
def sign_out(cookie: SessionCookie, response: Response, session: Transaction) -> None:
    if cookie:
        tokens.close_browser_session(session, cookie)
    response.delete_cookie(SESSION_COOKIE, API_PREFIX, httponly=True, samesite="strict")
