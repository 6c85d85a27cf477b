"""Turning a typed function into a tool: one signature gives the schema and the validation."""

import asyncio
import inspect
import re
import sys
from collections.abc import Callable
from enum import Enum
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec

from tallystick.core.annotations import is_pydantic_field, recast
from tallystick.core.errors import ToolError, UsageError
from tallystick.core.json_schema import from_json, schema_of, to_json
from tallystick.core.messages import Json, Outcome
from tallystick.core.model import Declaration
from tallystick.core.tool import Effect, Risk, Tool, ToolContext

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def tool(
    effect: Effect,
    *,
    alias_of: str | None = None,
    path_argument: str | None = None,
    preview: Callable[[ToolContext, Json], str] | None = None,
    risk: Callable[[ToolContext], Risk | None] | None = None,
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
        except (TypeError, ValueError) as error:
            raise UsageError(f"{called} can't be a tool: {error}") from error
        on_loop = is_async(function)

        async def run(context: ToolContext, args: Json) -> Outcome:
            bound = signature.bind(called, context, args)
            try:
                value = bound() if on_loop else await asyncio.to_thread(_in_thread, bound)
                # A synchronous decorator makes an async function look synchronous.
                return _as_outcome(await value if inspect.isawaitable(value) else value)
            except SystemExit as error:  # This would end the event loop and all its runs.
                raise RuntimeError(f"it raised {error!r}") from error
            except asyncio.CancelledError as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise
                raise RuntimeError("something that it waited for was cancelled") from error

        purpose = description or inspect.getdoc(origin) or inspect.getdoc(_body(origin)) or ""
        declaration = Declaration(called, purpose, signature.schema)
        return Tool(declaration, effect, run, alias_of, path_argument, preview, risk)

    return decorate


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(_body(_behind_partials(function)))


def _behind_partials(function: Callable[..., Any]) -> Callable[..., Any]:
    return _behind_partials(function.func) if isinstance(function, partial) else function


def _body(function: Any) -> Any:
    """The function that holds the annotations. For a callable object, that is its `__call__`."""
    is_plain = inspect.isroutine(function) or hasattr(function, "__wrapped__")
    return function if is_plain or inspect.isclass(function) else type(function).__call__


class _Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        body = _body(_behind_partials(function))
        if inspect.isasyncgenfunction(body):
            raise TypeError("it is an async generator; return a list instead")
        self._function = function
        self._positional: list[str] = []
        self._contexts: list[str] = []
        fields = []
        for parameter in _open_parameters(function):
            if parameter.kind is parameter.POSITIONAL_ONLY:
                self._positional.append(parameter.name)
            if (hint := _hint(parameter, body)) is ToolContext:
                self._contexts.append(parameter.name)
            else:
                fields.append(_field(parameter, hint))
        self._arguments = msgspec.defstruct(
            "_Arguments", fields, kw_only=True, forbid_unknown_fields=True
        )
        try:
            self.schema = schema_of(self._arguments)
        except (TypeError, NameError):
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


def _open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters left for the model. Those that a partial binds are the programmer's choice."""
    fixed: Json = {}
    if isinstance(function, partial):
        fixed = function.keywords
        # After `update_wrapper`, the partial would show the whole function's signature.
        function = partial(function.func, *function.args)
    found = [p for name, p in inspect.signature(function).parameters.items() if name not in fixed]
    named = [each for each in found if each.kind is not each.VAR_KEYWORD]
    for each in named or found:
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise TypeError(
                f"a model can't fill in {each}; name each parameter, or give a decorator's "
                "wrapper `functools.wraps`"
            )
    return named


def _hint(parameter: inspect.Parameter, body: Any) -> Any:
    """Resolve one hint only: the function's other types may be imported just for a type checker."""
    if parameter.annotation is parameter.empty:
        return Any
    body = inspect.unwrap(body)
    names = getattr(body, "__globals__", None) or vars(sys.modules[body.__module__])
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        return get_type_hints(holder, names, include_extras=True)["hint"]
    except NameError as error:
        raise TypeError(
            f"the type of {parameter.name} must be known at the top of its module: {error}"
        ) from error


def _field(parameter: inspect.Parameter, hint: Any) -> Any:
    name, default = parameter.name, parameter.default
    if is_pydantic_field(default):
        hint, default = Annotated[hint, default], parameter.empty
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    for note in filter(is_pydantic_field, notes):
        if note.default_factory:
            return name, recast(hint), msgspec.field(default_factory=note.default_factory)
        if not note.is_required():
            default = note.default
    hint = recast(hint)
    if default is parameter.empty:
        return name, hint
    if isinstance(default, str | int | float | Enum | None) or (
        isinstance(default, tuple) and not default
    ):
        return name, hint, default
    # A struct can't have a mutable default, and a schema can only show a default that is JSON.
    return name, hint, msgspec.field(default_factory=lambda: default)


def _blame(fields: list[Any]) -> None:
    for name, hint, *_ in fields:
        try:
            schema_of(hint)
        except (TypeError, NameError) as error:
            raise TypeError(f"a model can't supply its parameter {name}: {error}") from error


def _in_thread(bound: Callable[[], Any]) -> Any:
    try:
        # A generator or a cursor does its work as it is read.
        return value if inspect.isawaitable(value := bound()) else _as_outcome(value)
    except StopIteration as error:  # A future can't hold this exception.
        raise RuntimeError(f"it raised {error!r}") from error


def _as_outcome(value: object) -> Outcome:
    if isinstance(value, Outcome):
        return value
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        return Outcome(value)
    text = to_json(value).decode()
    return Outcome(msgspec.json.decode(text) if text.startswith('"') else text)
