"""Carrying out a plan. Replaced files are copied first, so that the restore can be reversed."""

import errno
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress

from tallystick.core.files import Change
from tallystick.workspace.folder import Folder
from tallystick.workspace.names import ancestors
from tallystick.workspace.paths import Workspace
from tallystick.workspace.plan import Plan, keeps_content
from tallystick.workspace.states import is_dir, with_content
from tallystick.workspace.store import Limits, Store

_Action = Callable[[Folder, str, Change], None]


def restore(workspace: Workspace, store: Store, limits: Limits, plan: Plan) -> None:
    """A change that fails moves from `plan.changes` to `plan.unrestorable`, and the rest go on."""
    _Restore(workspace, store, limits, plan).run()


class _Restore:
    def __init__(self, workspace: Workspace, store: Store, limits: Limits, plan: Plan) -> None:
        self._workspace = workspace
        self._store = store
        self._limits = limits
        self._plan = plan
        self._sources = set(plan.moves.values())

    def run(self) -> None:
        parents_first = sorted(self._plan.changes)
        needed_by_moves = {
            each for source in self._sources for each in [*ancestors(source), source]
        }
        clear_first = [path for path in reversed(parents_first) if path not in needed_by_moves]
        clear_after_moves = sorted(needed_by_moves - self._sources, reverse=True)
        self._each(parents_first, self._back_up)
        old_modes = self._make_folders_writable(parents_first)
        try:
            self._each(clear_first, self._clear)
            self._each(parents_first, self._make_folder, create=True)
            self._each(self._plan.moves, self._move, create=True)
            for path, source in self._plan.moves.items():
                if path not in self._plan.changes:
                    self._plan.mark_unrestorable(source, f'it could not be moved back to "{path}"')
            self._each(clear_after_moves, self._clear)
            self._each(parents_first, self._write, create=True)
        finally:
            self._set_folder_modes(old_modes)

    def _each(self, paths: Iterable[str], action: _Action, *, create: bool = False) -> None:
        for path in paths:
            change = self._plan.changes.get(path)
            if change is None or (change.after if create else change.before) is None:
                continue
            try:
                with self._workspace.parent_of(path, create=create) as (folder, name):
                    action(folder, name, change)
            except OSError as error:
                self._plan.mark_unrestorable(path, error.strerror or str(error))

    def _back_up(self, folder: Folder, name: str, change: Change) -> None:
        present, is_forced = change.before, change.path in self._plan.forced
        if not present or keeps_content(change) or change.path in self._sources:
            return
        if present.digest and self._store.has(present.digest, present.size):
            return
        try:
            if present.size <= self._limits.file_bytes:
                kept = with_content(
                    self._workspace, change.path, present, self._store, sync=is_forced
                )
                self._plan.changes[change.path] = Change(change.path, kept, change.after)
        except OSError as error:
            # A full disk must not prevent the undo that would make room.
            if is_forced:
                self._plan.mark_conflict(
                    change.path, f"no copy could be kept of it: {error.strerror}"
                )

    def _make_folders_writable(self, paths: list[str]) -> dict[str, int]:
        """Give the owner full access to the folders above `paths`. Returns their old modes."""
        old_modes = {}
        for path in sorted({folder for each in paths for folder in ancestors(each)}):
            with suppress(OSError):
                info = self._workspace.stat(path)
                if info and stat.S_ISDIR(info.st_mode) and ~info.st_mode & 0o700:
                    self._set_mode(path, stat.S_IMODE(info.st_mode) | 0o700)
                    old_modes[path] = stat.S_IMODE(info.st_mode)
        return old_modes

    def _clear(self, folder: Folder, name: str, change: Change) -> None:
        if change.after is None or is_dir(change.before) != is_dir(change.after):
            (folder.remove_folder if is_dir(change.before) else folder.remove)(name)

    def _make_folder(self, folder: Folder, name: str, change: Change) -> None:
        if change.after and is_dir(change.after) and not is_dir(change.before):
            folder.make_folder(name, change.after.mode | 0o700)

    def _move(self, folder: Folder, name: str, change: Change) -> None:
        source = self._plan.moves[change.path]
        if source not in self._plan.changes:
            raise OSError(errno.EIO, f'it could not be moved back from "{source}"')
        with self._workspace.parent_of(source) as (holder, old_name):
            holder.move(old_name, folder, name)

    def _write(self, folder: Folder, name: str, change: Change) -> None:
        target = change.after
        if target is None or target.kind == "dir":
            return
        if target.target is not None:
            folder.make_link(name, target.target)
        elif target.digest and not keeps_content(change):
            with folder.replacing(name, mode=target.mode, sync=False) as file:
                self._store.copy_out(target.digest, file)
        else:
            folder.set_mode(name, target.mode)

    def _set_folder_modes(self, old_modes: dict[str, int]) -> None:
        modes = {path: mode for path, mode in old_modes.items() if path not in self._plan.changes}
        for path, change in self._plan.changes.items():
            if change.after and is_dir(change.after):
                modes[path] = change.after.mode
        for path, mode in sorted(modes.items(), reverse=True):
            try:
                self._set_mode(path, mode)
            except OSError as error:
                self._plan.mark_unrestorable(path, error.strerror or str(error))

    def _set_mode(self, path: str, mode: int) -> None:
        with self._workspace.parent_of(path) as (folder, name):
            folder.set_mode(name, mode)
