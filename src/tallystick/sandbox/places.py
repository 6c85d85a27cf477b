"""The folders that one run of a program has to do with."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True, slots=True)
class Places:
    """`origin` is the workspace that `folder` is, or is a copy of. `scratch` is new and empty.

    If it `has_neighbours`, the folders beside the workspace are other users'.
    """

    folder: Path
    origin: Path
    home: Path
    scratch: Path
    has_neighbours: bool = False

    @classmethod
    def real(
        cls, folder: Path, origin: Path, home: Path, scratch: Path, has_neighbours: bool = False
    ) -> Self:
        real = [Path(os.path.realpath(path)) for path in (folder, origin, home, scratch)]
        return cls(real[0], real[1], real[2], real[3], has_neighbours)

    def in_copy(self, path: Path) -> Path:
        is_inside = path.is_relative_to(self.origin)
        return self.folder / path.relative_to(self.origin) if is_inside else path
