"""Gathering a page's lines into the blocks that may be tables."""

from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import median, median_low

from tallystick.documents.pdf.lines import Line

# Gaps are measured in heights of the text.
_WRAP_GAP = 0.6
_TABLE_GAP = 2.5
_WIDEST_ROWS = 3.2
_BLANK_LINE = 1.6
# A gap stands out if it exceeds the usual gap between rows by this much.
_EXTRA_GAP = 0.5

_PROSE_LINES = 3


def blocks_of(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of close lines that have several cells, with the wrapped text between them."""
    runs: list[list[Line]] = [[]]
    pairs = (pair for pair in pairwise(lines) if all(e.is_row for e in pair))
    row_gap = median_low([below.gap_below(above) for above, below in pairs] or [0])
    for line in lines:
        run = runs[-1]
        is_far = run and _is_far(line, run[-1], row_gap)
        if is_far or _ends_in_prose(run) or _starts_another_table(line, run):
            runs.append(run := [])
        if run or line.has_cells:
            run.append(line)
    for run in runs:
        while run and not (run[-1].has_cells or _is_within_last_row(run)):
            run.pop()
        if run:
            yield run


def cell_remainder_above(block: list[Line], lines: list[Line]) -> list[Line]:
    """The lines right above a block that may be the end of a cell from the page before.

    Each has a single text, which starts where one of the block's later columns does.
    """
    lefts = [phrase.left for line in block for phrase in line.phrases[1:]]
    start = end = lines.index(block[0])
    while start and not (line := lines[start - 1]).has_cells:
        is_aligned = any(abs(line.phrases[0].left - left) < 1 for left in lefts)
        if not is_aligned or lines[start].gap_below(line) > _TABLE_GAP:
            break
        start -= 1
    return lines[start:end]


def _is_far(line: Line, above: Line, row_gap: float) -> bool:
    """Whether the gap above `line` ends the block. A table may have a gap of one blank row."""
    is_header = line.has_cells and not line.has_figures
    is_row_or_header = above.has_figures or (above.has_cells and line.has_cells)
    # A footer's page number, or another table's percentage, is unlike the amounts above it.
    is_unlike = above.has_figures and line.has_figures and above.has_decimals != line.has_decimals
    may_go_on = is_row_or_header and not (is_header or is_unlike) and row_gap < _TABLE_GAP
    usual = max(_TABLE_GAP, row_gap + _EXTRA_GAP if row_gap < _WIDEST_ROWS else 0)
    return line.gap_below(above) > max(usual, 2 * row_gap + _BLANK_LINE if may_go_on else 0)


def _ends_in_prose(run: list[Line]) -> bool:
    """Whether the last three lines are a paragraph, and not a wrapped cell.

    A cell's lines are close together, and don't run into the last column.
    """
    last = run[-_PROSE_LINES - 1 :]
    if len(run) <= _PROSE_LINES or any(each.has_cells for each in last[1:]):
        return False
    cell = next(each for each in reversed(run) if each.has_cells).phrases[-1]
    return any(
        below.gap_below(above) > _WRAP_GAP
        or below.phrases[0].left + cell.height < cell.left < below.phrases[0].right
        for above, below in pairwise(last)
    )


def _is_within_last_row(run: list[Line]) -> bool:
    """Whether the run's last line, a single text, is a wrapped line of its last row.

    It is if the PDF wrote it before that row's end, or it is close below one of the row's texts
    other than the first.
    """
    rows = list(islice((each for each in reversed(run) if each.has_cells), 2))
    ends = [max(word.order for word in row.words) for row in rows]
    texts = (each for each in rows[0].phrases[1:] if not each.is_figure)
    is_below = any(abs(each.left - run[-1].phrases[0].left) < 1 for each in texts)
    is_close = run[-1].gap_below(run[-2]) < _WRAP_GAP
    return ends[-1] < run[-1].words[0].order < ends[0] or (is_below and is_close)


def _starts_another_table(line: Line, run: list[Line]) -> bool:
    """Whether `line` is a header, with a wider gap above it than the rows above have."""
    if line.has_figures or not line.has_cells:
        return False
    rows = [at for at, each in enumerate(run) if each.is_row]
    if len(rows) < 2:
        return False
    gaps = [below.gap_below(above) for above, below in pairwise([*run, line])]
    return max(gaps[rows[-1] :]) > median(gaps[: rows[-1]]) + _EXTRA_GAP
