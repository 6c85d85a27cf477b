"""Finding the tables on a PDF's page that have ruled lines."""

import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high, median_low
from typing import TYPE_CHECKING, Any

from tallystick.documents.pdf.lines import (
    Line,
    Phrase,
    is_number,
    lines_above_figures,
    lines_of,
    text_of,
    words_by_line,
)
from tallystick.documents.pdf.page_breaks import PageTable, Rows, joined_row
from tallystick.documents.pdf.words import Box, Word

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

# Lines that are this many points apart still meet.
_SLACK = 3
_OVERHANG = 12
_PADDING = 8
_ROWS_BEYOND = 2
_MARK_CHARS = 3
_MOST_STRIPE_ROWS = 3
# A background is wider and taller than these shares of its page.
_BACKGROUND = 1 / 3, 1 / 16


def ruled_tables(page: "Page", words: list[Word], above: list[PageTable]) -> Iterator[PageTable]:
    """The tables that a page's drawn lines enclose. `above` are those of the page before.

    Only the lines are taken from pdfplumber's `page`. Its origin may not be at 0, so the `words`
    are shifted to match.
    """
    x, y = (max(page.cropbox[at], page.mediabox[at]) for at in (0, 1))
    words = [
        each._replace(
            left=each.left + x, right=each.right + x, top=each.top + y, bottom=each.bottom + y
        )
        for each in words
    ]
    page = _without_backgrounds(page)
    tables = _find_tables(page)
    for table in tables:
        left, _, right, _ = table.bbox
        top, bottom = _top_and_bottom(page, table)
        before, after = (left, top, right, table.bbox[1]), (left, table.bbox[3], right, bottom)
        bands = [[before], *_boxes_by_row(page, table), [after]]
        inside = [word for word in words if word.is_in((left, top, right, bottom))]
        edges = _column_edges(table, inside)
        rows = [row for boxes in bands for row in _rows_between_rules(inside, boxes, edges)]
        starts = [edge - x for edge in edges]
        # A single row is just a framed box, unless it continues the last page's table.
        is_rest = above and above[-1].reaches_foot and _are_same(starts, above[-1].starts)
        least = 1 if len(tables) == 1 and is_rest else 2
        is_part = least <= len(rows) <= _MOST_STRIPE_ROWS and _are_stripes(page, table, words)
        lacks_rules = not is_rest and _lacks_rules(inside, edges)
        if len(rows) >= least and len(edges) > 1 and not (is_part or lacks_rules):
            yield PageTable(inside, rows, starts)
            words = [word for word in words if not word.is_in((left, top, right, bottom))]


def _column_edges(table: "Table", words: list[Word]) -> list[float]:
    """Where each column starts. Word shades a cell's padding separately, which isn't a column."""

    def is_a_column(left: float, right: float) -> bool:
        return right - left > _PADDING or any(left <= e.left and e.right <= right for e in words)

    edges = sorted({box[0] for box in table.cells})
    return edges[:1] + [
        edge
        for before, edge in pairwise(edges)
        if is_a_column(before, edge) and is_a_column(edge, table.bbox[2])
    ]


def _without_backgrounds(page: "Page") -> "Page":
    """The page without its large coloured areas, whose sides pdfplumber takes for rules."""
    width, height = _BACKGROUND[0] * page.width, _BACKGROUND[1] * page.height
    large = (e for e in page.rects if e["width"] > width and e["height"] > height)
    backgrounds = {id(area) for area in large if not area["stroke"] and _is_background(area, page)}
    return page.filter(lambda each: id(each) not in backgrounds) if backgrounds else page


def _is_background(area: dict[str, Any], page: "Page") -> bool:
    """Whether a filled area lies behind a table, and is not the table's own fill.

    The table's own fill has to stay, since its sides may be all that closes the outer cells.
    """
    left, right = area["x0"] + _SLACK, area["x1"] - _SLACK
    top, bottom = area["top"] + _SLACK, area["bottom"] - _SLACK
    level = (e for e in page.horizontal_edges if top < e["top"] < bottom)
    rules = [e for e in level if left < (e["x0"] + e["x1"]) / 2 < right]
    upright = [e for e in page.vertical_edges if e["top"] < bottom and top < e["bottom"]]
    inner = [e for e in upright if left < e["x0"] < right]
    ends = [any(e["top"] < y < e["bottom"] for e in inner) for y in (top, bottom)]
    # Inner lines reach both ends of a table's own fill. If a title or a note spans one end, the
    # horizontal rules must reach its left side instead, where no other line is drawn.
    is_bare = sum(abs(e["x0"] - area["x0"]) < _SLACK for e in upright) == 1
    is_own = all(ends) or (any(ends) and is_bare and any(e["x0"] < left for e in rules))
    return bool(rules) and not is_own


