"""Turning a typed function into a tool: one signature gives the schema and the validation."""

import asyncio
import inspect
import re
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec

from tallystick.core.errors import ToolError, UsageError
from tallystick.core.messages import Json, Outcome
from tallystick.core.model import Declaration
from tallystick.core.shapes import from_json, schema_of, to_json
from tallystick.core.tool import Effect, Tool, ToolContext

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def tool(
    effect: Effect,
    *,
    alias_of: str | None = None,
    path_argument: str | None = None,
    preview: Callable[[ToolContext, Json], str] | None = None,
    risk: Callable[[ToolContext], str | None] | None = None,
    name: str | None = None,
    description: str | None = None,
) -> Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a function, whose docstring tells the model what it is for.

    A parameter of type `ToolContext` is filled in by the loop. Describe the others with
    `Annotated[T, msgspec.Meta(description=…)]`. A function that is not async runs in a thread.
    It returns an `Outcome`, a string, or anything that can be written as JSON.
    """

    def decorate(function: Callable[..., Any]) -> Tool:
        origin = _behind_partials(function)
        called = name or getattr(origin, "__name__", type(origin).__name__)
        if not _PORTABLE_NAME.fullmatch(called):
            raise UsageError(
                f"{called!r} can't name a tool: give it a name of up to 64 ASCII letters, "
                "digits or _"
            )
        try:
            signature = _Signature(function)
        except (TypeError, ValueError, NameError) as error:
            raise UsageError(f"{called} can't be a tool: {error}") from error
        on_loop = is_async(function)

        async def run(context: ToolContext, args: Json) -> Outcome:
            bound = signature.bind(called, context, args)
            try:
                value = bound() if on_loop else await asyncio.to_thread(_in_thread, bound)
                # A plain decorator makes an async function look like one that is not.
                return _as_outcome(await value if inspect.isawaitable(value) else value)
            except SystemExit as error:  # It would end the event loop, and every run on it.
                raise RuntimeError(f"it raised {error!r}") from error

        purpose = description or inspect.getdoc(origin) or inspect.getdoc(_body(origin)) or ""
        declaration = Declaration(called, purpose, signature.schema)
        return Tool(declaration, effect, run, alias_of, path_argument, preview, risk)

    return decorate


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(_body(_behind_partials(function)))


def _behind_partials(function: Callable[..., Any]) -> Callable[..., Any]:
    return _behind_partials(function.func) if isinstance(function, partial) else function


def _body(function: Any) -> Any:
    """What holds the annotations: for an object that can be called, its `__call__`."""
    is_plain = inspect.isroutine(function) or hasattr(function, "__wrapped__")
    return function if is_plain or inspect.isclass(function) else type(function).__call__


class _Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        body = _body(_behind_partials(function))
        if inspect.isgeneratorfunction(body) or inspect.isasyncgenfunction(body):
            raise TypeError("it is a generator; return a list instead")
        hints = get_type_hints(body, include_extras=True)
        # What a partial has bound is the programmer's choice, not the model's.
        fixed = function.keywords if isinstance(function, partial) else {}
        self._function = function
        self._positional: list[str] = []
        self._contexts: list[str] = []
        fields = []
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise TypeError(f"a model can't fill in {parameter}; name each parameter")
            if parameter.kind is parameter.POSITIONAL_ONLY:
                self._positional.append(name)
            if hints.get(name) is ToolContext:
                self._contexts.append(name)
            elif name not in fixed:
                fields.append(_field(parameter, hints.get(name, Any)))
        self._arguments = msgspec.defstruct(
            "_Arguments", fields, kw_only=True, forbid_unknown_fields=True
        )
        try:
            self.schema = schema_of(self._arguments)
        except TypeError:
            _blame(fields)
            raise
        del self.schema["title"]

    def bind(self, name: str, context: ToolContext, args: Json) -> Callable[[], Any]:
        if None in args.values():
            args = self._without_stray_nulls(args)
        try:
            values = msgspec.structs.asdict(from_json(args, self._arguments))
        except msgspec.ValidationError as error:
            expected = ", ".join(
                field.name if field.required else f"{field.name} (optional)"
                for field in msgspec.structs.fields(self._arguments)
            )
            raise ToolError(
                f"wrong arguments for {name}: {error}. It takes: {expected or 'no arguments'}."
            ) from error
        values |= dict.fromkeys(self._contexts, context)
        positional = [values.pop(each) for each in self._positional]
        return partial(self._function, *positional, **values)

    def _without_stray_nulls(self, args: Json) -> Json:
        """Models write null for an argument that they mean to leave out."""
        kept = dict(args)
        for field in msgspec.structs.fields(self._arguments):
            if not field.required and kept.get(field.name, ...) is None:
                try:
                    from_json(None, field.type)
                except msgspec.ValidationError:
                    del kept[field.name]
        return kept


def _field(parameter: inspect.Parameter, hint: Any) -> Any:
    name, default = parameter.name, parameter.default
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if any(type(each).__name__ == "FieldInfo" for each in (default, *notes)):
        raise TypeError(
            f"{name} has a pydantic Field, which counts only inside a model; "
            f"write `{name}: Annotated[T, msgspec.Meta(…)]`"
        )
    if notes:
        metas = [msgspec.Meta(description=n) if isinstance(n, str) else n for n in notes]
        hint = Annotated[kind, *metas]
    if default is parameter.empty:
        return name, hint
    if isinstance(default, str | int | float | Enum | tuple | None):
        return name, hint, default
    # A struct takes no mutable default, and a schema can show none that is not JSON.
    return name, hint, msgspec.field(default_factory=lambda: default)


def _blame(fields: list[Any]) -> None:
    for name, hint, *_ in fields:
        try:
            schema_of(hint)
        except TypeError as error:
            raise TypeError(f"a model can't supply its parameter {name}: {error}") from error


def _in_thread(bound: Callable[[], Any]) -> Any:
    try:
        return bound()
    except StopIteration as error:  # A future can't hold it.
        raise RuntimeError(f"it raised {error!r}") from error


def _as_outcome(value: object) -> Outcome:
    if isinstance(value, Outcome):
        return value
    return Outcome(value if isinstance(value, str) else to_json(value).decode())
