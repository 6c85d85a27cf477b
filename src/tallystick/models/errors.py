"""Reading a server's errors: which are worth waiting out, and what to tell the user of the rest.

Servers have no error codes in common, so the text of the message is matched too.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

import msgspec

from tallystick.core.errors import ContextOverflow, ModelError, TransientError, UnusableReply
from tallystick.core.shortening import clip, clip_to_a_line

JSON_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""Every exception that decoding a server's JSON can raise."""

_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_error|credit.balance|(spend|usage)_limit_(exceeded|reached)"
    r"|your specified .{0,20}usage limits"
)
_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|max(imum)? (context|model|prompt) length"
    r"|exceeds? (the )?(available )?context|context size has been exceeded|prompt (is )?too long"
    r"|reduce the length of the messages|longer than the (model's )?context"
    r"|maximum (allowed )?input length"
    # Ollama drops the oldest messages to fit, and the model's template then finds no user message.
    r"|no user query found in messages"
)
_WINDOW = re.compile(
    r"""(?:"n_ctx":|(?:context|model|prompt|input) length (?:is |of |\()(?:only )?|tokens > """
    r"|\(tpm\): limit )(\d{3,9})"
)
_STALE_REASONING = re.compile(
    r"invalid_encrypted_content|thought.?signature|invalid .signature. in .thinking"
    r"|thinking.{0,60}cannot be modified|bound to a different conversation"
    r"|\breasoning(_content|_details)?\b.{0,80}(is unsupported|not permitted)"
)
_TOOLS_OFF = re.compile(r"--jinja|--enable-auto-tool-choice|not support tools|support tool use")
_UNPARSED_CALL = re.compile(
    r"tool_use_failed|(error parsing|failed to parse) (tool call|input)|output that does not match"
)
REFUSALS = {401: "invalid_api_key", 403: "permission_denied", 404: "model_not_found"}
"""Our code for each HTTP status that means the same at every service."""

_STATUS_BY_TYPE = {
    "rate_limit": 429,
    "invalid_": 400,
    "image_": 400,
    "context_length": 400,
    "authentication": 401,
    "permission": 403,
    "_policy": 403,
}


class Overflow(ContextOverflow):
    """`window` is the server's context size, if the error stated it."""

    def __init__(self, message: str, window: int | None) -> None:
        super().__init__(message)
        self.window = window


class StaleReasoning(ModelError):
    """The server rejected its own replayed reasoning, as it may once the history is shortened."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid_request", message)


def malformed(detail: str) -> UnusableReply:
    return UnusableReply(
        "malformed_reply",
        f"The model's reply was malformed ({clip(detail, 300)}).",
        hint="Your last reply was malformed and nothing in it was run. Call only the declared "
        "functions, with a valid JSON object as arguments, and write long content in pieces.",
        retries=2,
    )


def malformed_call(name: object, arguments: object) -> UnusableReply:
    return malformed(f"a call of {name or 'no tool'} has {arguments}")


def empty_reply() -> UnusableReply:
    hint = "Your last reply was empty. Call a tool, or give your answer."
    return UnusableReply("empty_reply", "The model's reply was empty.", hint=hint, retries=1)


def unfinished_reply() -> TransientError:
    return TransientError("broken_stream", "The model's reply ended before it was finished.")


def no_answer(reason: str) -> ModelError:
    return ModelError("model_error", f"The model stopped without an answer ({reason}).")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response's headers ask us to wait."""
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError):
        return max(
            0, parsedate_to_datetime(headers.get("Retry-After", "")).timestamp() - time.time()
        )
    return None


def read_error(status: int, body: bytes) -> ModelError:
    try:
        return classify(status, msgspec.json.decode(body))
    except JSON_ERRORS:
        # A gateway's page, most likely.
        return classify(status, body[:300].decode(errors="replace"))


def error_in_stream(fault: object) -> ModelError:
    """The HTTP status was 200, so a status is inferred from the error's own code or type."""
    fields = fault if isinstance(fault, dict) else {}
    code = str(fields.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return classify(int(code), fault)
    kind = f"{code} {fields.get('type')}"
    return classify(next((n for part, n in _STATUS_BY_TYPE.items() if part in kind), 500), fault)


def classify(status: int, fault: object) -> ModelError:
    text = msgspec.json.encode(fault).decode().lower()
    reason = clip_to_a_line(_message(fault), 600) or "no reason given"
    said = f"The model's server answered {status}: {reason.rstrip('.')}."
    if status == 402 or _NO_CREDIT.search(text):
        return ModelError("quota_exhausted", said)
    if status == 429:
        return TransientError("rate_limited", said)
    if status == 413 or _OVERFLOW.search(text):
        window = _WINDOW.search(text)
        return Overflow(said, int(window[1]) if window else None)
    if _TOOLS_OFF.search(text):
        return ModelError("invalid_request", f"Tool calling is off, or the model lacks it. {said}")
    if _UNPARSED_CALL.search(text):
        return malformed(reason)
    if status in (408, 409, 498, 499) or (status >= 500 and status != 501):
        return TransientError("model_unavailable", said)
    if status in REFUSALS or "model_not_found" in text:
        return ModelError(REFUSALS.get(status, "model_not_found"), said)
    if _STALE_REASONING.search(text):
        return StaleReasoning(said)
    return ModelError("invalid_request", said)


def _message(fault: object) -> str:
    if isinstance(fault, list) and len(fault) == 1:
        return _message(fault[0])
    if isinstance(fault, dict):
        for key in ("message", "error", "detail"):
            if fault.get(key):
                return ": ".join(filter(None, (_message(fault[key]), _cause(fault))))
    return fault if isinstance(fault, str) else msgspec.json.encode(fault).decode()


def _cause(fault: dict[str, object]) -> str:
    """OpenRouter only says "Provider returned error", and passes that error on as `raw`."""
    metadata = fault.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    with suppress(msgspec.DecodeError):
        raw = msgspec.json.decode(raw) if isinstance(raw, str) else raw
    return _message(raw) if raw else ""
