"""Reading a stream of server-sent events or of JSON lines, as bytes, in linear time."""

from codecs import BOM_UTF8
from collections.abc import AsyncIterable, AsyncIterator

from tallystick.core.errors import ModelError

MAX_STREAM_BYTES = 256 * 2**20

_OTHER_FIELDS = (b":", b"event:", b"id:", b"retry:")


async def read_events(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Each event's data. Any lines outside an event are joined and yielded last.

    Such lines hold an error that Gemini sends after HTTP 200, or the whole reply of a server that
    ignores the request to stream.
    """
    data: list[bytes] = []
    stray: list[bytes] = []
    async for line in _lines(chunks):
        line = line.removeprefix(BOM_UTF8)
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:").removeprefix(b" "))
        elif not line:
            if event := b"\n".join(data):
                yield event
            data = []
        elif not line.startswith(_OTHER_FIELDS):
            stray.append(line)
    for left_over in (data, stray):
        if event := b"\n".join(left_over):
            yield event


async def read_lines(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Each line that is not blank."""
    async for line in _lines(chunks):
        if line.strip():
            yield line


async def _lines(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Each line without its end, which is CR, LF or both. The last line needs no end."""
    size, after_cr = 0, False
    unended: list[bytes] = []
    async for chunk in chunks:
        size += len(chunk)
        if size > MAX_STREAM_BYTES:
            raise ModelError("reply_too_large", f"The reply passed {MAX_STREAM_BYTES >> 20} MB.")
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        after_cr = chunk.endswith(b"\r")
        # Unlike strings, bytes split only at CR and LF, never at U+2028.
        for piece in chunk.splitlines(keepends=True):
            unended.append(piece)
            if piece.endswith((b"\r", b"\n")):
                yield b"".join(unended).rstrip(b"\r\n")
                unended = []
    yield b"".join(unended)
