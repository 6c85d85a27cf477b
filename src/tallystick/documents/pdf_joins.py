"""Parting cells that stand only a space apart, where the rest of their table shows them to be two.

A gap alone can't tell `3` beside `881,04` from `3 881,04`.
"""

import re
from collections import Counter
from itertools import pairwise, takewhile

from tallystick.documents.pdf_lines import THOUSANDS_SPACE, Line, is_number, is_one_figure, text_of
from tallystick.documents.pdf_words import Word

_DATE = re.compile(r"[0-9]+([-./])\w+\1[0-9]+")
_NEARLY_ALL = 0.75

_Gap = tuple[Word, Word]


def part_cells(block: list[Line]) -> list[str]:
    """Gives the headings of the columns that may still be two."""
    top = list(takewhile(lambda line: not line.has_figures, block))
    rows = block[len(top) :]
    header = max(top, key=lambda line: len(line.phrases), default=None)
    doubts = _part_under(header, rows) if header else []
    _part_from_texts([row for row in rows if row.has_cells])
    return doubts


def _part_under(header: Line, rows: list[Line]) -> list[str]:
    """Where a gap within a cell lies right below one in the header."""
    gaps = [
        (row, gap)
        for row in rows
        for phrase in row.phrases
        for gap in pairwise(phrase.words)
        if is_number(phrase.text) or (_DATE.fullmatch(gap[0].text) and gap[0] is phrase.words[0])
    ]
    firsts = {phrase.words[0] for phrase in header.phrases}
    least = _NEARLY_ALL * sum(row.has_figures for row in rows)
    doubts = []
    for above in pairwise(header.words):
        below = [(row, gap) for row, gap in gaps if _is_below(gap, above)]
        if above[1] not in firsts:
            if len(below) < max(2, least):
                continue
            if all(_may_part_thousands(*gap) for _, gap in below):
                doubts.append(text_of(above))
                continue
            header.part_before(above[1])
        for row, (_, word) in below:
            row.part_before(word)
    return doubts


def _is_below(gap: _Gap, above: _Gap) -> bool:
    """Each word is under one of those above, and neither is a currency or a sign."""
    is_under = all(a.left < b.right and b.left < a.right for a, b in zip(gap, above, strict=True))
    is_clear = gap[0].right < above[1].left and above[0].right < gap[1].left
    are_values = _DATE.fullmatch(gap[0].text) or all(is_number(each.text) for each in gap)
    return is_under and is_clear and bool(are_values)


def _may_part_thousands(first: Word, second: Word) -> bool:
    space = max(THOUSANDS_SPACE, 1.1 * second.pitch / first.height)
    return is_one_figure(first.text, second.text) and first.gap_to(second) < space


def _part_from_texts(rows: list[Line]) -> None:
    """A long text may reach the figure after it, which still ends where its column's figures do."""
    pairs = [pair for row in rows for pair in pairwise(row.phrases) if pair[1].is_figure]
    ends = Counter(round(figure.right) for _, figure in pairs)
    text_ends = {round(figure.right): text.right for text, figure in pairs}
    for row in rows:
        for phrase in [each for each in row.phrases if not is_number(each.text)]:
            figure = list(takewhile(lambda word: is_number(word.text), phrase.words[::-1]))
            end = round(phrase.right)
            if len(figure) == 1 and ends[end] > 1 and phrase.left < text_ends[end]:
                row.part_before(figure[0])
