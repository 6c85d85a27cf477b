"""Checking an agent's keyword options, which are named after the fields of `Options`."""

import math
import os
from collections.abc import Iterable
from typing import Any

import msgspec

from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.runtime.options import with_full_paths


def given_options(**options: Any) -> dict[str, Any]:
    """The options that are not None, validated and converted to the types of `Options`."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in ("mcp_config", "python"):
        if isinstance(given.get(name), os.PathLike):
            given[name] = os.fspath(given[name])
    for name in {"allow_read", "env"} & given.keys():
        if isinstance(given[name], str | os.PathLike) or not isinstance(given[name], Iterable):
            raise UsageError(f"{name} takes a list")
        given[name] = tuple(os.fspath(v) if isinstance(v, os.PathLike) else v for v in given[name])
    try:
        checked = msgspec.convert({"model": "", **given}, Options)
    except msgspec.ValidationError as error:
        raise UsageError(f"wrong option: {str(error).replace('$.', '')}") from error
    if checked.max_steps < 1:
        raise UsageError("max_steps must be 1 or more")
    if not 0 < checked.max_cost < math.inf:
        raise UsageError("max_cost must be a number of dollars above 0")
    return with_full_paths({name: getattr(checked, name) for name in given})
