"""Tier B's broker: it performs, for the script, the file operations that Landlock can't grant.

Landlock can't grant a folder without the `.env` in it, so the script gets no rights on such a
folder. Seccomp hands its file calls to the broker, which performs those that the rules allow on
descriptors of its own. All others go on to the kernel, where Landlock decides. A script that
changes a path after the broker has read it therefore gains nothing: the broker only ever adds to
what the kernel allows, and acts on its own copy of the path.
"""

import errno
import os
import stat

from .kernel import AT_FDCWD, Kernel
from .notifications import Listener, Request
from .plan import HIDE, READ, WRITE, Plan, access_to, immovable_paths

_AT_SYMLINK_NOFOLLOW, _AT_REMOVEDIR, _AT_SYMLINK_FOLLOW = 0x100, 0x200, 0x400
_MAX_LINKS = 40
_SHARED_MEMORY = "/dev/shm/"
_OWN_DESCRIPTORS = "/proc/self/fd/"

# For each system call, the `Broker` method that serves it and that method's arguments. `_A` to
# `_E` are the script's first to fifth arguments; a plain number is passed as it is.
_A, _B, _C, _D, _E = ((index,) for index in range(5))
_HERE = AT_FDCWD
CALLS: dict[str, tuple[str, tuple[int | tuple[int], ...]]] = {
    "open": ("open", (_HERE, _A, _B, _C)),
    "openat": ("open", (_A, _B, _C, _D)),
    "creat": ("open", (_HERE, _A, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, _B)),
    "mkdir": ("mkdir", (_HERE, _A, _B)),
    "mkdirat": ("mkdir", (_A, _B, _C)),
    "mknod": ("mknod", (_HERE, _A, _B)),
    "mknodat": ("mknod", (_A, _B, _C)),
    "symlink": ("symlink", (_A, _HERE, _B)),
    "symlinkat": ("symlink", (_A, _B, _C)),
    "unlink": ("unlink", (_HERE, _A, 0)),
    "rmdir": ("unlink", (_HERE, _A, _AT_REMOVEDIR)),
    "unlinkat": ("unlink", (_A, _B, _C)),
    "rename": ("rename", (_HERE, _A, _HERE, _B, 0)),
    "renameat": ("rename", (_A, _B, _C, _D, 0)),
    "renameat2": ("rename", (_A, _B, _C, _D, _E)),
    "link": ("link", (_HERE, _A, _HERE, _B, 0)),
    "linkat": ("link", (_A, _B, _C, _D, _E)),
    "truncate": ("truncate", (_A, _B)),
    "chmod": ("chmod", (_HERE, _A, _B)),
    "fchmodat": ("chmod", (_A, _B, _C)),
    "fchmod": ("fchmod", (_A, _B)),
    "utimensat": ("utime", (_A, _B, _C, _D)),
}
# Landlock doesn't guard these (`truncate`: before Linux 6.2), so they never go on to the kernel.
_UNGUARDED = ("truncate", "chmod", "fchmod", "utime")


class _NotBrokered(Exception):
    """The rules give the broker no reason to act."""


