"""Put the routes, the console and the guard together."""

import json
from functools import partial
from importlib.metadata import version
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from ...schemas.errors import InvalidInputError, NotFoundError, explain
from ..cluster import peer_calls
from ..importers.spelling import explain_event
from . import agent_routes, desk_routes, operator_routes, peer_routes, reviewer_routes
from .guard import Guard, refusal
from .metrics import CONTENT_TYPE, Metrics
from .pages import pages
from .problems import Problem, WrongMethodError
from .service import Service, needs
from .tokens import Tokens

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
    # Each of several servers is scraped, so its metrics cover its own partitions.
    recorder = Metrics(
        peer_calls.Local(service.backend) if service.announcement else service.backend
    )
    if service.announcement:
        app.include_router(peer_routes.router(service.announcement, tokens))
    for routes in (agent_routes, reviewer_routes, desk_routes, operator_routes):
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

    console = pages()
    for path, page in console.items():
        app.add_route(path, page, include_in_schema=False)

    schema = json.loads(json.dumps(app.openapi()), object_hook=_without_tuples)
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    app.openapi = lambda: schema
    app.add_middleware(
        Guard,
        tokens=tokens,
        limits=service.settings.server,
        metrics=recorder,
        public={"/healthz", *console, *(peer_calls.PATHS if service.announcement else ())},
        routes={"/openapi.json", *schema["paths"]},
        elsewhere=partial(peer_routes.token_from_peers, service),
    )
    return app


def _without_tuples(schema: dict[str, Any]) -> dict[str, Any]:
    """A pair of one type, as an array of that length: not every tool reads `prefixItems`."""
    parts = schema.get("prefixItems")
    if parts and all(part == parts[0] for part in parts):
        schema["items"] = schema.pop("prefixItems")[0]
    return schema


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
