"""The user's own functions as tools."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

from tallystick.api.background import on_callers_loop
from tallystick.core.errors import UsageError
from tallystick.core.function_tool import is_async, tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool, ToolContext


@dataclass(frozen=True, slots=True)
class FunctionTool:
    """A function, with what its signature and docstring can't say.

    A `read_only` tool changes nothing. It runs alongside others, needs no approval, is offered in
    a read-only run, and may be called again after a crash.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    name: str | None = None
    description: str | None = None
    read_only: bool = False


def as_tool(given: Callable[..., Any] | FunctionTool) -> Tool:
    wanted = given if isinstance(given, FunctionTool) else FunctionTool(given)
    function = wanted.function
    if not callable(function):
        raise UsageError(f"a tool must be a function, not {function!r}")
    made = tool(
        "read" if wanted.read_only else "external", name=wanted.name, description=wanted.description
    )(function)
    awaits = is_async(function) or is_async(inspect.unwrap(function))

    async def run(context: ToolContext, args: Json) -> Outcome:
        # The function may change its arguments, and the run's record must not change with them.
        work = partial(made.run, context, deepcopy(args))
        return await (on_callers_loop(work) if awaits else work())

    return replace(made, run=run)
