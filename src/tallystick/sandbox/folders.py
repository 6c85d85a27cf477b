"""The folders involved in one run of a program, as real paths."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Places:
    """`origin` is the workspace that `folder` is, or is a copy of. `scratch` is new and empty.

    If `has_neighbours`, the folders beside the workspace belong to other users.
    """

    folder: Path
    origin: Path
    home: Path
    scratch: Path
    has_neighbours: bool = False

    def in_copy(self, path: Path) -> Path:
        is_inside = path.is_relative_to(self.origin)
        return self.folder / path.relative_to(self.origin) if is_inside else path


def real_path(path: Path | str) -> Path:
    """Unlike `Path.resolve` before Python 3.13, this doesn't raise on a loop of links."""
    return Path(os.path.realpath(path))
