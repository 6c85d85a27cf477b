"""A token for the files that a glob matches, which differs once one is added or removed."""

import hashlib
from contextlib import suppress

from tallystick.core.errors import ToolError
from tallystick.core.evidence import FileVersion
from tallystick.tables.locate import glob
from tallystick.workspace.paths import Workspace


def listing_of(pattern: str, workspace: Workspace) -> FileVersion:
    paths: list[str] = []
    with suppress(ToolError, OSError):
        paths = glob(pattern, workspace)
    return FileVersion(pattern, hashlib.sha256(repr(paths).encode()).hexdigest()[:32])
