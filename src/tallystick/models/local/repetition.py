"""Noticing that a reply has begun to repeat itself."""

import json
from collections.abc import Sequence

_CYCLE_CHARS = 100
_CYCLES = 4


def is_repeating(text: str, sources: Sequence[str]) -> bool:
    """Whether the text has fallen into a cycle, which greedy decoding never leaves."""
    if len(text) < _CYCLE_CHARS * _CYCLES:
        return False
    tail = text[-_CYCLE_CHARS:]
    period = len(text) - _CYCLE_CHARS - text.rfind(tail, 0, -1)
    cycles = text[-_CYCLES * max(period, _CYCLE_CHARS) :]
    if len(cycles) < _CYCLES * period or cycles[period:] != cycles[:-period]:
        return False
    # It may be copying something that really does repeat, with JSON's escapes or without.
    return not any(
        cycles in each or cycles in json.dumps(each, ensure_ascii=False) for each in sources
    )
