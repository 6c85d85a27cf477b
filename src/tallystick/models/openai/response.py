"""Gathering a server's streamed chunks into one reply, and judging how it ended."""

import os
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, TextDelta
from tallystick.models.builder import Builder
from tallystick.models.errors import (
    error_in_stream,
    malformed,
    malformed_call,
    no_answer,
    unfinished_reply,
)
from tallystick.models.openai.reasoning import Reasoning
from tallystick.models.openai.request import assistant_message
from tallystick.models.openai.thinking import ThinkTagSplitter
from tallystick.models.wire import CacheCounts, decode_event, parse_arguments

_CALLED = frozenset({"tool_calls", "function_call"})
_ENDED = _CALLED | {"stop", "stop_sequence", "eos", "eos_token", "end_turn"}
_BROKEN = frozenset({"error", "abort", "insufficient_system_resource"})
_TRUNCATED = frozenset({"length", "model_length", "max_tokens"})


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _CallDelta(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Json | None = None


class _Part(Struct):
    text: str = ""


class _Delta(Struct):
    content: str | list[_Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(Struct):
    """A server that ignores the request to stream sends `message` instead of `delta`."""

    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: CacheCounts | None = None
    cost: Any = None
    is_byok: bool | None = None

    def as_usage(self) -> Usage:
        sent, cache = self.prompt_tokens or 0, self.prompt_tokens_details or CacheCounts()
        # Some servers count reasoning in the total alone.
        received = max(self.completion_tokens or 0, (self.total_tokens or 0) - sent)
        # OpenRouter says what it charged. With the user's own key (BYOK) that is only its fee.
        cost = float(self.cost) if isinstance(self.cost, int | float) and not self.is_byok else None
        return Usage(sent, received, cache.cached_tokens or 0, cost, cache.cache_write_tokens or 0)


class _Groq(Struct):
    usage: _Usage | None = None
    error: Any = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    error: Any = None
    object: Any = None
    system_fingerprint: Any = None
    x_groq: _Groq = msgspec.field(default_factory=_Groq)


@dataclass
class _OpenCall:
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json | None = None


_decoder = msgspec.json.Decoder(_Chunk)


class ReplyBuilder(Builder):
    def __init__(self, notify: Notify, provider: str) -> None:
        super().__init__(notify, provider)
        self.is_ollama = False
        self._content = ThinkTagSplitter()
        self._reasoning = Reasoning()
        self._refusal = ""
        self._calls: list[_OpenCall] = []
        self._at_index: dict[int | None, _OpenCall] = {}
        self._reason: str | None = None

    def add(self, data: bytes) -> None:
        if data.strip() == b"[DONE]":
            self._reason = self._reason or "stop"
            return
        if data.startswith(b"error:"):  # Older llama.cpp.
            data = b'{"error":%s}' % data.removeprefix(b"error:")
        chunk = decode_event(_decoder, data)
        self._model = chunk.model or self._model
        self.is_ollama = self.is_ollama or chunk.system_fingerprint == "fp_ollama"
        if counts := chunk.usage or chunk.x_groq.usage:
            self.usage = counts.as_usage()
        # Older vLLM sends an error's fields as the chunk.
        if chunk.error or chunk.x_groq.error or chunk.object == "error":
            raise error_in_stream(chunk.error or chunk.x_groq.error or msgspec.json.decode(data))
        for choice in (chunk.choices or ())[:1]:
            if choice.error:
                raise error_in_stream(choice.error)
            if choice.delta:
                self._add_delta(choice.delta)
            elif choice.message:
                for index, call in enumerate(choice.message.tool_calls or ()):
                    call.index = index
                self._add_delta(choice.message)
            self._reason = (choice.finish_reason or "").lower() or self._reason

    def _add_delta(self, delta: _Delta) -> None:
        if piece := delta.reasoning_content or delta.reasoning:
            self._reasoning.add(
                "reasoning_content" if delta.reasoning_content else "reasoning", piece
            )
        for detail in delta.reasoning_details or ():
            self._reasoning.add_detail(detail)
        self._refusal += delta.refusal or ""
        if content := delta.content:
            text = content if isinstance(content, str) else "".join(part.text for part in content)
            if shown := self._content.add(text):
                self._notify(TextDelta(shown))
        for call in delta.tool_calls or ():
            self._add_call(call)

    def _add_call(self, delta: _CallDelta) -> None:
        function = delta.function or _Function()
        if not (delta.id or delta.extra_content or function.name or function.arguments):
            return
        call = self._at_index.get(delta.index)
        if call is None or _begins_another(call, delta.id, function):
            call = self._at_index[delta.index] = _OpenCall(delta.id)
            self._calls.append(call)
        call.id = call.id or delta.id
        call.name = call.name or function.name or ""
        call.extra = call.extra or delta.extra_content
        if piece := function.arguments:
            if call.arguments == ["{}"]:  # A gateway's placeholder, sent before the real ones.
                call.arguments.clear()
            call.arguments.append(piece if isinstance(piece, str) else _encoded(piece))

    def finish(self) -> Reply:
        thought, text = self._content.parts()
        reply = self._draft(text, self._reasoning.text.strip() or thought)
        reason = self._reason
        if reason is None or reason in _BROKEN:
            raise unfinished_reply()
        if reason == "content_filter" or self._refusal:
            return replace(reply, finish="blocked", finish_detail=self._refusal or reason)
        if reason in _TRUNCATED:
            return replace(reply, finish="truncated", finish_detail=reason)
        if reason not in _ENDED:
            raise no_answer(reason)
        if not self._calls and reason in _CALLED:
            raise malformed("it announced a tool call, and held none")
        calls = self._closed_calls()
        return self._whole(reply, calls, self._message(text, calls))

    def _closed_calls(self) -> tuple[Call, ...]:
        calls: dict[str, Call] = {}
        for each in self._calls:
            args = parse_arguments("".join(each.arguments))
            if not each.name or args is None:
                raise malformed_call(each.name, "".join(each.arguments))
            # Nine letters or digits suit the strictest chat templates.
            id_ = each.id if each.id and each.id not in calls else os.urandom(5).hex()[:9]
            calls[id_] = Call(each.name, args, id_)
        return tuple(calls.values())

    def _message(self, text: str, calls: tuple[Call, ...]) -> str:
        """The message to replay. Servers that sign a call or send reasoning expect it back."""
        message = assistant_message(text, calls)
        for sent, received in zip(message.get("tool_calls", ()), self._calls, strict=True):
            if received.extra:
                sent["extra_content"] = received.extra
        return _encoded(message | self._reasoning.fields())


def _begins_another(call: _OpenCall, id_: str | None, function: _Function) -> bool:
    """Whether a delta starts a new call. Some servers reuse one index, and some send no id."""
    if not (function.name and call.name):
        return False
    if id_ and call.id:
        return id_ != call.id
    is_whole = bool(call.arguments) and parse_arguments("".join(call.arguments)) is not None
    return function.name != call.name or (is_whole and bool(function.arguments))


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
