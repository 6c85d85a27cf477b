"""Encoding a request for Gemini.

No sampling setting, thinking level or output cap is sent: each is refused or misused by some model.
"""

from msgspec.json import encode

from tallystick.core.messages import Call, FinishedCall, Json, Reply, Results, Turn, UserTurn
from tallystick.core.model import Request
from tallystick.models.wire import NO_REPLY, encode_items, join_request

PROVIDER = "gemini"

_NO_SIGNATURE = "skip_thought_signature_validator"
"""What Gemini takes in place of a thought signature, on a call that it didn't sign."""


def encode_request(request: Request, tools: Json, turns: list[bytes]) -> bytes:
    fields = {
        "systemInstruction": {"parts": [{"text": request.full_system}]},
        **tools,
        "generationConfig": {"thinkingConfig": {"includeThoughts": True}},
    }
    return join_request(fields, "contents", turns)


def continued(body: bytes, token: str) -> bytes:
    """The same request with a continuation token, to fetch the rest of the reply."""
    return b'{"continuationToken":%s,%s' % (encode(token), body[1:])


def encode_turn(turn: Turn, *, nests_media: bool) -> bytes:
    if isinstance(turn, UserTurn):
        return encode({"role": "user", "parts": [{"text": turn.text}]})
    if isinstance(turn, Results):
        return _encode_results(turn, nests_media)
    if turn.provider == PROVIDER:
        return b'{"role":"model","parts":%s}' % turn.raw.encode()
    return _encode_unsigned(turn)


def _encode_results(results: Results, nests_media: bool) -> bytes:
    """Gemini rejects other parts among function responses, so unnested media get their own turn."""
    responses, beside = [], []
    for done in results.finished:
        response = _response(done)
        media: list[Json] = [
            {"inlineData": {"mimeType": each.mime_type, "data": each.data}}
            for each in done.outcome.attachments
        ]
        if media and nests_media:
            response["parts"] = media
        elif media:
            beside += [
                {"text": f"From {done.call.name} {encode(done.call.args).decode()}:"},
                *media,
            ]
        responses.append({"functionResponse": response})
    return encode_items([{"role": "user", "parts": each} for each in (responses, beside) if each])


def _encode_unsigned(reply: Reply) -> bytes:
    calls = list(map(_call_part, reply.calls))
    if calls:
        calls[0]["thoughtSignature"] = _NO_SIGNATURE
    text = [{"text": reply.text or NO_REPLY}] if reply.text or not calls else []
    return encode({"role": "model", "parts": text + calls})


def _identity(call: Call) -> Json:
    return {"name": call.name, "id": call.provider_id} if call.provider_id else {"name": call.name}


def _call_part(call: Call) -> Json:
    return {"functionCall": _identity(call) | {"args": call.args}}


def _response(done: FinishedCall) -> Json:
    # Always a string: a `$ref` key anywhere in `response` is taken for a reference to a file.
    result = {"error" if done.outcome.is_error else "output": done.outcome.text}
    return _identity(done.call) | {"response": result}
