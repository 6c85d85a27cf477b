"""Linux system calls that Python has no wrapper for."""

import ctypes
import os
import struct

# Each call's number on x86-64 and on Arm64, which lacks the oldest ones.
# fmt: off
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217), "bpf": (321, 280), "capset": (126, 91), "chmod": (90, None),
    "chown": (92, None), "clone": (56, 220), "clone3": (435, 435), "creat": (85, None),
    "fanotify_init": (300, 262), "fchmod": (91, 52), "fchmodat": (268, 53), "fchown": (93, 55),
    "fchownat": (260, 54), "fremovexattr": (199, 16), "fsetxattr": (190, 7),
    "inotify_add_watch": (254, 27), "io_uring_setup": (425, 425), "ioctl": (16, 29),
    "keyctl": (250, 219), "landlock_add_rule": (445, 445), "landlock_create_ruleset": (444, 444),
    "landlock_restrict_self": (446, 446), "lchown": (94, None), "link": (86, None),
    "linkat": (265, 37), "lremovexattr": (198, 15), "lsetxattr": (189, 6), "mkdir": (83, None),
    "mkdirat": (258, 34), "mknod": (133, None), "mknodat": (259, 33), "mount": (165, 40),
    "mount_setattr": (442, 442), "mq_open": (240, 180), "mq_unlink": (241, 181),
    "msgctl": (71, 187), "msgget": (68, 186), "msgrcv": (70, 188), "msgsnd": (69, 189),
    "open": (2, None), "openat": (257, 56), "openat2": (437, 437), "perf_event_open": (298, 241),
    "pivot_root": (155, 41), "prctl": (157, 167), "prlimit64": (302, 261),
    "process_vm_readv": (310, 270), "removexattr": (197, 14), "rename": (82, None),
    "renameat": (264, 38), "renameat2": (316, 276), "request_key": (249, 218),
    "rmdir": (84, None), "seccomp": (317, 277), "semctl": (66, 191), "semget": (64, 190),
    "semop": (65, 193), "semtimedop": (220, 192), "setns": (308, 268), "setxattr": (188, 5),
    "shmat": (30, 196), "shmctl": (31, 195), "shmget": (29, 194), "socket": (41, 198),
    "socketpair": (53, 199), "symlink": (88, None), "symlinkat": (266, 36), "syslog": (103, 116),
    "truncate": (76, 45), "umount2": (166, 39), "unlink": (87, None), "unlinkat": (263, 35),
    "unshare": (272, 97), "userfaultfd": (323, 282), "utime": (132, None), "utimes": (235, None),
    "utimensat": (280, 88), "futimesat": (261, None),
}
# fmt: on
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

AT_FDCWD = -100
CLONE_NEWUSER = 0x10000000
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

Argument = int | str | bytes | ctypes.Array[ctypes.c_char] | None


class Kernel:
    def __init__(self) -> None:
        machine = os.uname().machine
        if machine not in _ARCHITECTURES or struct.calcsize("P") != 8:
            raise OSError(f"only 64-bit Python on x86-64 or Arm64 can be confined, not {machine}")
        column, self.audit_architecture = _ARCHITECTURES[machine]
        self.numbers = {
            name: number for name, row in _NUMBERS.items() if (number := row[column]) is not None
        }
        self._syscall = ctypes.CDLL(None, use_errno=True).syscall
        self._syscall.restype = ctypes.c_long

    def call(self, name: str, *arguments: Argument) -> int:
        result: int = self._syscall(*map(_for_c, (self.numbers[name], *arguments)))
        if result < 0:
            code = ctypes.get_errno()
            raise OSError(code, f"{name}: {os.strerror(code)}")
        return result

    def die_with_parent(self) -> None:
        self.call("prctl", _PR_SET_PDEATHSIG, 9, 0, 0, 0)

    def refuse_tracing(self) -> None:
        self.call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)

    def adopt_orphans(self) -> None:
        self.call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def drop_privileges(self) -> None:
        """Give up every capability, for good.

        Root keeps CAP_DAC_OVERRIDE, to ignore file modes, because a container's workspace often
        belongs to another user. It overrides neither Landlock nor a read-only mount.
        """
        self.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
        kept = _CAP_DAC_OVERRIDE if os.geteuid() == 0 else 0
        try:
            self.call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
        except PermissionError:  # This root never had that capability.
            self.call("capset", header, bytes(24))


def _for_c(argument: Argument) -> object:
    if isinstance(argument, int):
        return ctypes.c_long(argument)
    return os.fsencode(argument) if isinstance(argument, str) else argument
