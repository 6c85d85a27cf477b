"""The tool that runs a Python file in the sandbox."""

import asyncio
import shlex
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta

from tallystick.core.errors import ToolError
from tallystick.core.facts import ScriptRan
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool, ToolContext
from tallystick.sandbox.scripts import run_script
from tallystick.tools.script_execution import checked_text, outcome_of, risk_of_running, setting_for
from tallystick.tools.script_source import ScriptSource
from tallystick.workspace.names import native
from tallystick.workspace.paths import Workspace

_PREVIEW_BYTES = 100_000
_MAX_PARSED_BYTES = 1_000_000

# Declared as text, which is simplest for a model, though models do send numbers.
_Word = Annotated[Any, Meta(extra_json_schema={"type": "string"})]


def _locate(workspace: Workspace, file_path: str) -> str:
    script = workspace.resolve(file_path, "execute")
    try:
        exists = workspace.is_file(script)
    except OSError as error:
        raise ToolError(f'Cannot execute "{file_path}": {error.strerror}') from error
    if not exists:
        raise ToolError(f'"{file_path}" does not exist or is not a regular file')
    if not script.casefold().endswith(".py"):
        raise ToolError(f'"{file_path}" is not a Python file')
    return script


def _preview(context: ToolContext, args: Json) -> str:
    file_path, given = str(args.get("file_path", "")), args.get("args") or []
    words = map(str, given if isinstance(given, list) else [given])
    command = shlex.join(["python", file_path, *words])
    workspace = Workspace.of(context)
    try:
        with workspace.open(_locate(workspace, file_path)) as file:
            source = file.read(_PREVIEW_BYTES + 1)
    except (ToolError, OSError) as error:
        return f"{command}\n\n{error}"
    rest = "\n[...the rest of the script is not shown]" if len(source) > _PREVIEW_BYTES else ""
    return f"{command}\n\n{source[:_PREVIEW_BYTES].decode('utf-8-sig', errors='replace')}{rest}"


@tool("execute", preview=_preview, risk=risk_of_running)
async def run_python_file(
    context: ToolContext,
    file_path: str,
    args: Annotated[tuple[_Word, ...], Meta(description="Command-line arguments")] = (),
) -> Outcome:
    """Run a Python file and return its output. It has no network."""
    return await run_python(context, file_path, tuple(map(_as_text, args)))


async def run_python(
    context: ToolContext, file_path: str, words: tuple[str, ...], seconds: float | None = None
) -> Outcome:
    workspace = Workspace.of(context)
    script = _locate(workspace, file_path)
    source = await asyncio.to_thread(_source_of, workspace, script)
    watch = source.watch(native(script), context.swaps)
    result = await run_script(native(script), words, **await setting_for(context, watch, seconds))
    ran = ScriptRan(script, words, result.exit_code, result.sandbox)
    return await outcome_of(context, result, ran, source, words)


def _source_of(workspace: Workspace, script: str) -> ScriptSource:
    with suppress(OSError), workspace.open(script) as file:
        return ScriptSource(file.read(_MAX_PARSED_BYTES))
    return ScriptSource(b"")


def _as_text(word: object) -> str:
    if not isinstance(word, str | int | float):
        raise ToolError('args must be a list of strings, such as ["--top", "5"].')
    return checked_text(str(word), "an argument")


TOOLS: tuple[Tool, ...] = (run_python_file,)
