"""Finding tables that have no ruled lines, by words that line up in rows and columns."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

_MIN_ROWS = 3
# Words further apart than this share of their height are in different cells.
_CELL_GAP = 0.7
# Lines further apart than this many times their height are in different tables.
_TABLE_GAP = 2.5
# A header is set off if the gap above it exceeds the rows' gaps by this share of its height.
_SET_OFF = 0.5
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_CURRENCY_SIGNS = frozenset("$€£¥₹")

Box = tuple[float, float, float, float]


class TextBox(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def is_in(self, box: Box) -> bool:
        x, y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        return box[0] <= x < box[2] and box[1] <= y < box[3]


class _Line(NamedTuple):
    words: list[TextBox]
    phrases: list[TextBox]

    @property
    def has_cells(self) -> bool:
        return len(self.phrases) > 1

    @property
    def has_figures(self) -> bool:
        """A year may be a heading."""
        return any(is_number(each.text) and not _YEAR.fullmatch(each.text) for each in self.phrases)

    def gap_below(self, above: "_Line") -> float:
        """As a multiple of this line's height."""
        first = self.words[0]
        return (first.top - above.words[0].bottom) / (first.bottom - first.top or 1)


class AlignedTable(NamedTuple):
    """`words` are those that went into its rows, line by line."""

    words: list[TextBox]
    rows: list[list[str]]


def aligned_tables(words: Iterable[TextBox]) -> Iterator[AlignedTable]:
    for block in _blocks([_Line(each, _phrases(each)) for each in lines_of(words)]):
        full = [line.phrases for line in block if line.has_cells]
        usual = sorted(map(len, full))[len(full) // 2]
        starts = _column_starts([phrases for phrases in full if len(phrases) >= usual])
        rows: list[list[str]] = []
        for line in block:
            rows.append([""] * len(starts))
            for phrase in line.phrases:
                column = max(0, bisect.bisect(starts, (phrase.left + phrase.right) / 2) - 1)
                rows[-1][column] = f"{rows[-1][column]} {phrase.text}".lstrip()
        # No one column need be full: a statement's amounts may be split between out and in.
        with_numbers = sum(any(map(is_number, row)) for row in rows)
        if len(starts) > 1 and with_numbers >= max(2, len(full) / 2):
            header = len(list(itertools.takewhile(lambda line: not line.has_figures, block)))
            used = [word for line in block for word in line.words]
            yield AlignedTable(used, _under_their_headings(rows, header))


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Runs of close lines that have several cells, with the wrapped text between them."""
    runs: list[list[_Line]] = [[]]
    for line in lines:
        run = runs[-1]
        is_far = run and line.gap_below(run[-1]) > _TABLE_GAP
        is_prose = len(run) > 2 and not any(each.has_cells for each in run[-3:])
        if is_far or is_prose or _starts_another_table(line, run):
            runs.append(run := [])
        if run or line.has_cells:
            run.append(line)
    for run in runs:
        while run and not run[-1].has_cells:
            run.pop()
        if sum(line.has_cells for line in run) >= _MIN_ROWS:
            yield run


def _starts_another_table(line: _Line, run: list[_Line]) -> bool:
    """It does if it is a header, set off from the figures above by more space than their rows."""
    if line.has_figures or not line.has_cells:
        return False
    rows = [at for at, each in enumerate(run) if each.has_cells and each.has_figures]
    gaps = [below.gap_below(above) for above, below in itertools.pairwise([*run, line])]
    return len(rows) > 1 and max(gaps[rows[-1] :]) > median(gaps[: rows[-1]]) + _SET_OFF


def _under_their_headings(rows: list[list[str]], header: int) -> list[list[str]]:
    """Short figures may not reach under their heading, which then seems a column of its own.

    `header` is the number of rows above the first figure.
    """
    columns: list[list[str]] = []
    for column in map(list, zip(*rows, strict=True)):
        last = columns[-1] if columns else []
        is_heading_alone = any(last[:header]) and not any(last[header:])
        if is_heading_alone and not any(map(all, zip(last, column, strict=True))):
            columns[-1] = [one or other for one, other in zip(last, column, strict=True)]
        else:
            columns.append(column)
    return list(map(list, zip(*columns, strict=True)))


def _column_starts(lines: list[list[TextBox]]) -> list[float]:
    """A column starts in the middle of each vertical gap in which no line has text."""
    phrases = sorted(itertools.chain(*lines), key=lambda phrase: phrase.left)
    starts, right = [phrases[0].left], phrases[0].right
    for phrase in phrases:
        if phrase.left > right:
            starts.append((right + phrase.left) / 2)
        right = max(right, phrase.right)
    return starts


def lines_of(words: Iterable[TextBox]) -> list[list[TextBox]]:
    lines: list[list[TextBox]] = []
    for word in sorted(words, key=lambda word: word.bottom):
        if lines and word.bottom - lines[-1][0].bottom < (word.bottom - word.top) * 0.4:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _phrases(line: list[TextBox]) -> list[TextBox]:
    phrases = [line[0]]
    for word in line[1:]:
        last = phrases[-1]
        if are_in_one_cell(last, word):
            phrases[-1] = last._replace(text=f"{last.text} {word.text}", right=word.right)
        elif last.text in _CURRENCY_SIGNS and is_number(word.text):
            # Accounts set the sign at the far left of its figure's cell.
            phrases[-1] = word._replace(text=last.text + word.text)
        else:
            phrases.append(word)
    return phrases


def are_in_one_cell(one: TextBox, other: TextBox) -> bool:
    gap = max(other.left - one.right, one.left - other.right)
    return gap < _CELL_GAP * (other.bottom - other.top)


def is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
