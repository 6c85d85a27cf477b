"""A scripted model, for testing an agent and its tools with no network."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from tallystick.core.errors import ModelError, UsageError
from tallystick.core.history import History
from tallystick.core.json_schema import to_json
from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, Request, TextDelta

__all__ = ["ScriptedModel", "call"]

Scripted = str | Json | Call | Sequence[Call] | Reply | Exception


def call(tool: str, /, **args: Any) -> Call:
    """A reply that calls `tool`. Put several in a list for one reply that makes them all."""
    return Call(tool, msgspec.json.decode(to_json(args)))


class ScriptedModel:
    """Gives its replies in order: text or a dict is an answer, and an exception is raised.

    `requests` records what it was asked.
    """

    name = "scripted"
    sees = False

    def __init__(self, *replies: Scripted, context_tokens: int = 1_000_000) -> None:
        self.context_tokens = context_tokens
        self.requests: list[Request] = []
        self._replies = iter([_checked(reply) for reply in replies])

    async def reply(self, request: Request, notify: Notify) -> Reply:
        self.requests.append(replace(request, history=History(request.history.turns)))
        match next(self._replies, ModelError("script_ended", "The script has no more replies.")):
            case Exception() as error:
                raise error
            case Reply() as reply:
                return reply
            case str(text):
                notify(TextDelta(text))
                return Reply(text, usage=Usage(cost_usd=0.0))

    async def close(self) -> None:
        pass


def _checked(reply: Scripted) -> str | Reply | Exception:
    if isinstance(reply, str | Reply | Exception):
        return reply
    if isinstance(reply, dict):
        return to_json(reply).decode()
    calls: tuple[Any, ...] = tuple(reply) if isinstance(reply, Sequence) else (reply,)
    if not (calls and all(isinstance(each, Call) for each in calls)):
        raise UsageError(
            "give each reply as an argument of its own: text, a dict, a call or a list of calls, "
            f"not {reply!r}"
        )
    return Reply(calls=calls, usage=Usage(cost_usd=0.0))
