"""Reading a server's errors: which are worth waiting out, and what to tell the user of the rest.

The servers share no codes, so their words have to be read too.
"""

import re

import msgspec

from tallystick.core.errors import ContextOverflow, ModelError, TransientError, UnusableReply
from tallystick.core.shortening import clip

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (context|model) length"
    r"|exceeds? the (available )?context|context size has been exceeded|prompt is too long"
)
_WINDOW = re.compile(r'"n_ctx":(\d{1,9})|maximum (?:context|model) length (?:is|of) (\d{1,9})')
_TOOLS_OFF = re.compile(r"--jinja|--enable-auto-tool-choice|not support tools")
_UNPARSED_CALL = re.compile(
    r"tool_use_failed|(error parsing|failed to parse) (tool call|input)|output that does not match"
)


class Overflow(ContextOverflow):
    """`window` is the server's context size, if it said."""

    def __init__(self, message: str, window: int | None) -> None:
        super().__init__(message)
        self.window = window


def malformed(detail: str) -> UnusableReply:
    return UnusableReply(
        "malformed_reply",
        f"The model's reply was malformed ({clip(detail, 300)}).",
        hint="Your last reply was malformed and nothing in it was run. Call only the declared "
        "functions, with a valid JSON object as arguments, and write long content in pieces.",
        retries=2,
    )


def read_error(status: int, body: bytes, retry_after: str = "") -> ModelError:
    try:
        return classify(status, msgspec.json.decode(body), retry_after)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # A gateway's page, most likely.
        return classify(status, body[:300].decode(errors="replace"), retry_after)


def error_in_stream(fault: object) -> ModelError:
    """The HTTP status was 200, so the fault's own code stands for it."""
    fields = fault if isinstance(fault, dict) else {}
    code = str(fields.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return classify(int(code), fault)
    return classify(400 if fields.get("type") == "invalid_request_error" else 500, fault)


def classify(status: int, fault: object, retry_after: str = "") -> ModelError:
    text = msgspec.json.encode(fault).decode().lower()
    reason = clip(" ".join(_message(fault).split()), 600) or "no reason given"
    said = f"The model's server answered {status}: {reason.rstrip('.')}."
    wait = float(retry_after) if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after) else None
    if status == 402 or "insufficient_quota" in text:
        return ModelError("quota_exhausted", said)
    if status == 429:
        return TransientError("rate_limited", said, retry_after=wait)
    if status == 413 or _OVERFLOW.search(text):
        window = _WINDOW.search(text)
        return Overflow(said, int(window[1] or window[2]) if window else None)
    if _TOOLS_OFF.search(text):
        return ModelError("invalid_request", f"Tool calling is off, or the model lacks it. {said}")
    if _UNPARSED_CALL.search(text):
        return malformed(reason)
    if status in (408, 409, 499) or (status >= 500 and status != 501):
        return TransientError("model_unavailable", said, retry_after=wait)
    if status == 401:
        return ModelError("invalid_api_key", f"{said} Check OPENAI_API_KEY.")
    if status == 403:
        return ModelError("permission_denied", said)
    if status == 404 or "model_not_found" in text:
        return ModelError("model_not_found", said)
    if status < 400 or status == 405:
        return ModelError("invalid_request", f"{said} Check OPENAI_BASE_URL.")
    return ModelError("invalid_request", said)


def _message(fault: object) -> str:
    if isinstance(fault, list) and len(fault) == 1:
        return _message(fault[0])
    if isinstance(fault, dict):
        for key in ("message", "error", "detail"):
            if fault.get(key):
                return _message(fault[key])
    return fault if isinstance(fault, str) else msgspec.json.encode(fault).decode()