def _find_tables(page: "Page") -> list["Table"]:
    """pdfplumber's tables, after adding a left or right border where one has none.

    Without it the outer column would be lost. The border goes where the horizontal rules end.
    """
    found = page.debug_tablefinder()
    sides = []
    for left, top, right, bottom in (each.bbox for each in found.tables if len(each.columns) > 1):
        rules = [e for e in found.edges if e["orientation"] == "h" and top <= e["top"] <= bottom]
        rules = [e for e in rules if e["x0"] < right and left < e["x1"]]
        for x in (median_high(e["x0"] for e in rules), median_low(e["x1"] for e in rules)):
            if not left - _OVERHANG < x < right + _OVERHANG:
                side = {"x0": x, "x1": x, "top": top, "bottom": bottom, "height": bottom - top}
                sides.append(side | {"object_type": "line"})
    return page.find_tables({"explicit_vertical_lines": sides}) if sides else found.tables


def _are_stripes(page: "Page", table: "Table", words: list[Word]) -> bool:
    """Whether the table is only a few shaded rows of a larger one with no vertical rules.

    A shaded header and a shaded row touch, and so look like closed cells, but rows go on outside.
    """
    left, top, right, bottom = table.bbox
    drawn = (e for e in page.lines + page.rects if e["top"] < bottom and top < e["bottom"])
    if any(e["height"] > _SLACK and (e["stroke"] or e["width"] < _SLACK) for e in drawn):
        return False
    reach = _reach(table)
    near = (word for word in words if word.is_in((left, top - reach, right, bottom + reach)))
    lines = lines_of(word for word in near if not word.is_in(table.bbox))
    return any(line.is_row for line in lines)


def _reach(table: "Table") -> float:
    """How far above and below a table to look for more of it."""
    return _ROWS_BEYOND * max(bottom - top for _, top, _, bottom in table.cells)


def _lacks_rules(words: list[Word], edges: list[float]) -> bool:
    """Whether most rows have several cells between two rules, so that alignment reads it better."""
    lines = lines_of(words)
    header = [e for e in lines_above_figures(lines) if e.has_cells]
    # Under one heading, a gap such as that of `32    boxes` lies within a cell.
    if header and not any(_has_two_cells_in_a_column(line, edges) for line in header):
        return False
    rows = [line for line in lines if line.has_figures]
    return sum(_has_two_cells_in_a_column(row, edges) for row in rows) > max(1, len(rows) / 2)


def _has_two_cells_in_a_column(line: Line, edges: list[float]) -> bool:
    return any(_share_a_column(*pair, edges) for pair in pairwise(line.phrases))


def _share_a_column(first: Phrase, second: Phrase, edges: list[float]) -> bool:
    """Whether two phrases are separate cells between the same two rules.

    A short mark such as `CHF` or `DR` belongs to its figure, even at the cell's far side.
    """
    is_within = bisect.bisect(edges, first.left + 1) == bisect.bisect(edges, second.right - 1)
    text = second.text if first.is_figure else first.text
    has_mark = first.is_figure != second.is_figure and len(text) <= _MARK_CHARS
    return is_within and second.left - first.right > second.height and not has_mark


def _are_same(starts: list[float], others: list[float]) -> bool:
    pairs = zip(starts, others, strict=False)
    return len(starts) == len(others) and all(abs(a - b) < _SLACK for a, b in pairs)


