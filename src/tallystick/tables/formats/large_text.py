"""A large text file as DuckDB needs it: in UTF-8, with one kind of line end."""

import os
from dataclasses import dataclass
from typing import BinaryIO

import stringzilla

from tallystick.documents.errors import Unreadable
from tallystick.tables.formats.dialect_notes import NOT_TEXT
from tallystick.tables.formats.source import Source
from tallystick.workspace.text import TextForm, form_of, form_of_file

CHUNK_BYTES = 2**20
_HEAD_BYTES = 2**18
_TAIL_BYTES = 2**14


@dataclass(frozen=True, slots=True)
class LargeText:
    """`head` and `tail` are the file's first and last lines. `form` is its original encoding."""

    path: str
    form: TextForm
    head: str
    tail: str
    lines: int
    has_quotes: bool
    has_tabs: bool


def open_large_text(source: Source) -> LargeText:
    file = source.file
    lines, returns, has_quotes, has_tabs, first_non_ascii = _scan_bytes(source, file)
    file.seek(0)
    form: TextForm | None = TextForm()
    if first_non_ascii:
        # An export can be plain ASCII for megabytes before its first accent.
        is_late = file.read(CHUNK_BYTES).isascii()
        form = form_of(first_non_ascii) if is_late else form_of_file(file)
    if form is None:
        raise Unreadable(source.path, NOT_TEXT)
    if form.codec == "utf_8" and returns in (0, lines):
        path = source.engine_path()
    else:
        path = str(source.copy_as_utf8(form, ".csv"))
        file = source.engine.keep_open(open(path, "rb"))  # noqa: SIM115
        lines, *_ = _scan_bytes(source, file)
    file.seek(0)
    head = file.read(_HEAD_BYTES) + file.readline(CHUNK_BYTES)
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    tail = file.read().partition(b"\n")[2]
    lines += bool(tail) and not tail.endswith(b"\n")
    file.seek(0)
    first, last = (each.decode("utf-8-sig", "replace") for each in (head, tail))
    return LargeText(path, form, first, last, lines, has_quotes, has_tabs)


def _scan_bytes(source: Source, file: BinaryIO) -> tuple[int, int, bool, bool, bytes]:
    """The counts of LF and CR, whether there are quotes and tabs, and the first non-ASCII lines."""
    lines = returns = 0
    has_quotes, has_tabs, first_non_ascii = False, False, b""
    file.seek(0)
    while chunk := file.read(CHUNK_BYTES):
        source.engine.check()
        lines += stringzilla.count(chunk, b"\n")
        returns += stringzilla.count(chunk, b"\r") if b"\r" in chunk else 0
        has_quotes = has_quotes or b'"' in chunk
        has_tabs = has_tabs or b"\t" in chunk
        if not first_non_ascii and (not chunk.isascii() or b"\0" in chunk[:1024]):
            rest = file.readline(CHUNK_BYTES)
            file.seek(-len(rest), os.SEEK_CUR)
            first_non_ascii = chunk + rest
    return lines, returns, has_quotes, has_tabs, first_non_ascii
