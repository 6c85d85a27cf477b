"""What is worth saying about how a text file was split into cells."""

from collections import Counter

from tallystick.core.wording import rows_named
from tallystick.tables.formats.dialect import NO_SEPARATOR, Lines
from tallystick.tables.layout.sections import Section
from tallystick.workspace.text import TextForm

NOT_TEXT = "it is not text: it has NUL bytes, or is a file of another kind with this name's ending"
TOO_MANY_CELLS = (
    "more cells than the header has in {}, so values may be under the wrong column. "
    "A separator inside a cell needs quotes around that cell"
)
_TOO_FEW_CELLS = "fewer cells than the header has in {}. The missing ones were taken to be the last"
_UNCLOSED_QUOTE = (
    "a quote in {} may never be closed: the lines after it were read as part of one cell"
)

_SEPARATORS = {";": "semicolons", "\t": "tabs", " ": "spaces"}


def dialect_notes(form: TextForm, separator: str) -> list[str]:
    notes = []
    if not form.codec.startswith("utf"):
        notes.append(f"the text is not Unicode, and was read as {form.name}")
    if separator not in (",", NO_SEPARATOR):
        notes.append(f"cells are separated by {_SEPARATORS.get(separator, repr(separator))}")
    return notes


def ragged_warnings(lines: Lines, section: Section, separator: str) -> list[str]:
    """Warns of rows with too many or too few cells, and of a quote that may never be closed."""
    if not section.data:
        return []
    usual = Counter(lines.widths[index] for index in section.data).most_common(1)[0][0]
    named = max((lines.widths[index] for index in section.header), default=usual)
    wide, short, swallowed = [], [], []
    for index in section.data:
        row, number = lines.rows[index], lines.numbers[index]
        if any(row[named:]) or lines.widths[index] > max(named, usual):
            wide.append(number)
        elif lines.widths[index] < min(named, usual):
            short.append(number)
        if any("\n" in cell and _holds_rows(cell, separator, named) for cell in row):
            swallowed.append(number)
    problems = (TOO_MANY_CELLS, wide), (_TOO_FEW_CELLS, short), (_UNCLOSED_QUOTE, swallowed)
    return [warning.format(rows_named("line", found)) for warning, found in problems if found]


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    later = cell.split("\n")[1:]
    full = sum(line.count(separator) == width - 1 for line in later)
    return width > 1 and full >= max(1, len(later) - 1) and (width > 2 or len(later) > 1)
