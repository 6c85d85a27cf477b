"""Gathering Anthropic's events into one reply, and judging how it ended."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, Retrying, TextDelta
from tallystick.models.builder import Builder
from tallystick.models.errors import (
    Overflow,
    error_in_stream,
    malformed_call,
    no_answer,
    unfinished_reply,
)
from tallystick.models.wire import decode_event, parse_arguments, without_nulls

_ENDED = frozenset({"end_turn", "stop_sequence", "tool_use"})
_STREAMED_FIELDS = ("text", "thinking", "signature", "partial_json")


class _Usage(Struct):
    """`input_tokens` excludes the tokens that were read from the cache or written to it."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None

    def as_usage(self) -> Usage:
        read, written = self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0
        sent = (self.input_tokens or 0) + read + written
        return Usage(sent, self.output_tokens or 0, read, cache_write_tokens=written)


class _Message(Struct):
    model: str = ""
    usage: _Usage | None = None


class _StopDetails(Struct):
    explanation: str | None = None


class _Delta(Struct):
    text: str = ""
    thinking: str = ""
    signature: str = ""
    partial_json: str = ""
    stop_reason: str | None = None
    stop_details: _StopDetails | None = None


class _Event(Struct):
    type: str = ""
    index: int = 0
    message: _Message | None = None
    content_block: Json | None = None
    delta: _Delta | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class _Block:
    start: Json
    pieces: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def whole(self) -> Json:
        rest = {key: f"{self.start.get(key) or ''}{''.join(p)}" for key, p in self.pieces.items()}
        return without_nulls(self.start | rest)


_decoder = msgspec.json.Decoder(_Event)


class ReplyBuilder(Builder):
    def __init__(self, notify: Notify, provider: str) -> None:
        super().__init__(notify, provider)
        self._blocks: dict[int, _Block] = {}
        self._counts = _Usage()
        self._ending = _Delta()

    def add(self, data: bytes) -> None:
        if data == b"[DONE]":  # Gateways add this.
            return
        event = decode_event(_decoder, data)
        if event.error:
            raise error_in_stream(event.error)
        if event.message:
            self._model = event.message.model
        if counts := event.message.usage if event.message else event.usage:
            self._counts = replace(self._counts, **without_nulls(asdict(counts)))
            self.usage = self._counts.as_usage()
        if event.content_block is not None:
            self._blocks[event.index] = _Block(event.content_block)
        elif event.type == "message_delta" and event.delta:
            self._ending = event.delta
        elif event.delta and event.index in self._blocks:
            for key in _STREAMED_FIELDS:
                if piece := getattr(event.delta, key):
                    self._blocks[event.index].pieces[key].append(piece)
            if event.delta.text:
                self._notify(TextDelta(event.delta.text))

    def finish(self) -> Reply:
        blocks = [block.whole() for block in self._blocks.values()]
        reply = self._draft(
            text="".join(str(block.get("text", "")) for block in blocks),
            thought="\n\n".join(str(b["thinking"]) for b in blocks if b.get("thinking")),
        )
        match reason := self._ending.stop_reason:
            case None:
                raise unfinished_reply()
            case "refusal":
                why = (self._ending.stop_details or _StopDetails()).explanation
                return replace(reply, finish="blocked", finish_detail=why or reason)
            case "max_tokens":
                return replace(reply, finish="truncated", finish_detail=reason)
            case "model_context_window_exceeded":
                window = self.usage.input_tokens + self.usage.output_tokens
                message = "The reply ran past the end of the model's context."
                self._notify(Retrying(message, 1, 0.0))
                raise Overflow(message, window)
            case _ if reason not in _ENDED:
                raise no_answer(reason)
        calls = tuple(_call(block) for block in blocks if block.get("type") == "tool_use")
        raw = msgspec.json.encode(list(filter(None, map(_to_replay, blocks)))).decode()
        return self._whole(reply, calls, raw)


def _call(block: Json) -> Call:
    streamed = block.get("partial_json")
    args = parse_arguments(streamed) if streamed else block.get("input", {})
    if not (block.get("name") and isinstance(args, dict)):
        raise malformed_call(block.get("name"), streamed)
    return Call(str(block["name"]), args, str(block.get("id", "")))


def _to_replay(block: Json) -> Json | None:
    """Drops blank text, which the API rejects. A call is a placeholder, filled from `calls`."""
    if block.get("type") == "tool_use":
        return {"type": "tool_use"}
    is_blank = block.get("type", "text") == "text" and not str(block.get("text", "")).strip()
    return None if is_blank else block
