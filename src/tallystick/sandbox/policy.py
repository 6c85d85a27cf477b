"""Which paths a script may read and write. Every tier enforces these same rules."""

import functools
import glob
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tallystick.core.errors import ToolError
from tallystick.sandbox.launcher.plan import HIDE, READ, WRITE, access_to
from tallystick.sandbox.protected_paths import Survey
from tallystick.workspace.own_code import own_code

# Programs, libraries and their data. Not all of /usr: containers keep projects in /usr/src.
_SYSTEM = """
    /bin /lib /lib32 /lib64 /nix/store /sbin /usr/bin /usr/include /usr/lib /usr/lib32 /usr/lib64
    /usr/libexec /usr/local/include /usr/local/bin /usr/local/lib /usr/local/lib64
    /usr/local/share/fonts /usr/sbin /usr/share /var/cache/fontconfig
    /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/matplotlibrc /etc/os-release
    /etc/debian_version /etc/lsb-release /etc/maven/m2.conf /etc/ssl/certs /etc/ssl/openssl.cnf
    /etc/timezone
    /etc/mime.types /etc/apache2/mime.types /etc/httpd/conf/mime.types /etc/httpd/mime.types
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/random /dev/urandom
"""
_MACOS = """
    /Library/Fonts /System/Library /System/Volumes/Preboot/Cryptexes /opt/homebrew/Cellar
    /opt/homebrew/lib /opt/homebrew/opt /private/var/db/dyld /private/var/db/timezone
    /usr/local/Cellar /usr/local/opt
"""
_SINKS = ("/dev/null", "/dev/zero", "/dev/full")
_MAX_LINKS = 200


def rules_for(
    folder: Path,
    home: Path,
    needs: Iterable[Path],
    private: Iterable[Path],
    found: Survey,
    allowed: Sequence[Path],
) -> dict[str, str]:
    """Takes real paths: `needs` for the programs, `private` to write in, `allowed` by the user."""
    if folder == home or folder == folder.parent:
        raise ToolError(f"scripts can't be confined to {folder}. Choose another workspace.")
    rules = dict.fromkeys([*_system_paths(), *map(str, needs)], READ)
    # A workspace among readable files may have other users' workspaces beside it.
    if access_to(str(folder.parent), rules) and str(folder.parent) not in rules:
        rules[str(folder.parent)] = HIDE
    rules |= {str(path): READ for path in allowed if not path.is_relative_to(folder)}
    if any(folder.parent.is_relative_to(path) for path in allowed):
        rules[str(folder.parent)] = READ
    rules[str(folder)] = WRITE

    # What runs outside the sandbox later must not be changed from inside it.
    for path in (*own_code(), *found.read_only, str(folder / ".venv")):
        if access_to(path, rules) == WRITE and path != str(folder) and os.path.lexists(path):
            rules[path] = READ
    for path in (str(home), *found.hidden):
        if access_to(path, rules) in (READ, WRITE) and os.path.lexists(path):
            rules[path] = READ if _is_allowed_secret(Path(path), folder, home, allowed) else HIDE
    rules |= dict.fromkeys([*map(str, private), *filter(os.path.exists, _SINKS)], WRITE)
    return {path: access for path, access in rules.items() if not _is_redundant(path, rules)}


def _is_allowed_secret(path: Path, folder: Path, home: Path, allowed: Sequence[Path]) -> bool:
    """Whether the user named the secret, or a workspace folder above it. `~` names no secret."""
    named = (each for each in allowed if each == path or each.is_relative_to(folder))
    return not path.is_relative_to(home) and any(path.is_relative_to(each) for each in named)


def is_system(path: Path) -> bool:
    return any(map(path.is_relative_to, _system_paths()))


def links_to(routes: Iterable[Path]) -> dict[str, str]:
    """The symbolic links on the way to these paths and the system's files."""
    return _system_links() | _links_along(map(str, routes))


def _links_along(routes: Iterable[str]) -> dict[str, str]:
    links: dict[str, str] = {}
    for route in routes:
        here, names = "/", route.split("/")
        for _ in range(_MAX_LINKS):
            if not names:
                break
            step = os.path.normpath(os.path.join(here, names.pop(0)))
            if os.path.islink(step):
                links[step] = target = os.readlink(step)
                names[:0] = target.split("/")
                here = "/" if target.startswith("/") else here
            else:
                here = step
    return links


@functools.cache
def _system_paths() -> list[str]:
    return [os.path.realpath(path) for path in _system_routes()]


@functools.cache
def _system_links() -> dict[str, str]:
    return _links_along(_system_routes())


@functools.cache
def _system_routes() -> list[str]:
    listed = _SYSTEM + (_MACOS if sys.platform == "darwin" else "")
    versioned = [*glob.glob("/etc/python3*"), *glob.glob("/etc/java*")]
    return [*filter(os.path.exists, listed.split()), *versioned]


def _is_redundant(path: str, rules: dict[str, str]) -> bool:
    return access_to(os.path.dirname(path), rules) == rules[path]