def _boxes_by_row(page: "Page", table: "Table") -> list[list[Box]]:
    """Each row's cell boxes. A first or last row with boxes missing becomes one wide box."""
    left, _, right, _ = table.bbox
    bands = [[box for box in row.cells if box] for row in table.rows]
    for at in (0, -1):
        _, top, _, bottom = bands[at][0]
        middle = (top + bottom) / 2
        width = sum(box[2] - box[0] for box in table.cells if box[1] < middle < box[3])
        lines = [e["x0"] for e in page.vertical_edges if e["top"] < middle < e["bottom"]]
        has_sides = all(any(abs(x - side) < _SLACK for x in lines) for side in (left, right))
        if has_sides and width < right - left - _SLACK:
            bands[at] = [(left, top, right, bottom)]
    return bands


def _top_and_bottom(page: "Page", table: "Table") -> tuple[float, float]:
    """The table's extent, with a first or last row that has no rule on its outer side.

    That happens at a page break. At least two vertical lines go on beside such a row.
    """
    _, top, _, bottom = table.bbox
    upright = [e for e in page.vertical_edges if e["top"] < top or e["bottom"] > bottom]
    above = [e for e in upright if e["top"] < top < e["bottom"] + _SLACK]
    below = [e for e in upright if e["top"] - _SLACK < bottom < e["bottom"]]
    tops, bottoms = [top], [bottom]
    for x in {box[0] for box in table.cells} | {table.bbox[2]}:
        tops.append(min((e["top"] for e in above if abs(e["x0"] - x) < _SLACK), default=top))
        ends = (e["bottom"] for e in below if abs(e["x0"] - x) < _SLACK)
        bottoms.append(max(ends, default=bottom))
    # Lines that go on for much more than a row are those of a frame around the table.
    reach = _reach(table)
    first, last = sorted(tops)[1], sorted(bottoms)[-2]
    return first if top - first < reach else top, last if last - bottom < reach else bottom


def _rows_between_rules(words: list[Word], boxes: list[Box], edges: list[float]) -> Rows:
    """The rows between two rules: just one, unless figures or headings are stacked there."""
    band = boxes[0][0], boxes[0][1], boxes[-1][2], max(box[3] for box in boxes)
    inside = words_by_line(_upright_if_heading(word, boxes) for word in words if word.is_in(band))
    lines = [row for line in inside if any(row := _cells_of_line(line, boxes, edges))]
    if len(boxes) < len(edges):
        # A banded style draws the lines between columns only in every other row.
        if sum(map(_is_data_row, lines)) != 1:
            return lines
        placed = (_cells_of_line(line, boxes, edges, is_wrapped=True) for line in inside)
        lines = list(filter(any, placed))
    if not lines or _are_separate_rows(lines):
        return lines
    return [joined_row(lines)]


def _is_data_row(cells: list[str]) -> bool:
    figures = sum(map(is_number, cells))
    return figures > 1 or (figures == 1 and sum(map(bool, cells)) > max(1, len(cells) / 3))


def _upright_if_heading(word: Word, boxes: list[Box]) -> Word:
    """Marks a slanted word as upright if it fits in one cell: it's a heading, not a watermark."""
    is_held = word.is_slanted and any(
        left <= word.left and top <= word.top and word.right <= right and word.bottom <= bottom
        for left, top, right, bottom in boxes
    )
    return word._replace(is_slanted=False) if is_held and len(word.text) > 1 else word


def _cells_of_line(
    line: list[Word], boxes: list[Box], edges: list[float], *, is_wrapped: bool = False
) -> list[str]:
    """The text of each column in one line of words.

    A box that spans columns holds either one heading for them all, or a text for each.
    """
    cells: list[list[Word]] = [[] for _ in edges]
    for box in boxes:
        words = [word for word in line if word.is_in(box)]
        columns = [max(0, bisect.bisect(edges, word.left + 1) - 1) for word in words]
        ends = [max(0, bisect.bisect(edges, word.right - 1) - 1) for word in words]
        if columns != ends or (len(set(columns)) == 1 and not is_wrapped):
            columns = [bisect.bisect(edges, box[0]) - 1] * len(words)
        for column, word in zip(columns, words, strict=True):
            cells[column].append(word)
    return list(map(text_of, cells))


def _are_separate_rows(lines: list[list[str]]) -> bool:
    """Text wraps within a cell, but a number doesn't, so stacked numbers belong to several rows."""
    return any(sum(map(is_number, column)) > 1 for column in zip(*lines, strict=True))
