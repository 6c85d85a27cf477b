"""Marking the data in an outcome's text, and keeping the marks right when the text changes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from tallystick.core.evidence import Evidence, Span
from tallystick.core.messages import Json, Outcome

Edit = tuple[int, int, str]
"""The start and end of a stretch of text, and what takes its place."""

_NUMBER_CHARS = "0123456789.,"


def tool_evidence(name: str, args: Json, spans: Iterable[Span]) -> Evidence:
    """Evidence for an unknown tool, whose output could echo any of its arguments."""
    return Evidence("tool", name, tuple(spans), literals=tuple(_leaves(args)))


def spans_outside(wording: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    """What is left of `text[start:end]` once each match of `wording` is taken out."""
    for match in wording.finditer(text, start, end):
        if match.start() > start:
            yield Span(start, match.start())
        start = match.end()
    if end > start:
        yield Span(start, end)


def cut_before_number(text: str, at: int) -> int:
    """`at`, or the start of the number that it would split: half a number is not data."""
    is_inside = at < len(text) and text[at] in _NUMBER_CHARS
    return len(text[:at].rstrip(_NUMBER_CHARS)) if is_inside else min(at, len(text))


def cut_after_number(text: str, at: int) -> int:
    """`at`, or the end of the number that it would split."""
    is_inside = at > 0 and text[at - 1] in _NUMBER_CHARS
    return len(text) - len(text[at:].lstrip(_NUMBER_CHARS)) if is_inside else at


def edited(outcome: Outcome, edits: Sequence[Edit]) -> Outcome:
    """Apply edits, which are in order and don't overlap. Each span keeps the text that is left."""
    if not edits:
        return outcome
    starts = [start for start, _, _ in edits]
    growth = list(accumulate(len(new) - (end - start) for start, end, new in edits))

    def moved(offset: int) -> int:
        last = bisect_left(starts, offset) - 1
        return offset if last < 0 else max(offset, edits[last][1]) + growth[last]

    def remarked(evidence: Evidence) -> Evidence:
        spans = (Span(moved(span.start), moved(span.end), span.place) for span in evidence.spans)
        return replace(evidence, spans=tuple(span for span in spans if span.end > span.start))

    pieces, kept_from = [], 0
    for start, end, new in edits:
        pieces += [outcome.text[kept_from:start], new]
        kept_from = end
    evidence = outcome.evidence and tuple(map(remarked, outcome.evidence))
    return replace(outcome, text="".join(pieces) + outcome.text[kept_from:], evidence=evidence)


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            # A key can carry a figure too, as in {"4217": true}.
            yield from [str(key)] if re.search("[0-9]", str(key)) else []
            yield from _leaves(each)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(each)
    else:
        yield str(value)
