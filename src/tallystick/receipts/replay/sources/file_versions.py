"""The start of a file that a script opened, as the snapshots kept it and as it is today."""

import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from tallystick.core.errors import ToolError
from tallystick.core.evidence import FileVersion
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.sources.reread import grid_of
from tallystick.receipts.replay.sources.source_files import is_current
from tallystick.tables.names import format_of
from tallystick.tables.summary import describe
from tallystick.workspace.paths import Workspace
from tallystick.workspace.store import Store

_CHARS = 200_000
_WITHOUT_TEXT = ("sqlite", "parquet")


class InputFiles:
    """Opens both versions of a file. `swaps` name the files that a refresh reads in its place."""

    def __init__(self, workspace: Path, home: Path, swaps: Mapping[str, str]) -> None:
        self.workspace = Workspace(workspace, home)
        self._store = Store.of(home, Path(self.workspace.root))
        self._swaps = swaps
        self.then_and_now = cache(self._then_and_now)

    def _then_and_now(self, file: FileVersion) -> tuple[Grid, Grid] | None:
        """Both versions of the file. None if it is unchanged or gone, or if no copy was kept."""
        path = self._swaps.get(file.path, file.path)
        if is_current(FileVersion(path, file.version), self.workspace):
            return None
        with (
            suppress(ToolError, OSError),
            self._store.open_version(file.version) as then,
            self.workspace.open(self.workspace.resolve(path)) as now,
        ):
            return _start_of(then, file.path), _start_of(now, path)
        return None

    def if_changed(self, file: FileVersion) -> Grid | None:
        """Today's version of the file, if it has changed. No copy of the old one is needed."""
        if is_current(file, self.workspace):
            return None
        with (
            suppress(ToolError, OSError),
            self.workspace.open(self.workspace.resolve(file.path)) as now,
        ):
            return _start_of(now, file.path)
        return None


def opened_for(
    origin: Origin, origins: Sequence[Origin], own: Collection[str]
) -> list[FileVersion]:
    """Files opened by the source's script or by earlier ones whose output it read, except `own`."""
    found = list(origin.evidence.files) if origin.kind == "script" else []
    wanted = {origin.detail, *origin.paths}
    for script in (each for each in reversed(origins) if each.kind == "script"):
        made = {change.path for change in script.changes}
        if script.position < origin.position and wanted & made:
            found += script.evidence.files
            wanted |= script.paths
    return [each for each in dict.fromkeys(found) if each.path not in own]


def is_all_rows(grid: Grid, path: str) -> bool:
    """Whether the grid that `InputFiles` returned for this file has all its rows."""
    return format_of(path) not in _WITHOUT_TEXT and len(grid.index.text) < _CHARS


def _start_of(file: BinaryIO, path: str) -> Grid:
    """The file's start. A database or Parquet file has no text, so its usual values are used."""
    if format_of(path) not in _WITHOUT_TEXT:
        return grid_of(file, path, _CHARS)

    with tempfile.TemporaryDirectory(prefix="tally-") as folder:
        copy = Path(folder, "data").with_suffix(Path(path).suffix)
        with copy.open("wb") as target:
            shutil.copyfileobj(file, target)
        tables = describe(copy.name, Workspace(copy.parent, copy.parent / "home")).tables
    values = (value for table in tables for column in table.columns for value in column.usual)
    return Grid.of([("\t".join(" ".join(each.split()) for each in values), None)])
