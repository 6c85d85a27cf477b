"""A little disk space that is held back, so that a script which fills the disk can be undone.

The journal and the snapshot store both release the reserve when a write finds the disk full.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 2 * 2**20


def hold_reserve(home: Path, *, if_free_below: int | None = None) -> None:
    """Fill the reserve file, taking at most a quarter of the free space."""
    with suppress(OSError):
        path, free = home / "reserve", shutil.disk_usage(home).free
        missing = RESERVE_BYTES - (path.stat().st_size if path.exists() else 0)
        if missing > 0 and free < (if_free_below or free + 1):
            with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                # Zeros would take no room on a file system that compresses.
                file.write(os.urandom(min(missing, free // 4)))


def release_reserve(home: Path) -> bool:
    """Delete the reserve file, and return whether there was one."""
    try:
        (home / "reserve").unlink()
    except OSError:
        return False
    return True
