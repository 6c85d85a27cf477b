"""Receiving a script's suspended system calls, and answering them: see seccomp_unotify(2)."""

import ctypes
import errno
import os
import struct

from .kernel import AT_FDCWD, Kernel

_RECEIVE, _SEND, _IS_PENDING, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_SET_FLAGS, _WAKE_ON_THE_SAME_CORE = 0x40082104, 1
_NOTIFICATION = "QIIiIQ6q"
_CONTINUE = 1
_RESOLVE_NO_MAGICLINKS = 2
_PATH_MAX = 4096


class Listener:
    def __init__(self, kernel: Kernel, descriptor: int) -> None:
        self.kernel = kernel
        self.descriptor = descriptor
        try:
            kernel.call("ioctl", descriptor, _SET_FLAGS, _WAKE_ON_THE_SAME_CORE)
        except OSError:  # Linux before 6.6 lacks this flag, so calls just take longer.
            return

    def receive(self) -> "Request | None":
        buffer = ctypes.create_string_buffer(struct.calcsize(_NOTIFICATION))
        try:
            self.kernel.call("ioctl", self.descriptor, _RECEIVE, buffer)
        except (FileNotFoundError, InterruptedError):  # The caller was killed or interrupted.
            return None
        key, thread, _, number, _, _, *arguments = struct.unpack(_NOTIFICATION, buffer.raw)
        return Request(self, key, thread, number, arguments)


class Request:
    """One suspended call. It owns the descriptors opened to serve it, until it is answered."""

    def __init__(
        self, listener: Listener, key: int, thread: int, number: int, arguments: list[int]
    ) -> None:
        self.number = number
        self.arguments = arguments
        self._listener = listener
        self._kernel = listener.kernel
        self._key = key
        self._thread = thread
        self._held: list[int] = []

    def text(self, address: int) -> str:
        """A copy of the C string at `address` in the caller's memory."""
        text = self.memory(address).value
        if len(text) == _PATH_MAX:
            raise OSError(errno.ENAMETOOLONG, "")
        return os.fsdecode(text)

    def memory(self, address: int) -> ctypes.Array[ctypes.c_char]:
        """A copy of the caller's memory at `address`, up to the length of the longest path."""
        buffer = ctypes.create_string_buffer(_PATH_MAX)
        ours = struct.pack("qq", ctypes.addressof(buffer), _PATH_MAX)
        # In two parts, since what is wanted may end just before a page that is not mapped.
        first = _PATH_MAX - address % _PATH_MAX
        theirs = struct.pack("qqQq", address, first, (address + first) % 2**64, _PATH_MAX - first)
        self._kernel.call("process_vm_readv", self._thread, ours, 1, theirs, 2, 0)
        self._check_pending()
        return buffer

    def open_descriptor(self, descriptor: int) -> int:
        """A handle on what one of the caller's descriptors refers to."""
        descriptor = ctypes.c_int(descriptor).value
        entry = "cwd" if descriptor == AT_FDCWD else f"fd/{descriptor}"
        return self.close_on_answer(os.open(f"/proc/{self._thread}/{entry}", os.O_PATH))

    def resolve(self, folder: int, path: str, flags: int) -> int:
        """A handle on `path`. Links in /proc are refused: they would be the broker's own."""
        how = struct.pack("QQQ", os.O_PATH | flags, 0, _RESOLVE_NO_MAGICLINKS)
        return self.close_on_answer(self._kernel.call("openat2", folder, path, how, len(how)))

    def adopt_umask(self) -> None:
        with open(f"/proc/{self._thread}/status", "rb") as status:
            os.umask(int(status.read().partition(b"\nUmask:")[2].split()[0], 8))

    def close_on_answer(self, descriptor: int) -> int:
        self._held.append(descriptor)
        return descriptor

    def add_descriptor(self, descriptor: int, flags: int) -> int:
        """Copy a descriptor into the caller, and return its number there."""
        return self._ioctl(_ADD_DESCRIPTOR, "IIII", 0, descriptor, 0, flags & os.O_CLOEXEC)

    def succeed(self, result: int) -> None:
        self._answer(result, 0, 0)

    def fail(self, code: int) -> None:
        self._answer(0, -code, 0)

    def continue_in_kernel(self) -> None:
        self._answer(0, 0, _CONTINUE)

    def _check_pending(self) -> None:
        """Check that the call is still pending, which proves that its thread id was not reused."""
        self._ioctl(_IS_PENDING, "")

    def _answer(self, result: int, error: int, flags: int) -> None:
        # The script must not go on while the broker still holds its file open.
        while self._held:
            os.close(self._held.pop())
        try:
            self._ioctl(_SEND, "qiI", result, error, flags)
        except FileNotFoundError:  # The caller was killed or interrupted.
            return

    def _ioctl(self, operation: int, layout: str, *fields: int) -> int:
        message = struct.pack("Q" + layout, self._key, *fields)
        return self._kernel.call("ioctl", self._listener.descriptor, operation, message)
