"""Putting the routes, the page and the middleware together."""

from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.responses import Response

from tallystick.server import openapi, problems
from tallystick.server.lifespan import Lifetime, Opener
from tallystick.server.middleware import Gate
from tallystick.server.routes import agent, display, files, page, reference, runs, status, tables


def create_app(opener: Opener) -> FastAPI:
    app = FastAPI(
        title="Tallystick",
        summary="Send a goal, and get an answer with a receipt.",
        version=version("tallystick"),
        docs_url=None,
        default_response_class=Response,
        generate_unique_id_function=lambda route: route.name,
        middleware=[Middleware(Lifetime, opener), Middleware(Gate)],
        exception_handlers={
            **dict.fromkeys(problems.EXPECTED, problems.explain),
            405: problems.wrong_method,
        },
    )
    for module in (agent, runs, display, files, tables, status, page, reference):
        app.include_router(module.router)
    app.mount("/static", page.Assets())
    app.openapi = partial(openapi.describe, app)  # type: ignore[method-assign]
    return app
