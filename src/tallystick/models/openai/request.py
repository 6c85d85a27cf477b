"""Encoding a chat completions request. No sampling setting or output cap is sent."""

from collections.abc import Sequence

from msgspec.json import decode, encode

from tallystick.core.messages import Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.wire import NO_REPLY, declare_tool, encode_items, join_request, text_only


def declare_tools(tools: tuple[Declaration, ...]) -> list[Json]:
    return [{"type": "function", "function": declare_tool(tool, "parameters")} for tool in tools]


def call_id(call: Call) -> str:
    return call.provider_id or call.id


def encode_request(request: Request, model_id: str, options: Json, turns: list[bytes]) -> bytes:
    # Many chat templates refuse a second system message.
    system = encode({"role": "system", "content": request.full_system})
    return join_request({"model": model_id, "stream": True} | options, "messages", [system, *turns])


def assistant_message(text: str, calls: Sequence[Call]) -> Json:
    """Arguments are encoded afresh: llama.cpp refuses a history that holds invalid JSON."""
    if not calls:
        return {"role": "assistant", "content": text or NO_REPLY}
    tool_calls = [
        {
            "id": call_id(call),
            "type": "function",
            "function": {"name": call.name, "arguments": encode(call.args).decode()},
        }
        for call in calls
    ]
    return {"role": "assistant", "content": text or None, "tool_calls": tool_calls}


def encode_turn(turn: Turn, provider: str, *, needs_reasoning: bool) -> bytes:
    """`needs_reasoning` is for DeepSeek, which wants reasoning with every call, whoever made it."""
    if isinstance(turn, UserTurn):
        return encode({"role": "user", "content": turn.text})
    if not isinstance(turn, Reply):
        return encode_items(list(map(_result, turn.finished)))
    is_own = turn.provider == provider
    message = decode(turn.raw) if is_own else assistant_message(turn.text, turn.calls)
    return encode({"reasoning_content": ""} | message if needs_reasoning else message)


def _result(done: FinishedCall) -> Json:
    return {"role": "tool", "tool_call_id": call_id(done.call), "content": text_only(done.outcome)}
