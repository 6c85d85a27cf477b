"""A script's environment variables: a few of the user's, chosen by name, and its own folders."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tallystick.sandbox.folders import Places
from tallystick.sandbox.interpreter import Interpreter
from tallystick.sandbox.launcher.plan import READ, Plan
from tallystick.sandbox.tiers import Sandbox

_PASSED_ON = """
    LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MONETARY LC_NUMERIC LC_TIME LD_LIBRARY_PATH TZ
    COMSPEC PATHEXT SYSTEMROOT WINDIR JAVA_HOME PYENV_VERSION RBENV_VERSION RUSTUP_TOOLCHAIN
"""
_OWN_FOLDERS = """
    HOME USERPROFILE APPDATA LOCALAPPDATA XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    CARGO_HOME RUSTUP_HOME GOPATH
"""
# Without these settings, package managers would retry many times before failing offline.
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "PIP_RETRIES": "0",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}
_PYTEST_CONFIGS = (
    "pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)


def inherited_environment() -> dict[str, str]:
    return _present(_PASSED_ON.split())


def environment_for(
    places: Places,
    interpreter: Interpreter,
    sandbox: Sandbox,
    path: Sequence[str],
    passed: Sequence[str],
) -> dict[str, str]:
    """`path` is the usable part of PATH. `passed` names the variables that the user passes on."""
    folder, scratch = places.folder, places.scratch
    environment = inherited_environment()
    if sandbox.confines:
        programs = os.pathsep.join(dict.fromkeys([*path, "/usr/local/bin", "/usr/bin", "/bin"]))
        environment |= _OFFLINE | {"HOME": str(scratch / "home")}
    else:
        programs = os.environ.get("PATH", "")
        environment |= _present(_OWN_FOLDERS.split())
    environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp"))
    environment |= {
        "PATH": f"{interpreter.executable.parent}{os.pathsep}{programs}",
        "USER": os.environ.get("USER", "user"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "MPLBACKEND": "Agg",
        "PYTEST_ADDOPTS": shlex.join(_pytest_options(folder, sandbox)),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",  # What a script printed before it was stopped is kept.
        "PYTHONUTF8": "1",
    }
    if interpreter.user_base:
        environment["PYTHONUSERBASE"] = interpreter.user_base
    if interpreter.environment:
        environment["VIRTUAL_ENV"] = str(interpreter.environment)
    environment |= _present(passed)
    for each in _editable_in_copy(interpreter, places):
        _add_to_python_path(environment, each)
    return environment


def load_startup_code(plan: Plan) -> None:
    """Have the script's Python run `startup/sitecustomize.py` before the script."""
    folder = Path(__file__).resolve().with_name("startup")
    plan.rules[str(folder)] = READ
    _add_to_python_path(plan.environment, folder)


def _add_to_python_path(environment: dict[str, str], folder: Path) -> None:
    known = environment.get("PYTHONPATH", "").split(os.pathsep)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, dict.fromkeys([str(folder), *known])))


def _present(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _editable_in_copy(interpreter: Interpreter, places: Places) -> Iterator[Path]:
    """An editable install names the workspace itself, which a run on a copy can't read."""
    if places.folder == places.origin or not interpreter.environment:
        return
    for file in interpreter.environment.glob("lib/*/site-packages/*.pth"):
        with suppress(OSError):
            lines = file.read_text(errors="replace").splitlines() if file.is_file() else []
            paths = map(Path, lines)
            yield from (places.in_copy(p) for p in paths if p.is_relative_to(places.origin))


def _pytest_options(folder: Path, sandbox: Sandbox) -> list[str]:
    options = ["-o", "cache_dir=$TMPDIR/pytest-cache"]
    # Where a script sees that an outer project's settings exist but can't read them, pytest fails.
    if sandbox.tier != "A" and sandbox.confines and any(map(_pytest_configs, folder.parents)):
        config = next(iter(_pytest_configs(folder)), os.devnull)
        options += ["-c", config, f"--rootdir={folder}", f"--confcutdir={folder}"]
    return options


def _pytest_configs(folder: Path) -> list[str]:
    return [str(folder / name) for name in _PYTEST_CONFIGS if os.path.isfile(folder / name)]
