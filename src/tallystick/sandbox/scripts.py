"""Running one program: planning its confinement, launching it, and reading its result."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Required, TypedDict, Unpack

from tallystick.core.errors import UsageError
from tallystick.core.recognising_tests import is_test_command
from tallystick.core.script_options import DEFAULT_OPTIONS, ScriptOptions
from tallystick.sandbox import seatbelt
from tallystick.sandbox.direct import launch_directly
from tallystick.sandbox.folders import Places, real_path
from tallystick.sandbox.hints import hints_for
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.sandbox.limits import DEFAULT_LIMITS, Limits
from tallystick.sandbox.output import Output
from tallystick.sandbox.planning import make_plan
from tallystick.sandbox.process import launch
from tallystick.sandbox.result import NotStarted, ScriptResult, read_result
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch, watching

PYTHON = "python"
"""As the first word of an argv, this is the workspace's own interpreter."""

_REPORT_SECONDS = 2


class Setting(TypedDict, total=False):
    """Where and how a program is run.

    When `folder` is a copy, `origin` is the workspace whose environment to use. With a `sandbox` of
    tier `none` the program runs unconfined, so the caller must have the user's consent.
    `has_neighbours` says that the folders beside the workspace are other users'. While the program
    runs, `on_output` is called with its elapsed seconds and its latest line.
    """

    folder: Required[Path]
    home: Required[Path]
    sandbox: Required[Sandbox]
    origin: Path | None
    has_neighbours: bool
    limits: Limits
    options: ScriptOptions
    watch: Watch | None
    on_output: Callable[[int, str], None] | None


async def run_script(
    script: str, args: Sequence[str] = (), **setting: Unpack[Setting]
) -> ScriptResult:
    """Run `script`, a path within the folder. Raises `ToolError` if it can't be started."""
    # A script reads its arguments as UTF-8, whatever the locale.
    words = [os.fsdecode(word.encode()) for word in args]
    argv = [PYTHON, "--", script, *words] if script != "-" else [PYTHON, "./-", *words]
    return await run_argv(argv, "Python file", **setting)


async def run_shell(
    command: str, is_check: bool = False, **setting: Unpack[Setting]
) -> ScriptResult:
    """Under `pipefail`, `pytest | tail` fails when pytest does, but so does `git log | head`."""
    pipefail = is_check or is_test_command(command)
    if os.name == "nt":
        shell = [os.environ.get("COMSPEC", "cmd.exe"), "/c"]
    elif bash := shutil.which("bash", path=os.defpath):
        shell = [bash, "--norc", *(["-o", "pipefail"] * pipefail), "-c", "--"]
    else:
        shell = ["/bin/sh", "-c", "--"]
    return await run_argv([*shell, os.fsdecode(command.encode())], "command", **setting)


async def run_argv(argv: Sequence[str], noun: str, **setting: Unpack[Setting]) -> ScriptResult:
    """As `run_script`, for any readable program. Errors call the program `noun`. See `PYTHON`."""
    folder, sandbox = setting["folder"], setting["sandbox"]
    limits, options = setting.get("limits", DEFAULT_LIMITS), setting.get("options", DEFAULT_OPTIONS)
    origin, has_neighbours = setting.get("origin") or folder, setting.get("has_neighbours", False)
    # A character is at most four bytes, so each end holds more than can be shown.
    output = Output(keep=4 * limits.chars, output_bytes=limits.output_bytes)
    try:
        with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as scratch:
            places = Places(
                real_path(folder),
                real_path(origin),
                real_path(setting["home"]),
                real_path(scratch),
                has_neighbours,
            )
            interpreter = choose_interpreter(
                places.origin, python=options.python, has_neighbours=has_neighbours
            )
            command = [str(interpreter.executable) if argv[0] == PYTHON else argv[0], *argv[1:]]
            plan = await asyncio.to_thread(
                make_plan, interpreter, command, places, sandbox, limits, options
            )
            with (
                watching(plan, setting.get("watch")) as seen,
                _reporting(output, setting.get("on_output")),
            ):
                # The profile is written last, since watching adds a rule.
                if sandbox.tier == "seatbelt":
                    plan.command = seatbelt.wrap(plan.command, plan.rules, plan.scratch)
                report = await (launch if hasattr(os, "fork") else launch_directly)(plan, output)
    except (OSError, UsageError) as error:
        raise NotStarted(str(error), noun) from error
    result = read_result(report, output, sandbox.tier, limits, noun)
    hints = hints_for(plan, f"{result.stderr}\n{result.stdout}", has_failed=bool(result.exit_code))
    if report == "limit time" and limits.seconds >= options.seconds:
        hints.append("The user can allow more time with --timeout.")
    return replace(result, note=interpreter.note, seen=seen, hints=tuple(hints))


@contextmanager
def _reporting(output: Output, on_output: Callable[[int, str], None] | None) -> Iterator[None]:
    async def report() -> None:
        began = time.monotonic()
        while on_output:
            await asyncio.sleep(_REPORT_SECONDS)
            on_output(round(time.monotonic() - began), output.last_line)

    task = asyncio.create_task(report())
    try:
        yield
    finally:
        task.cancel()
