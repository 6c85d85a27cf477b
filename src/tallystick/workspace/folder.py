"""An open folder, whose entries are reached by name and never through a link."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import BinaryIO, Self

from tallystick.workspace.fencing import fence, revocable_file
from tallystick.workspace.names import native, portable

HAS_DIR_FD = os.open in os.supports_dir_fd

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_BINARY = getattr(os, "O_BINARY", 0)
_AS_FOLDER = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | _NO_FOLLOW
# Without O_NONBLOCK, opening a FIFO waits for a writer.
_AS_FILE = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | _NO_FOLLOW | _BINARY
_AS_NEW_FILE = os.O_RDWR | os.O_CREAT | os.O_EXCL | _BINARY
_FIRST_READ = 100_000


class Folder:
    """Methods take names in the form that `portable` returns, and raise `OSError` on failure.

    With a descriptor, a link that replaces any part of the path can't redirect an operation.
    Without one (Windows), each part is checked just before it is used.
    """

    def __init__(self, path: str, fd: int | None) -> None:
        self._path = path
        self._fd = fd

    @classmethod
    def at(cls, path: str, *, by_descriptor: bool = HAS_DIR_FD) -> Self:
        return cls(path, os.open(path, _AS_FOLDER) if by_descriptor else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._fd is not None:
            os.close(self._fd)

    def reopened(self) -> "Folder":
        return self.enter(".") if self._fd is not None else Folder(self._path, None)

    def enter(self, name: str) -> "Folder":
        path = os.path.join(self._path, native(name))
        if self._fd is not None:
            return Folder(path, os.open(native(name), _AS_FOLDER, dir_fd=self._fd))
        if not is_folder(os.lstat(path)):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
        return Folder(path, None)

    def scan(self, most: int | None = None) -> list[tuple[str, os.stat_result]]:
        """Every entry, unsorted. For speed, only this method returns `native` names."""
        found = []
        with os.scandir(self._path if self._fd is None else self._fd) as entries:
            for entry in islice(entries, most):
                try:
                    found.append((entry.name, entry.stat(follow_symlinks=False)))
                except FileNotFoundError:
                    continue
        return found

    def names(self) -> tuple[list[str], list[str]]:
        """The sorted names of the regular files, and of the folders. Much quicker than `scan`."""
        with os.scandir(self._path if self._fd is None else self._fd) as entries:
            found = list(entries)
        files = [each.name for each in found if each.is_file(follow_symlinks=False)]
        folders = [each.name for each in found if each.is_dir(follow_symlinks=False)]
        return sorted(map(portable, files)), sorted(map(portable, folders))

    def contents(self, name: str, most: int) -> bytes | None:
        """A file's bytes, or None if over `most`. A small file needs no file object or `stat`."""
        fd = os.open(self._at(name), _AS_FILE, dir_fd=self._fd)
        try:
            if len(data := os.read(fd, _FIRST_READ)) < _FIRST_READ:
                return data
            if (size := os.lseek(fd, 0, os.SEEK_END)) > most:
                return None
            os.lseek(fd, 0, os.SEEK_SET)
            return data if len(data := os.read(fd, size)) == size else None
        finally:
            os.close(fd)

    def stat(self, name: str) -> os.stat_result | None:
        try:
            return os.stat(self._at(name), dir_fd=self._fd, follow_symlinks=False)
        except FileNotFoundError:
            return None

    def open(self, name: str) -> BinaryIO:
        fd = os.open(self._at(name), _AS_FILE, dir_fd=self._fd)
        if not stat.S_ISREG(os.fstat(fd).st_mode):
            os.close(fd)
            raise FileNotFoundError(errno.ENOENT, "Not a regular file")
        return os.fdopen(fd, "rb")

    def may_write(self, name: str) -> bool:
        return os.access(self._at(name), os.W_OK, dir_fd=self._fd)

    @contextmanager
    def replacing(
        self, name: str, *, mode: int | None = None, sync: bool = True
    ) -> Iterator[BinaryIO]:
        """Yields a file to write, which atomically replaces `name` if the block succeeds.

        The new file keeps the old one's owner, and also its mode unless `mode` is given.
        """
        old = self.stat(name)
        if old is not None and not stat.S_ISREG(old.st_mode):
            old = None
        if mode is None and old is not None:
            mode = stat.S_IMODE(old.st_mode)
        with self._temporary_for(name) as temporary:
            first_mode = 0o666 if mode is None else 0o600
            fd = os.open(self._at(temporary), _AS_NEW_FILE, first_mode, dir_fd=self._fd)
            with os.fdopen(fd, "w+b") as file:
                yield file
                file.flush()
                if old is not None and hasattr(os, "fchown"):
                    with suppress(OSError):
                        os.fchown(fd, old.st_uid, old.st_gid)
                if mode is not None:
                    os.chmod(fd if os.chmod in os.supports_fd else self._at(temporary), mode)
                if sync:
                    os.fsync(fd)

    @contextmanager
    def _temporary_for(self, name: str) -> Iterator[str]:
        """Yields a temporary name, whose entry is renamed to `name`, or removed on failure."""
        with revocable_file(self._path) as temporary:
            try:
                yield temporary
                self.move(temporary, self, name)
            except BaseException:
                with suppress(OSError):
                    os.unlink(self._at(temporary), dir_fd=self._fd)
                raise

    def move(self, name: str, to: "Folder", new_name: str) -> None:
        fence()
        os.replace(self._at(name), to._at(new_name), src_dir_fd=self._fd, dst_dir_fd=to._fd)

    def remove(self, name: str) -> None:
        fence()
        os.unlink(self._at(name), dir_fd=self._fd)

    def make_folder(self, name: str, mode: int = 0o777) -> None:
        fence()
        os.mkdir(self._at(name), mode, dir_fd=self._fd)

    def remove_folder(self, name: str) -> None:
        fence()
        os.rmdir(self._at(name), dir_fd=self._fd)

    def make_link(self, name: str, target: str) -> None:
        with self._temporary_for(name) as temporary:
            os.symlink(native(target), self._at(temporary), dir_fd=self._fd)

    def read_link(self, name: str) -> str:
        return os.readlink(self._at(name), dir_fd=self._fd)

    def set_mode(self, name: str, mode: int) -> None:
        fence()
        try:
            os.chmod(self._at(name), mode, dir_fd=self._fd, follow_symlinks=False)
        except (NotImplementedError, ValueError):
            # Either the name is a link, or this system's chmod always follows links.
            found = self.stat(name)
            if found is None or stat.S_ISLNK(found.st_mode):
                raise FileNotFoundError(errno.ENOENT, "Not a file or folder") from None
            os.chmod(self._at(name), mode, dir_fd=self._fd)

    def _at(self, name: str) -> str:
        return native(name) if self._fd is not None else os.path.join(self._path, native(name))


def is_folder(info: os.stat_result) -> bool:
    """Whether this is a real folder. A Windows junction looks like one, but acts as a link."""
    junction = 0xA0000003
    return stat.S_ISDIR(info.st_mode) and getattr(info, "st_reparse_tag", 0) != junction
