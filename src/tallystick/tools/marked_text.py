"""Building a tool's text piece by piece, while noting which pieces are data."""

from tallystick.core.evidence import Place, Span


class MarkedText:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.length = 0

    def add(self, wording: str) -> None:
        self._pieces.append(wording)
        self.length += len(wording)

    def add_data(self, data: str, place: Place | None = None) -> Span:
        self.add(data)
        return Span(self.length - len(data), self.length, place)

    def __str__(self) -> str:
        return "".join(self._pieces).rstrip("\n")
