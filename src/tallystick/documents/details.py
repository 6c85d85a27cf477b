"""What a sheet holds beside its values. Calamine gives values alone, so we parse the file too."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import IO
from xml.parsers import expat

from tallystick.documents.grid import Area, NumberFormat


@dataclass(slots=True)
class SheetDetails:
    """Rows and columns count from 0. `height` and `width` reach to the last cell with a value."""

    height: int = 0
    width: int = 0
    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)
    durations: dict[tuple[int, int], timedelta] = field(default_factory=dict)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)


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
