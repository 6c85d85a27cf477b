"""The number formats, errors and hidden rows of the sheets of an xls workbook ([MS-XLS])."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from tallystick.documents import compound
from tallystick.documents.details import SheetDetails
from tallystick.documents.grid import NumberFormat
from tallystick.documents.xlsx import BUILT_IN_FORMATS, number_format

_BEGIN, _END, _PASSWORD, _SHEET, _FORMAT, _STYLE = 0x809, 0x0A, 0x2F, 0x85, 0x41E, 0xE0
_ROW, _NUMBER, _SHORT_NUMBER, _SHORT_NUMBERS = 0x208, 0x203, 0x27E, 0xBD
_FORMULA, _BOOLEAN_OR_ERROR = 0x06, 0x205
_IS_HIDDEN = 0x20
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def details_by_sheet(data: bytes) -> dict[str, SheetDetails]:
    """Empty for a workbook from before Excel 97, or a damaged one, whose values may still read."""
    with suppress(struct.error, IndexError, ValueError):
        if data.startswith(compound.SIGNATURE):
            return _read_workbook(compound.read_stream(data, "Workbook") or b"")
    return {}


def _read_workbook(stream: bytes) -> dict[str, SheetDetails]:
    codes = {int(key): code for key, code in BUILT_IN_FORMATS.items()}
    styles, starts = [], {}
    for kind, record in _records(stream, 0):
        if kind == _PASSWORD or (kind == _BEGIN and record[:2] != b"\0\x06"):
            return {}
        if kind == _FORMAT:
            key, length = struct.unpack_from("<HH", record)
            codes[key] = _text(record[4:], length)
        elif kind == _STYLE:
            styles.append(struct.unpack_from("<H", record, 2)[0])
        elif kind == _SHEET:
            starts[_text(record[7:], record[6])] = struct.unpack_from("<I", record)[0]
    formats = {key: number_format(code) for key, code in codes.items()}
    by_style = {at: found for at, key in enumerate(styles) if (found := formats.get(key))}
    return {name: _read_sheet(stream, start, by_style) for name, start in starts.items()}


def _read_sheet(stream: bytes, start: int, formats: dict[int, NumberFormat]) -> SheetDetails:
    details = SheetDetails()
    for kind, record in _records(stream, start):
        if kind == _ROW and record[12] & _IS_HIDDEN:
            details.hidden_rows.add(struct.unpack_from("<H", record)[0])
        elif (error := _error(kind, record)) is not None:
            row, column = struct.unpack_from("<HH", record)
            details.errors[row, column] = _ERRORS.get(error, "#N/A")
            details.height = max(details.height, row + 1)
            details.width = max(details.width, column + 1)
        elif formats and kind in (_NUMBER, _SHORT_NUMBER, _SHORT_NUMBERS, _FORMULA):
            row, first = struct.unpack_from("<HH", record)
            places = range(4, len(record) - 2, 6) if kind == _SHORT_NUMBERS else (4,)
            for column, at in enumerate(places, first):
                if found := formats.get(struct.unpack_from("<H", record, at)[0]):
                    details.formats.setdefault(column, {})[row] = found
    return details


def _error(kind: int, record: bytes) -> int | None:
    if kind == _FORMULA and record[6] == 2 and record[12:14] == b"\xff\xff":
        return record[8]
    return record[6] if kind == _BOOLEAN_OR_ERROR and record[7] else None


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Those of the part that begins here, without those of the charts inside it."""
    depth = 0
    while at < len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        at += 4 + length
        depth += (kind == _BEGIN) - (kind == _END)
        if depth < 1:
            return
        if depth == 1:
            yield kind, stream[at - length : at]


def _text(data: bytes, length: int) -> str:
    """The first byte says whether each character has one byte or two."""
    if data[0] & 1:
        return data[1 : 1 + 2 * length].decode("utf-16-le", "replace")
    return data[1 : 1 + length].decode("latin-1")
