"""Where in its source a number stands: a line, a page, a cell or a result's row and column."""

from tallystick.core.evidence import FolderEntry, Lines, Page, Part, Place, ResultRows, SheetRow
from tallystick.documents.grid import column_letters
from tallystick.receipts.match.origins import Origin


def place_at(origin: Origin, offset: int) -> tuple[Place | None, int]:
    """The place of the span that holds this offset of the origin's text, and where it starts."""
    start = 0
    for span in origin.evidence.spans if origin.evidence else ():
        if offset <= start + span.end - span.start:
            return span.place, start
        start += span.end - span.start + 1
    return None, start


def cell_at(text: str, start: int, offset: int) -> tuple[int, int]:
    """The row and column, from 0, in rows that begin at `start` and have tabs between cells."""
    line_start = max(start, text.rfind("\n", start, offset) + 1)
    return text.count("\n", start, offset), text.count("\t", line_start, offset)


def locator(origin: Origin, offset: int) -> str:
    place, start = place_at(origin, offset)
    row, column = cell_at(origin.index.text, start, offset) if place else (0, 0)
    match place:
        case Lines(first):
            return f"{origin.detail}#L{first + row}"
        case Page(number):
            return f"{origin.detail}#page={number}"
        case SheetRow(sheet, number, first):
            return f"{origin.detail}#{sheet}!{column_letters(first - 1 + column)}{number}"
        case Part(name):
            return f"{origin.detail}#{name}"
        case ResultRows(columns) if column < len(columns):
            return f"row {row + 1}, column {columns[column]}"
        case FolderEntry(path):
            return path
    return ""
