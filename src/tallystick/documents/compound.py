"""Reading a stream out of a compound file, which is what holds an xls workbook ([MS-CFB])."""

import struct
from collections.abc import Sequence

SIGNATURE = b"\xd0\xcf\x11\xe0"

_LISTED_IN_HEADER = 109
_ENTRY_BYTES = 128
_MINI_SECTOR_BYTES = 64
_MINI_STREAM_LIMIT = 4096


def read_stream(data: bytes, name: str) -> bytes | None:
    """None if the file has no stream of this name."""
    size = 1 << struct.unpack_from("<H", data, 30)[0]
    directory_start, _, _, mini_table_start, _, more = struct.unpack_from("<6I", data, 48)
    body = memoryview(data)[size:]
    count = -(-len(body) // size)
    # The table gives each sector's successor. Its own sectors are listed in the header, and then
    # in sectors that each end with the number of the next.
    listed = list(struct.unpack_from(f"<{_LISTED_IN_HEADER}I", data, 76))
    while more < count and len(listed) < count:
        *others, more = _numbers(body[more * size : (more + 1) * size])
        listed += others
    table = _numbers(b"".join(body[at * size : (at + 1) * size] for at in listed[:count]))
    directory = _chain(body, size, table, directory_start)
    entries = [
        struct.unpack_from("<64sH50xII", directory, at)
        for at in range(0, len(directory) - _ENTRY_BYTES + 1, _ENTRY_BYTES)
    ]
    wanted = f"{name}\0".encode("utf-16-le")
    for label, label_bytes, start, length in entries:
        if label[:label_bytes] != wanted:
            continue
        if length < _MINI_STREAM_LIMIT:
            # Short streams are kept in small sectors, inside the stream of the first entry.
            small = memoryview(_chain(body, size, table, entries[0][2]))
            mini_table = _numbers(_chain(body, size, table, mini_table_start))
            return _chain(small, _MINI_SECTOR_BYTES, mini_table, start)[:length]
        return _chain(body, size, table, start)[:length]
    return None


def _chain(body: memoryview, size: int, table: Sequence[int], at: int) -> bytes:
    """It ends at a number past the table's end, or where a damaged one runs in a circle."""
    sectors = {}
    while at < len(table) and at not in sectors:
        sectors[at] = body[at * size : (at + 1) * size]
        at = table[at]
    return b"".join(sectors.values())


def _numbers(data: bytes | memoryview) -> tuple[int, ...]:
    return struct.unpack_from(f"<{len(data) // 4}I", data)
