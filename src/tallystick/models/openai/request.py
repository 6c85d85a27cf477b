"""Encoding a chat completions request. No sampling setting or output cap is sent."""

from collections.abc import Sequence
from functools import partial

from msgspec.json import encode

from tallystick.core.messages import Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.schema import portable_schema

_UNSEEN = "\n[The attachment is left out: this model can't see images or PDFs.]"


def encode_tools(tools: tuple[Declaration, ...]) -> bytes:
    functions = [
        {"name": t.name, "description": t.description, "parameters": portable_schema(t.schema)}
        for t in tools
    ]
    declared = [{"type": "function", "function": function} for function in functions]
    return b'"tools":%s,' % encode(declared) if tools else b""


def provider_of(model_id: str) -> str:
    """What one model adds to its messages means nothing to another, and may be refused."""
    return f"openai:{model_id}"


def encode_request(request: Request, model_id: str, tools: bytes, *, ask_usage: bool) -> bytes:
    head = b'{"model":%s,"stream":true,%s%s"messages":[%s' % (
        encode(model_id),
        b'"stream_options":{"include_usage":true},' if ask_usage else b"",
        tools,
        # Many chat templates refuse a second system message.
        encode({"role": "system", "content": request.full_system}),
    )
    provider = provider_of(model_id)
    pieces = [head, *request.history.encoded(provider, partial(_encode_turn, provider))]
    pieces[-1] += b"]}"
    return b",".join(pieces)


def assistant_message(text: str, calls: Sequence[Call]) -> Json:
    """Arguments are encoded afresh: llama.cpp refuses a history that holds any but valid JSON."""
    if not calls:
        return {"role": "assistant", "content": text or "(no reply)"}
    tool_calls = [
        {
            "id": call.provider_id or call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": encode(call.args).decode()},
        }
        for call in calls
    ]
    return {"role": "assistant", "content": text or None, "tool_calls": tool_calls}


def _encode_turn(provider: str, turn: Turn) -> bytes:
    if isinstance(turn, UserTurn):
        return encode({"role": "user", "content": turn.text})
    if not isinstance(turn, Reply):
        return b",".join(map(_encode_result, turn.finished))
    if turn.provider == provider:
        return turn.raw.encode()
    return encode(assistant_message(turn.text, turn.calls))


def _encode_result(done: FinishedCall) -> bytes:
    call, outcome = done.call, done.outcome
    text = outcome.text + _UNSEEN if outcome.attachments else outcome.text
    return encode({"role": "tool", "tool_call_id": call.provider_id or call.id, "content": text})
