"""Measuring and shortening turns, for a history that must fit a model's context."""

from msgspec.structs import replace

from tallystick.core.messages import FinishedCall, Outcome, Reply, Results, Turn

CHARS_PER_TOKEN = 3
"""Low for prose and about right for code and tables, so estimates err on the safe side."""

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
    """At most `limit` characters, from both ends: a script's verdict comes last."""
    marker = " […shortened…] "
    if len(text) <= limit:
        return text
    half = max(1, (limit - len(marker)) // 2)
    return text[:half] + marker + text[-half:]


def clip_results(turn: Turn, limit: int) -> Turn:
    if not isinstance(turn, Results):
        return turn
    return Results(
        tuple(FinishedCall(done.call, _clipped(done.outcome, limit)) for done in turn.finished)
    )


def _clipped(outcome: Outcome, limit: int) -> Outcome:
    return replace(outcome, text=clip(outcome.text, limit), attachments=())
