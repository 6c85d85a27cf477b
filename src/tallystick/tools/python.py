"""The tool that runs a Python file in the sandbox."""

import asyncio
import shlex
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence
from tallystick.core.facts import ScriptRan
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Risk, Tool, ToolContext
from tallystick.sandbox.detection import detect
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.scripts import run_script
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch
from tallystick.tools.script_evidence import with_inputs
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
    workspace = Workspace(context.workspace, context.home)
    try:
        with workspace.open(_locate(workspace, file_path)) as file:
            source = file.read(_PREVIEW_BYTES + 1)
    except (ToolError, OSError) as error:
        return f"{command}\n\n{error}"
    rest = "\n[...the rest of the script is not shown]" if len(source) > _PREVIEW_BYTES else ""
    return f"{command}\n\n{source[:_PREVIEW_BYTES].decode('utf-8-sig', errors='replace')}{rest}"


def _risk(context: ToolContext) -> Risk | None:
    if context.no_sandbox or (sandbox := detect()).confines:
        return None
    reason = (
        f"There is no sandbox here ({sandbox.reason}), "
        "so the script could read your files and use the network."
    )
    way_out = "Nobody is here to approve it; the user can pass --no-sandbox to allow scripts."
    return Risk(reason, f"the script was not run. {reason} {way_out}")


@tool("execute", preview=_preview, risk=_risk)
async def run_python_file(
    context: ToolContext,
    file_path: str,
    args: Annotated[tuple[_Word, ...], Meta(description="Command-line arguments")] = (),
) -> Outcome:
    """Run a Python file and return its output. It has 30 seconds and no network."""
    workspace = Workspace(context.workspace, context.home)
    script = _locate(workspace, file_path)
    words = tuple(map(_as_text, args))
    source = await asyncio.to_thread(_source_of, workspace, script)
    result = await run_script(
        native(script),
        words,
        folder=context.workspace,
        origin=context.original,
        home=context.home,
        sandbox=Sandbox("none") if context.no_sandbox else await asyncio.to_thread(detect),
        has_neighbours=context.has_neighbours,
        limits=Limits(chars=context.max_chars),
        watch=Watch(native(script), source.silent_lines(), context.swaps),
    )
    appended = tuple(result.seen.append)
    fact = ScriptRan(
        script, words, result.exit_code, result.sandbox, result.truncated, appended, context.swaps
    )
    is_stopped = result.stopped is not None
    is_partial = result.truncated or is_stopped
    printed = Evidence("script", script, result.printed, literals=words, is_partial=is_partial)
    swapped = {old for old, new in context.swaps if new in result.seen.read}
    printed = await asyncio.to_thread(with_inputs, printed, result.seen, source, workspace, swapped)
    text = "\n".join([result.text, *(f"Warning: {each}" for each in printed.warnings)])
    return Outcome(text, is_stopped, (fact,), evidence=(printed,))


def _source_of(workspace: Workspace, script: str) -> ScriptSource:
    with suppress(OSError), workspace.open(script) as file:
        return ScriptSource(file.read(_MAX_PARSED_BYTES))
    return ScriptSource(b"")


def _as_text(word: object) -> str:
    if not isinstance(word, str | int | float):
        raise ToolError('args must be a list of strings, such as ["--top", "5"].')
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in str(word)):
        raise ToolError("an argument must be text with no NUL. Put other data in a file.")
    return str(word)


TOOLS: tuple[Tool, ...] = (run_python_file,)
