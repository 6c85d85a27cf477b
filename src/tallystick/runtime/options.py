"""The options that a run starts from, and the paths in those that a user gives."""

import os
import shutil
from typing import Any

from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.script_options import DEFAULT_SECONDS
from tallystick.runtime.models import absolute_model
from tallystick.settings import Settings


def options_from(settings: Settings, *, files: bool = True, max_steps: int = 40) -> Options:
    """`max_steps` applies unless the settings give a cap."""
    return Options(
        model=absolute_model(settings.model),
        max_steps=settings.max_steps or max_steps,
        web=settings.tavily_api_key is not None,
        files=files,
        timeout=settings.script_seconds or DEFAULT_SECONDS,
    )


def with_full_paths(given: dict[str, Any]) -> dict[str, Any]:
    """The given options, by name, with their paths made absolute."""
    full = dict(given)
    if model := given.get("model"):
        full["model"] = absolute_model(model)
    if "mcp_config" in given:
        full["mcp_config"] = os.path.abspath(os.path.expanduser(given["mcp_config"]))
    if python := given.get("python"):
        # An environment's Python is a link, and must be started by that name.
        found = os.path.expanduser(python)
        full["python"] = os.path.abspath(
            found if os.path.exists(found) else shutil.which(found) or found
        )
    if "allow_read" in given:
        if "" in given["allow_read"]:
            raise UsageError("an empty path can't be allowed to be read")
        full["allow_read"] = tuple(
            os.path.realpath(os.path.expanduser(p)) for p in given["allow_read"]
        )
    return full
