"""A script's environment variables: a few of the user's, chosen by name, and its own folders."""

import os
import shlex
from pathlib import Path

from tallystick.sandbox.interpreter import Interpreter
from tallystick.sandbox.tiers import Sandbox

_PASSED_ON = """
    LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MONETARY LC_NUMERIC LC_TIME LD_LIBRARY_PATH TZ
    COMSPEC PATHEXT SYSTEMROOT WINDIR
"""
_PYTEST_CONFIGS = (
    "pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)


def inherited_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _PASSED_ON.split() if name in os.environ}


def environment_for(
    folder: Path, scratch: Path, interpreter: Interpreter, sandbox: Sandbox
) -> dict[str, str]:
    environment = inherited_environment()
    programs = "/usr/local/bin:/usr/bin:/bin" if sandbox.confines else os.environ.get("PATH", "")
    environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(scratch / "home"))
    environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp"))
    environment |= {
        "PATH": f"{interpreter.executable.parent}{os.pathsep}{programs}",
        "USER": os.environ.get("USER", "user"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "MPLBACKEND": "Agg",
        "PYTEST_ADDOPTS": shlex.join(_pytest_options(folder, sandbox)),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",  # What a script printed before it was stopped is kept.
        "PYTHONUTF8": "1",
    }
    if interpreter.user_base:
        environment["PYTHONUSERBASE"] = interpreter.user_base
    if not sandbox.has_unix_sockets:
        environment |= {"PYTHONPATH": str(startup_folder()), "TALLY_NO_UNIX_SOCKETS": "1"}
    return environment


def startup_folder() -> Path:
    return Path(__file__).resolve().with_name("startup")


def _pytest_options(folder: Path, sandbox: Sandbox) -> list[str]:
    options = ["-o", "cache_dir=$TMPDIR/pytest-cache"]
    # Where a script sees that an outer project's settings exist but can't read them, pytest fails.
    if sandbox.tier != "A" and sandbox.confines and any(map(_pytest_configs, folder.parents)):
        config = next(iter(_pytest_configs(folder)), os.devnull)
        options += ["-c", config, f"--rootdir={folder}", f"--confcutdir={folder}"]
    return options


def _pytest_configs(folder: Path) -> list[str]:
    return [str(folder / name) for name in _PYTEST_CONFIGS if os.path.isfile(folder / name)]
