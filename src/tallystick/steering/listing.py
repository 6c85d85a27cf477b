"""The workspace's paths: a short list for the prompt, and the allowed paths for the grammar."""

import re
import stat
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tallystick.workspace.names import INSTALLED, is_secret, join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import form_of_file

MAX_PATHS = 300
_FILE_LIST_CHARS = 400

FILE_NAME = re.compile(r"(?<![\w./~-])[\w./~-]*\w\.[A-Za-z][A-Za-z0-9]{0,7}\b(?![(@])")

_GENERATED_FOLDERS = INSTALLED | {"__pycache__", "venv"}


@dataclass(slots=True)
class Listing:
    """Shallow paths come first. `unexplored` are the folders whose contents are not all here."""

    root: Path = field(default_factory=Path)
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    unexplored: list[str] = field(default_factory=list)

    def file_list(self) -> str:
        folders = [f"{folder}/" for folder in self.unexplored if folder != "."]
        names = [name for name in self.files + folders if not _is_ignored(name.rstrip("/"))]
        text = ", ".join(names)
        if len(text) > _FILE_LIST_CHARS or "." in self.unexplored:
            return f"{text[:_FILE_LIST_CHARS].rpartition(', ')[0]} and more"
        return text or "none"

    def matching(self, name: str) -> list[str]:
        """The files whose last path components are `name`, ignoring case."""
        tail = f"/{name.removeprefix('./')}".casefold()
        return [path for path in self.files if f"/{path}".casefold().endswith(tail)]

    def size_of(self, path: str) -> int:
        with suppress(OSError):
            return (self.root / path).lstat().st_size if path in self.files else 0
        return 0

    def ends_in_mid_line(self, path: str) -> bool:
        file = self.root / path
        if path not in self.files or file.is_symlink() or not file.is_file():
            return False
        with suppress(OSError), file.open("rb") as stream:
            form = form_of_file(stream)
            return form is not None and form.ends_mid_line(stream)
        return False


def list_workspace(workspace: Workspace) -> Listing:
    root = Path(workspace.root)
    listing = Listing(root)
    waiting = deque(["."])
    while waiting:
        folder = waiting.popleft()
        listing.folders.append(folder)
        room = MAX_PATHS - len(listing.files) - len(listing.folders) - len(waiting)
        if room <= 0 or (folder != "." and (_is_ignored(folder) or (root / folder).is_symlink())):
            listing.unexplored.append(folder)
            continue
        try:
            entries = [
                (name, stat.S_ISDIR((workspace.target(join(folder, name), info) or info).st_mode))
                for name, info in workspace.entries(folder)
            ]
        except OSError:
            listing.unexplored.append(folder)
            continue
        plain = [(name, is_dir) for name, is_dir in entries if name.isprintable()][:room]
        if len(plain) < len(entries):
            listing.unexplored.append(folder)
        for name, is_dir in plain:
            path = join(folder, name)
            if is_dir:
                waiting.append(path)
            elif not is_secret(name):
                listing.files.append(path)
    return listing


def _is_ignored(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.startswith(".") or name in _GENERATED_FOLDERS
