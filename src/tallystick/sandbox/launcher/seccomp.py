"""The seccomp filter: system calls that a script may not make, or that go to the broker.

https://docs.kernel.org/userspace-api/seccomp_filter.html
"""

import ctypes
import errno
import struct

from .kernel import CLONE_NEWUSER, Kernel
from .plan import ABI_GUARDS_UNIX_SOCKETS

# fmt: off
_NEVER = (
    "add_key", "bpf", "io_uring_setup", "keyctl", "perf_event_open", "request_key", "setns",
    "syslog", "unshare", "userfaultfd",
)
# Without namespaces, each of these reaches something outside that Landlock does not guard.
_SHARED_WITH_THE_HOST = (
    "chown", "fanotify_init", "fchown", "fchownat", "futimesat", "inotify_add_watch", "lchown",
    "mq_open", "mq_unlink", "msgctl", "msgget", "msgrcv", "msgsnd", "semctl", "semget", "semop",
    "semtimedop", "shmat", "shmctl", "shmget", "utime", "utimes",
)
# These also reach outside. If they fail as unsupported, `cp -p` and `sed -i` fall back to `chmod`.
_EXTENDED_ATTRIBUTES = (
    "fremovexattr", "fsetxattr", "lremovexattr", "lsetxattr", "removexattr", "setxattr",
)
# fmt: on
# Calls from Linux 6.6 on (and all of x32) are reported as absent, so libraries use older ones.
_FIRST_UNREVIEWED_CALL = 452

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _NOTIFY, _KILL = 0x7FFF0000, 0x7FC00000, 0x80000000
_DENY, _ABSENT = 0x50000 | errno.EPERM, 0x50000 | errno.ENOSYS
_UNSUPPORTED = 0x50000 | errno.EOPNOTSUPP

_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK = 1, 2, 10, 16
_SOCK_STREAM, _SOCK_TYPE_MASK = 1, 0xF
_SET_MODE_FILTER = 1
_NEW_LISTENER, _WAIT_KILLABLE = 1 << 3, 1 << 5


def filter_namespaced(kernel: Kernel) -> None:
    """Allow only the socket families that a network namespace isolates, which excludes vsock."""
    families = _only(0, (_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK))
    _install(kernel, {"socket": families}, 0)


def filter_brokered(kernel: Kernel, abi: int, brokered: list[str]) -> int:
    """Returns the descriptor on which the `brokered` calls arrive."""
    verdicts = dict.fromkeys(_SHARED_WITH_THE_HOST, _verdict(_DENY))
    verdicts |= dict.fromkeys(_EXTENDED_ATTRIBUTES, _verdict(_UNSUPPORTED))
    verdicts |= dict.fromkeys(brokered, _verdict(_NOTIFY))
    verdicts["openat2"] = _verdict(_ABSENT)
    verdicts["prlimit64"] = _only(0, (0,))
    if abi >= ABI_GUARDS_UNIX_SOCKETS:
        verdicts["socket"] = verdicts["socketpair"] = _only(0, (_AF_UNIX,))
    else:
        # asyncio needs a stream pair. A datagram pair could send to any socket on the machine.
        verdicts["socket"] = _verdict(_DENY)
        verdicts["socketpair"] = _only(1, (_SOCK_STREAM,), _SOCK_TYPE_MASK)
    try:
        # From Linux 5.19, a signal doesn't restart a call that the broker has begun to perform.
        return _install(kernel, verdicts, _NEW_LISTENER | _WAIT_KILLABLE)
    except OSError:
        return _install(kernel, verdicts, _NEW_LISTENER)


def _install(kernel: Kernel, particular: dict[str, bytes], flags: int) -> int:
    verdicts = dict.fromkeys(_NEVER, _verdict(_DENY)) | particular
    verdicts["clone"] = _only(0, (0,), CLONE_NEWUSER)
    verdicts["clone3"] = _verdict(_ABSENT)  # Its flags are in memory, which a filter can't read.
    program = (
        _instruction(_LOAD, _ARCHITECTURE_AT)
        + _instruction(_IF_EQUAL, kernel.audit_architecture, skip_if_true=1)
        + _verdict(_KILL)
        + _instruction(_LOAD, _NUMBER_AT)
        + _instruction(_IF_AT_LEAST, _FIRST_UNREVIEWED_CALL, skip_if_false=1)
        + _verdict(_ABSENT)
    )
    for name, code in verdicts.items():
        if name in kernel.numbers:
            program += (
                _instruction(_IF_EQUAL, kernel.numbers[name], skip_if_false=len(code) // 8) + code
            )
    program += _verdict(_ALLOW)
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    return kernel.call("seccomp", _SET_MODE_FILTER, flags, header)


def _only(argument: int, allowed: tuple[int, ...], mask: int = 0xFFFFFFFF) -> bytes:
    """Instructions that allow a call only when an argument, masked, has one of the values."""
    code = _instruction(_LOAD, _ARGUMENTS_AT + 8 * argument) + _instruction(_AND, mask)
    for value in allowed:
        code += _instruction(_IF_EQUAL, value, skip_if_false=1) + _verdict(_ALLOW)
    return code + _verdict(_DENY)


def _verdict(action: int) -> bytes:
    return _instruction(_RETURN, action)


def _instruction(code: int, value: int, *, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)
