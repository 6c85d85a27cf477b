"""Gathering Ollama's lines into one reply, and judging how it ended."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, TextDelta
from tallystick.models.builder import Builder
from tallystick.models.errors import error_in_stream, unfinished_reply
from tallystick.models.openai.thinking import ThinkTagSplitter
from tallystick.models.wire import decode_event


class _Function(Struct):
    name: str
    arguments: Json | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct, frozen=True):
    content: str = ""
    thinking: str = ""
    tool_calls: tuple[_Call, ...] | None = None


class _Line(Struct):
    model: str = ""
    message: _Message = _Message()
    done: bool = False
    done_reason: str = ""
    prompt_eval_count: int = 0
    eval_count: int = 0
    error: Any = None


_decoder = msgspec.json.Decoder(_Line)


class ReplyBuilder(Builder):
    def __init__(self, notify: Notify, provider: str, *, is_free: bool) -> None:
        super().__init__(notify, provider)
        self._cost = 0.0 if is_free else None
        self._content = ThinkTagSplitter()
        self._thinking: list[str] = []
        self._calls: list[Call] = []
        self._reason: str | None = None

    def add(self, data: bytes) -> None:
        line = decode_event(_decoder, data)
        if line.error:
            raise error_in_stream(line.error)
        self._thinking.append(line.message.thinking)
        for call in line.message.tool_calls or ():
            self._calls.append(Call(call.function.name, call.function.arguments or {}, call.id))
        if shown := self._content.add(line.message.content):
            self._notify(TextDelta(shown))
        if line.done:
            self._reason = line.done_reason
            self._model = line.model
            self.usage = Usage(line.prompt_eval_count, line.eval_count, cost_usd=self._cost)

    def finish(self) -> Reply:
        if self._reason is None:
            raise unfinished_reply()
        thought, text = self._content.parts()
        reply = self._draft(text, "".join(self._thinking) or thought)
        if self._reason == "length":
            return replace(reply, finish="truncated", finish_detail="length")
        return self._whole(reply, tuple(self._calls))
