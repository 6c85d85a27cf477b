"""A scripted model, for testing an agent and its tools with no network."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tallystick.core.errors import ModelError
from tallystick.core.history import History
from tallystick.core.messages import Call, Reply, Usage
from tallystick.core.model import Notify, Request, TextDelta

__all__ = ["ScriptedModel", "call"]

Scripted = str | Call | Sequence[Call] | Reply | Exception


def call(tool: str, /, **args: Any) -> Call:
    """A reply that calls `tool`. Put several in a list for one reply that makes them all."""
    return Call(tool, args)


class ScriptedModel:
    """Gives its replies in order: text is an answer, and an exception is raised.

    `requests` records what it was asked.
    """

    name = "scripted"
    sees = False

    def __init__(self, *replies: Scripted, context_tokens: int = 1_000_000) -> None:
        self.context_tokens = context_tokens
        self.requests: list[Request] = []
        self._replies = iter(replies)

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
            case Call() as only:
                return Reply(calls=(only,), usage=Usage(cost_usd=0.0))
            case calls:
                return Reply(calls=tuple(calls), usage=Usage(cost_usd=0.0))

    async def close(self) -> None:
        pass
