"""Counts, times and logs the requests of one API process."""

import logging
import time
from http import HTTPMethod, HTTPStatus

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mpcbench.protocol import API_PREFIX

logger = logging.getLogger(__name__)
# Asked every few seconds by machines: logged only when they fail.
_POLLED = ("/health", "/ready", "/metrics", "/claim", "/heartbeat")


class RequestMetrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = Counter(
            "mpcbench_http_requests",
            "Requests that this process has answered.",
            ["method", "route", "status"],
            registry=self.registry,
        )
        self.durations = Histogram(
            "mpcbench_http_request_duration_seconds",
            "From a request's arrival to the end of its answer.",
            ["method", "route"],
            buckets=(0.005, 0.025, 0.1, 0.25, 1, 5, 30),
            registry=self.registry,
        )


class ObserveRequests:
    """Only a route's template is noted: a path or query is the caller's text, secrets and all."""

    def __init__(self, app: ASGIApp, metrics: RequestMetrics, log: bool) -> None:
        self.app = app
        self.metrics = metrics
        self.log = log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        status, start = int(HTTPStatus.INTERNAL_SERVER_ERROR), time.perf_counter()

        async def noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = int(message["status"])
            await send(message)

        try:
            return await self.app(scope, receive, noting_status)
        finally:
            self._note(scope, status, time.perf_counter() - start)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "other").removeprefix(API_PREFIX)
        self.metrics.requests.labels(method, route, status).inc()
        self.metrics.durations.labels(method, route).observe(seconds)
        if self.log and (status >= HTTPStatus.BAD_REQUEST or not route.endswith(_POLLED)):
            client = (scope.get("client") or [None])[0]
            facts = {"method": method, "route": route, "status": status, "client": client}
            facts["seconds"] = round(seconds, 4)
            logger.info("%s %s %d", method, route, status, extra=facts)
