"""One exchange with an OpenAI-compatible server, and the ways in which some services differ."""

from contextlib import suppress
from typing import ClassVar

import msgspec

from tallystick.core.errors import ModelError
from tallystick.core.messages import Json, Reply, Turn
from tallystick.core.model import Declaration, Notice, Notify, Request
from tallystick.models.openai import request as wire
from tallystick.models.openai.response import ReplyBuilder
from tallystick.models.remote import RemoteModel
from tallystick.models.services import OPENAI
from tallystick.models.text_calls import without_text_call
from tallystick.models.truncation import check_not_truncated, seems_truncated

_NO_USAGE = "no usage"
_REASONING_ON_EVERY_CALL = "reasoning on every call"


class _Loaded(msgspec.Struct):
    name: str
    context_length: int


class _Running(msgspec.Struct):
    models: list[_Loaded]


class OpenAIModel(RemoteModel[ReplyBuilder]):
    service = OPENAI
    builder_class = ReplyBuilder
    _path = "/chat/completions"
    _needs_reasoning: ClassVar[bool] = False
    _ollama_window: int | None = None
    _has_warned = False

    def _options(self) -> Json:
        return {} if _NO_USAGE in self._adaptations else {"stream_options": {"include_usage": True}}

    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        return wire.declare_tools(tools)

    def _encode_turn(self, turn: Turn) -> bytes:
        is_needed = self._needs_reasoning or _REASONING_ON_EVERY_CALL in self._adaptations
        return wire.encode_turn(turn, self.provider, needs_reasoning=is_needed)

    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        return wire.encode_request(request, self._model_id, self._options() | tools, turns)

    def _adaptation_for(self, error: ModelError) -> str | None:
        if "stream_options" in str(error):
            return _NO_USAGE
        return _REASONING_ON_EVERY_CALL if "reasoning_content" in str(error) else None

    async def _complete(self, request: Request, builder: ReplyBuilder, notify: Notify) -> Reply:
        await self._stream(self._body(request), builder)
        counted = builder.usage.input_tokens
        if builder.is_ollama and await self._learn_ollama_window(notify):
            check_not_truncated(request, counted, self._window, notify)
        elif not self._has_warned and seems_truncated(request, counted):
            self._has_warned = True
            notify(
                Notice(
                    f"The server read only {counted:,} tokens of a much longer request, so the "
                    "model may have missed part of it. Raise the server's context size, and set "
                    "TALLY_CONTEXT_TOKENS to match."
                )
            )
        return without_text_call(builder.finish(), request)

    async def _learn_ollama_window(self, notify: Notify) -> bool:
        """Ollama's window can't be set through this API, but its native API reports the size."""
        if self._ollama_window is None:
            self._ollama_window = 0
            with suppress(ModelError, ValueError):
                loaded = (await self._get("/../api/ps", _Running)).models
                names = (self._model_id, f"{self._model_id}:latest")
                self._ollama_window = next((m.context_length for m in loaded if m.name in names), 0)
            if 0 < self._ollama_window < self._window:
                self._window = self._ollama_window
                notify(
                    Notice(
                        f"Ollama holds {self._window:,} tokens, so a longer history is shortened. "
                        f"With -m ollama:{self._model_id}, Tallystick sets the size itself."
                    )
                )
        return bool(self._ollama_window)


class DeepSeekModel(OpenAIModel):
    _needs_reasoning = True


class OpenRouterModel(OpenAIModel):
    def _options(self) -> Json:
        """Claude caches a prompt only when it is asked to."""
        caching = {"cache_control": {"type": "ephemeral"}}
        return super()._options() | (caching if self._model_id.startswith("anthropic/") else {})
