"""A scratch copy of a workspace, which can be set back to any state that a run recorded."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tallystick.core.errors import TallyError
from tallystick.core.files import FileState
from tallystick.workspace.names import is_secret, native, split
from tallystick.workspace.paths import Workspace
from tallystick.workspace.states import first_match
from tallystick.workspace.store import Store

MAX_BYTES = 4 * 2**30
MAX_ENTRIES = 500_000

# The sandbox takes the interpreter from the workspace itself, and cached bytecode could be stale.
_NOT_COPIED = (".venv", "__pycache__")
# What can't be read here, a script can't read either. Any other error leaves the copy incomplete.
_UNREADABLE = (PermissionError, FileNotFoundError)


class CannotCopy(TallyError):
    pass


class Scratch:
    """The methods block. They never follow links, since a script may have left one in the copy."""

    def __init__(self, workspace: Path, home: Path, folder: Path) -> None:
        self.original = Workspace(workspace, home)
        self.copy = Workspace(folder, home)
        self.home = home
        self._store = Store.of(home, workspace)

    def copy_all(self) -> dict[str, float]:
        """Copies the workspace, and returns the time at which each file last changed."""
        found = self._entries_to_copy()
        for path, info in found.items():
            with suppress(*_UNREADABLE):
                self._copy(path, info)
        return {
            path: max(info.st_mtime, info.st_ctime)
            for path, info in found.items()
            if stat.S_ISREG(info.st_mode)
        }

    def is_as_recorded(self, path: str, state: FileState | None) -> bool:
        """Whether the workspace itself has this path in that state."""
        try:
            return first_match(self.original, path, state) is not None
        except OSError:
            return False

    def take_current(self, paths: Iterable[str]) -> None:
        """Updates these paths in the copy to match today's workspace."""
        for path in paths:
            self._remove(path)
            if info := self.original.stat(path):
                self._copy(path, info)

    def restore(self, states: Iterable[tuple[str, FileState | None]]) -> None:
        for path, state in sorted(states, key=lambda each: each[0]):
            if is_secret(path) or any(part in _NOT_COPIED for part in path.split("/")):
                continue
            if state is None:
                self._remove(path)
            elif state.kind == "dir":
                self._make_folder(path)
            elif state.kind == "link":
                self._link(path, native(state.target or ""))
            elif state.kind == "file":
                self._restore_file(path, state)

    def _restore_file(self, path: str, state: FileState) -> None:
        if self.is_as_recorded(path, state):
            self.take_current([path])
        elif state.digest and self._store.has(state.digest):
            self._remove(path)
            with self.copy.replacing(path) as file:
                self._store.copy_out(state.digest, file)
            os.chmod(self.copy.absolute(path), state.mode)
        else:
            raise CannotCopy(f"no copy was kept of {path} as the run had it")

    def _entries_to_copy(self) -> dict[str, os.stat_result]:
        found: dict[str, os.stat_result] = {}
        size = 0
        entries = self.original.walk(
            enters=lambda name: name not in _NOT_COPIED, tolerates=_UNREADABLE
        )
        for path, info in entries:
            if split(path)[1] in _NOT_COPIED or (
                is_secret(path) and not stat.S_ISDIR(info.st_mode)
            ):
                continue
            found[path] = info
            size += info.st_size
            if size > MAX_BYTES or len(found) > MAX_ENTRIES:
                limit = f"{MAX_BYTES // 2**30} GB or {MAX_ENTRIES:,} files"
                raise CannotCopy(f"the workspace is too large to copy (over {limit})")
        return found

    def _copy(self, path: str, info: os.stat_result) -> None:
        if stat.S_ISDIR(info.st_mode):
            self._make_folder(path)
        elif stat.S_ISLNK(info.st_mode):
            self._link(path, os.readlink(self.original.absolute(path)))
        elif stat.S_ISREG(info.st_mode):
            self._make_folder(split(path)[0])
            target = self.copy.absolute(path)
            with self.original.open(path) as source, open(target, "xb") as file:
                shutil.copyfileobj(source, file)
            os.chmod(target, stat.S_IMODE(info.st_mode) & 0o777)
            os.utime(target, ns=(info.st_atime_ns, info.st_mtime_ns))

    def _link(self, path: str, target: str) -> None:
        if Path(target).is_relative_to(self.original.root):
            target = self.copy.root + target.removeprefix(self.original.root)
        self._remove(path)
        self._make_folder(split(path)[0])
        self.copy.absolute(path).symlink_to(target)

    def _make_folder(self, path: str) -> None:
        info = self.copy.stat(path) if path != "." else None
        if info and not stat.S_ISDIR(info.st_mode):
            self._remove(path)
        with self.copy.folder(path, create=True):
            pass

    def _remove(self, path: str) -> None:
        info = self.copy.stat(path)
        if info and stat.S_ISDIR(info.st_mode):
            shutil.rmtree(self.copy.absolute(path))
        elif info:
            self.copy.absolute(path).unlink()
