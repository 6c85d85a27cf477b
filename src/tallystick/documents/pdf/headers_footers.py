"""Finding a page's header and footer, so that they are not read as rows of a table."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tallystick.documents.pdf.lines import Line, words_by_line
from tallystick.documents.pdf.words import Word

# A share of the page's height.
_MARGIN = 0.12
_MOST_LINES = 3
_LINES_READ = 7
# In heights of the text.
_WIDER_GAP = 0.4
_FAR = 2.5
_SMALL_PRINT = 0.9

_DIGITS = re.compile(r"([0-9]{1,9})")


class Margins(NamedTuple):
    """`lines` are set apart at a page's top and bottom. `body` has the lines next to them."""

    lines: list[Line]
    body: list[Line]


def margins_of(words: list[Word], height: float) -> Margins:
    found = words_by_line(words)
    del found[_LINES_READ:-_LINES_READ]
    lines = list(map(Line, found))
    head = [each for each in _lines_before_gap(lines) if each.bottom < _MARGIN * height]
    rest = lines[len(head) :]
    foot = [each for each in _lines_before_gap(rest[::-1]) if each.top > (1 - _MARGIN) * height]
    return Margins(head + foot, rest[: len(rest) - len(foot)])


def headers_and_footers(
    before: Margins, page: Margins, after: Margins, known: list[Line]
) -> Iterator[Line]:
    """The margin lines that a neighbouring page repeats, or that are in small print.

    `known` are the headers and footers found on the page before.
    """
    for line in page.lines:
        # An amount belongs to a row, even if the next page has the same one.
        if line.has_decimals:
            continue
        others = [(each, -1) for each in before.lines] + [(each, 1) for each in after.lines]
        is_repeated = any(_is_same(line, other, 0) for other, _ in others)
        is_numbered = not is_repeated and any(_is_same(line, *each) for each in others)
        is_small = not line.has_figures and _is_small_print(line, page.body)
        is_known = any(_is_same(line, each, -1) for each in known)
        is_likely = is_repeated or is_small
        if is_numbered or is_known or (is_likely and not _is_table_header(line, page)):
            yield line


def _lines_before_gap(lines: list[Line]) -> list[Line]:
    """The first few lines, if the gap after them is wider than the gaps that follow."""
    gaps = [max(a.gap_below(b), b.gap_below(a)) for a, b in pairwise(lines[:_LINES_READ])]
    for count, gap in enumerate(gaps[:_MOST_LINES], 1):
        if gap > min([_FAR, *(each + _WIDER_GAP for each in gaps[count:])]):
            return lines[:count]
    return []


def _is_same(line: Line, other: Line, page_step: int) -> bool:
    """Whether two lines match in position and text. One number may differ, by `page_step`."""
    ours, theirs = _DIGITS.split(line.text), _DIGITS.split(other.text)
    if abs(line.top - other.top) > 1 or ours[::2] != theirs[::2]:
        return False
    steps = [int(b) - int(a) for a, b in zip(ours[1::2], theirs[1::2], strict=True) if a != b]
    return steps in ([], [page_step])


def _is_small_print(line: Line, body: list[Line]) -> bool:
    least = min((phrase.height for each in body for phrase in each.phrases), default=0)
    return all(each.height < _SMALL_PRINT * least for each in line.phrases)


def _is_table_header(line: Line, page: Margins) -> bool:
    """Whether a margin line is a table's header, which also repeats but has rows below it."""
    below = next((each for each in page.body if each.has_cells), None)
    if below is None or below.top < line.top or not line.has_cells:
        return False
    if below.has_figures:
        head = (each for each in page.lines if each.top < below.top)
        return any(len(each.phrases) > len(below.phrases) / 2 for each in head)
    are_under = (any(map(each.lines_up_with, line.phrases)) for each in below.phrases)
    return len(line.phrases) > 2 and all(are_under)
