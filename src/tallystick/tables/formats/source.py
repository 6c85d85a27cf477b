"""What every format's reader is given, and what it offers."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Protocol

from tallystick.core.errors import ToolError
from tallystick.core.wording import listed
from tallystick.tables.engine import Engine
from tallystick.tables.names import nearest
from tallystick.tables.table import Conventions, Table
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import TextForm


@dataclass(frozen=True, slots=True)
class Source:
    """An open file. `conventions` are those of the other files in a glob."""

    engine: Engine
    workspace: Workspace
    path: str
    file: BinaryIO
    conventions: Conventions = field(default_factory=Conventions)

    def engine_path(self) -> str:
        return self.engine.path_of(self.file, self.workspace.absolute(self.path))

    def copy_as_utf8(self, form: TextForm, suffix: str) -> Path:
        """A copy in the scratch folder, since DuckDB reads no other encoding."""
        path, reader = self.engine.new_file(suffix), form.reader(self.file)
        with path.open("w", encoding="utf-8", newline="\n") as copy:
            shutil.copyfileobj(reader, copy)
        reader.detach()
        return path

    def no_parts_error(self) -> ToolError:
        return ToolError(f"'{self.path}' holds one table, so nothing may follow its name.")

    def choose(self, wanted: str, parts: Sequence[str], noun: str) -> str:
        """The sheet or table that was asked for, ignoring case."""
        for fold in (str, lambda name: name.strip("' ").casefold()):
            if found := [part for part in parts if fold(part) == fold(wanted)]:
                return found[0]
        near = [f"'{self.path}#{part}'" for part in nearest(wanted, parts, 12)]
        options = f"It has {listed(near, len(parts), 12)}." if parts else "It has none."
        raise ToolError(f"'{self.path}' has no {noun} \"{wanted}\". {options}")


class Reader(Protocol):
    def __init__(self, source: Source) -> None: ...

    def parts(self) -> list[str]:
        """What may follow `#` for each of the file's tables. A file's only table may be ""."""

    def read(self, part: str) -> Table:
        """Reads the table that `part` names, or the file's main table if `part` is empty."""
