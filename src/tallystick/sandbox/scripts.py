"""Running one program: planning its confinement, launching it, and reading what came of it."""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tallystick.sandbox.direct import launch_directly
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.sandbox.limits import DEFAULT_LIMITS, Limits
from tallystick.sandbox.output import Output
from tallystick.sandbox.planning import Places, make_plan
from tallystick.sandbox.process import launch
from tallystick.sandbox.result import NotStarted, ScriptResult, read_result
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch, watching

PYTHON = "python"
"""As the first word of an argv, this is the workspace's own interpreter."""


async def run_script(
    script: str,
    args: Sequence[str] = (),
    *,
    folder: Path,
    home: Path,
    sandbox: Sandbox,
    origin: Path | None = None,
    has_neighbours: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    watch: Watch | None = None,
) -> ScriptResult:
    """Run `script`, a path within `folder`. Raises `ToolError` if it can't be started.

    When `folder` is a copy, `origin` is the workspace whose `.venv` to use. With a `sandbox` of
    tier `none` the script runs unconfined, so the caller must have the user's leave.
    `has_neighbours` says that the folders beside the workspace are other users'.
    """
    # A script reads its arguments as UTF-8, whatever the locale.
    words = [os.fsdecode(word.encode()) for word in args]
    argv = [PYTHON, "--", script, *words] if script != "-" else [PYTHON, "./-", *words]
    return await run_argv(
        argv,
        folder=folder,
        home=home,
        sandbox=sandbox,
        origin=origin,
        has_neighbours=has_neighbours,
        limits=limits,
        watch=watch,
    )


async def run_argv(
    argv: Sequence[str],
    *,
    folder: Path,
    home: Path,
    sandbox: Sandbox,
    origin: Path | None = None,
    has_neighbours: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    watch: Watch | None = None,
) -> ScriptResult:
    """As `run_script`, for any program that the sandbox lets it read. See `PYTHON`."""
    # A character is at most four bytes, so each end holds more than can be shown.
    output = Output(keep=4 * limits.chars, flood=limits.flood)
    try:
        with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as scratch:
            places = Places.real(folder, origin or folder, home, Path(scratch))
            interpreter = choose_interpreter(places.origin, has_neighbours=has_neighbours)
            command = [str(interpreter.executable) if argv[0] == PYTHON else argv[0], *argv[1:]]
            plan = await asyncio.to_thread(make_plan, interpreter, command, places, sandbox, limits)
            with watching(plan, watch) as seen:
                report = await (launch if hasattr(os, "fork") else launch_directly)(plan, output)
    except OSError as error:
        raise NotStarted(str(error)) from error
    return replace(read_result(report, output, sandbox.tier, limits, interpreter.note), seen=seen)
