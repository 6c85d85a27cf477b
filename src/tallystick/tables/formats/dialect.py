"""Splitting delimited text into rows: its separator, its quotes and its line numbers."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

from tallystick.tables.columns.cell_kinds import kind_of
from tallystick.tables.columns.patterns import TRIMMED
from tallystick.tables.layout.header import Row

NO_SEPARATOR = "\x1e"
"""Stands in for the separator of a file with one column."""

MAX_CELL_CHARS = 2**24

# On a tie the earlier separator wins, as commas also appear inside numbers and texts.
_USUAL = "\t;|,"
_RARE = "\x1f^~: "
_SAMPLE_CHARS = 2**16
_DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*\r?(\n|$)', re.IGNORECASE)
# Exports write ="01067" so that Excel keeps the leading zero.
AS_FORMULA = re.compile(r'="([^"]*)"')


@dataclass(slots=True)
class Lines:
    """`rows` is rectangular. `numbers` has each row's first line, and `widths` its cell count."""

    rows: list[Row]
    numbers: list[int]
    widths: list[int]


def find_separator(text: str) -> str:
    if not text.strip():
        return ","
    if declared := _DECLARED.match(text):
        return declared[1]
    sample = text[:_SAMPLE_CHARS]
    scores = {separator: _separator_score(sample, separator) for separator in _USUAL}
    best = max(_USUAL, key=scores.__getitem__)
    lines = [line for line in sample.splitlines() if line.strip()]
    # In a file with one column of amounts, such as 1,200, the commas are not separators.
    are_amounts = (
        best == "," and "," not in lines[0] and all(map(_is_amount, lines[1:-1] or lines[1:]))
    )
    if scores[best] >= 0.3 and not are_amounts:
        return best
    return next((each for each in _RARE if _is_rare_separator(sample, each)), NO_SEPARATOR)


def split_lines(text: str, separator: str) -> Lines:
    csv.field_size_limit(MAX_CELL_CHARS)
    declared = _DECLARED.match(text)
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=separator != "\t"
    )
    found = Lines([], [], [])
    line = 1
    has_formulas = '="' in text
    for cells in reader:
        if has_formulas:
            cells = [match[1] if (match := AS_FORMULA.fullmatch(c)) else c for c in cells]
        found.rows.append([] if declared and line == 1 else [c.strip(TRIMMED) for c in cells])
        found.numbers.append(line)
        found.widths.append(len(cells))
        line = reader.line_num + 1
    width = max(found.widths, default=0)
    for row in found.rows:
        row += [""] * (width - len(row))
    return found


def _widths(sample: str, separator: str) -> list[int]:
    csv.field_size_limit(MAX_CELL_CHARS)
    reader = csv.reader(
        io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True
    )
    return [len(row) for row in reader if any(cell.strip() for cell in row)]


def _separator_score(sample: str, separator: str) -> float:
    """The share of rows that this separator splits into the same number of cells."""
    widths = _widths(sample, separator)
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0
    width, count = max(counts.items(), key=lambda each: (each[1], each[0]))
    # Rows may leave out their last cells, so any row with the separator counts in part.
    share = (count + counts.total()) / 2 / len(widths)
    return max(share, 0.3 + share / 10) if width > 2 and count > 1 else share


def _is_amount(line: str) -> bool:
    return kind_of(line) in ("number", "placeholder")


def _is_rare_separator(sample: str, separator: str) -> bool:
    widths = _widths(sample[: sample.rfind("\n") + 1], separator)
    if len(widths) < 2 or widths[0] < 2 or len(set(widths)) > 1:
        return False
    # A column of names or of dates has spaces too.
    last = [line for line in sample.splitlines() if line.strip()][1]
    has_number = any(kind_of(cell) == "number" for cell in last.split(separator))
    return separator not in ": " or (has_number and kind_of(last) == "text")
