"""Which reader a file gets."""

from tallystick.documents.archive import COMPOUND_FILE, ZIP
from tallystick.documents.errors import Unreadable
from tallystick.documents.text import is_document
from tallystick.tables.formats.delimited import DelimitedReader
from tallystick.tables.formats.json import JsonReader
from tallystick.tables.formats.parquet import ParquetReader
from tallystick.tables.formats.sheets import SheetReader
from tallystick.tables.formats.source import Reader, Source
from tallystick.tables.formats.sqlite import SqliteReader
from tallystick.tables.names import Format, format_of

_READERS: dict[Format, type[Reader]] = {
    "delimited": DelimitedReader,
    "json": JsonReader,
    "parquet": ParquetReader,
    "sqlite": SqliteReader,
    "workbook": SheetReader,
    "word": SheetReader,
    "pdf": SheetReader,
}
_SIGNATURES: dict[bytes, Format] = {b"SQLite format 3\0": "sqlite", b"PAR1": "parquet"}
_UNREAD_KINDS = {
    ZIP: "a ZIP archive, or a document of a kind that is not read, such as odt or pptx",
    COMPOUND_FILE: "an old Office file of a kind that is not read, such as doc",
}


def reader_of(source: Source) -> Reader:
    """The reader for the file's extension or, if that is unknown, for its first bytes."""
    source.file.seek(0)
    head = source.file.read(512)
    signed = (name for signature, name in _SIGNATURES.items() if head.startswith(signature))
    name = format_of(source.path) or next(signed, "delimited")
    # Many systems export a web page under the name of a workbook or a CSV file.
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        raise Unreadable(
            source.path, "it is HTML or XML. Open it in a spreadsheet, and save as xlsx."
        )
    for signature, kind in _UNREAD_KINDS.items():
        if head.startswith(signature) and not format_of(source.path):
            raise Unreadable(source.path, f"it is {kind}. Save its table as docx, xlsx or CSV.")
    if name == "workbook" and not is_document(source.file, source.path):
        name = "delimited"
    return _READERS[name](source)
