"""Turning a typed function into a tool: one signature gives the schema and the validation."""

import asyncio
import inspect
import re
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec

from tallystick.core.errors import ToolError, UsageError
from tallystick.core.messages import Json, Outcome
from tallystick.core.model import Declaration
from tallystick.core.tool import Effect, Tool, ToolContext

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def tool(
    effect: Effect,
    *,
    alias_of: str | None = None,
    path_argument: str | None = None,
    preview: Callable[[ToolContext, Json], str] | None = None,
    risk: Callable[[ToolContext], str | None] | None = None,
) -> Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a function, whose docstring tells the model what it is for.

    A parameter of type `ToolContext` is filled in by the loop. Describe the others with
    `Annotated[T, msgspec.Meta(description=…)]`. A function that is not async runs in a thread.
    It returns an `Outcome`, a string, or anything that can be written as JSON.
    """

    def decorate(function: Callable[..., Any]) -> Tool:
        name = function.__name__
        if not _PORTABLE_NAME.fullmatch(name):
            raise UsageError(f"{name!r} can't name a tool: use up to 64 ASCII letters, digits or _")
        arguments, context_names = _read_signature(function)
        is_async = inspect.iscoroutinefunction(function)

        async def run(context: ToolContext, args: Json) -> Outcome:
            values = _validate(name, arguments, args) | dict.fromkeys(context_names, context)
            if is_async:
                return _as_outcome(await function(**values))
            return _as_outcome(await asyncio.to_thread(function, **values))

        declaration = Declaration(name, inspect.getdoc(function) or "", _schema(arguments))
        return Tool(declaration, effect, run, alias_of, path_argument, preview, risk)

    return decorate


def _read_signature(function: Callable[..., Any]) -> tuple[type[msgspec.Struct], list[str]]:
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    context_names = []
    for name, parameter in inspect.signature(function).parameters.items():
        if hints.get(name) is ToolContext:
            context_names.append(name)
        elif parameter.default is parameter.empty:
            fields.append((name, hints.get(name, Any)))
        else:
            fields.append((name, hints.get(name, Any), parameter.default))
    struct = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
    return struct, context_names


def _schema(arguments: type[msgspec.Struct]) -> Json:
    definitions = msgspec.json.schema(arguments)["$defs"]
    schema: Json = definitions.pop("Arguments")
    del schema["title"]
    return schema | {"$defs": definitions} if definitions else schema


def _validate(name: str, arguments: type[msgspec.Struct], args: Json) -> Json:
    try:
        return msgspec.structs.asdict(msgspec.convert(args, arguments, strict=False))
    except msgspec.ValidationError as error:
        expected = ", ".join(
            field.name if field.required else f"{field.name} (optional)"
            for field in msgspec.structs.fields(arguments)
        )
        raise ToolError(
            f"wrong arguments for {name}: {error}. It takes: {expected or 'no arguments'}."
        ) from error


def _as_outcome(value: object) -> Outcome:
    if isinstance(value, Outcome):
        return value
    if isinstance(value, str):
        return Outcome(value)
    return Outcome(msgspec.json.encode(value, enc_hook=str).decode())
