"""Reading Gemini's errors: which are worth waiting out, and what to tell the user of the rest."""

import re
from typing import Any

import msgspec

from tallystick.core.errors import ContextOverflow, ModelError, TransientError
from tallystick.core.messages import Json
from tallystick.models.errors import JSON_ERRORS, REFUSALS, StaleReasoning

_TRANSIENT = frozenset({408, 499, 500, 502, 503, 504, 529})


class Fault(msgspec.Struct):
    code: int = 500
    message: str = ""
    status: str = ""
    details: tuple[Json, ...] | None = None

    def values(self, key: str) -> list[Any]:
        return [detail[key] for detail in self.details or () if key in detail]


class _Body(msgspec.Struct):
    error: Fault


def bad_signature(detail: str) -> StaleReasoning:
    return StaleReasoning(f"Gemini refused a thought signature: {detail}")


def read_error(http_status: int, body: bytes) -> ModelError:
    try:
        parsed = msgspec.json.decode(body, type=_Body | tuple[_Body])
        fault = (parsed[0] if isinstance(parsed, tuple) else parsed).error
    except JSON_ERRORS:
        # A gateway's page, most likely.
        fault = Fault(message=" ".join(body[:300].decode(errors="replace").split()))
    return classify(http_status, fault)


def classify(http_status: int, fault: Fault) -> ModelError:
    text = fault.message.lower()
    said = f"Gemini answered {http_status}: {fault.message or fault.status or 'no reason given'}"
    if http_status == 402 or "credits are depleted" in text:
        return ModelError("quota_exhausted", said)
    if http_status == 429:
        return _over_quota(fault, said)
    if http_status in _TRANSIENT:
        return TransientError("model_unavailable", said)
    # Gemini answers 400 to a wrong key, and to a call from a country that it doesn't serve.
    if "API_KEY_INVALID" in fault.values("reason"):
        http_status = 401
    elif fault.status == "FAILED_PRECONDITION":
        http_status = 403
    if http_status in REFUSALS:
        return ModelError(REFUSALS[http_status], said)
    if "exceeds the maximum number of tokens" in text or "payload size exceeds" in text:
        return ContextOverflow(said)
    if re.search("thought.?signature", text):
        return bad_signature(fault.message)
    return ModelError("invalid_request", said)


def _over_quota(fault: Fault, said: str) -> ModelError:
    """A daily quota error looks like a per-minute one, and also suggests a short delay."""
    violations = msgspec.json.encode(fault.values("violations")).decode()
    quotas = re.findall(r'"quotaId":"([^"]*)"', violations)
    if re.search(r"limit: 0\b", fault.message):
        return ModelError("quota_exhausted", f"This key has no quota for the model. {said}")
    if any("PerDay" in quota for quota in quotas):
        return ModelError(
            "quota_exhausted",
            "This model's daily quota is spent. It resets at midnight Pacific time, and each "
            "other model has its own.",
        )
    delay = re.fullmatch(r"(\d+(?:\.\d+)?)s", "".join(map(str, fault.values("retryDelay")[:1])))
    message = f"Gemini's rate limit was reached ({', '.join(quotas) or fault.message})."
    return TransientError("rate_limited", message, retry_after=float(delay[1]) if delay else None)
