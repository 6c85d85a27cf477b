"""Checking that every service and worker sees the same snapshots and workspaces.

The first process leaves a random mark in a folder and in the database, and the others look for it.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.journal.postgres_pool import Connection, Pool, fetch

MARK = ".tallystick-volume"

_HOME = "TALLY_HOME"
_REMEMBER = """
    INSERT INTO tally_folders VALUES (%s, %s)
    ON CONFLICT (name) DO UPDATE SET mark = excluded.mark, checked_at = now()"""


async def check_volume(pool: Pool, home: Path, workspaces: Iterable[Path]) -> None:
    """Raises `UsageError` for a folder that is not the one that the other processes have."""

    async def check(db: Connection) -> None:
        await db.execute("LOCK tally_folders IN EXCLUSIVE MODE")
        marks = dict(await fetch(db, "SELECT name, mark FROM tally_folders"))
        for name, folder in {_HOME: home, **{str(each): each for each in workspaces}}.items():
            try:
                mark = _check(folder, home, marks.get(name))
            except OSError as error:
                raise UsageError(
                    f"can't use {folder}: {error.strerror}. Every service and worker needs it, "
                    "on a volume that they share, at the same path."
                ) from error
            await fetch(db, _REMEMBER, name, mark)

    await pool.transact(check)


async def latest_workspace(pool: Pool) -> list[Path]:
    """The workspace of the service that started last, or an empty list if none has started."""
    query = "SELECT name FROM tally_folders WHERE name <> %s ORDER BY checked_at DESC LIMIT 1"
    return [Path(name) for (name,) in await pool.rows(query, _HOME)]


def _check(folder: Path, home: Path, mark: str | None) -> str:
    """Returns the folder's mark. A workspace on the home's file system is shared, so needs none."""
    path = folder / MARK
    if folder is home:
        home.mkdir(0o700, parents=True, exist_ok=True)
    elif folder.stat().st_dev == home.stat().st_dev and not mark:
        return ""
    if not mark and not path.exists():
        path.write_text(os.urandom(16).hex())
    found = path.read_text(errors="replace").strip() if path.exists() else ""
    if mark and found != mark:
        raise UsageError(
            f"{folder} is not the folder that this database's other services and workers use. "
            "TALLY_HOME and the workspace must be on a volume that they all share. "
            f"If this folder is to replace theirs, write {mark} into {path}."
        )
    return found
