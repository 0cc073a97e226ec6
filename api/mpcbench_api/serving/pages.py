"""The web app and the API's reference page, all from this server and under a strict policy."""

from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mpcbench import locations
from mpcbench.protocol import API_PREFIX

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_DOCS = f"{API_PREFIX}/docs"
_DOCS_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mpcbench API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger/swagger-ui.css">
<main id="reference"></main>
<script src="docs/swagger/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""
_DOCS_SCRIPT = """SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  validatorUrl: null,
  requestInterceptor: (request) => {
    request.headers["X-Requested-With"] = "docs";
    return request;
  },
});
"""


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await self.app(scope, receive, with_headers)


class _WebApp(StaticFiles):
    """Its router owns every path that is no file, and set names hold dots and colons."""

    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, check_dir=False)
        self._index = folder / "index.html"

    async def check_config(self) -> None:
        """The app may be built after the server has started."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path.partition("/")[0] == "api":
            raise HTTPException(HTTPStatus.NOT_FOUND, f"there is no such route; see {_DOCS}")
        if not self._index.is_file():
            notice = f"The web app is not built: run `make up`. The API is described at {_DOCS}.\n"
            return PlainTextResponse(notice, HTTPStatus.NOT_FOUND)
        # The bundler names its assets by their content.
        lasting = path.startswith("assets/")
        try:
            response = await self._file(path, scope)
        except HTTPException as error:
            if lasting or error.status_code != HTTPStatus.NOT_FOUND:
                raise
            response = await super().get_response(self._index.name, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if lasting else "no-cache"
        return response

    async def _file(self, path: str, scope: Scope) -> Response:
        """The bundler leaves compressed copies, tighter than there is time to make here."""
        if "gzip" in Headers(scope=scope).get("Accept-Encoding", ""):
            with suppress(HTTPException):
                response = await super().get_response(f"{path}.gz", scope)
                response.headers.update({"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})
                return response
        return await super().get_response(path, scope)


def serve_pages(app: FastAPI) -> None:
    @app.get(_DOCS, include_in_schema=False)
    async def reference_page() -> Response:
        return HTMLResponse(_DOCS_PAGE)

    @app.get(f"{_DOCS}/start.js", include_in_schema=False)
    async def reference_script() -> Response:
        return Response(_DOCS_SCRIPT, media_type="text/javascript")

    app.mount(f"{_DOCS}/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    # As the router's default, unlike a mount, it leaves a wrong method on a route its 405.
    app.router.default = _WebApp(locations.bundled("web/dist"))
