"""The tool that runs a shell command in the sandbox, and the user's check, which is one too."""

import re
import shlex
from contextlib import suppress
from itertools import islice
from typing import Annotated

from msgspec import Meta

from tallystick.core.errors import ToolError
from tallystick.core.facts import ScriptRan
from tallystick.core.function_tool import tool
from tallystick.core.inline_code import InlinePython, inline_python
from tallystick.core.messages import Json, Outcome
from tallystick.core.recognising_tests import is_test_command
from tallystick.core.tool import Tool, ToolContext
from tallystick.sandbox.scripts import run_shell
from tallystick.tables.names import format_of
from tallystick.tools.python import run_python
from tallystick.tools.script_execution import checked_text, outcome_of, risk_of_running, setting_for
from tallystick.tools.script_source import ScriptSource
from tallystick.workspace.paths import Workspace

MAX_COMMAND_BYTES = 100_000
"""Linux passes at most 128 KiB in one argument."""

# A `python x.py` command with nothing that the shell would expand, redirect or chain.
_PLAIN_SCRIPT = re.compile(r"python3? +[\w./][\w./-]*\.py(?: [\w ./:=,@%+'\"-]*)?")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'"<>|;&()=]+)""")
_MAX_WORDS = 500


def _preview(_: ToolContext, args: Json) -> str:
    return f"$ {args.get('command', '')}"


@tool("execute", preview=_preview, risk=risk_of_running)
async def run_command(
    context: ToolContext,
    command: str,
    timeout: Annotated[float | None, Meta(description="Seconds.")] = None,
) -> Outcome:
    """Run a shell command in the workspace, such as its tests, a linter, a build, mv or git diff. \
It has no network and no input, and can't change .git."""
    command = checked_text(command.strip(), "a command")
    if not command or len(command.encode()) > MAX_COMMAND_BYTES:
        raise ToolError(f"a command must have from 1 to {MAX_COMMAND_BYTES:,} bytes.")
    if timeout is not None and not timeout > 0:
        raise ToolError("timeout must be a number of seconds above 0.")
    # `python x.py` runs as a script, whose source can be read for the receipt's checks.
    if script := _plain_script(context, command):
        return await run_python(context, script[0], tuple(script[1:]), timeout)
    return await _run(context, command, timeout)


@tool("execute", risk=risk_of_running)
async def check(context: ToolContext, command: str) -> Outcome:
    """Run the user's check. No model is offered this."""
    return await _run(context, command, None, is_check=True)


async def _run(
    context: ToolContext, command: str, seconds: float | None, *, is_check: bool = False
) -> Outcome:
    # Tests should run as they do for the user, and open too many files to follow.
    is_watched = not (is_check or is_test_command(command))
    python = inline_python(command) or InlinePython(command, "")
    source = ScriptSource(python.code.encode())
    watch = source.watch(python.file_name, context.swaps) if is_watched else None
    result = await run_shell(command, is_check, **await setting_for(context, watch, seconds))
    if is_watched:
        # Only Python reports the files it opens, so any that the command names counts as read.
        words = ["".join(groups) for groups in _WORD.findall(command)[:_MAX_WORDS]]
        # A quoted argument may be a small program, such as sqlite3's `.import sales.csv t`.
        inner = (part for word in words if " " in word for part in word.split() if format_of(part))
        result.seen.read.extend([*words, *islice(inner, _MAX_WORDS)])
        result.seen.append.extend(re.findall(r">> *([^\s;&|]+)", command))
    ran = ScriptRan(command, (), result.exit_code, result.sandbox, is_command=True)
    return await outcome_of(context, result, ran, source if is_watched else None, (command,))


def _plain_script(context: ToolContext, command: str) -> list[str]:
    """The script and its arguments, if the command is no more than that."""
    if _PLAIN_SCRIPT.fullmatch(command):
        with suppress(ValueError, ToolError, OSError):
            words, workspace = shlex.split(command)[1:], Workspace.of(context)
            if workspace.is_file(workspace.resolve(words[0])):
                return words
    return []


TOOLS: tuple[Tool, ...] = (run_command,)
