"""What a sheet holds beside its values. Calamine gives values alone, so we parse the file too."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import IO
from xml.parsers import expat

from tallystick.documents.grid import Area, Cell, NumberFormat

_MOST_DAYS = 20_000


@dataclass(slots=True)
class SheetDetails:
    """Rows and columns count from 0. `height` and `width` reach to the last cell with a value.

    `values` replace those that Calamine drops or misreads, such as errors and long durations.
    """

    height: int = 0
    width: int = 0
    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)
    values: dict[tuple[int, int], Cell] = field(default_factory=dict)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)

    def add_days(self, row: int, column: int, days: float) -> None:
        """For a number with a clock's format. Calamine has 26:15 as a date, and -1:30 as 22:30.

        A larger number may be 8 that was typed for 8:00, so it is left to stand out among times.
        """
        if -_MOST_DAYS < days < 0 or 1 <= days < 2:
            self.values[row, column] = timedelta(days)


def parse_xml(
    source: IO[bytes],
    on_start: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None],
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.CharacterDataHandler = on_text
    parser.ParseFile(source)
