"""Landlock: the kernel refuses every file that was not granted.

https://docs.kernel.org/userspace-api/landlock.html
"""

import os
import stat
import struct

from .kernel import Kernel
from .plan import ABI_SCOPES_SIGNALS, HIDE, READ, WRITE, path_and_parents

_LIST = "list"

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICE = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_RIGHTS_ON_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
# Device ioctls (bit 15) and Unix sockets made outside (bit 16) are granted nowhere.
_RIGHTS = {
    _LIST: _READ_DIR,
    READ: _EXECUTE | _READ_FILE | _READ_DIR,
    WRITE: (1 << 15) - 1 & ~_MAKE_DEVICE,
}
_RIGHT_COUNT_SINCE_ABI = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3
_RULE_PATH_BENEATH = 1


def abi_version(kernel: Kernel) -> int:
    return kernel.call("landlock_create_ruleset", None, 0, 1)


def grants_around(rules: dict[str, str]) -> dict[str, str]:
    """Landlock grants that allow nothing which the rules forbid.

    Landlock can't take a file out of a granted folder. So a folder with a rule somewhere inside
    gets only what all of them allow, and its other entries are granted one by one.
    """
    hiding = {folder for path in rules if rules[path] == HIDE for folder in path_and_parents(path)}
    split = {folder for path in rules for folder in path_and_parents(path)[1:]}
    pending = [(path, access) for path, access in rules.items() if access in (READ, WRITE)]
    grants = {}
    while pending:
        path, access = pending.pop()
        if path not in split:
            grants[path] = access
            continue
        grants[path] = _LIST if path in hiding else READ
        entries = (f"{path}/{name}" for name in os.listdir(path))
        pending += [(entry, access) for entry in entries if entry not in rules]
    return grants


def restrict(kernel: Kernel, abi: int, grants: dict[str, str]) -> None:
    count = max(count for since, count in _RIGHT_COUNT_SINCE_ABI.items() if since <= abi)
    handled = (1 << count) - 1
    scoped = _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if abi >= ABI_SCOPES_SIGNALS else 0
    attributes = struct.pack("QQQ", handled, 0, scoped)
    ruleset = kernel.call("landlock_create_ruleset", attributes, len(attributes), 0)
    for path, access in grants.items():
        _grant(kernel, ruleset, path, _RIGHTS.get(access, 0) & handled)
    kernel.call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def _grant(kernel: Kernel, ruleset: int, path: str, rights: int) -> None:
    try:
        # A grant on a link covers only the link, so allows nothing: its target has its own rule.
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except (FileNotFoundError, PermissionError):
        return
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= _RIGHTS_ON_A_FILE
    if rights:
        rule = struct.pack("=Qi", rights, descriptor)
        kernel.call("landlock_add_rule", ruleset, _RULE_PATH_BENEATH, rule, 0)
    os.close(descriptor)
