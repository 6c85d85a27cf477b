"""Keeping a history within the model's context: shorten old results first, then summarise.

Each compaction frees a good share of the context, so the request's prefix then stays the same,
and cached, for many steps.
"""

from tallystick.agent.summary import summarise
from tallystick.core.events import HistoryCompacted
from tallystick.core.messages import Results, Turn, UserTurn
from tallystick.core.shortening import CHARS_PER_TOKEN, clip_results, estimate_tokens
from tallystick.core.state import RunState

# As shares of the context limit.
_COMPACT_AT = 0.8
_COMPACT_TO = 0.5
_WORTHWHILE = 0.1
_KEPT_TURNS = 0.2
_SUMMARY = 0.15

_OLD_RESULT_CHARS = 200


def compact_near_limit(state: RunState, limit: int) -> HistoryCompacted | None:
    if state.context_tokens <= limit * _COMPACT_AT:
        return None
    too_long = state.context_tokens > limit
    return _plan(state, state.context_tokens, limit, forced=too_long)


def compact_after_overflow(state: RunState) -> HistoryCompacted | None:
    """The request was refused as too long, so its length is taken as the limit."""
    length = _tokens(state.history.turns)
    return _plan(state, length, length, forced=True)


def _plan(state: RunState, length: int, limit: int, *, forced: bool) -> HistoryCompacted | None:
    """Every plan makes the history shorter, so compacting again and again comes to an end."""
    turns = state.history.turns
    options = [
        _shorten_old_results(turns, length - limit * _COMPACT_TO),
        _summarise(state, _start_of_recent_turns(turns, limit), limit),
    ]
    for event, saved in options:
        if saved >= limit * _WORTHWHILE:
            return event
    if not forced:
        return None
    if isinstance(turns[-1], Results):
        # The latest call may itself be what doesn't fit, as when it wrote a long file.
        options.append(_summarise(state, len(turns), limit))
    return _halve_longest_results(turns) or next((e for e, saved in options if saved > 0), None)


def _shorten_old_results(turns: list[Turn], wanted: float) -> tuple[HistoryCompacted, int]:
    saved = keep_from = 0
    for turn in turns[:-1]:
        if saved >= wanted:
            break
        saved += estimate_tokens(turn) - estimate_tokens(clip_results(turn, _OLD_RESULT_CHARS))
        keep_from += 1
    return HistoryCompacted(keep_from, clip=_OLD_RESULT_CHARS), saved


def _start_of_recent_turns(turns: list[Turn], limit: int) -> int:
    """The index of the first turn to keep. It is a reply, so each call stays with its result."""
    keep_from = max(1, len(turns) - 2)
    kept = _tokens(turns[keep_from:])
    while keep_from > 1:
        kept += _tokens(turns[keep_from - 2 : keep_from])
        if kept > limit * _KEPT_TURNS:
            break
        keep_from -= 2
    return keep_from


def _summarise(state: RunState, keep_from: int, limit: int) -> tuple[HistoryCompacted, int]:
    turns = state.history.turns
    dropped = state.transcript[: len(state.transcript) - (len(turns) - keep_from)]
    summary = summarise(state, dropped, int(limit * _SUMMARY * CHARS_PER_TOKEN))
    saved = _tokens(turns[:keep_from]) - estimate_tokens(UserTurn(summary))
    return HistoryCompacted(keep_from, summary=summary), saved


def _halve_longest_results(turns: list[Turn]) -> HistoryCompacted | None:
    outcomes = [d.outcome for turn in turns if isinstance(turn, Results) for d in turn.finished]
    longest = max((len(outcome.text) for outcome in outcomes), default=0)
    if longest <= 2 * _OLD_RESULT_CHARS and not any(each.attachments for each in outcomes):
        return None
    return HistoryCompacted(len(turns), clip=max(_OLD_RESULT_CHARS, longest // 2))


def _tokens(turns: list[Turn]) -> int:
    return sum(map(estimate_tokens, turns))
