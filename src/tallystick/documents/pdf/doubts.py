"""Finding where a table may have been misread: figures left out, and rows that may not belong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import NamedTuple

from tallystick.documents.grid import Doubt
from tallystick.documents.pdf.lines import DECIMALS, Line, Phrase, is_number, lines_of
from tallystick.documents.pdf.page_breaks import PageTable
from tallystick.documents.pdf.words import Word

# Measured in heights of the text.
_EXTRA_GAP = 0.9
_LARGER = 1.1
_OVERLAP = 0.6

_FEW_CELLS = 3
# A kind of row is common if it makes up more than this share of the rows.
_COMMON_SHARE = 0.2
# Rows that end this many points apart end in different columns.
_COLUMN_GAP = 20


class _PageLines(NamedTuple):
    """A page's tables, each with its lines, and the `loose` lines that are in no table."""

    tables: list[tuple[PageTable, list[Line]]]
    loose: list[Line]


def with_doubts(pages: Iterable[tuple[list[PageTable], list[Word]]]) -> Iterator[list[PageTable]]:
    """Each page's tables, with their doubts added.

    The pages before and after are searched too, as a page break may leave one row alone there.
    """
    before = blank = _PageLines([], [])
    with_next = pairwise(chain((_page_lines(*each) for each in pages), [blank]))
    for number, (page, after) in enumerate(with_next, 1):
        found = []
        for table, lines in page.tables:
            others = [e for other, rest in page.tables if other is not table for e in rest]
            beside = _figures_beside(lines, page.loose + others)
            doubts = [*table.doubts, *(Doubt("beside", line.text, number) for line in beside[:1])]
            doubts += [Doubt("left out", line.text, number) for line in _lost_lines(lines, table)]
            doubts += [Doubt("overprinted", e.text, number) for e in islice(_overprinted(lines), 1)]
            rows = _typical_rows(lines)
            nearby = [before, page, after if table.reaches_foot else blank]
            for at, near in enumerate(nearby, number - 1):
                like = (line for line in near.loose if any(_is_like(line, row) for row in rows))
                doubts += [Doubt("left out", line.text, at) for line in like]
            follows_text = any(line.top < lines[0].top for line in page.loose if lines)
            found.append(table._replace(doubts=doubts, follows_text=follows_text))
        before = page
        yield found


def second_table_starts(block: list[Line]) -> Iterator[Line]:
    """The lines at which a second table may start within a block.

    Such a line is prose or follows a wide gap. In addition, it is a title, or the next row is
    unlike all the rows above.
    """
    rows = [line for line in block if line.is_row]
    if len(rows) < 2:
        return
    pairs = list(pairwise(block[(first := block.index(rows[0])) :]))
    wide_gap = median_low(b.gap_below(a) for a, b in pairs if b.has_figures) + _EXTRA_GAP
    left = min(line.phrases[0].left for line in block if line.has_cells)
    # A table of groups has a heading above its first group too, below its header.
    has_groups = first > 1 and not block[first - 1].has_cells
    seen, start = {_number_pattern(rows[0])}, None
    for above, line in pairs:
        text = line.phrases[0]
        is_prose = text.left < rows[0].phrases[0].right and rows[0].phrases[-1].left < text.right
        if not start and (is_prose or line.gap_below(above) > wide_gap):
            start = line
        if line.is_row:
            # A row with more cells may differ only by an empty one, so it doesn't count.
            is_unlike = _number_pattern(line) not in seen and len(line.phrases) <= _FEW_CELLS
            if start and (is_unlike or (not has_groups and _is_title(start, left, rows[0]))):
                yield start
            seen.add(_number_pattern(line))
            start = None


def _is_title(line: Line, left: float, row: Line) -> bool:
    """Whether the line is one text that is larger than the rows' or starts left of the table.

    A group's heading within a table is neither.
    """
    text = line.phrases[0]
    is_larger = text.height > _LARGER * max(phrase.height for phrase in row.phrases)
    return not line.has_cells and (is_larger or text.left < left - 1)


def _page_lines(tables: list[PageTable], words: list[Word]) -> _PageLines:
    table_of = {word.order: at for at, table in enumerate(tables) for word in table.words}
    groups: list[list[Word]] = [[] for _ in range(len(tables) + 1)]
    for word in words:
        groups[table_of.get(word.order, -1)].append(word)
    *lines, loose = map(lines_of, groups)
    return _PageLines(list(zip(tables, lines, strict=True)), loose)


def _lost_lines(lines: list[Line], table: PageTable) -> list[Line]:
    """The lines with a number that is in no cell, as where the rules leave a corner open."""
    cells = " ".join(chain(*table.rows))
    return [e for e in lines if any(is_number(w.text) and w.text not in cells for w in e.words)]


def _overprinted(lines: list[Line]) -> Iterator[Word]:
    """The words that overlap another, as when a cell's text is too tall for its row."""
    rows = [line.words for line in lines]
    for words in chain(rows, (above + below for above, below in pairwise(rows))):
        for a, b in pairwise(sorted(words, key=lambda word: word.left)):
            is_level = abs(a.baseline - b.baseline) < _OVERLAP * min(a.height, b.height)
            if is_level and min(a.right, b.right) - b.left > a.height:
                yield b


def _typical_rows(lines: list[Line]) -> list[Line]:
    """One example of each common kind of row. A total's kind is too rare to be among them."""
    rows = [line for line in lines if line.is_row]
    counts = Counter(map(_number_pattern, rows))
    common = (row for row in rows if counts[_number_pattern(row)] > _COMMON_SHARE * len(rows))
    examples = {(_number_pattern(e), round(e.phrases[-1].right / _COLUMN_GAP)): e for e in common}
    return list(examples.values())


def _is_like(line: Line, row: Line) -> bool:
    """Whether the line has the same kinds of cell as `row`, in the same positions."""
    are_aligned = map(Phrase.lines_up_with, line.phrases, row.phrases)
    return _number_pattern(line) == _number_pattern(row) and all(are_aligned)


def _figures_beside(lines: list[Line], others: list[Line]) -> list[Line]:
    """The other lines with figures that are level with the table's rows, if most rows have one."""
    levels = {round(line.phrases[0].baseline) for line in lines if line.has_figures}
    found = [e for e in others if e.has_figures and round(e.phrases[0].baseline) in levels]
    return found if len(found) > max(2, len(levels) / 2) else []


def _number_pattern(line: Line) -> tuple[tuple[bool, bool], ...]:
    """For each cell, whether it is a number, and whether that number has decimals."""
    texts = (each.text for each in line.phrases)
    return tuple((is_number(e), is_number(e) and bool(DECIMALS.search(e))) for e in texts)
