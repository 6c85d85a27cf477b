"""Finding tables that have no ruled lines, by words that line up in rows and columns."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from tallystick.documents.pdf_lines import Line, blocks_of, is_number
from tallystick.documents.pdf_words import Word

_MIN_ROWS = 3
_HEADER_ROWS = 4
_DECIMALS = re.compile(r"[.,][0-9]{1,2}(?![0-9])")

Rows = list[list[str]]


class AlignedTable(NamedTuple):
    """`words` went into its rows. `starts` has the place at which each column starts."""

    words: list[Word]
    rows: Rows
    starts: list[float]


def aligned_tables(words: Iterable[Word], above: Sequence[AlignedTable]) -> Iterator[AlignedTable]:
    """`above` are the last page's. One that runs on keeps its columns, even those now empty."""
    for block in blocks_of(words):
        used = [word for line in block for word in line.words]
        if above and _fits(block, above[-1].starts):
            rows = _rows(block, above[-1].starts)
            if continues(above[-1].rows, rows):
                yield AlignedTable(used, rows, above[-1].starts)
                continue
        full = [line.phrases for line in block if line.has_cells]
        # No one column need be full: a statement's amounts may be split between out and in.
        with_numbers = sum(any(is_number(e.text) for e in line.phrases) for line in block)
        if len(full) >= _MIN_ROWS and with_numbers >= max(2, len(full) / 2):
            usual = sorted(map(len, full))[len(full) // 2]
            starts = _column_starts([phrases for phrases in full if len(phrases) >= usual])
            starts = _without_lone_headings(block, starts)
            if len(starts) > 1:
                yield AlignedTable(used, _rows(block, starts), starts)


def continues(above: Rows, rows: Rows) -> bool:
    """It has the same columns, and either repeats the header or has rows like those above."""
    if len(above[0]) != len(rows[0]):
        return False
    if not any(map(is_number, rows[0])) and rows[0] in above[:_HEADER_ROWS]:
        return True
    shapes = [_shape(row) for row in rows if any(map(is_number, row))]
    # The table above grows with every page, so it is read only until each shape is found.
    unseen = set(shapes)
    for row in takewhile(lambda _: unseen, reversed(above)):
        unseen.discard(_shape(row))
    is_alike = sum(each not in unseen for each in shapes) > len(shapes) / 2
    return is_alike and any(map(str.isdigit, "".join(rows[0])))


def _shape(row: list[str]) -> tuple[object, ...]:
    """Which cells hold words, and what kinds of number the rest do: an amount may be out or in."""
    words = tuple(at for at, cell in enumerate(row) if cell and not is_number(cell))
    return words, *(bool(_DECIMALS.search(cell)) for cell in row if is_number(cell))


def _fits(block: list[Line], starts: list[float]) -> bool:
    """No two cells of a line fall into one column, and no figure straddles two."""
    for line in block:
        columns = [_column_of(each, starts) for each in line.phrases]
        figures = (each for each in line.phrases if is_number(each.text))
        straddles = any(bisect(starts[1:], e.left) != bisect(starts[1:], e.right) for e in figures)
        if straddles or len(set(columns)) < len(columns):
            return False
    return True


def _column_of(phrase: Word, starts: list[float]) -> int:
    return max(0, bisect(starts, (phrase.left + phrase.right) / 2) - 1)


def _column_starts(lines: list[list[Word]]) -> list[float]:
    """A column starts in the middle of each vertical gap in which no line has text."""
    phrases = sorted(chain(*lines), key=lambda phrase: phrase.left)
    starts, right = [phrases[0].left], phrases[0].right
    for phrase in phrases:
        if phrase.left > right:
            starts.append((right + phrase.left) / 2)
        right = max(right, phrase.right)
    return starts


def _without_lone_headings(block: list[Line], starts: list[float]) -> list[float]:
    """Short figures may not reach under their heading, which then seems a column of its own."""
    header = len(list(takewhile(lambda line: not line.has_figures, block)))
    filled: list[set[int]] = [set() for _ in starts]
    for at, line in enumerate(block):
        for phrase in line.phrases:
            filled[_column_of(phrase, starts)].add(at)
    kept, last = starts[:1], filled[0]
    for start, lines in zip(starts[1:], filled[1:], strict=True):
        if last and max(last) < header and last.isdisjoint(lines):
            last = last | lines
        else:
            kept, last = [*kept, start], lines
    return kept


def _rows(block: list[Line], starts: list[float]) -> Rows:
    rows: dict[Line, list[str]] = {}
    owners = _owners_of_wrapped_lines(block)
    for line in block:
        row = rows.setdefault(owners.get(line, line), [""] * len(starts))
        for phrase in line.phrases:
            column = _column_of(phrase, starts)
            row[column] = f"{row[column]} {phrase.text}".lstrip()
    return list(rows.values())


def _owners_of_wrapped_lines(block: list[Line]) -> dict[Line, Line]:
    """A page that was written row by row tells which row a line with no figure belongs to.

    Its place doesn't, since a centred cell starts above its row's figures.
    """
    rows = [line for line in block if line.has_figures and line.has_cells]
    spans = [(min(orders), max(orders)) for e in rows if (orders := [w.order for w in e.words])]
    if any(first[1] > second[0] for first, second in pairwise(spans)):
        return {}
    ends, owners = [last for _, last in spans], {}
    for line in (each for each in block if not each.has_figures):
        word = line.words[0]
        if (at := bisect(ends, word.order)) < len(rows):
            is_beside = word.bottom > rows[at].words[0].top + word.height / 4
            is_past = at + 1 < len(rows) and word.top >= rows[at + 1].words[0].top
            if (word.order > spans[at][0] or is_beside) and not is_past:
                owners[line] = rows[at]
    return owners
