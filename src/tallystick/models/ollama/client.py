"""One exchange with Ollama, in a context of a known size."""

from collections.abc import AsyncIterable, AsyncIterator

import msgspec
from msgspec.json import encode

from tallystick.core.errors import ModelError
from tallystick.core.messages import Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Notify, Request
from tallystick.models.ollama.response import ReplyBuilder
from tallystick.models.openai.request import call_id, declare_tools, encode_request
from tallystick.models.remote import RemoteModel
from tallystick.models.services import OLLAMA
from tallystick.models.sse import read_lines
from tallystick.models.text_calls import without_text_call
from tallystick.models.truncation import check_not_truncated
from tallystick.models.wire import NO_REPLY, encode_items, text_only


class _ShowResponse(msgspec.Struct):
    model_info: Json | None = None


class OllamaModel(RemoteModel[ReplyBuilder]):
    service = OLLAMA
    # Ollama allocates the whole window at once, so we don't ask for a model's full window.
    assumed_window = 32_768
    # Nothing is streamed while it loads the model and reads the request, often on a CPU.
    default_silence_seconds = 600
    models_path = "/v1/models"
    _path = "/api/chat"
    _has_checked_window = False

    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        return declare_tools(tools)

    def _encode_turn(self, turn: Turn) -> bytes:
        if isinstance(turn, UserTurn):
            return encode({"role": "user", "content": turn.text})
        if not isinstance(turn, Reply):
            return encode_items(list(map(_result, turn.finished)))
        message: Json = {"role": "assistant", "content": turn.text}
        if turn.calls:
            message["tool_calls"] = list(map(_call, turn.calls))
        elif not turn.text:
            message["content"] = NO_REPLY
        if turn.thought and turn.provider == self.provider:
            message["thinking"] = turn.thought
        return encode(message)

    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        """Unless told not to, Ollama drops what doesn't fit, before and during its reply."""
        options = {"options": {"num_ctx": self._window}, "truncate": False, "shift": False}
        return encode_request(request, self._model_id, options | tools, turns)

    def _builder(self, notify: Notify) -> ReplyBuilder:
        return ReplyBuilder(notify, self.provider, is_free=not self._is_hosted)

    def _read_stream(self, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        return read_lines(chunks)

    @property
    def _is_hosted(self) -> bool:
        return self._model_id.endswith("cloud") or "//ollama.com" in self._endpoint.base_url

    async def _complete(self, request: Request, builder: ReplyBuilder, notify: Notify) -> Reply:
        if not self._has_checked_window:
            self._window = min(self._window, await self._trained_window() or self._window)
            self._has_checked_window = True
        await self._stream(self._body(request), builder)
        # Older versions ignore `"truncate": false`.
        check_not_truncated(request, builder.usage.input_tokens, self._window, notify)
        return without_text_call(builder.finish(), request)

    async def _trained_window(self) -> int | None:
        """Ollama silently caps the window at the one that the model was trained with."""
        try:
            shown = await self._get("/api/show", _ShowResponse, encode({"model": self._model_id}))
        except ValueError:
            return None
        info = shown.model_info or {}
        size = info.get(f"{info.get('general.architecture')}.context_length")
        return size if isinstance(size, int) else None

    async def _advice(self, error: ModelError) -> str:
        if error.code == "connection_failed":
            return "Is Ollama running, at OLLAMA_HOST?"
        pull = f"Run `ollama pull {self._model_id}`. " * (error.code == "model_not_found")
        return pull + await super()._advice(error)


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.args}
    return {"id": call_id(call), "function": function}


def _result(done: FinishedCall) -> Json:
    return {
        "role": "tool",
        "tool_name": done.call.name,
        "tool_call_id": call_id(done.call),
        "content": text_only(done.outcome),
    }
