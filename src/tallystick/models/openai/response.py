"""Gathering a server's streamed chunks into one reply, and judging how it ended."""

import os
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.errors import ModelError, TransientError, UnusableReply
from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, TextDelta
from tallystick.models.openai.errors import error_in_stream, malformed
from tallystick.models.openai.request import assistant_message
from tallystick.models.openai.thinking import Content

_CALLED = frozenset({"tool_calls", "function_call"})
_ENDED = _CALLED | {"stop", "stop_sequence", "eos", "eos_token", "end_turn"}
_BROKEN = frozenset({"error", "abort"})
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
    refusal: str | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(Struct):
    """A server that ignores the request to stream gives `message`."""

    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Cached(Struct):
    cached_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _Cached | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    error: Any = None
    object: Any = None


@dataclass
class _OpenCall:
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json | None = None


_decoder = msgspec.json.Decoder(_Chunk)


class ReplyBuilder:
    def __init__(self, notify: Notify) -> None:
        self.usage = Usage()
        self._notify = notify
        self._content = Content()
        self._reasoning: list[str] = []
        self._replays_reasoning = False
        self._refusal = ""
        self._calls: list[_OpenCall] = []
        self._at_index: dict[int | None, _OpenCall] = {}
        self._model = ""
        self._reason: str | None = None

    def add(self, data: bytes) -> None:
        if data.strip() == b"[DONE]":
            self._reason = self._reason or "stop"
            return
        if data.startswith(b"error:"):  # Older llama.cpp.
            data = b'{"error":%s}' % data.removeprefix(b"error:")
        try:
            chunk = _decoder.decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            start = data[:80].decode(errors="replace")
            message = f"The server's reply is not a chat completion ({error}): {start!r}"
            raise TransientError("broken_stream", message) from error
        self._model = chunk.model or self._model
        if counts := chunk.usage:
            sent = counts.prompt_tokens or 0
            # Some servers count reasoning in the total alone.
            received = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - sent)
            cached = (counts.prompt_tokens_details or _Cached()).cached_tokens or 0
            self.usage = Usage(sent, received, cached)
        # Older vLLM sends an error's fields as the chunk.
        if chunk.error or chunk.object == "error":
            raise error_in_stream(chunk.error or msgspec.json.decode(data))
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
        if reasoning := delta.reasoning_content or delta.reasoning:
            self._reasoning.append(reasoning)
            self._replays_reasoning = bool(delta.reasoning_content)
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
            if call.arguments == ["{}"]:  # A gateway's stand-in for those still to come.
                call.arguments.clear()
            call.arguments.append(piece if isinstance(piece, str) else _encoded(piece))

    def finish(self, provider: str) -> Reply:
        thought, text = self._content.parts()
        reply = Reply(
            text=text,
            thought="".join(self._reasoning).strip() or thought,
            usage=self.usage,
            context_tokens=self.usage.input_tokens,
            model=self._model,
        )
        reason = self._reason
        if reason is None or reason in _BROKEN:
            raise TransientError("broken_stream", "The model's reply ended before it was finished.")
        if reason == "content_filter" or self._refusal:
            return replace(reply, finish="blocked", finish_detail=self._refusal or reason)
        if reason in _TRUNCATED:
            return replace(reply, finish="truncated", finish_detail=reason)
        if reason not in _ENDED:
            raise ModelError("model_error", f"The model stopped without an answer ({reason}).")
        if not self._calls and reason in _CALLED:
            raise malformed("it announced a tool call, and held none")
        if not (self._calls or text.strip()):
            hint = "Your last reply was empty. Call a tool, or give your answer."
            raise UnusableReply("empty_reply", "The model's reply was empty.", hint=hint, retries=1)
        calls = self._closed_calls()
        return replace(reply, calls=calls, provider=provider, raw=self._message(text, calls))

    def _closed_calls(self) -> tuple[Call, ...]:
        calls: dict[str, Call] = {}
        for each in self._calls:
            args = _arguments(each)
            if not each.name or args is None:
                raise malformed(f"a call of {each.name or 'no tool'} has {''.join(each.arguments)}")
            # Nine letters or digits suit the strictest chat templates.
            id_ = each.id if each.id and each.id not in calls else os.urandom(5).hex()[:9]
            calls[id_] = Call(each.name, args, id_)
        return tuple(calls.values())

    def _message(self, text: str, calls: tuple[Call, ...]) -> str:
        """Servers that sign a call, or send `reasoning_content` with it, want the same back."""
        message = assistant_message(text, calls)
        for sent, received in zip(message.get("tool_calls", ()), self._calls, strict=True):
            if received.extra:
                sent["extra_content"] = received.extra
        if calls and self._replays_reasoning:
            message["reasoning_content"] = "".join(self._reasoning)
        return _encoded(message)


def _begins_another(call: _OpenCall, id_: str | None, function: _Function) -> bool:
    """Some servers give every call the same index, and some no id either."""
    if not (function.name and call.name):
        return False
    if id_ and call.id:
        return id_ != call.id
    is_whole = bool(call.arguments) and _arguments(call) is not None
    return function.name != call.name or (is_whole and bool(function.arguments))


def _arguments(call: _OpenCall) -> Json | None:
    try:
        value = msgspec.json.decode("".join(call.arguments).strip() or "{}")
        if isinstance(value, str):  # It was encoded twice.
            value = msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError):
        return None
    return {} if value is None else value if isinstance(value, dict) else None


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
