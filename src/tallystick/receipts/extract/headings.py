"""The column heading of each cell in a text's Markdown tables."""

import re
from bisect import bisect

from tallystick.core.lazy_pattern import lazy_pattern

_TABLE = lazy_pattern(r"^(?:[^|\n]*+\|.*+\n?)++", re.MULTILINE)


class Headings:
    def __init__(self, text: str) -> None:
        self._starts = [0]
        self._headings = [""]
        for table in _TABLE.finditer(text) if "|" in text else ():
            header, *body = (line.split("|") for line in table[0].split("\n"))
            start = table.start() + len("|".join(header)) + 1
            first = 0 if header[0].strip() else 1
            if _counts_up([row[first] for row in body[1:] if len(row) > first]):
                header[first] = "#"
            for row in body:
                for column, cell in enumerate(row):
                    self._add(start, header[column] if column < len(header) else "")
                    start += len(cell) + 1
            self._add(table.end(), "")

    def over(self, offset: int) -> str:
        """The heading at an offset. It is empty outside a table's body, and `#` for a first column
        that numbers the rows.
        """
        return self._headings[bisect(self._starts, offset) - 1]

    def _add(self, start: int, heading: str) -> None:
        self._starts.append(start)
        self._headings.append(heading)


def _counts_up(cells: list[str]) -> bool:
    numbered = [digits for cell in cells if (digits := cell.strip(" *.")).isdigit()]
    return len(numbered) > 1 and numbered == [str(n + 1) for n in range(len(numbered))]
