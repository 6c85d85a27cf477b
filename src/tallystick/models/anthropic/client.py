"""Encoding a request for Anthropic. No sampling or thinking setting is sent."""

import re

from msgspec.json import decode, encode

from tallystick.core.errors import ModelError
from tallystick.core.messages import Attachment, Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.anthropic.response import ReplyBuilder
from tallystick.models.remote import RemoteModel
from tallystick.models.services import ANTHROPIC
from tallystick.models.wire import NO_REPLY, declare_tool, join_request

_CACHED = {"cache_control": {"type": "ephemeral"}}
_OUTPUT_LIMIT = re.compile(r"max_tokens: \d+ > (\d{1,9})")
_NO_CACHE_AT_THE_END = "no cache at the end"


class AnthropicModel(RemoteModel[ReplyBuilder]):
    service = ANTHROPIC
    builder_class = ReplyBuilder
    sees = True
    assumed_window = 200_000
    models_path = "/v1/models"
    _path = "/v1/messages"
    # The API needs a cap, and thinking counts towards it.
    _max_tokens = 32_000

    def _headers(self, api_key: str | None) -> dict[str, str]:
        return {"x-api-key": api_key or "", "anthropic-version": "2023-06-01"}

    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        return [declare_tool(tool, "input_schema") for tool in tools]

    def _encode_turn(self, turn: Turn) -> bytes:
        if isinstance(turn, UserTurn):
            return encode({"role": "user", "content": turn.text})
        if not isinstance(turn, Reply):
            return encode({"role": "user", "content": list(map(_result, turn.finished))})
        if turn.provider != self.provider:
            text = [_text(turn.text)] if turn.text.strip() else []
            blocks = text + list(map(_call, turn.calls)) or [_text(NO_REPLY)]
        else:
            calls = map(_call, turn.calls)
            blocks = [next(calls) if b["type"] == "tool_use" else b for b in decode(turn.raw)]
        return encode({"role": "assistant", "content": blocks})

    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        """Sets two cache breakpoints: after the shared system prompt, and after the history."""
        system = [_text(request.system) | _CACHED] if request.system else []
        system += [_text(request.instructions)] if request.instructions else []
        options = {"model": self._model_id, "stream": True, "max_tokens": self._max_tokens}
        options |= {"system": system} if system else {}
        options |= {} if _NO_CACHE_AT_THE_END in self._adaptations else _CACHED
        # The hint is a user turn: a new system prompt invalidates the cache and thinking blocks.
        hint = [encode({"role": "user", "content": request.hint})] if request.hint else []
        return join_request(options | tools, "messages", turns + hint)

    def _adaptation_for(self, error: ModelError) -> str | None:
        if most := _OUTPUT_LIMIT.search(str(error)):
            self._max_tokens = int(most[1])
            return f"at most {most[1]} tokens"
        return _NO_CACHE_AT_THE_END if "cache_control" in str(error) else None


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _call_id(call: Call) -> str:
    """Another provider's ids may repeat, or have characters that are refused here."""
    given = call.provider_id or ""
    return given if given.startswith("toolu_") or not call.id else call.id


def _call(call: Call) -> Json:
    return {"type": "tool_use", "id": _call_id(call), "name": call.name, "input": call.args}


def _result(done: FinishedCall) -> Json:
    outcome = done.outcome
    result: Json = {"type": "tool_result", "tool_use_id": _call_id(done.call)}
    text = [_text(outcome.text)] if outcome.text.strip() else []
    if content := text + list(map(_media, outcome.attachments)):
        result["content"] = content
    return result | {"is_error": True} if outcome.is_error and content else result


def _media(attachment: Attachment) -> Json:
    kind = "image" if attachment.mime_type.startswith("image/") else "document"
    source = {"type": "base64", "media_type": attachment.mime_type, "data": attachment.data}
    return {"type": kind, "source": source}
