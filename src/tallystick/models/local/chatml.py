"""Turning messages into ChatML tokens, so that a message's text can't inject a turn marker."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tallystick.core.errors import ModelError
from tallystick.models.local.engine import Engine

_MAX_CACHED_TEXTS = 512
# A model that can think at length was trained to open a direct reply with this.
_NO_THINKING = "<think>\n\n</think>\n"
# Some models list the markers as ordinary added tokens, which llama.cpp finds even in plain text.
_INSIDE_A_MARKER = re.compile(r"(?<=<)(?=\|im_)")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(slots=True)
class ChatML:
    """`opening` is what a prompt starts with: a BOS token, for the models that want one."""

    engine: Engine
    opening: list[int]
    _start: list[int]
    _end: list[int]
    _thinks: bool
    _token_cache: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    async def of(cls, engine: Engine) -> "ChatML":
        start = await _tokenize(engine, "<|im_start|>", parse_special=True)
        if len(start) != 1:
            raise ModelError(
                "model_unavailable",
                f"{engine.model} is not a ChatML model: it has no <|im_start|> token. Serve it "
                "with llama.cpp or Ollama, and use -m openai:NAME.",
            )
        end = await _tokenize(engine, "<|im_end|>\n", parse_special=True)
        thinks = len(await _tokenize(engine, "<think>")) == 1
        return cls(engine, await _tokenize(engine, "", add_special=True), start, end, thinks)

    async def turns(self, messages: Iterable[Message]) -> list[int]:
        tokens: list[int] = []
        for message in messages:
            tokens += await self.unfinished(message) + self._end
        return tokens

    async def unfinished(self, message: Message) -> list[int]:
        thinking = _NO_THINKING if message.role == "assistant" and self._thinks else ""
        text = f"{message.role}\n{thinking}{message.text}"
        tokens = self._token_cache.pop(text, None) or [
            token
            for piece in _INSIDE_A_MARKER.split(text)
            for token in await _tokenize(self.engine, piece)
        ]
        self._token_cache[text] = tokens
        if len(self._token_cache) > _MAX_CACHED_TEXTS:
            del self._token_cache[next(iter(self._token_cache))]
        return self._start + tokens


async def _tokenize(engine: Engine, text: str, **options: bool) -> list[int]:
    body = {"content": text.encode(errors="replace").decode(), "parse_special": False, **options}
    tokens: list[int] = (await engine.ask("/tokenize", body))["tokens"]
    return tokens
