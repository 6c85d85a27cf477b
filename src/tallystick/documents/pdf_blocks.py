"""Gathering a page's lines into the blocks that may be tables."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from statistics import median

from tallystick.documents.pdf_lines import WRAP_GAP, Line, lines_of
from tallystick.documents.pdf_words import Word
from tallystick.documents.pdf_wraps import with_wrapped_cells

# Gaps are shares of the text's height.
_TABLE_GAP = 2.5
# A header is set off if the gap above it exceeds the rows' gaps by this much.
_SET_OFF = 0.5

_PROSE_LINES = 3


def blocks_of(words: Iterable[Word]) -> Iterator[list[Line]]:
    """Runs of close lines that have several cells, with the wrapped text between them."""
    runs: list[list[Line]] = [[]]
    for line in with_wrapped_cells(list(map(Line, lines_of(words)))):
        run = runs[-1]
        is_far = run and line.gap_below(run[-1]) > _TABLE_GAP
        if is_far or _ends_in_prose(run) or _starts_another_table(line, run):
            runs.append(run := [])
        if run or line.has_cells:
            run.append(line)
    for run in runs:
        while run and not (run[-1].has_cells or _is_within_last_row(run)):
            run.pop()
        if run:
            yield run


def _ends_in_prose(run: list[Line]) -> bool:
    """A cell may wrap to many lines, but they are close, and stay clear of the last column."""
    last = run[-_PROSE_LINES - 1 :]
    if len(run) <= _PROSE_LINES or any(each.has_cells for each in last[1:]):
        return False
    row = next(each for each in reversed(run) if each.has_cells)
    return any(
        below.gap_below(above) > WRAP_GAP or below.phrases[0].right > row.phrases[-1].left
        for above, below in pairwise(last)
    )


def _is_within_last_row(run: list[Line]) -> bool:
    """Whether its last line was written along with the last row, as wrapped text is."""
    rows = islice((each for each in reversed(run) if each.has_cells), 2)
    ends = [max(word.order for word in row.words) for row in rows]
    return ends[-1] < run[-1].words[0].order < ends[0]


def _starts_another_table(line: Line, run: list[Line]) -> bool:
    """It does if it is a header, set off from the figures above by more space than their rows."""
    if line.has_figures or not line.has_cells:
        return False
    rows = [at for at, each in enumerate(run) if each.has_cells and each.has_figures]
    gaps = [below.gap_below(above) for above, below in pairwise([*run, line])]
    return len(rows) > 1 and max(gaps[rows[-1] :]) > median(gaps[: rows[-1]]) + _SET_OFF
