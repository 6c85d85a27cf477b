"""Checking what the user lets scripts and commands have, before a run is stored."""

import os
import re
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.sandbox.detection import detect
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.settings import Settings

MAX_SECONDS = 86_400


def check_script_options(options: Options, settings: Settings) -> None:
    """Raises `UsageError`."""
    if not (0 < options.timeout <= MAX_SECONDS):
        raise UsageError(f"the timeout must be above 0 and at most {MAX_SECONDS:,} seconds")
    if options.python:
        choose_interpreter(Path(), python=options.python)
    for path in options.allow_read:
        if not os.path.exists(path):
            raise UsageError(f"{path} does not exist, so it can't be allowed to be read")
        if Path(path).parent == Path(path) or Path(path).parts[1] in ("proc", "dev", "sys"):
            raise UsageError(f"reading {path} would undo the sandbox; name a smaller folder")
    for name in options.env:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise UsageError("--env takes a variable's name alone; export its value first")
        if name.startswith("TALLY_") or os.environ.get(name, "").strip() in filter(
            None, settings.secrets
        ):
            raise UsageError(f"{name} is a key or a setting of Tallystick's, which no script gets")
    if options.check is not None:
        _check_the_check(options)


def _check_the_check(options: Options) -> None:
    if not (options.check or "").strip():
        raise UsageError("the check must not be empty")
    if options.read_only or not options.files:
        raise UsageError("a check runs a command, which needs a workspace that is not read-only")
    if not (options.no_sandbox or (sandbox := detect()).confines):
        raise UsageError(
            f"there is no sandbox here ({sandbox.reason}), so a check needs --no-sandbox"
        )
