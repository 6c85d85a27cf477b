"""A script's output, capped as it streams."""

import time

_LINE_BYTES = 4000


class Capture:
    """Both ends of a stream, since a script prints its result last. The middle is only counted."""

    def __init__(self, keep: int) -> None:
        self.head = bytearray()
        self.tail = bytearray()
        self.size = 0
        self.grew_at = 0.0
        self._keep = keep

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self.grew_at = time.monotonic() if data else self.grew_at
        room = self._keep - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[: -self._keep]

    @property
    def last_line(self) -> str:
        """The latest line, which may be unfinished, like a test run's row of dots."""
        end = self.tail[-_LINE_BYTES:]
        if len(end) < _LINE_BYTES:
            end = self.head[-_LINE_BYTES:] + end
        return (end.decode(errors="replace").strip().splitlines() or [""])[-1]


class Output:
    def __init__(self, keep: int, output_bytes: int) -> None:
        self.stdout, self.stderr = Capture(keep), Capture(keep)
        self._output_bytes = output_bytes

    @property
    def last_line(self) -> str:
        return max(self.stdout, self.stderr, key=lambda each: each.grew_at).last_line

    @property
    def is_over_limit(self) -> bool:
        return self.stdout.size + self.stderr.size > self._output_bytes
