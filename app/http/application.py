"""Put the routes, the console and the guard together."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from ...schemas.errors import InvalidInputError, NotFoundError, explain
from ..importers.spelling import explain_event
from . import agent_routes, operator_routes, reviewer_routes
from .guard import Guard, refusal
from .metrics import CONTENT_TYPE, Metrics
from .problems import Problem, WrongMethodError
from .service import Service, needs
from .tokens import Tokens

CONSOLE = Path(__file__).parent.parent / "console"
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request cannot be served as it is."},
    "5XX": {"model": Problem, "description": "The server cannot serve it now."},
}


def build(service: Service, tokens: Tokens) -> FastAPI:
    app = FastAPI(
        title="memweir",
        summary="Governed long-term memory for AI agents",
        version=version("memweir"),
        docs_url=None,  # Both pages load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted},
    )
    app.state.service = service
    recorder = Metrics(service.backend)
    for routes in (agent_routes, reviewer_routes, operator_routes):
        app.include_router(routes.router, responses=_PROBLEMS)

    @app.get(
        "/metrics",
        tags=["operators"],
        dependencies=[needs("metrics", everyone=True)],
        response_class=PlainTextResponse,
        responses=_PROBLEMS,
    )
    async def metrics() -> Response:
        """Prometheus metrics. Scope: metrics, on a token for all tenants."""
        return Response(await service.run(recorder.render), media_type=CONTENT_TYPE)

    @app.get("/healthz", tags=["operators"], openapi_extra={"security": []})
    async def health() -> JSONResponse:
        """200 while this process can use its data directory, and 503 otherwise."""
        if service.healthy:
            return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "unavailable"}, 503)

    pages = {f"/console/{file.name}": file for file in CONSOLE.iterdir() if file.suffix in _MEDIA}
    pages["/"] = pages.pop("/console/index.html")
    for path, file in pages.items():
        app.add_route(path, _page(file), include_in_schema=False)

    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    app.openapi = lambda: schema
    app.add_middleware(
        Guard,
        tokens=tokens,
        limits=service.settings.server,
        metrics=recorder,
        public={"/healthz", *pages},
        routes={"/openapi.json", *schema["paths"]},
    )
    return app


def _page(file: Path) -> Callable[[Request], Awaitable[Response]]:
    content = file.read_bytes()

    async def page(_: Request) -> Response:
        return Response(content, media_type=_MEDIA[file.suffix])

    return page


class _Findings:
    """The framework's findings in the form that `explain` reads, less "body" and "query"."""

    def __init__(self, error: RequestValidationError) -> None:
        self._found = [problem | {"loc": problem["loc"][1:]} for problem in error.errors()]

    def errors(self, **_: bool) -> list[dict[str, Any]]:
        return self._found


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Unlike the framework's own answer, this never repeats a value, which may be a secret."""
    in_body = all(problem["loc"][0] == "body" for problem in error.errors())
    an_event = in_body and request.scope["path"] == "/v1/events"
    findings = cast(ValidationError, _Findings(error))
    return refusal(InvalidInputError((explain_event if an_event else explain)(findings)))


async def _unrouted(_: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        return refusal(NotFoundError("There is no such route. /openapi.json lists them."))
    if error.status_code != 405:
        return refusal(InvalidInputError(error.detail))
    allowed = (error.headers or {}).get("Allow", "")
    response = refusal(WrongMethodError(f"This route takes {allowed}."))
    response.headers["Allow"] = allowed
    return response
