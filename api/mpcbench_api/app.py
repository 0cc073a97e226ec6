"""Assembles the routes, their guards and the pages into one application."""

import importlib
import pkgutil
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

import anyio
from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.routing import BaseRoute

from mpcbench.protocol import API_PREFIX
from mpcbench_api import routes
from mpcbench_api.postgres.database import connect
from mpcbench_api.queueing.reaper import reaping
from mpcbench_api.serving.bodies import BodyLimit
from mpcbench_api.serving.monitoring import ObserveRequests, RequestMetrics
from mpcbench_api.serving.pages import SecurityHeaders, serve_pages
from mpcbench_api.serving.problems import PROBLEM_RESPONSES, handle_problems
from mpcbench_api.settings import Settings


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    settings: Settings = app.state.settings
    assert settings.database_url is not None
    app.state.database = connect(settings.database_url, settings.database_connections)
    app.state.connection_slots = anyio.Semaphore(settings.database_connections)
    with reaping(app.state.database, settings):
        yield
    app.state.database.dispose()


@cache
def _api_routes() -> list[BaseRoute]:
    """They hold no settings and take long to prepare, so a process's applications share them."""
    api = FastAPI(
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses=PROBLEM_RESPONSES,
    )
    for module in pkgutil.iter_modules(routes.__path__):
        router = importlib.import_module(f"{routes.__name__}.{module.name}").router
        api.include_router(router, prefix=API_PREFIX)
    return api.routes


def create_app(settings: Settings) -> FastAPI:
    """The database is not touched until the application starts, and must be migrated by then."""
    # FastAPI causes this warning and hides it, but not for a schema that is built on first use.
    warnings.filterwarnings("ignore", "The 'alias' attribute", UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="mpcbench",
        version=version("mpcbench"),
        summary="Benchmarking and comparison of MPC-in-the-head signatures",
        openapi_url=f"{API_PREFIX}/openapi.json",
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    app.state.settings = settings
    app.routes.extend(_api_routes())
    serve_pages(app)
    handle_problems(app)
    app.add_middleware(BodyLimit, most_bytes=settings.max_request_bytes)
    app.add_middleware(GZipMiddleware, compresslevel=2)
    app.add_middleware(SecurityHeaders)
    app.state.metrics = RequestMetrics()
    app.add_middleware(ObserveRequests, metrics=app.state.metrics, log=settings.log_requests)
    return app
