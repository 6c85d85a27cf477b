"""Reading a stream of server-sent events or of JSON lines, as bytes, in linear time."""

from codecs import BOM_UTF8
from collections.abc import AsyncIterable, AsyncIterator, Iterator

from tallystick.core.errors import ModelError

MAX_STREAM_BYTES = 256 * 2**20

_OTHER_FIELDS = (b":", b"event:", b"id:", b"retry:")


async def read_events(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Each event's data. Any lines outside an event are joined and yielded last.

    Such lines hold an error that Gemini sends after HTTP 200, or the whole reply of a server that
    ignores the request to stream.
    """
    parser = _Parser()
    async for chunk in _bounded(chunks):
        for data in parser.feed(chunk):
            yield data
    for data in parser.finish():
        yield data


async def read_lines(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Each line that is not blank."""
    unended: list[bytes] = []
    async for chunk in _bounded(chunks):
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            line, unended = b"".join([*unended, piece]), []
            if line.strip():
                yield line
        unended.append(rest)
    if line := b"".join(unended).strip():
        yield line


async def _bounded(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if size > MAX_STREAM_BYTES:
            raise ModelError("reply_too_large", f"The reply passed {MAX_STREAM_BYTES >> 20} MB.")
        yield chunk


class _Parser:
    def __init__(self) -> None:
        self._line: list[bytes] = []
        self._data: list[bytes] = []
        self._stray: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        # Unlike text, bytes split at CR and LF alone, never at U+2028.
        for piece in chunk.splitlines(keepends=True):
            self._line.append(piece)
            if not piece.endswith((b"\r", b"\n")):
                continue
            line, self._line = b"".join(self._line).rstrip(b"\r\n"), []
            line = line.removeprefix(BOM_UTF8)
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line:
                data, self._data = b"\n".join(self._data), []
                if data:
                    yield data
            elif not line.startswith(_OTHER_FIELDS):
                self._stray.append(line)

    def finish(self) -> Iterator[bytes]:
        self._after_cr = False
        yield from self.feed(b"\n\n")
        if self._stray:
            yield b"\n".join(self._stray)
