"""Choosing the Python that runs a script, and the files it needs, without running it.

A workspace may come from a stranger, so nothing in its `.venv` is believed: a folder is made
readable only if it is the program or library folder of a real Python installation.
"""

import functools
import os
import site
import sys
from dataclasses import dataclass
from pathlib import Path

_INSTALLATION = ("bin", "lib", "lib64", "Python")
# Only an environment's own: `~/.local/share`, say, also holds the user's data.
_ENVIRONMENT = (*_INSTALLATION, "pyvenv.cfg", "share", "etc", "ssl", "include")
_MAX_CONFIG_BYTES = 10_000


@dataclass(frozen=True, slots=True)
class Interpreter:
    """`needs` are real paths; `routes` are the paths it is reached by, which may cross links."""

    executable: Path
    needs: tuple[Path, ...]
    routes: tuple[Path, ...]
    user_base: str | None = None
    note: str | None = None


class _Unusable(Exception):
    pass


def choose_interpreter(workspace: Path, *, has_neighbours: bool = False) -> Interpreter:
    """The workspace's `.venv`, else the agent's Python, with a `note` if one was passed over.

    With neighbours, the folder above the workspace holds other users' files.
    """
    venv = workspace / ".venv"
    if not os.path.lexists(venv):
        return own_interpreter()
    try:
        return _from_venv(venv, has_neighbours)
    except (_Unusable, OSError, ValueError, RuntimeError) as error:
        return own_interpreter(f".venv was not used ({error}), so Tallystick's own Python was.")


@functools.cache
def own_interpreter(note: str | None = None) -> Interpreter:
    executable = Path(sys.executable)
    prefixes = [Path(sys.prefix), Path(sys.base_prefix)]
    needs = [part for prefix in prefixes for part in _parts(prefix)]
    routes = [executable, *prefixes]
    user_base = None
    if site.ENABLE_USER_SITE and (packages := Path(site.getusersitepackages())).is_dir():
        needs.append(packages.resolve())
        routes.append(packages)
        user_base = site.getuserbase()
    return Interpreter(executable, tuple(needs), tuple(routes), user_base, note)


def _from_venv(venv: Path, has_neighbours: bool) -> Interpreter:
    real, workspace = venv.resolve(), venv.parent
    if has_neighbours and not real.is_relative_to(workspace):
        raise _Unusable("it leads out of the workspace")
    executable = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not executable.is_file() or not os.access(executable, os.X_OK):
        raise _Unusable("its Python is missing")
    if os.name == "nt":
        return Interpreter(executable, (), ())
    if not _is_environment(real):
        raise _Unusable("it has no pyvenv.cfg")
    programs = [executable.resolve().parent, *_declared_home(real)]
    bases = [folder.parent for folder in programs if _is_installation(folder.parent.resolve())]
    if has_neighbours:
        bases = [base for base in bases if not _is_next_door(base.resolve(), workspace)]
    if not bases:
        raise _Unusable("it does not lead to a Python installation")
    needs = [part for prefix in (real, *bases) for part in _parts(prefix)]
    return Interpreter(executable, tuple(needs), (executable, *bases))


def _is_next_door(path: Path, workspace: Path) -> bool:
    return path.is_relative_to(workspace.parent) and not path.is_relative_to(workspace)


def _declared_home(venv: Path) -> list[Path]:
    if not (venv / "pyvenv.cfg").is_file():
        return []
    with (venv / "pyvenv.cfg").open(errors="replace") as file:
        pairs = (line.partition("=") for line in file.read(_MAX_CONFIG_BYTES).splitlines())
        homes = [Path(value.strip()) for key, _, value in pairs if key.strip() == "home"]
    return [home for home in homes[:1] if home.is_absolute()]


def _is_environment(prefix: Path) -> bool:
    return (prefix / "pyvenv.cfg").is_file() or (prefix / "conda-meta/history").is_file()


def _is_installation(prefix: Path) -> bool:
    """It has the landmark by which Python itself finds its library."""
    return any(prefix.glob("lib*/python3*/os.py")) or any(prefix.glob("lib*/pypy3*/os.py"))


def _parts(prefix: Path) -> list[Path]:
    """Never the prefix itself, which may be a project or a home folder, nor through a link."""
    real = prefix.resolve()
    names = _ENVIRONMENT if _is_environment(real) else _INSTALLATION
    return [
        real / name for name in names if (real / name).exists() and not (real / name).is_symlink()
    ]
