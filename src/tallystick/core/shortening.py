"""Measuring and shortening turns, for a history that must fit a model's context."""

from collections.abc import Callable

from msgspec.structs import replace

from tallystick.core.messages import FinishedCall, Outcome, Reply, Results, Turn
from tallystick.core.spans import cut_after_number, cut_before_number, edited

CHARS_PER_TOKEN = 3
"""Low for prose and about right for code and tables, so estimates err on the safe side."""

_MARKER = " […shortened…] "
_TOKENS_PER_TURN = 10
_TOKENS_PER_ATTACHMENT = 1_000


def estimate_tokens(turn: Turn) -> int:
    if isinstance(turn, Results):
        outcomes = [done.outcome for done in turn.finished]
        return _TOKENS_PER_TURN + sum(
            len(each.text) // CHARS_PER_TOKEN + _TOKENS_PER_ATTACHMENT * len(each.attachments)
            for each in outcomes
        )
    calls = turn.calls if isinstance(turn, Reply) else ()
    chars = len(turn.text) + sum(len(call.name) + len(str(call.args)) for call in calls)
    return _TOKENS_PER_TURN + chars // CHARS_PER_TOKEN


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, from both ends, as a script prints its result last."""
    if len(text) <= limit:
        return text
    return text[: _half(limit)] + _MARKER + text[-_half(limit) :]


def clip_to_a_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split()), limit)


def is_clipped(text: str) -> bool:
    return _MARKER in text


def shorten(outcome: Outcome, limit: int) -> Outcome:
    """As `clip`, but no number is cut in two, and the evidence marks what is left as partial."""
    text = outcome.text
    if len(text) <= limit:
        return outcome
    start = cut_before_number(text, _half(limit))
    end = cut_after_number(text, len(text) - _half(limit))
    outcome = edited(outcome, [(start, end, _MARKER)])
    partial = outcome.evidence and tuple(replace(e, is_partial=True) for e in outcome.evidence)
    return replace(outcome, evidence=partial)


def _half(limit: int) -> int:
    return max(1, (limit - len(_MARKER)) // 2)


def clip_results(turn: Turn, limit: int) -> Turn:
    """Clip results in the model's history only. Receipts read the full outcome in the journal."""
    return _with_outcomes(
        turn, lambda old: replace(old, text=clip(old.text, limit), attachments=(), evidence=())
    )


def without_attachments(turn: Turn, refusal: str) -> Turn:
    note = (
        "\n[The attachment was taken out, as the request that held it was refused. It may be "
        f"damaged, too large or of a kind that you can't see. {clip(refusal, 300)}]"
    )
    return _with_outcomes(
        turn,
        lambda old: replace(old, text=old.text + note, attachments=()) if old.attachments else old,
    )


def _with_outcomes(turn: Turn, change: Callable[[Outcome], Outcome]) -> Turn:
    if not isinstance(turn, Results):
        return turn
    return Results(tuple(FinishedCall(done.call, change(done.outcome)) for done in turn.finished))
