"""Confinement: which paths a model or client may use, and opening them inside the workspace."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import BinaryIO

from tallystick.core.errors import ToolError
from tallystick.core.tool import ToolContext
from tallystick.core.wording import start_of
from tallystick.workspace.folder import HAS_DIR_FD, Folder
from tallystick.workspace.names import (
    fold_lookalikes,
    is_secret,
    is_temporary,
    join,
    native,
    portable,
    split,
)
from tallystick.workspace.own_code import own_code

MAX_PATH_CHARS = 4096


class PathRefused(ToolError):
    """`reason` completes a sentence such as `Cannot read "x" as …`."""

    def __init__(self, verb: str, path: str, reason: str) -> None:
        shown = path[:MAX_PATH_CHARS].encode(errors="backslashreplace").decode()
        super().__init__(f'Cannot {verb} "{shown}" as {reason}')
        self.reason = reason

    @classmethod
    def by_system(cls, verb: str, path: str, error: OSError) -> "PathRefused":
        return cls(verb, path, f"the system says: {error.strerror}")


class OutsideWorkspace(PathRefused):
    def __init__(self, verb: str, path: str) -> None:
        super().__init__(verb, path, "it is outside the permitted working directory")


class NoSuchFile(ToolError):
    def __init__(self, path: str) -> None:
        super().__init__(f'File not found or is not a regular file: "{path}"')


class Workspace:
    """`resolve` checks a path as it was given; every other method takes a resolved path.

    A resolved path is `portable` and relative to the root, with `/` between its parts and no link
    among them. The other methods follow no link, so a link that appears after `resolve` makes them
    fail with an `OSError` rather than lead elsewhere.
    """

    def __init__(self, root: Path, home: Path, *, by_descriptor: bool = HAS_DIR_FD) -> None:
        self.root = os.path.realpath(root)
        self.home = self._relative(os.path.realpath(home))
        """Where Tallystick's own data is, if that is inside the workspace."""
        self._by_descriptor = by_descriptor
        self._pinned: Folder | None = None

    @classmethod
    def of(cls, context: ToolContext) -> "Workspace":
        return cls(context.workspace, context.home)

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """Keep using the same root folder within the block, even if it is renamed."""
        with self.folder() as self._pinned:
            try:
                yield
            finally:
                self._pinned = None

    def resolve(self, path: str, verb: str = "read", *, writing: bool = False) -> str:
        """Raises `PathRefused`, worded with `verb`. The path need not exist."""
        if len(path) > MAX_PATH_CHARS:
            raise PathRefused(
                verb, start_of(path, 80), f"it is over {MAX_PATH_CHARS} characters long"
            )
        try:
            given = self._spelling_on_disk(native(path.replace(os.sep, "/")))
            real = os.path.realpath(os.path.join(self.root, given))
        except (ValueError, OSError, RecursionError):
            raise PathRefused(verb, path, "it is not a valid path") from None
        resolved = self._relative(real)
        if resolved is None:
            raise OutsideWorkspace(verb, path)
        if self.is_home(resolved):
            raise PathRefused(verb, path, "it is where Tallystick keeps its own data")
        if (is_secret(given) or is_secret(resolved)) and not os.path.isdir(real):
            raise PathRefused(verb, path, "it is a .env file, which may hold secrets")
        if writing and self._is_git(resolved):
            raise PathRefused(verb, path, "it is part of .git, which is read-only")
        if writing and self._is_own_code(resolved):
            raise PathRefused(verb, path, "it is part of the code that Tallystick itself runs")
        if writing and any(map(os.path.isfile, PurePath(real).parents)):
            raise PathRefused(verb, path, "part of its path is not a directory")
        return resolved

    def absolute(self, resolved: str) -> Path:
        return Path(self.root, native(resolved))

    def is_home(self, resolved: str) -> bool:
        return self.home is not None and _is_within(resolved, self.home)

    def folder(self, resolved: str = ".", *, create: bool = False) -> Folder:
        """Open a folder, for use in a `with` block."""
        folder = (
            self._pinned.reopened()
            if self._pinned
            else Folder.at(self.root, by_descriptor=self._by_descriptor)
        )
        for name in resolved.split("/") if resolved != "." else ():
            with folder as parent:
                if create:
                    with suppress(FileExistsError):
                        parent.make_folder(name)
                folder = parent.enter(name)
        return folder

    @contextmanager
    def parent_of(self, resolved: str, *, create: bool = False) -> Iterator[tuple[Folder, str]]:
        """The open folder that holds a path, and the path's name in it."""
        parent, name = split(resolved)
        with self.folder(parent, create=create) as folder:
            yield folder, name

    def stat(self, resolved: str) -> os.stat_result | None:
        try:
            with self.parent_of(resolved) as (folder, name):
                return folder.stat(name)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def open(self, resolved: str) -> BinaryIO:
        """Open a file for reading. Raises `FileNotFoundError` for anything but a regular file."""
        with self.parent_of(resolved) as (folder, name):
            return folder.open(name)

    @contextmanager
    def replacing(self, resolved: str) -> Iterator[BinaryIO]:
        """Yields a file to write, which atomically replaces the path if the block succeeds."""
        with (
            self.parent_of(resolved, create=True) as (folder, name),
            folder.replacing(name) as file,
        ):
            yield file

    def entries(self, resolved: str = ".") -> list[tuple[str, os.stat_result]]:
        """A folder's names, sorted, each with its own status: links are not followed."""
        with self.folder(resolved) as folder:
            found = [(portable(name), info) for name, info in folder.scan()]
        return [
            (name, info)
            for name, info in sorted(found, key=lambda entry: entry[0])
            if not is_temporary(name) and not self.is_home(join(resolved, name))
        ]

    def walk(
        self,
        top: str = ".",
        *,
        enters: Callable[[str], bool] = lambda name: True,
        tolerates: tuple[type[OSError], ...] = (OSError,),
    ) -> Iterator[tuple[str, os.stat_result]]:
        """Each path below `top` with its status, shallow ones first.

        The walk enters each folder whose name `enters` accepts, and follows no link. It passes
        over a folder whose listing fails with an error that it `tolerates`.
        """
        folders = deque([top])
        while folders:
            folder = folders.popleft()
            with suppress(*tolerates):
                for name, info in self.entries(folder):
                    yield join(folder, name), info
                    if stat.S_ISDIR(info.st_mode) and enters(name):
                        folders.append(join(folder, name))

    def target(self, path: str, info: os.stat_result) -> os.stat_result | None:
        """The status of what a link points to. None if that is missing or outside the workspace."""
        with suppress(PathRefused, OSError):
            return self.stat(self.resolve(path)) if stat.S_ISLNK(info.st_mode) else info
        return None

    def is_file(self, resolved: str) -> bool:
        info = self.stat(resolved)
        return info is not None and stat.S_ISREG(info.st_mode)

    def _spelling_on_disk(self, given: str) -> str:
        """Expand `~`, and match names that differ only in Unicode form or in a kind of space."""
        if given.partition("/")[0] == "~" and not os.path.lexists(os.path.join(self.root, "~")):
            given = os.path.expanduser(given)
        if (given.isascii() and " " not in given) or os.path.lexists(
            os.path.join(self.root, given)
        ):
            return given
        parts = given.split("/")
        for at, name in enumerate(parts):
            parent = os.path.realpath(os.path.join(self.root, "/".join([*parts[:at], ""])))
            if not os.path.isdir(parent):
                break
            if self._relative(parent) and not os.path.lexists(os.path.join(parent, name)):
                with suppress(OSError):
                    alike = [
                        each
                        for each in os.listdir(parent)
                        if fold_lookalikes(each) == fold_lookalikes(name)
                    ]
                    parts[at] = alike[0] if len(alike) == 1 else name
        return "/".join(parts)

    def _relative(self, real: str) -> str | None:
        if real == self.root:
            return "."
        prefix = os.path.join(self.root, "")
        if not os.path.normcase(real).startswith(os.path.normcase(prefix)):
            return None
        return portable(PurePath(real[len(prefix) :]).as_posix())

    def _is_git(self, resolved: str) -> bool:
        if ".git" in resolved.casefold().split("/"):
            return True
        linked = self._relative(os.path.realpath(os.path.join(self.root, ".git")))
        return linked is not None and _is_within(resolved, linked)

    def _is_own_code(self, resolved: str) -> bool:
        inside = map(self._relative, own_code())
        return any(each and each != "." and _is_within(resolved, each) for each in inside)


def _is_within(path: str, folder: str) -> bool:
    """Ignores case, as the file system may."""
    return folder == "." or f"{path.casefold()}/".startswith(f"{folder.casefold()}/")
