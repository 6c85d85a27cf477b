"""Which heading stands over each cell of a text's Markdown tables."""

from bisect import bisect


class Headings:
    def __init__(self, text: str) -> None:
        self._starts = [0]
        self._headings = [""]
        header: list[str] | None = None
        start = 0
        for line in text.split("\n") if "|" in text else ():
            cells = line.split("|")
            if len(cells) == 1:
                header = None
            for column, cell in enumerate(cells):
                self._starts.append(start)
                self._headings.append(header[column] if header and column < len(header) else "")
                start += len(cell) + 1
            if header is None and len(cells) > 1:
                header = cells

    def over(self, offset: int) -> str:
        """Empty outside a table's body."""
        return self._headings[bisect(self._starts, offset) - 1]
