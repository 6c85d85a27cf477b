"""Encoding a request for Gemini.

No sampling setting, thinking level or output cap is sent: each is refused or misused by some model.
"""

from msgspec.json import encode

from tallystick.core.messages import Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.schema import portable_schema

PROVIDER = "gemini"

_NO_SIGNATURE = "skip_thought_signature_validator"
"""What Gemini takes in place of a thought signature, on a call that it didn't sign."""


def encode_tools(tools: tuple[Declaration, ...]) -> bytes:
    if not tools:
        return b""
    declarations = [
        {
            "name": tool.name,
            "description": tool.description,
            "parametersJsonSchema": portable_schema(tool.schema),
        }
        for tool in tools
    ]
    return b'"tools":%s,' % encode([{"functionDeclarations": declarations}])


def encode_request(request: Request, tools: bytes, continuation: str | None) -> bytes:
    """Joined in one pass, since copying the history is the only cost that grows with a run."""
    head = b'{"systemInstruction":%s,%s%s%s"contents":[' % (
        encode({"parts": [{"text": request.full_system}]}),
        tools,
        b'"generationConfig":{"thinkingConfig":{"includeThoughts":true}},',
        b'"continuationToken":%s,' % encode(continuation) if continuation else b"",
    )
    pieces = request.history.encoded(PROVIDER, _encode_turn).copy()
    pieces[0] = head + pieces[0]
    pieces[-1] += b"]}"
    return b",".join(pieces)


def forget_signatures(request: Request) -> None:
    """Replace the signatures so far, in this request and the run's later ones."""
    cache = request.history.encoded(PROVIDER, _encode_turn)
    for index, turn in enumerate(request.history.turns):
        if isinstance(turn, Reply):
            cache[index] = _encode_unsigned(turn)


def _encode_turn(turn: Turn) -> bytes:
    if isinstance(turn, UserTurn):
        return encode({"role": "user", "parts": [{"text": turn.text}]})
    if not isinstance(turn, Reply):
        # Any other part in this turn, even text, is refused.
        return encode({"role": "user", "parts": list(map(_response_part, turn.finished))})
    if turn.provider == PROVIDER:
        return b'{"role":"model","parts":%s}' % turn.raw.encode()
    return _encode_unsigned(turn)


def _encode_unsigned(reply: Reply) -> bytes:
    calls = list(map(_call_part, reply.calls))
    if calls:
        calls[0]["thoughtSignature"] = _NO_SIGNATURE
    text = [{"text": reply.text or "(no reply)"}] if reply.text or not calls else []
    return encode({"role": "model", "parts": text + calls})


def _identity(call: Call) -> Json:
    return {"name": call.name, "id": call.provider_id} if call.provider_id else {"name": call.name}


def _call_part(call: Call) -> Json:
    return {"functionCall": _identity(call) | {"args": call.args}}


def _response_part(done: FinishedCall) -> Json:
    outcome = done.outcome
    # Always a string: a `$ref` key anywhere in `response` is taken for a reference to a file.
    response = _identity(done.call)
    response["response"] = {"error" if outcome.is_error else "output": outcome.text}
    if outcome.attachments:
        response["parts"] = [
            {"inlineData": {"mimeType": each.mime_type, "data": each.data}}
            for each in outcome.attachments
        ]
    return {"functionResponse": response}
