"""Large tables, kept as Parquet once they are read, so that the next query need not read them."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import platformdirs

from tallystick.tables.table import Table

MIN_FILE_BYTES = 2**20
"""A smaller file is read again each time, and leaves no copy behind."""

MAX_BYTES = 4 * 2**30
_ABANDONED_SECONDS = 24 * 3600


def scratch_folder(workspace: str) -> Path | None:
    """The cache's folder. None if it can't be written to, or lies inside the workspace."""
    folder = platformdirs.user_cache_path("tallystick", appauthor=False) / "tables"
    if folder.resolve().is_relative_to(workspace):
        return None
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def cached(workspace: str, key: object, into: Path, read: Callable[[], Table]) -> Table:
    """The table that was stored under `key`, or else the one that `read` returns.

    A query works on a hard link, `into`, so another process may evict the entry meanwhile.
    """
    folder = scratch_folder(workspace)
    if folder is None:
        return read()
    entry = folder / hashlib.sha256(ascii((_code_version(), key)).encode()).hexdigest()
    with suppress(OSError, msgspec.DecodeError):
        table = msgspec.json.decode(entry.with_suffix(".json").read_bytes(), type=Table)
        os.link(entry.with_suffix(".parquet"), into)
        if _is_complete_parquet(into):
            os.utime(into)
            return msgspec.structs.replace(table, stored=str(into))
    table = read()
    with suppress(OSError):
        _store(table, entry)
    return table


def _store(table: Table, entry: Path) -> None:
    size = os.path.getsize(table.stored)
    if size > MAX_BYTES:
        return
    _evict(entry.parent, MAX_BYTES - size)
    entry.with_suffix(".parquet").unlink(missing_ok=True)
    os.link(table.stored, entry.with_suffix(".parquet"))
    description = Path(table.stored).with_suffix(".description")
    description.write_bytes(msgspec.json.encode(table))
    description.replace(entry.with_suffix(".json"))


def _evict(folder: Path, room: int) -> None:
    """Deletes the least recently used entries until the rest fit in `room` bytes.

    It also deletes the old scratch folders of queries that were killed.
    """
    entries = [(path.stat(), path) for path in folder.glob("*.parquet")]
    for info, path in sorted(entries, key=lambda each: -each[0].st_mtime):
        room -= info.st_size
        if room < 0:
            path.with_suffix(".json").unlink(missing_ok=True)
            path.unlink(missing_ok=True)
    for scratch in folder.glob("query-*"):
        if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(scratch, ignore_errors=True)


def _is_complete_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        return file.read() == b"PAR1"


@cache
def _code_version() -> str:
    """A hash of the readers' source code, so that an upgrade makes every entry stale."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for folder in ("tables", "documents", "workspace", "core"):
        for path in sorted((package / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
