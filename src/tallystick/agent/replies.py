"""Getting the model's next reply, with its calls numbered and keys hidden, also in its stream."""

import re

from msgspec import json
from msgspec.structs import replace

from tallystick.agent.prompt import build_request
from tallystick.agent.run import Run
from tallystick.core.messages import Json, Reply
from tallystick.core.model import Live, Notice, Retrying, TextDelta
from tallystick.core.redaction import Redactor

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


async def next_reply(run: Run) -> Reply:
    redact, held = run.redact, ""

    def notify(live: Live) -> None:
        nonlocal held
        if isinstance(live, TextDelta):
            text, held = redact.split(held + live.text)
            if text:
                run.notify(TextDelta(text))
        elif isinstance(live, Retrying | Notice):
            held = "" if isinstance(live, Retrying) else held
            run.notify(replace(live, message=redact(live.message)))

    reply = await run.model.reply(build_request(run), notify)
    if held:
        run.notify(TextDelta(held))
    first = len(run.state.earlier) + len(run.state.finished) + 1
    calls = tuple(
        replace(call, name=redact(call.name), args=without_keys(call.args, redact), id=f"call_{n}")
        for n, call in enumerate(reply.calls, first)
    )
    safe = replace(reply, text=redact(reply.text), thought=redact(reply.thought), calls=calls)
    # Redaction invalidates the provider's signature, so the reply is replayed as another model's.
    if safe.text != reply.text or redact(reply.raw) != reply.raw:
        return replace(safe, provider="", raw="")
    return safe


def without_keys(args: Json, redact: Redactor) -> Json:
    """Hide keys only within strings, since a key that is all digits could also match a number."""
    text = json.encode(args).decode()
    if redact(text) == text:
        return args
    return json.decode(_STRING.sub(lambda found: redact(found[0]), text), type=Json)
