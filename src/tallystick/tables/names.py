"""How a table is named: a path, then perhaps `#` and a sheet, a range or a table in that file."""

import difflib
import re
from collections.abc import Iterable
from typing import Literal

from tallystick.core import suffixes
from tallystick.documents.grid import Area, column_index, column_letters

Format = Literal["delimited", "json", "parquet", "sqlite", "workbook", "word", "pdf"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "delimited": suffixes.DELIMITED,
    "json": suffixes.JSON,
    "parquet": suffixes.PARQUET,
    "sqlite": suffixes.SQLITE,
    "workbook": suffixes.WORKBOOK,
    "word": suffixes.WORD,
    "pdf": suffixes.PDF,
}
_CELL = r"\$?([A-Z]{1,3})\$?([1-9]\d{0,8})"
_RANGE = re.compile(rf"(?:(.*)!)?{_CELL}:{_CELL}", re.IGNORECASE | re.DOTALL)


def format_of(path: str) -> Format | None:
    return next((name for name, ends in _SUFFIXES.items() if path.lower().endswith(ends)), None)


def is_table_file(path: str) -> bool:
    """Whether this kind of file is made to hold tables. Word files and PDFs are not."""
    return format_of(path) not in (None, "word", "pdf")


def split_range(part: str) -> tuple[str, Area | None]:
    """Splits a part such as `Sheet2!A5:F15` into its sheet and its area."""
    found = _RANGE.fullmatch(part)
    if found is None:
        return part, None
    rows = sorted((int(found[3]) - 1, int(found[5]) - 1))
    columns = sorted((column_index(found[2]), column_index(found[4])))
    return found[1] or "", (rows[0], columns[0], rows[1], columns[1])


def range_text(area: Area) -> str:
    return f"{column_letters(area[1])}{area[0] + 1}:{column_letters(area[3])}{area[2] + 1}"


def nearest(wanted: str, names: Iterable[str], count: int = 8) -> list[str]:
    """The most similar names first."""

    def similarity(name: str) -> float:
        return difflib.SequenceMatcher(None, wanted.casefold(), name.casefold()).ratio()

    return sorted(dict.fromkeys(names), key=similarity, reverse=True)[:count]
