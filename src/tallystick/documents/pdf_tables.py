"""Finding the tables on a PDF's page: by their ruled lines, or by words that line up."""

import bisect
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tallystick.documents.grid import Cell

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

_MIN_ROWS = 3
# Words further apart than this share of their height are in different cells.
_CELL_GAP = 0.7
# Lines further apart than this many times their height are in different tables.
_TABLE_GAP = 2.5

Rows = list[list[Cell]]
Box = tuple[float, float, float, float]


class _TextBox(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def is_in(self, box: Box) -> bool:
        x, y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        return box[0] <= x < box[2] and box[1] <= y < box[3]


def page_tables(page: "Page") -> list[Rows]:
    """From the top of the page down."""
    words = [
        _TextBox(word["text"], word["x0"], word["top"], word["x1"], word["bottom"])
        for word in page.dedupe_chars().extract_words(x_tolerance_ratio=0.15)
    ]
    found: list[tuple[float, Rows]] = []
    for table in page.find_tables():
        rows = _ruled_table(table, words)
        if len(rows) > 1 and len(rows[0]) > 1:
            found.append((table.bbox[1], rows))
            words = [word for word in words if not word.is_in(table.bbox)]
    found += _aligned_tables([_phrases(line) for line in _lines(words)])
    return [rows for _, rows in sorted(found, key=lambda each: each[0])]


def _ruled_table(table: "Table", words: list[_TextBox]) -> Rows:
    edges = sorted({box[0] for box in table.cells})
    rows: Rows = []
    for band in table.rows:
        boxes = [box for box in band.cells if box]
        inside = [word for word in words if word.is_in(band.bbox)]
        lines = [_ruled_line(line, boxes, edges) for line in _lines(inside)]
        lines = [line for line in lines if any(line)]
        if len(boxes) < len(edges) or _are_separate_rows(lines):
            rows += [list(line) for line in lines]
        elif lines:
            rows.append([" ".join(filter(None, cell)) for cell in zip(*lines, strict=True)])
    return rows


def _ruled_line(line: list[_TextBox], boxes: list[Box], edges: list[float]) -> list[str]:
    """A box that spans columns holds either one heading for them all, or a text for each."""
    cells = [""] * len(edges)
    for box in boxes:
        words = [word for word in line if word.is_in(box)]
        columns = [max(0, bisect.bisect(edges, word.left + 1) - 1) for word in words]
        ends = [max(0, bisect.bisect(edges, word.right - 1) - 1) for word in words]
        if columns != ends or len(set(columns)) == 1:
            columns = [edges.index(box[0])] * len(words)
        for column, word in zip(columns, words, strict=True):
            cells[column] = f"{cells[column]} {word.text}".lstrip()
    return cells


def _are_separate_rows(lines: list[list[str]]) -> bool:
    """Text wraps within a cell, but a number doesn't, so stacked numbers belong to several rows."""
    return any(sum(map(_is_number, column)) > 1 for column in zip(*lines, strict=True))


def _aligned_tables(lines: list[list[_TextBox]]) -> Iterator[tuple[float, Rows]]:
    for block in _blocks(lines):
        full = [line for line in block if len(line) > 1]
        usual = sorted(map(len, full))[len(full) // 2]
        starts = _column_starts([line for line in full if len(line) >= usual])
        rows: list[list[str]] = []
        for line in block:
            rows.append([""] * len(starts))
            for phrase in line:
                column = max(0, bisect.bisect(starts, (phrase.left + phrase.right) / 2) - 1)
                rows[-1][column] = f"{rows[-1][column]} {phrase.text}".lstrip()
        numbers = max(sum(map(_is_number, column)) for column in zip(*rows, strict=True))
        if len(starts) > 1 and numbers >= max(2, len(full) / 2):
            yield block[0][0].top, [list(row) for row in rows]


def _blocks(lines: list[list[_TextBox]]) -> Iterator[list[list[_TextBox]]]:
    """Runs of close lines that have several cells, with the wrapped text between them."""
    runs: list[list[list[_TextBox]]] = [[]]
    for line in lines:
        run = runs[-1]
        first = line[0]
        is_far = run and first.top - run[-1][0].bottom > _TABLE_GAP * (first.bottom - first.top)
        is_prose = len(run) > 2 and all(len(each) == 1 for each in run[-3:])
        if is_far or is_prose:
            runs.append(run := [])
        if run or len(line) > 1:
            run.append(line)
    for run in runs:
        while run and len(run[-1]) == 1:
            run.pop()
        if sum(len(line) > 1 for line in run) >= _MIN_ROWS:
            yield run


def _column_starts(lines: list[list[_TextBox]]) -> list[float]:
    """A column starts in the middle of each vertical gap in which no line has text."""
    phrases = sorted(itertools.chain(*lines), key=lambda phrase: phrase.left)
    starts, right = [phrases[0].left], phrases[0].right
    for phrase in phrases:
        if phrase.left > right:
            starts.append((right + phrase.left) / 2)
        right = max(right, phrase.right)
    return starts


def _lines(words: list[_TextBox]) -> list[list[_TextBox]]:
    lines: list[list[_TextBox]] = []
    for word in sorted(words, key=lambda word: word.bottom):
        if lines and word.bottom - lines[-1][0].bottom < (word.bottom - word.top) * 0.4:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _phrases(line: list[_TextBox]) -> list[_TextBox]:
    phrases = [line[0]]
    for word in line[1:]:
        last = phrases[-1]
        if word.left - last.right < _CELL_GAP * (word.bottom - word.top):
            phrases[-1] = last._replace(text=f"{last.text} {word.text}", right=word.right)
        else:
            phrases.append(word)
    return phrases


def _is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
