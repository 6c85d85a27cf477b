"""The start of a file that a script opened, as the snapshots kept it and as it is today."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tallystick.core.evidence import FileVersion
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.replay.inputs import is_current
from tallystick.receipts.replay.reread import grid_of
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.store import Store

_CHARS = 200_000


class ScriptInputs:
    """Opens both versions of a file. `swaps` name the files that a refresh reads in its place."""

    def __init__(self, workspace: Path, home: Path, swaps: Mapping[str, str]) -> None:
        self._workspace = Workspace(workspace, home)
        self._store = Store.of(home, Path(self._workspace.root))
        self._swaps = swaps

    def then_and_now(self, file: FileVersion) -> tuple[Grid, Grid] | None:
        """None if it is unchanged or gone, or if no copy of it is kept."""
        path = self._swaps.get(file.path, file.path)
        if is_current(FileVersion(path, file.version), self._workspace):
            return None
        with (
            suppress(PathRefused, OSError),
            self._store.open_version(file.version) as then,
            self._workspace.open(self._workspace.resolve(path)) as now,
        ):
            return grid_of(then, file.path, _CHARS), grid_of(now, path, _CHARS)
        return None
