"""Finding a file again, to see whether it still says what a run was shown."""

import json
from contextlib import suppress
from decimal import Decimal
from typing import BinaryIO

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Lines, Place, SheetRow
from tallystick.core.files import FileRead
from tallystick.documents.text import is_document, read_passages
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.text import read_text
from tallystick.workspace.versions import version_of

_MOST_CHARS = 2**25


def reread(workspace: Workspace, origin: Origin, parsed: dict[str, Grid]) -> CurrentSource:
    """A file that was only saved with another encoding, line end or layout of JSON is the same.

    `parsed` keeps each file's grid, so one that was read in many pages is parsed once.
    """
    path = origin.detail
    read = next(iter(origin.facts(FileRead)), None)
    versions = (
        [read.version] if read else [f.version for f in origin.evidence.files if f.path == path]
    )
    with suppress(PathRefused, OSError), workspace.open(workspace.resolve(path)) as file:
        if versions and version_of(file) in versions:
            return CurrentSource(is_same=True)
        grid = parsed[path] = parsed.get(path) or grid_of(file, path)
        is_same = _is_same(origin.index.text, read, grid.index.text)
        then, now = _sheet_rows(origin.grid), _sheet_rows(grid)
        is_on_its_sheets = all(text in now.get(row, "") for row, text in then.items())
        return CurrentSource(grid, f"{path} changed", is_same and is_on_its_sheets)
    return CurrentSource(None, f"{path} is gone")


def grid_of(file: BinaryIO, path: str, most_chars: int = _MOST_CHARS) -> Grid:
    return Grid.of(_pieces(file, path, most_chars), path)


def _sheet_rows(grid: Grid) -> dict[tuple[str, int], str]:
    return {
        (place.sheet, place.row): grid.lines[grid.line_of(start)]
        for start, place in grid.places
        if isinstance(place, SheetRow)
    }


def _pieces(file: BinaryIO, path: str, most_chars: int) -> list[tuple[str, Place | None]]:
    if not is_document(file, path):
        text = read_text(file, most_chars)
        return [] if text is None else [(text, Lines())]
    pieces: list[tuple[str, Place | None]] = []
    try:
        for passage in read_passages(file, path):
            if passage.text:
                pieces.append((passage.text, passage.place))
            if (most_chars := most_chars - len(passage.text)) <= 0:
                break
    except ToolError:
        return []
    return pieces


def is_same_json(one: str, other: str) -> bool:
    """A float would lose a long figure's last digits, and Python takes `true` for 1."""
    with suppress(ValueError, ArithmeticError, RecursionError):
        first, second = (json.loads(e, parse_float=Decimal, parse_int=str) for e in (one, other))
        return bool(first == second)
    return False


def _is_same(shown: str, read: FileRead | None, text: str) -> bool:
    """Whether the text still has what was shown. With no `read`, that was a search's hits."""
    if read is None:
        lines = set(map(str.strip, text.split("\n")))
        found = map(str.strip, shown.split("\n"))
        return all(each.strip("…") in text if "…" in each else each in lines for each in found)
    page = shown.rstrip()
    if read.start == 0 and is_same_json(page, text):
        return True
    return (
        bool(page)
        and page in text
        and (read.start > 0 or text.startswith(page))
        and (not read.reached_end or text.rstrip().endswith(page))
        and (read.start > 0 or not read.reached_end or text.rstrip() == page)
    )
