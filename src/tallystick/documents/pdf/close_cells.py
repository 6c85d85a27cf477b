"""Splitting cells that are only a space apart, where the rest of their table shows them to be two.

A gap alone can't tell `3` beside `881,04` from `3 881,04`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from tallystick.core.currencies import SYMBOLS
from tallystick.documents.pdf.lines import (
    DECIMALS,
    THOUSANDS_SPACE,
    Line,
    is_number,
    is_one_figure,
    lines_above_figures,
)
from tallystick.documents.pdf.words import Word

_DATE = re.compile(r"[0-9]+([-./])\w+\1[0-9]+")
_PLAIN = re.compile(rf"[-{SYMBOLS}]*[0-9][0-9.,']*€?")
_NEARLY_ALL = 0.75

_Gap = tuple[Word, Word]


def split_close_cells(block: list[Line]) -> None:
    """Splits the block's cells in place, where a gap in one lies below a gap in the header."""
    header, rows = _header_and_rows(block)
    if header:
        firsts = {phrase.words[0] for phrase in header.phrases}
        for above in pairwise(header.words):
            below = _gaps_below(above, rows)
            are_amounts = _in_most_rows(below, rows) and all(_are_two_amounts(*e) for _, e in below)
            if above[1] in firsts or are_amounts:
                header.split_before(above[1])
                for row, (_, word) in below:
                    row.split_before(word)
    _split_figures_from_texts([row for row in rows if row.has_cells])


def ambiguous_headings(block: list[Line]) -> Iterator[str]:
    """The headings whose column may be two, such as `Qty Price` above `3 881,04`.

    The heading's space is right above a gap that could also be a thousands separator.
    """
    header, rows = _header_and_rows(block)
    for phrase in header.phrases if header else ():
        for above in pairwise(phrase.words):
            below = _gaps_below(above, rows)
            if _in_most_rows(below, rows) and all(_is_thousands_gap(*gap) for _, gap in below):
                yield phrase.text


def _header_and_rows(block: list[Line]) -> tuple[Line | None, list[Line]]:
    top = lines_above_figures(block)
    return max(top, key=lambda line: len(line.phrases), default=None), block[len(top) :]


def _gaps_below(above: _Gap, rows: list[Line]) -> list[tuple[Line, _Gap]]:
    return [
        (row, gap)
        for row in rows
        for phrase in row.phrases
        for gap in pairwise(phrase.words)
        if _is_below(gap, above)
        if is_number(phrase.text) or (_DATE.fullmatch(gap[0].text) and gap[0] is phrase.words[0])
    ]


def _in_most_rows(gaps: list[tuple[Line, _Gap]], rows: list[Line]) -> bool:
    return len(gaps) > 1 and len(gaps) >= _NEARLY_ALL * sum(row.has_figures for row in rows)


def _are_two_amounts(first: Word, second: Word) -> bool:
    """Whether two words are separate amounts, such as `2` and `14.50`.

    A date with its time, a telephone number and `12.5 (3.2)` are each one cell.
    """
    texts = first.text, second.text
    are_plain = all(_PLAIN.fullmatch(text) and not _DATE.fullmatch(text) for text in texts)
    return are_plain and any(map(DECIMALS.search, texts)) and not _is_thousands_gap(first, second)


def _is_below(gap: _Gap, above: _Gap) -> bool:
    """Whether each word of `gap` is under one of `above`, and `gap` may separate two values.

    Either both its words are numbers, or the first is a date.
    """
    if not (gap[0].right < above[1].left and above[0].right < gap[1].left):
        return False
    is_under = all(a.left < b.right and b.left < a.right for a, b in zip(gap, above, strict=True))
    return is_under and bool(_DATE.fullmatch(gap[0].text) or all(is_number(e.text) for e in gap))


def _is_thousands_gap(first: Word, second: Word) -> bool:
    space = max(THOUSANDS_SPACE, 1.1 * second.pitch / first.height)
    return is_one_figure(first.text, second.text) and first.gap_to(second) < space


def _split_figures_from_texts(rows: list[Line]) -> None:
    """Splits a number off the end of a text, if it ends where other rows' figures end.

    A long description may come within a space of the amount in the next column.
    """
    pairs = [pair for row in rows for pair in pairwise(row.phrases) if pair[1].is_figure]
    ends = Counter(round(figure.right) for _, figure in pairs)
    text_ends = {round(figure.right): text.right for text, figure in pairs}
    for row in rows:
        for phrase in [each for each in row.phrases if not is_number(each.text)]:
            figure = list(takewhile(lambda word: is_number(word.text), phrase.words[::-1]))
            end = round(phrase.right)
            if len(figure) == 1 and ends[end] > 1 and phrase.left < text_ends[end]:
                row.split_before(figure[0])
