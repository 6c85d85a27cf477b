"""Finding the tables on a PDF's page: by their ruled lines, or by words that line up."""

import bisect
from typing import TYPE_CHECKING

from tallystick.documents.grid import Cell
from tallystick.documents.pdf_columns import Box, TextBox, aligned_tables, is_number, lines_of

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

Rows = list[list[Cell]]


def page_tables(page: "Page") -> list[Rows]:
    """From the top of the page down."""
    words = [
        TextBox(word["text"], word["x0"], word["top"], word["x1"], word["bottom"])
        for word in page.dedupe_chars().extract_words(x_tolerance_ratio=0.15)
    ]
    found: list[tuple[float, Rows]] = []
    for table in page.find_tables():
        rows = _ruled_table(table, words)
        if len(rows) > 1 and len(rows[0]) > 1:
            found.append((table.bbox[1], rows))
            words = [word for word in words if not word.is_in(table.bbox)]
    found += [(each.words[0].top, list(map(list, each.rows))) for each in aligned_tables(words)]
    return [rows for _, rows in sorted(found, key=lambda each: each[0])]


def _ruled_table(table: "Table", words: list[TextBox]) -> Rows:
    edges = sorted({box[0] for box in table.cells})
    rows: Rows = []
    for band in table.rows:
        boxes = [box for box in band.cells if box]
        inside = [word for word in words if word.is_in(band.bbox)]
        lines = [_ruled_line(line, boxes, edges) for line in lines_of(inside)]
        lines = [line for line in lines if any(line)]
        if len(boxes) < len(edges) or _are_separate_rows(lines):
            rows += [list(line) for line in lines]
        elif lines:
            rows.append([" ".join(filter(None, cell)) for cell in zip(*lines, strict=True)])
    return rows


def _ruled_line(line: list[TextBox], boxes: list[Box], edges: list[float]) -> list[str]:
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
    return any(sum(map(is_number, column)) > 1 for column in zip(*lines, strict=True))
