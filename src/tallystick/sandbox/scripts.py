"""Running one script: planning its confinement, launching it, and reading what came of it."""

import asyncio
import hashlib
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tallystick.core.errors import ToolError
from tallystick.sandbox import seatbelt
from tallystick.sandbox.environment import environment_for, startup_folder
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.sandbox.launcher.plan import READ, Plan, access_to
from tallystick.sandbox.policy import links_to, rules_for
from tallystick.sandbox.process import Capture, Output, launch, launch_directly
from tallystick.sandbox.survey import survey
from tallystick.sandbox.tiers import Sandbox, Tier


@dataclass(frozen=True, slots=True)
class Limits:
    """`memory` and `flood` are bytes. Of the two streams together, `chars` characters are kept."""

    seconds: float = 30
    memory: int = 4 << 30
    processes: int = 256
    chars: int = 10_000
    flood: int = 100 << 20


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class ScriptResult:
    """`exit_code` is None when the script was stopped, and `stopped` then says why."""

    exit_code: int | None
    stdout: str
    stderr: str
    sandbox: Tier
    truncated: bool = False
    stopped: str | None = None
    note: str | None = None


async def run_script(
    script: str,
    args: Sequence[str] = (),
    *,
    folder: Path,
    home: Path,
    sandbox: Sandbox,
    origin: Path | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> ScriptResult:
    """Run `script`, a path within `folder`. Raises `ToolError` if it can't be started.

    When `folder` is a copy, `origin` is the workspace whose `.venv` to use. With a `sandbox` of
    tier `none` the script runs unconfined, so the caller must have the user's leave.
    """
    arguments = ["--", script, *args] if script != "-" else ["./-", *args]
    return await run_python(
        arguments, folder=folder, home=home, sandbox=sandbox, origin=origin, limits=limits
    )


async def run_python(
    arguments: Sequence[str],
    *,
    folder: Path,
    home: Path,
    sandbox: Sandbox,
    origin: Path | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> ScriptResult:
    """As `run_script`, given the interpreter's own arguments."""
    # A character is at most four bytes, so each end holds more than can be shown.
    output = Output(keep=4 * limits.chars, flood=limits.flood)
    try:
        with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as scratch:
            places = _Places(*map(_real, (folder, origin or folder, home, Path(scratch))))
            plan, note = await asyncio.to_thread(_plan, arguments, places, sandbox, limits)
            report = await (launch if hasattr(os, "fork") else launch_directly)(plan, output)
    except OSError as error:
        raise ToolError(f"the script could not be started: {error}") from error
    ending, _, detail = ("limit output" if output.flooded else report).partition(" ")
    if ending == "failed":
        raise ToolError(f"the script could not be started: {detail}")
    stdout, stderr, truncated = _texts(output, limits.chars)
    if ending == "exit":
        return ScriptResult(int(detail), stdout, stderr, sandbox.tier, truncated, None, note)
    return ScriptResult(None, stdout, stderr, sandbox.tier, truncated, _why(detail, limits), note)


@dataclass(frozen=True, slots=True)
class _Places:
    folder: Path
    origin: Path
    home: Path
    scratch: Path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _plan(
    arguments: Sequence[str], places: _Places, sandbox: Sandbox, limits: Limits
) -> tuple[Plan, str | None]:
    interpreter = choose_interpreter(places.origin)
    # Matplotlib takes seconds to list the fonts, so each workspace keeps a list of its own.
    lasting = places.home / "script-cache" / hashlib.sha256(bytes(places.origin)).hexdigest()[:16]
    private = [places.scratch / "home", places.scratch / "tmp"]
    for each in private:
        each.mkdir()
    places.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lasting.mkdir(parents=True, exist_ok=True)
    found = survey(places.folder, places.home)
    environment = environment_for(places.folder, places.scratch, interpreter, sandbox)
    environment["MPLCONFIGDIR"] = str(lasting)
    if found.has_stale_bytecode:
        environment["PYTHONPYCACHEPREFIX"] = str(places.scratch / "tmp")
    command = [str(interpreter.executable), *arguments]
    rules = {}
    if sandbox.confines:
        rules = rules_for(places.folder, places.home, interpreter, [*private, lasting], found)
        if not sandbox.has_unix_sockets and not access_to(str(startup_folder()), rules):
            rules[str(startup_folder())] = READ
    if sandbox.tier == "seatbelt":
        command = seatbelt.wrap(command, rules, str(places.scratch))
    plan = Plan(
        command=command,
        folder=str(places.folder),
        environment=environment,
        scratch=str(places.scratch),
        tier=sandbox.tier,
        abi=sandbox.abi,
        rules=rules,
        links=links_to(interpreter) if sandbox.tier == "A" else {},
        seconds=limits.seconds,
        memory=limits.memory,
        processes=limits.processes,
    )
    return plan, interpreter.note


def _why(limit: str, limits: Limits) -> str:
    return {
        "time": f"timed out after {limits.seconds:g} seconds",
        "memory": f"stopped for using over {limits.memory >> 20} MB of memory",
        "processes": f"stopped for running over {limits.processes} processes",
        "output": f"stopped for printing over {limits.flood >> 20} MB",
    }.get(limit, "stopped because the process that watched it ended")


def _texts(output: Output, chars: int) -> tuple[str, str, bool]:
    """Each stream gets half of `chars`, and whatever the other leaves."""
    out, err = _decoded(output.stdout), _decoded(output.stderr)
    stdout = _clipped(out, output.stdout.size, max(chars // 2, chars - len(err)))
    stderr = _clipped(err, output.stderr.size, max(chars // 2, chars - len(out)))
    return stdout, stderr, (stdout, stderr) != (out, err)


def _decoded(capture: Capture) -> str:
    return (capture.head + capture.tail).decode(errors="replace").replace("\r\n", "\n")


def _clipped(text: str, size: int, limit: int) -> str:
    """Cuts between lines where it can, so that half a number is not taken for a whole one."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[len(text) - limit // 2 :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[...output truncated: the middle of {size} bytes is left out...]\n{tail}"
