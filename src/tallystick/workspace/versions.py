"""Tokens that tell whether a file is still what it was."""

import hashlib
import os
from typing import BinaryIO

MAX_HASHED_BYTES = 32 * 2**20
"""Up to this size a version depends on the content alone; past it, on size and time."""

_CHUNK_BYTES = 2**16


def digest_of(file: BinaryIO, *, copy_to: BinaryIO | None = None) -> str:
    """The SHA-256 of the whole file, which is left positioned at its end."""
    file.seek(0)
    digest = hashlib.sha256()
    while chunk := file.read(_CHUNK_BYTES):
        digest.update(chunk)
        if copy_to is not None:
            copy_to.write(chunk)
    return digest.hexdigest()


def version_of(file: BinaryIO) -> str:
    info = os.fstat(file.fileno())
    if info.st_size > MAX_HASHED_BYTES:
        return f"{info.st_size}@{info.st_mtime_ns}"
    return digest_of(file)[:32]
