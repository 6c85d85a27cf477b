"""Gathering the Responses API's events into one reply, and judging how it ended."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, TextDelta
from tallystick.models.builder import Builder
from tallystick.models.errors import error_in_stream, malformed_call, unfinished_reply
from tallystick.models.wire import CacheCounts, decode_event, parse_arguments, without_nulls

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_details: CacheCounts | None = None

    def as_usage(self) -> Usage:
        cache = self.input_tokens_details or CacheCounts()
        read, written = cache.cached_tokens or 0, cache.cache_write_tokens or 0
        return Usage(self.input_tokens, self.output_tokens, read, cache_write_tokens=written)


class _Incomplete(Struct):
    reason: str | None = None


class _Response(Struct):
    model: str = ""
    output: list[Json] | None = None
    usage: _Usage | None = None
    incomplete_details: _Incomplete | None = None
    error: Any = None


class _Event(Struct):
    type: str = ""
    delta: Any = None
    item: Json | None = None
    response: _Response | None = None
    error: Any = None


class _Part(Struct):
    text: str = ""
    refusal: str = ""


class _Item(Struct):
    type: str
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None
    name: str = ""
    arguments: str = ""
    call_id: str = ""


_decoder = msgspec.json.Decoder(_Event)
_items_decoder = msgspec.json.Decoder(list[_Item])


class ReplyBuilder(Builder):
    def __init__(self, notify: Notify, provider: str) -> None:
        super().__init__(notify, provider)
        self._items: list[Json] = []
        self._ending: _Response | None = None

    def add(self, data: bytes) -> None:
        if data == b"[DONE]":  # Gateways add this.
            return
        event = decode_event(_decoder, data)
        if event.type == "error" or event.error:
            raise error_in_stream(event.error or msgspec.json.decode(data))
        if event.type == "response.output_text.delta":
            self._notify(TextDelta(str(event.delta)))
        elif event.type == "response.output_item.done" and event.item:
            self._items.append(event.item)
        elif event.type in _ENDINGS and (response := event.response):
            if response.usage:
                self.usage = response.usage.as_usage()
            if event.type == "response.failed":
                raise error_in_stream(response.error or "the response failed")
            self._ending = response
            self._model = response.model

    def finish(self) -> Reply:
        if self._ending is None:
            raise unfinished_reply()
        sent = self._items or self._ending.output or []
        raw = msgspec.json.encode(list(map(without_nulls, sent)))
        items = decode_event(_items_decoder, raw)
        messages = [item.content or [] for item in items if item.type == "message"]
        thoughts = [item for item in items if item.type == "reasoning"]
        reply = self._draft(
            text="\n\n".join(filter(None, ("".join(p.text for p in each) for each in messages))),
            thought="\n\n".join(p.text for item in thoughts for p in item.summary or ()),
        )
        refusal = "".join(part.refusal for each in messages for part in each)
        reason = (self._ending.incomplete_details or _Incomplete()).reason
        if refusal or reason == "content_filter":
            return replace(reply, finish="blocked", finish_detail=refusal or "content_filter")
        if reason:
            return replace(reply, finish="truncated", finish_detail=reason)
        calls = tuple(_call(item) for item in items if item.type == "function_call")
        reply = self._whole(reply, calls, raw.decode())
        # Replaying reasoning that has no content needs OpenAI's store, and we send `store: false`.
        can_replay = all(item.encrypted_content or item.content for item in thoughts)
        return reply if can_replay else replace(reply, provider="", raw="")


def _call(item: _Item) -> Call:
    args = parse_arguments(item.arguments)
    if not (item.name and item.call_id) or args is None:
        raise malformed_call(item.name, item.arguments)
    return Call(item.name, args, item.call_id)