class Broker:
    def __init__(self, kernel: Kernel, plan: Plan, descriptor: int) -> None:
        self._kernel = kernel
        self._listener = Listener(kernel, descriptor)
        self._rules = plan.rules
        # On a file system that ignores case, `.ENV` opens `.env`.
        self._folded = {path.casefold(): access for path, access in plan.rules.items()}
        self._immovable = immovable_paths(self._folded)
        self._shared_memory = plan.scratch + "/tmp/"
        self._forms = {kernel.numbers[name]: CALLS[name] for name in CALLS.keys() & kernel.numbers}

    def fileno(self) -> int:
        return self._listener.descriptor

    def serve_one(self) -> None:
        request = self._listener.receive()
        if request is None:
            return
        name, sources = self._forms[request.number]
        arguments = [request.arguments[s[0]] if isinstance(s, tuple) else s for s in sources]
        try:
            result = getattr(self, "_" + name)(request, *arguments)
        except _NotBrokered:
            if name in _UNGUARDED:
                request.fail(errno.EACCES)
            else:
                request.continue_in_kernel()
        except OSError as error:
            request.fail(error.errno or errno.EIO)
        else:
            request.succeed(result or 0)

    def _open(self, request: Request, at: int, address: int, flags: int, mode: int) -> int:
        flags &= 0x7FFFFFFF
        if flags & os.O_TRUNC and flags & os.O_ACCMODE not in (os.O_WRONLY, os.O_RDWR):
            raise OSError(errno.EACCES, "")  # Before Linux 6.2, Landlock takes this for a read.
        if flags & (os.O_PATH | os.O_DIRECTORY):
            raise _NotBrokered
        follow = not flags & (os.O_NOFOLLOW | os.O_EXCL)
        folder, name, path = self._find(request, at, address, follow=follow)
        if self._access(path) == HIDE and not flags & (os.O_ACCMODE | os.O_CREAT):
            os.stat(name, dir_fd=folder)
            blank = request.close_on_answer(os.open(os.devnull, os.O_RDONLY))
            return request.add_descriptor(blank, flags)
        if self._access(path) != WRITE or stat.S_IFMT(_mode(folder, name)) not in (0, stat.S_IFREG):
            raise _NotBrokered
        if flags & os.O_CREAT:
            request.adopt_umask()
        # Without blocking, in case a FIFO has taken the file's place since.
        safely = flags | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
        opened = request.close_on_answer(os.open(name, safely, mode & 0o7777, dir_fd=folder))
        os.set_blocking(opened, not flags & os.O_NONBLOCK)
        return request.add_descriptor(opened, flags)

    def _mkdir(self, request: Request, at: int, address: int, mode: int) -> None:
        folder, name = self._writable(request, at, address)
        request.adopt_umask()
        os.mkdir(name, mode & 0o7777, dir_fd=folder)

    def _mknod(self, request: Request, at: int, address: int, mode: int) -> None:
        folder, name = self._writable(request, at, address)
        request.adopt_umask()
        os.mknod(name, mode & 0xFFFF, dir_fd=folder)  # The broker, too, can't make a device.

    def _symlink(self, request: Request, target: int, at: int, address: int) -> None:
        folder, name = self._writable(request, at, address)
        os.symlink(request.text(target), name, dir_fd=folder)

    def _unlink(self, request: Request, at: int, address: int, flags: int) -> None:
        self._kernel.call("unlinkat", *self._writable(request, at, address), flags)

    def _rename(self, request: Request, at: int, old: int, to: int, new: int, flags: int) -> None:
        source, target = self._writable(request, at, old), self._writable(request, to, new)
        self._kernel.call("renameat2", *source, *target, flags)

    def _link(self, request: Request, at: int, old: int, to: int, new: int, flags: int) -> None:
        source = self._writable(request, at, old, follow=bool(flags & _AT_SYMLINK_FOLLOW))
        self._kernel.call("linkat", *source, *self._writable(request, to, new), 0)

    def _truncate(self, request: Request, address: int, length: int) -> None:
        os.truncate(self._changeable(self._target(request, AT_FDCWD, address)), length)

    def _chmod(self, request: Request, at: int, address: int, mode: int) -> None:
        os.chmod(self._changeable(self._target(request, at, address)), mode & 0o7777)

    def _fchmod(self, request: Request, descriptor: int, mode: int) -> None:
        os.chmod(self._changeable(request.open_descriptor(descriptor)), mode & 0o7777)

    def _utime(self, request: Request, at: int, address: int, times: int, flags: int) -> None:
        how = os.O_NOFOLLOW if flags & _AT_SYMLINK_NOFOLLOW else 0
        target = self._target(request, at, address, how) if address else request.open_descriptor(at)
        wanted = request.memory(times) if times else None
        self._kernel.call("utimensat", AT_FDCWD, self._changeable(target), wanted, 0)

    def _access(self, path: str) -> str | None:
        access = access_to(path, self._rules)
        return access_to(path.casefold(), self._folded) if access == WRITE else access

    def _find(
        self, request: Request, at: int, address: int, *, follow: bool
    ) -> tuple[int, str, str]:
        """The open folder that holds a path's target, the target's name, and its real path."""
        try:
            text = request.text(address)
            apparent = access_to(text, self._rules)
            if apparent == READ and "/../" not in text:
                raise _NotBrokered  # Most calls are imports, and they should not wait.
            if apparent is None and text.startswith(_SHARED_MEMORY):
                # Semaphores live there, beside other programs' memory; the script gets its own.
                text = self._shared_memory + text.removeprefix(_SHARED_MEMORY)
            folder = AT_FDCWD if text.startswith("/") else request.open_descriptor(at)
            for _ in range(_MAX_LINKS):
                parent, name = os.path.split(text.rstrip("/"))
                if name in ("", ".", ".."):
                    break
                folder = request.resolve(folder, parent or ".", os.O_DIRECTORY)
                if not (follow and stat.S_ISLNK(_mode(folder, name))):
                    return folder, name, os.path.join(_real_path(folder), name)
                text = os.readlink(name, dir_fd=folder)
        except OSError:
            pass  # The kernel will meet the same failure, and report it.
        raise _NotBrokered

    def _writable(
        self, request: Request, at: int, address: int, *, follow: bool = False
    ) -> tuple[int, str]:
        folder, name, path = self._find(request, at, address, follow=follow)
        if self._access(path) != WRITE or path.casefold() in self._immovable:
            raise _NotBrokered
        return folder, name

    def _target(self, request: Request, at: int, address: int, flags: int = 0) -> int:
        text = request.text(address)
        number = text.removeprefix(_OWN_DESCRIPTORS)
        if number != text and number.isdecimal():  # How the C library spells `lchmod`.
            return request.open_descriptor(int(number))
        folder = AT_FDCWD if text.startswith("/") else request.open_descriptor(at)
        return request.resolve(folder, text, flags)

    def _changeable(self, descriptor: int) -> str:
        mode = os.fstat(descriptor).st_mode
        if self._access(_real_path(descriptor)) != WRITE or stat.S_ISCHR(mode):
            raise _NotBrokered
        return f"{_OWN_DESCRIPTORS}{descriptor}"


def _real_path(descriptor: int) -> str:
    return os.readlink(f"{_OWN_DESCRIPTORS}{descriptor}")


def _mode(folder: int, name: str) -> int:
    try:
        return os.lstat(name, dir_fd=folder).st_mode
    except FileNotFoundError:
        return 0
