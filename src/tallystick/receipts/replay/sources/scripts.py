"""Running one of a run's scripts or commands again, confined, on the scratch copy."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from tallystick.core.checks import is_check
from tallystick.core.errors import TallyError
from tallystick.core.facts import ScriptRan
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState
from tallystick.receipts.replay.sources.scratch import Scratch
from tallystick.sandbox.detection import detect
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.scripts import Setting, run_script, run_shell
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch
from tallystick.workspace.names import native

_LEAST_OUTPUT = 200_000
"""More than a model was shown, so that a number in a longer output is not cut off."""


@dataclass(frozen=True, slots=True)
class Rerun:
    """A script's output today, or else why it was `skipped`."""

    ran: ScriptRan
    text: str = ""
    exit_code: int | None = None
    skipped: str | None = None


def script_of(done: FinishedCall) -> ScriptRan | None:
    return next(iter(done.facts(ScriptRan)), None)


async def rerun(
    state: RunState, done: FinishedCall, ran: ScriptRan, scratch: Scratch, no_sandbox: bool
) -> Rerun:
    sandbox = Sandbox("none") if no_sandbox else await asyncio.to_thread(detect)
    if not (sandbox.confines or no_sandbox):
        reason = f"there is no sandbox here ({sandbox.reason}) to run {ran.path} in"
        return Rerun(ran, skipped=reason)
    options, original, copy = state.options.for_scripts, scratch.original.root, scratch.copy.root
    setting = Setting(
        folder=Path(copy),
        origin=Path(state.started.workspace),
        home=scratch.home,
        sandbox=sandbox,
        has_neighbours=state.started.has_neighbours,
        limits=Limits(options.seconds, chars=max(_LEAST_OUTPUT, 2 * len(done.outcome.text))),
        options=options,
        watch=Watch(native(ran.path), swaps=ran.swaps) if ran.swaps else None,
    )
    try:
        if ran.is_command:
            result = await run_shell(ran.path.replace(original, copy), is_check(done), **setting)
        else:
            result = await run_script(native(ran.path), ran.args, **setting)
    except TallyError as error:
        return Rerun(ran, skipped=str(error))
    if result.exit_code != ran.exit_code and f"'{original}" in result.stderr:
        reason = f"{ran.path} names the workspace by its full path, so not the copy"
        return Rerun(ran, skipped=reason)
    printed = "\n".join(result.text[span.start : span.end] for span in result.printed)
    return Rerun(ran, printed.replace(copy, original), result.exit_code)
