"""Finding the tables on a PDF's page that have ruled lines."""

import bisect
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tallystick.documents.pdf_columns import Rows
from tallystick.documents.pdf_lines import is_number, lines_of, text_of
from tallystick.documents.pdf_words import Box, Word

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table


class RuledTable(NamedTuple):
    words: list[Word]
    rows: Rows


def ruled_tables(page: "Page", words: list[Word]) -> Iterator[RuledTable]:
    """Only the lines are taken from `page`, whose corner may not be at 0 as that of `words` is."""
    x, y = (max(page.cropbox[at], page.mediabox[at]) for at in (0, 1))
    words = [
        each._replace(
            left=each.left + x, right=each.right + x, top=each.top + y, bottom=each.bottom + y
        )
        for each in words
    ]
    for table in page.find_tables():
        inside = [word for word in words if word.is_in(table.bbox)]
        rows = _ruled_table(table, inside)
        if len(rows) > 1 and len(rows[0]) > 1:
            yield RuledTable(inside, rows)
            words = [word for word in words if not word.is_in(table.bbox)]


def _ruled_table(table: "Table", words: list[Word]) -> Rows:
    edges = sorted({box[0] for box in table.cells})
    rows: Rows = []
    for band in table.rows:
        boxes = [box for box in band.cells if box]
        inside = [_as_heading(word, boxes) for word in words if word.is_in(band.bbox)]
        lines = [_ruled_line(line, boxes, edges) for line in lines_of(inside)]
        lines = [line for line in lines if any(line)]
        if len(boxes) < len(edges) or _are_separate_rows(lines):
            rows += lines
        elif lines:
            rows.append([" ".join(filter(None, cell)) for cell in zip(*lines, strict=True)])
    return rows


def _as_heading(word: Word, boxes: list[Box]) -> Word:
    """Sideways text that one cell holds whole is its heading, and no watermark."""
    is_held = word.is_askew and any(
        left <= word.left and top <= word.top and word.right <= right and word.bottom <= bottom
        for left, top, right, bottom in boxes
    )
    return word._replace(is_askew=False) if is_held and len(word.text) > 1 else word


def _ruled_line(line: list[Word], boxes: list[Box], edges: list[float]) -> list[str]:
    """A box that spans columns holds either one heading for them all, or a text for each."""
    cells: list[list[Word]] = [[] for _ in edges]
    for box in boxes:
        words = [word for word in line if word.is_in(box)]
        columns = [max(0, bisect.bisect(edges, word.left + 1) - 1) for word in words]
        ends = [max(0, bisect.bisect(edges, word.right - 1) - 1) for word in words]
        if columns != ends or len(set(columns)) == 1:
            columns = [edges.index(box[0])] * len(words)
        for column, word in zip(columns, words, strict=True):
            cells[column].append(word)
    return list(map(text_of, cells))


def _are_separate_rows(lines: list[list[str]]) -> bool:
    """Text wraps within a cell, but a number doesn't, so stacked numbers belong to several rows."""
    return any(sum(map(is_number, column)) > 1 for column in zip(*lines, strict=True))
