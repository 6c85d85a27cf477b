"""Choosing the Python that runs a script, and the files it needs, without running it.

A workspace may come from a stranger, so nothing in its `.venv` is trusted: a folder is made
readable only if it is the program or library folder of a real Python installation.
"""

import functools
import os
import site
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from tallystick.core.errors import UsageError

_INSTALLATION = ("bin", "lib", "lib64", "Python")
# Only an environment gets the extra parts: `~/.local/share`, say, also holds the user's data.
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

    @property
    def environment(self) -> Path | None:
        """The virtual environment that the interpreter belongs to, if any."""
        prefix = self.executable.parent.parent
        return prefix if (prefix / "pyvenv.cfg").is_file() else None


class _Unusable(Exception):
    pass


_ERRORS = (_Unusable, OSError, ValueError, RuntimeError)


def choose_interpreter(
    workspace: Path, *, python: str | None = None, has_neighbours: bool = False
) -> Interpreter:
    """The `python` that was asked for, or else the first environment that can be used.

    The result's `note` says if an environment was skipped. If `has_neighbours`, the folder above
    the workspace holds other users' files.
    """
    if python:
        return _named(Path(python))
    note = None
    for name, folder in _environments(workspace, has_neighbours):
        try:
            found = _from_venv(folder, workspace if has_neighbours else None)
        except _ERRORS as error:
            note = note or f"{name} was not used ({error})"
        else:
            return replace(found, note=note and f"{note}, so {name} was.")
    return own_interpreter(note and f"{note}, so Tallystick's own Python was.")


def _environments(workspace: Path, has_neighbours: bool) -> list[tuple[str, Path]]:
    """Conda's base goes last, and ours under `uv run` is skipped: the user chose neither."""
    chosen: list[tuple[str, Path]] = []
    ambient: list[tuple[str, Path]] = []
    for name in () if has_neighbours else ("VIRTUAL_ENV", "CONDA_PREFIX"):
        folder = os.environ.get(name, "")
        if os.path.isabs(folder) and os.path.realpath(folder) != os.path.realpath(sys.prefix):
            is_base = name == "CONDA_PREFIX" and os.environ.get("CONDA_DEFAULT_ENV") == "base"
            (ambient if is_base else chosen).append((name, Path(folder)))
    own = [".venv"] * os.path.lexists(workspace / ".venv")
    own += ["venv"] * os.path.isfile(workspace / "venv/pyvenv.cfg")
    return [*chosen, *((name, workspace / name) for name in own), *ambient]


def _named(path: Path) -> Interpreter:
    """`path` is an environment's folder, an environment's Python, or an installation's Python."""
    try:
        if path.is_dir():
            return _from_venv(path, None)
        if not (path.is_file() and os.access(path, os.X_OK)):
            raise _Unusable("there is no such program")
        if _is_environment(path.parent.parent) or os.name == "nt":
            return _from_venv(path.parent.parent, None, path)
        prefix = path.resolve().parent.parent
        if not _is_installation(prefix):
            raise _Unusable("it is not in a Python installation; if it is a shim, name its target")
        return Interpreter(path.resolve(), tuple(_parts(prefix)), (path.resolve(), prefix))
    except _ERRORS as error:
        raise UsageError(f"{path} can't be used as the Python: {error}") from None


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


def _from_venv(venv: Path, fence: Path | None, executable: Path | None = None) -> Interpreter:
    """`fence` is the workspace if other users' folders lie beside it: no link may lead to them."""
    real = venv.resolve()
    if fence and not real.is_relative_to(fence):
        raise _Unusable("it leads out of the workspace")
    on_windows = "python.exe" if (venv / "conda-meta").is_dir() else "Scripts/python.exe"
    executable = executable or venv / (on_windows if os.name == "nt" else "bin/python")
    if not executable.is_file() or not os.access(executable, os.X_OK):
        raise _Unusable("its Python is missing")
    if os.name == "nt":
        return Interpreter(executable, (), ())
    if not _is_environment(real):
        raise _Unusable("it has no pyvenv.cfg")
    programs = [executable.resolve().parent, *_declared_home(real)]
    bases = [folder.parent for folder in programs if _is_installation(folder.parent.resolve())]
    if fence:
        bases = [base for base in bases if not _is_beside(base.resolve(), fence)]
    if not bases:
        raise _Unusable("it does not lead to a Python installation")
    needs = [part for prefix in (real, *bases) for part in _parts(prefix)]
    return Interpreter(executable, tuple(needs), (executable, *bases))


def _is_beside(path: Path, workspace: Path) -> bool:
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
    """Looks for `os.py`, as Python itself does to find its standard library."""
    return any(prefix.glob("lib*/python3*/os.py")) or any(prefix.glob("lib*/pypy3*/os.py"))


def _parts(prefix: Path) -> list[Path]:
    """The prefix's parts to allow: never a link, nor the prefix, which may be a project or home."""
    real = prefix.resolve()
    names = _ENVIRONMENT if _is_environment(real) else _INSTALLATION
    return [
        real / name for name in names if (real / name).exists() and not (real / name).is_symlink()
    ]
