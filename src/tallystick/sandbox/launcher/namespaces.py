"""Tier A's namespaces: its own processes and network, and a root with only what is granted."""

import os
import struct
from socket import socket

from .kernel import AT_FDCWD, CLONE_NEWUSER, Kernel
from .plan import HIDE, READ, WRITE, Plan, access_to, immovable_paths

_CLONE_NEWNS, _CLONE_NEWIPC = 0x20000, 0x8000000
_CLONE_NEWPID, _CLONE_NEWNET = 0x20000000, 0x40000000
_RDONLY, _NOSUID, _NODEV, _NOEXEC = 1, 2, 4, 8
_BIND, _RECURSIVE, _UNBINDABLE, _PRIVATE = 0x1000, 0x4000, 0x20000, 0x40000
_AT_RECURSIVE = 0x8000
_DETACH = 2
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1

_DESCRIPTOR_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
}


def unshare(kernel: Kernel) -> None:
    """The caller's next child becomes process 1 of the new PID namespace."""
    flags = _CLONE_NEWPID | _CLONE_NEWNET | _CLONE_NEWIPC
    user, group = os.geteuid(), os.getegid()
    try:
        # Root needs no user namespace, and in one would lose its rights over others' files.
        kernel.call("unshare", flags)
    except PermissionError:
        try:
            kernel.call("unshare", flags | CLONE_NEWUSER)
            _write("/proc/self/setgroups", "deny")
            _write("/proc/self/uid_map", f"{user} {user} 1")
            _write("/proc/self/gid_map", f"{group} {group} 1")
        except OSError as error:
            raise OSError("this system denies user namespaces") from error


def enter_new_root(kernel: Kernel, plan: Plan) -> dict[str, str]:
    """Build the new root and move into it. Returns the Landlock grants that suit it."""
    kernel.call("unshare", _CLONE_NEWNS)
    kernel.call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    root = _Root(kernel, plan.scratch + "/root")
    root.mount_new("/proc", "proc", _RDONLY | _NOEXEC, None)
    root.mount_new("/dev/shm", "tmpfs", 0, f"size={plan.memory}")
    root.apply(plan.rules)
    root.add_links(_DESCRIPTOR_LINKS | plan.links)
    root.enter()
    _bring_up_loopback(kernel)
    own = {"/proc": READ, "/dev/shm": WRITE, "/etc/hosts": READ}
    return plan.rules | own


class _Root:
    def __init__(self, kernel: Kernel, place: str) -> None:
        self._kernel = kernel
        self._place = place
        self._read_only_on_entry = [place]
        self.mount_new("", "tmpfs", 0, "mode=755")
        kernel.call("mount", None, place, None, _UNBINDABLE, None)
        os.mkdir(place + "/etc")
        _write(place + "/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n")
        self._blank = place + "-blank"
        _write(self._blank, "")

    def mount_new(self, path: str, kind: str, flags: int, options: str | None) -> None:
        target = self._place + path
        os.makedirs(target, exist_ok=True)
        self._kernel.call("mount", kind, target, kind, flags | _NOSUID | _NODEV, options)

    def apply(self, rules: dict[str, str]) -> None:
        for path in sorted(rules):
            if os.path.islink(path) or not os.path.exists(path) or path.startswith("/proc/"):
                continue
            if rules[path] == HIDE:
                self._hide(path)
                continue
            if rules[path] == WRITE:
                self._pin_immovable(path, rules)
            # A device is written through a read-only mount, but its mode can't be changed.
            self._bind(path, path, writable=rules[path] == WRITE and os.path.isdir(path))

    def add_links(self, links: dict[str, str]) -> None:
        for path, target in links.items():
            if not os.path.lexists(self._place + path):
                os.makedirs(os.path.dirname(self._place + path), exist_ok=True)
                os.symlink(target, self._place + path)

    def enter(self) -> None:
        for target in self._read_only_on_entry:
            self._make_read_only(target, 0)
        os.chdir(self._place)
        self._kernel.call("pivot_root", ".", ".")
        self._kernel.call("umount2", ".", _DETACH)
        os.chdir("/")

    def _hide(self, path: str) -> None:
        if os.path.isdir(path):
            self.mount_new(path, "tmpfs", 0, "mode=755")
            self._read_only_on_entry.append(self._place + path)
        else:
            self._bind(self._blank, path, writable=False)

    def _pin_immovable(self, folder: str, rules: dict[str, str]) -> None:
        """Keep the script from moving a folder that has a rule inside, or replacing a link.

        The kernel won't move what is a mount point anywhere in the namespace. These mounts are
        made on a copy that the real one then covers, so they don't get in the way of `os.rename`.
        """
        pinned = [
            path
            for path in immovable_paths(rules)
            if path.startswith(folder + "/")
            and access_to(os.path.dirname(path), rules) == WRITE
            and (os.path.islink(path) or path not in rules)
        ]
        if pinned:
            self._bind(folder, folder, writable=False)
        for path in sorted(pinned, reverse=True):
            descriptor = os.open(self._place + path, os.O_PATH | os.O_NOFOLLOW)
            source = path if not os.path.islink(path) else self._blank
            target = f"/proc/self/fd/{descriptor}"
            self._kernel.call("mount", source, target, None, _BIND | _RECURSIVE, None)
            os.close(descriptor)

    def _bind(self, source: str, path: str, *, writable: bool) -> None:
        target = self._place + path
        if os.path.isdir(source):
            os.makedirs(target, exist_ok=True)
        elif not os.path.exists(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            _write(target, "")
        self._kernel.call("mount", source, target, None, _BIND | _RECURSIVE, None)
        if not writable:
            self._make_read_only(target, _AT_RECURSIVE)

    def _make_read_only(self, target: str, flags: int) -> None:
        attributes = struct.pack("4Q", _RDONLY, 0, 0, 0)
        self._kernel.call("mount_setattr", AT_FDCWD, target, flags, attributes, len(attributes))


def _bring_up_loopback(kernel: Kernel) -> None:
    handle = socket()
    kernel.call("ioctl", handle.fileno(), _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    handle.close()


def _write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(text.encode())
