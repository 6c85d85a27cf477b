"""Opening an xlsx, ods or docx file as a ZIP archive, and streaming its XML."""

import os
import zipfile
from collections.abc import Callable
from typing import IO, BinaryIO
from xml.parsers import expat

from tallystick.documents.errors import PasswordProtected, Unreadable

MAX_UNPACKED_BYTES = 2**30

ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# Office wraps an encrypted archive in a compound file, as a stream of this name.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def open_archive(file: BinaryIO, name: str) -> zipfile.ZipFile | None:
    """The archive, or None if the file is not a ZIP (as with xls).

    Raises `Unreadable` if the file is empty, too large or encrypted.
    """
    size = file.seek(0, os.SEEK_END)
    if size == 0:
        raise Unreadable(name, "it is empty (0 bytes)")
    file.seek(0)
    signature = file.read(4)
    if signature != ZIP:
        _check_size(size, name)
        if signature == COMPOUND_FILE and _ENCRYPTED_STREAM in file.read():
            raise PasswordProtected(name)
        return None
    archive = zipfile.ZipFile(file)
    _check_size(sum(member.file_size for member in archive.infolist()), name)
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise PasswordProtected(name)
    return archive


def parse_xml(
    source: IO[bytes],
    on_start: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None],
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.CharacterDataHandler = on_text
    parser.ParseFile(source)


def _check_size(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(
            name,
            f"it unpacks to {size >> 20:,} MB, over the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. "
            "Save the part that you need as CSV.",
        )
