"""The HTTP service. `app` is its ASGI application, which reads the settings when it starts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


def __getattr__(name: str) -> "FastAPI":
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tallystick.server.application import create_app
    from tallystick.server.startup import open_from_environment

    globals()[name] = app = create_app(open_from_environment)
    return app
