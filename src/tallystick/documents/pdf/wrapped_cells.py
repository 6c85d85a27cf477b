"""Joining the lines of a wrapped cell to their row, in a table with no ruled lines.

The clue is the order of writing: a PDF writes one cell's lines one after another, even where it
writes them apart from the rest of their row.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from tallystick.documents.pdf.lines import Line, Phrase, is_number

# Gaps are measured in heights of the text.
_WIDEST_GAP = 1.25
# Two line spacings count as different if they differ by more than this.
_SPACING = 0.08
# A label's line is full once it covers this share of the distance to the next column's
# right-aligned figures.
_FULL = 0.75

_Stack = list[Phrase]
"""Phrases that were written one after another, each right below the last."""


def with_wrapped_cells(lines: list[Line]) -> list[Line]:
    """Moves each wrapped cell into its row with figures, and returns the lines that are left."""
    line_of = {phrase: line for line in lines for phrase in line.phrases}
    stacks = [part for stack in _stacks(line_of) for part in _evenly_spaced(stack) if len(part) > 1]
    stacked = {phrase for stack in stacks for phrase in stack}
    rows = [line for line in lines if not stacked.issuperset(line.phrases)]
    middles = [(row.top + row.bottom) / 2 for row in rows]
    headings = _Headings(lines)
    cells: list[tuple[Line, _Stack]] = []
    for stack in stacks:
        beside = rows[bisect(middles, stack[0].top) : bisect(middles, stack[-1].bottom)]
        for row, cell in _split_among_rows(stack, beside):
            if row.has_figures and _overlaps_no_other_cell(row, cell):
                cells.append((row, headings.removed_from(cell, row)))
    for row, cell in cells:
        for phrase in cell:
            line_of[phrase].phrases.remove(phrase)
        if cell:
            row.add(cell)
    return [line for line in lines if line.phrases]


def rows_by_write_order(block: list[Line]) -> dict[Line, Line]:
    """Maps each line with no figure to its row, if the PDF wrote it among that row's cells."""
    rows = [line for line in block if line.is_row]
    spans = [(min(orders), max(orders)) for e in rows if (orders := [w.order for w in e.words])]
    if any(first[1] > second[0] for first, second in pairwise(spans)):
        return {}
    ends, owners = [last for _, last in spans], {}
    for line in (each for each in block if not each.has_figures):
        word = line.words[0]
        if (at := bisect(ends, word.order)) < len(rows):
            is_beside = word.bottom > rows[at].top + word.height / 4
            is_past = at + 1 < len(rows) and word.top >= rows[at + 1].top
            if (word.order > spans[at][0] or is_beside) and not is_past:
                owners[line] = rows[at]
    return owners


def _stacks(line_of: dict[Phrase, Line]) -> list[_Stack]:
    stacks: list[_Stack] = []
    for phrase in sorted(line_of, key=lambda each: each.order):
        last = stacks[-1][-1] if stacks else None
        # A number may end a wrapped text, as in an address. In a full row it is a cell of its own.
        is_figure = (
            last
            and is_number(phrase.text)
            and len(line_of[phrase].phrases) > max(1, len(line_of[last].phrases) / 2)
        )
        if stacks and not is_figure and _is_right_below(phrase, stacks[-1]):
            stacks[-1].append(phrase)
        else:
            stacks.append([phrase])
    return stacks


def _is_right_below(phrase: Phrase, stack: _Stack) -> bool:
    last = stack[-1]
    is_next = -0.5 < (phrase.top - last.bottom) / phrase.height < _WIDEST_GAP
    return phrase.lines_up_with(last) and is_next and not is_number(stack[0].text)


def _evenly_spaced(stack: _Stack) -> Iterator[_Stack]:
    """Splits a stack where its line spacing widens, as there the next row's cell starts."""
    steps = [below.baseline - above.baseline for above, below in pairwise(stack)]
    widest = min(steps, default=0) + _SPACING * stack[0].height
    cuts = [at for at, step in enumerate(steps, 1) if step > widest]
    return (stack[start:end] for start, end in pairwise([0, *cuts, len(stack)]))


def _split_among_rows(stack: _Stack, rows: list[Line]) -> Iterator[tuple[Line, _Stack]]:
    """Divides a stack among the rows beside it, and yields each row with its part.

    With several rows, all must have their figures level with the same point of their part: its top,
    bottom or middle. `share` is that point: 0, 1 or 0.5.
    """
    if len(rows) == 1:
        yield rows[0], stack
        return
    middles = [phrase.middle for phrase in stack]
    slack = stack[0].height / 4
    for share in (0, 1, 0.5) if rows else ():
        cuts = [0]
        for row, below in zip(rows, [*rows[1:], None], strict=True):
            if cuts[-1] >= len(stack):
                break
            first, level = middles[cuts[-1]], row.phrases[0].middle
            if share:
                cuts.append(bisect(middles, first + (level - first) / share + slack))
            elif abs(level - first) < slack:
                cuts.append(bisect(middles, below.top) if below else len(stack))
        cells = [stack[start:end] for start, end in pairwise(cuts)]
        # A page that was written column by column has stacks too, with one line to a row.
        if len(cells) == len(rows) and cuts[-1] == len(stack) and min(map(len, cells)) > 1:
            yield from zip(rows, cells, strict=True)
            return


def _overlaps_no_other_cell(row: Line, cell: _Stack) -> bool:
    """A wrapped cell stays in its column, while a title or a note may run across others."""
    left, right = min(each.left for each in cell), max(each.right for each in cell)
    return all(each in cell or each.right < left or right < each.left for each in row.phrases)


class _Headings:
    """Tells a group's heading from the first line of a wrapped label.

    They look alike where a row's figures are level with its label's last line.
    """

    def __init__(self, lines: list[Line]) -> None:
        rows = [line for line in lines if line.is_row]
        self._next_column = min((row.phrases[1].left for row in rows), default=0)
        # A total's label may stand in a later column.
        labels = (row.phrases[0] for row in rows if row.phrases[0].left < self._next_column)
        self._right = max((label.right for label in labels), default=0)
        pairs = (pair for pair in pairwise(lines) if all(line.has_figures for line in pair))
        self._row_step = median([below.top - above.top for above, below in pairs] or [0])

    def removed_from(self, cell: _Stack, row: Line) -> _Stack:
        """The cell without the group headings at its top.

        Only a row's leftmost cell that was also written first can have one.
        """
        if any(e.order < cell[0].order or e.right < cell[0].left for e in row.phrases):
            return cell
        above = sum(phrase.middle < row.top for phrase in cell)
        below = sum(phrase.middle > row.bottom for phrase in cell)
        starts = [
            at for at in range(1, above - below + 1) if not self._wraps(*cell[at - 1 : at + 1])
        ]
        return cell[max(starts, default=0) :]

    def _wraps(self, line: Phrase, rest: Phrase) -> bool:
        """Whether `rest` continues `line`.

        It does if its first word had no room on `line`, and it starts in lower case or is closer to
        `line` than rows are to each other.
        """
        end = line.right + rest.words[0].right - rest.left + line.height / 4
        is_full = end > max(self._right, line.left + _FULL * (self._next_column - line.left))
        is_close = rest.baseline - line.baseline < self._row_step - _SPACING * line.height
        return is_full and (is_close or rest.words[0].text.islower())
