"""The programs on the user's PATH, and what they need to read, without the credentials beside them.

Only folders that are named here are opened: `~/.cargo/registry`, never `~/.cargo`.
"""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

_SHIMS = "bin libexec shims versions version plugins pyenv.d rbenv.d nodenv.d"


@dataclass(frozen=True, slots=True)
class _VersionManager:
    """A version manager, which is in `folder` under the home folder unless `variable` is set.

    Its `parts` become readable if PATH leads into it, or into the manager named by `used_with`.
    """

    folder: str
    variable: str
    parts: str
    used_with: str = ""


_MANAGERS = (
    _VersionManager(".cargo", "CARGO_HOME", "bin registry git config.toml"),
    _VersionManager(".rustup", "RUSTUP_HOME", "toolchains settings.toml", used_with=".cargo"),
    _VersionManager(".pyenv", "PYENV_ROOT", _SHIMS),
    _VersionManager(".rbenv", "RBENV_ROOT", _SHIMS),
    _VersionManager(".nodenv", "NODENV_ROOT", _SHIMS),
    _VersionManager(".asdf", "ASDF_DATA_DIR", "bin lib shims installs plugins"),
    _VersionManager(".volta", "VOLTA_HOME", "bin tools layout.v4"),
    _VersionManager(".sdkman", "SDKMAN_DIR", "candidates"),
    _VersionManager("go", "GOPATH", "bin pkg/mod"),
    _VersionManager(".local", "", "share/uv/python share/uv/tools share/pipx/venvs pipx/venvs"),
    _VersionManager(".local/share/mise", "MISE_DATA_DIR", "installs shims plugins"),
)
# What Node, Go and Java keep beside `bin`. Not `etc` or `share`, which may hold a user's data.
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pkg", "release", "VERSION", "go.env")
_BESIDE_A_PROGRAM = {"go": ("src",), "java": ("conf", "jmods")}
_PRIVATE = re.compile(r"(?i)^\.|credential|secret|token|passw|\.(?:pem|key|env)$")
_MOST_WITHHELD = 100
_MAX_CONFIG_BYTES = 100_000


@dataclass(frozen=True, slots=True)
class Toolchains:
    """`path` are the folders of PATH that may be used, and `readable` all that they need.

    `in_home` says where a program expects each of those under its home folder. `withheld` are
    the entries of PATH's folders that are not programs, and may be private.
    """

    path: tuple[str, ...]
    readable: tuple[Path, ...]
    in_home: dict[str, Path]
    withheld: tuple[str, ...]


def find_toolchains() -> Toolchains:
    home = Path(os.path.expanduser("~"))
    roots = (Path(os.environ.get(each.variable) or home / each.folder) for each in _MANAGERS)
    return _find_cached(os.environ.get("PATH", ""), home, tuple(roots))


@functools.lru_cache(maxsize=4)
def _find_cached(path: str, home: Path, roots: tuple[Path, ...]) -> Toolchains:
    entries = [Path(each) for each in dict.fromkeys(path.split(os.pathsep)) if os.path.isabs(each)]
    # A PATH may hold the home folder itself, or a tool's own folder with its keys in it.
    entries = [
        each
        for each in entries
        if os.path.isdir(each)
        and each not in roots
        and not home.resolve().is_relative_to(each.resolve())
    ]
    others = {each: _not_programs(each.resolve()) for each in entries}
    entries = [each for each in entries if len(others[each]) <= _MOST_WITHHELD]
    managers = list(zip(_MANAGERS, roots, strict=True))
    used = {m.folder for m, root in managers if any(each.is_relative_to(root) for each in entries)}
    in_home = {
        f"{manager.folder}/{part}": root / part
        for manager, root in managers
        if {manager.folder, manager.used_with} & used
        for part in manager.parts.split()
        if os.path.exists(root / part) and not _may_hold_a_key(root / part)
    }
    beside = [part for each in entries for part in _beside(each.resolve(), home.resolve())]
    withheld = tuple(path for each in entries for path in others[each])
    readable = (*entries, *beside, *in_home.values())
    return Toolchains(tuple(map(str, entries)), readable, in_home, withheld)


def _not_programs(folder: Path) -> list[str]:
    """A folder on PATH may be a project's own, or have a user's notes and keys in it."""
    is_for_programs = folder.name in ("bin", "sbin", "shims")
    try:
        with os.scandir(folder) as entries:
            found = [each for each in entries if _PRIVATE.search(each.name) or not is_for_programs]
    except OSError:
        return []
    return [
        each.path
        for each in found
        if not each.is_symlink() and each.name not in _BESIDE_BIN
        if each.is_dir() or not each.stat().st_mode & 0o111
    ]


def _beside(folder: Path, home: Path) -> list[Path]:
    if folder.name != "bin" or home.is_relative_to(folder.parent):
        return []
    own = (names for name, names in _BESIDE_A_PROGRAM.items() if os.path.isfile(folder / name))
    names = [*_BESIDE_BIN, *(name for each in own for name in each)]
    # `/usr/src` and the like hold projects, and a link may lead anywhere.
    names = [name for name in names if name != "src" or os.path.exists(folder.parent / "go.env")]
    paths = (folder.parent / name for name in names)
    return [each for each in paths if os.path.exists(each) and not os.path.islink(each)]


def _may_hold_a_key(path: Path) -> bool:
    """Cargo's settings say where its downloads came from, but may also have a registry's token."""
    if path.name != "config.toml":
        return False
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_CONFIG_BYTES).lower()
    except OSError:
        return True
    return any(mark in text for mark in (b"token", b"secret", b"password", b"@", b"[env"))
