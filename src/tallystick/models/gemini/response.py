"""Gathering Gemini's streamed chunks into one reply, and judging how it ended."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.errors import ModelError, TransientError
from tallystick.core.messages import Call, Json, Reply, Usage
from tallystick.core.model import Notify, TextDelta
from tallystick.models.builder import Builder
from tallystick.models.errors import JSON_ERRORS, malformed, no_answer, unfinished_reply
from tallystick.models.gemini.errors import Fault, bad_signature, classify
from tallystick.models.wire import without_nulls

_MALFORMED = frozenset({"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE"})
_BLOCKED = frozenset(
    {
        "SAFETY",
        "RECITATION",
        "LANGUAGE",
        "BLOCKLIST",
        "PROHIBITED_CONTENT",
        "SPII",
        "ESCALATION",
        "PUP_LIMITED_DISABLED",
        "IMAGE_SAFETY",
        "IMAGE_PROHIBITED_CONTENT",
        "IMAGE_RECITATION",
    }
)


class _Content(Struct, frozen=True):
    parts: tuple[Json, ...] | None = None


class _Candidate(Struct, rename="camel"):
    content: _Content | None = None
    finish_reason: str | None = None
    finish_message: str | None = None
    continuation_token: str | None = None


class _Feedback(Struct, rename="camel"):
    block_reason: str | None = None


class _Usage(Struct, rename="camel"):
    prompt_token_count: int | None = None
    tool_use_prompt_token_count: int | None = None
    cached_content_token_count: int | None = None
    candidates_token_count: int | None = None
    thoughts_token_count: int | None = None


class _Chunk(Struct, rename="camel"):
    candidates: tuple[_Candidate, ...] | None = None
    prompt_feedback: _Feedback | None = None
    usage_metadata: _Usage | None = None
    model_version: str | None = None
    error: Fault | None = None


class _FunctionCall(Struct):
    name: str
    args: Json | None = None
    id: str | None = None


class _Part(Struct, rename="camel"):
    text: str = ""
    thought: bool = False
    function_call: _FunctionCall | None = None


_decoder: msgspec.json.Decoder[_Chunk | list[_Chunk]] = msgspec.json.Decoder(_Chunk | list[_Chunk])


class ReplyBuilder(Builder):
    """One reply, which may span several responses when Gemini asks for a continuation."""

    def __init__(self, notify: Notify, provider: str) -> None:
        super().__init__(notify, provider)
        self._parts: list[Json] = []
        self._text: list[str] = []
        self._thought: list[str] = []
        self._calls: list[Call] = []
        self._earlier_usage = Usage()
        self._block_reason: str | None = None
        self._ending = _Candidate()

    @property
    def continuation(self) -> str | None:
        ending = self._ending
        return ending.continuation_token if ending.finish_reason == "CONTINUATION" else None

    def begin_response(self) -> None:
        self._earlier_usage = self.usage
        self._ending = _Candidate()

    def add(self, data: bytes) -> None:
        if data == b"[DONE]":  # Gateways add this.
            return
        try:
            chunks = _decoder.decode(data)
            for chunk in chunks if isinstance(chunks, list) else [chunks]:
                self._add_chunk(chunk)
        except JSON_ERRORS as error:
            raise TransientError("broken_stream", f"Gemini's reply is garbled: {error}.") from error

    def _add_chunk(self, chunk: _Chunk) -> None:
        if chunk.error:
            raise classify(chunk.error.code, chunk.error)
        self._model = chunk.model_version or self._model
        if chunk.prompt_feedback:
            self._block_reason = chunk.prompt_feedback.block_reason or self._block_reason
        if (counts := chunk.usage_metadata) and counts != _Usage():
            # A chunk's token counts are running totals.
            self.usage = self._earlier_usage + Usage(
                (counts.prompt_token_count or 0) + (counts.tool_use_prompt_token_count or 0),
                (counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0),
                counts.cached_content_token_count or 0,
            )
        for candidate in (chunk.candidates or ())[:1]:
            for part in (candidate.content and candidate.content.parts) or ():
                self._add_part(part)
            if candidate.finish_reason:
                self._ending = candidate

    def _add_part(self, sent: Json) -> None:
        raw = without_nulls(sent)
        if not any(value for key, value in raw.items() if key != "thought"):
            return  # Replaying an empty, unsigned part is refused.
        part = msgspec.convert(raw, _Part)
        is_bare_signature = raw.keys() <= {"thought", "thoughtSignature"}
        self._parts.append({"text": "", **raw} if is_bare_signature else raw)
        if call := part.function_call:
            self._calls.append(Call(call.name, call.args or {}, call.id))
        elif part.thought:
            self._thought.append(part.text)
        elif part.text:
            self._text.append(part.text)
            self._notify(TextDelta(part.text))

    def finish(self) -> Reply:
        reason = self._ending.finish_reason
        detail = ": ".join(filter(None, (reason, self._ending.finish_message)))
        reply = replace(
            self._draft("".join(self._text), "".join(self._thought)),
            context_tokens=self.usage.input_tokens - self._earlier_usage.input_tokens,
        )
        if self._block_reason:
            return replace(reply, finish="blocked", finish_detail=f"prompt: {self._block_reason}")
        if reason in _BLOCKED:
            return replace(reply, finish="blocked", finish_detail=detail)
        if reason in ("MAX_TOKENS", "CONTINUATION"):
            return replace(reply, finish="truncated", finish_detail=detail)
        if reason == "STOP":
            return self._whole(reply, tuple(self._calls), msgspec.json.encode(self._parts).decode())
        raise _failure(reason, detail)


def _failure(reason: str | None, detail: str) -> ModelError:
    if reason is None:
        return unfinished_reply()
    if reason in _MALFORMED:
        return malformed(detail)
    return bad_signature(detail) if reason == "MISSING_THOUGHT_SIGNATURE" else no_answer(detail)
