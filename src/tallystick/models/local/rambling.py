"""Noticing that a reply has begun to repeat itself."""

import json
from collections.abc import Sequence

from tallystick.core.messages import Turn, UserTurn
from tallystick.models.local.progress import calls_in

_CYCLE_CHARS = 100
_CYCLES = 4


def is_rambling(text: str, turns: Sequence[Turn]) -> bool:
    """Whether the text has fallen into a cycle, which greedy decoding never leaves."""
    if len(text) < _CYCLE_CHARS * _CYCLES:
        return False
    tail = text[-_CYCLE_CHARS:]
    period = len(text) - _CYCLE_CHARS - text.rfind(tail, 0, -1)
    cycles = text[-_CYCLES * max(period, _CYCLE_CHARS) :]
    if len(cycles) < _CYCLES * period or cycles[period:] != cycles[:-period]:
        return False
    # It may be copying something that really does repeat, with JSON's escapes or without.
    sources = [turn.text for turn in turns if isinstance(turn, UserTurn)]
    sources += [done.outcome.text for done in calls_in(turns)]
    return not any(
        cycles in each or cycles in json.dumps(each, ensure_ascii=False) for each in sources
    )
