"""A script's output, capped as it streams."""


class Capture:
    """Both ends of a stream, since a script's verdict comes last. The middle is only counted."""

    def __init__(self, keep: int) -> None:
        self.head = bytearray()
        self.tail = bytearray()
        self.size = 0
        self._keep = keep

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = self._keep - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[: -self._keep]


class Output:
    def __init__(self, keep: int, flood: int) -> None:
        self.stdout, self.stderr = Capture(keep), Capture(keep)
        self._flood = flood

    @property
    def flooded(self) -> bool:
        return self.stdout.size + self.stderr.size > self._flood
