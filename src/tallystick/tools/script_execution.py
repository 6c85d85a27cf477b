"""What the tools that run a script or a command have in common."""

import asyncio

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence
from tallystick.core.facts import ScriptRan
from tallystick.core.messages import Outcome
from tallystick.core.tool import Risk, ToolContext
from tallystick.sandbox.detection import detect
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.result import ScriptResult
from tallystick.sandbox.scripts import Setting
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch
from tallystick.tools.script_source import ScriptSource
from tallystick.workspace.paths import Workspace


def risk_of_running(context: ToolContext) -> Risk | None:
    if context.no_sandbox or (sandbox := detect()).confines:
        return None
    reason = (
        f"There is no sandbox here ({sandbox.reason}), "
        "so the script could read your files and use the network."
    )
    way_out = "Nobody is here to approve it; the user can pass --no-sandbox to allow scripts."
    return Risk(reason, f"the script was not run. {reason} {way_out}")


async def setting_for(
    context: ToolContext, watch: Watch | None, seconds: float | None = None
) -> Setting:
    """`seconds` can only shorten the user's limit."""
    most = context.script_options.seconds
    return Setting(
        folder=context.workspace,
        origin=context.original,
        home=context.home,
        sandbox=Sandbox("none") if context.no_sandbox else await asyncio.to_thread(detect),
        has_neighbours=context.has_neighbours,
        limits=Limits(seconds=min(seconds or most, most), chars=context.max_chars),
        options=context.script_options,
        watch=watch,
        on_output=context.on_output,
    )


async def outcome_of(
    context: ToolContext,
    result: ScriptResult,
    ran: ScriptRan,
    source: ScriptSource | None,
    words: tuple[str, ...],
) -> Outcome:
    """`words` are the model's arguments. With no `source`, input files are not tracked."""
    is_stopped = result.stopped is not None
    is_partial = result.truncated or is_stopped
    printed = Evidence("script", ran.path, result.printed, literals=words, is_partial=is_partial)
    if source:
        # Imported late: it loads the table readers, which a run with no script should not wait for.
        from tallystick.tools.script_evidence import with_inputs

        workspace = Workspace.of(context)
        swapped = {old for old, new in context.swaps if new in result.seen.read}
        name = "the command" if ran.is_command else ran.path
        printed = await asyncio.to_thread(
            with_inputs, printed, name, result.seen, source, workspace, swapped
        )
    text = "\n".join([result.text, *(f"Warning: {each}" for each in printed.warnings)])
    fact = replace(
        ran, truncated=result.truncated, appended=tuple(result.seen.append), swaps=context.swaps
    )
    return Outcome(text, is_stopped, (fact,), evidence=(printed,))


def checked_text(text: str, noun: str) -> str:
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise ToolError(f"{noun} must be text with no NUL. Put other data in a file.")
    return text
