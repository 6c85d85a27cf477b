"""Checking a run's numbers again, with no model: which still hold, and why the others don't."""

import asyncio
import tempfile
from pathlib import Path

from msgspec import Struct

from tallystick.core.errors import UsageError
from tallystick.core.state import RunState
from tallystick.receipts.replay.sources.calls import Replay
from tallystick.receipts.replay.sources.scratch import Scratch
from tallystick.receipts.replay.verdicts import NumberCheck, Verdicts
from tallystick.receipts.tracer import Tracer


class ScriptCheck(Struct, frozen=True):
    """`skipped` says why the script was not run again."""

    path: str
    args: tuple[str, ...]
    exit_code: int | None
    exit_code_now: int | None
    skipped: str | None = None


class VerifyReport(Struct, frozen=True):
    """`changed_files` are those that the run read or wrote, and that someone has changed since.

    `new_files` lie beside those that it read. They are newer than the run, which never opened them.
    """

    run_id: str
    stale: bool
    numbers: tuple[NumberCheck, ...]
    changed_files: tuple[str, ...]
    scripts: tuple[ScriptCheck, ...]
    new_files: tuple[str, ...] = ()


async def verify(
    state: RunState, home: Path, *, started_at: float | None = None, no_sandbox: bool = False
) -> VerifyReport:
    """The workspace is only read. With `started_at`, a stale output names the files behind it."""
    workspace = Path(state.started.workspace)
    if state.stopped is None:
        raise UsageError(f"run {state.run_id} has not stopped, so it has no numbers to verify yet")
    if not await asyncio.to_thread(workspace.is_dir):
        raise UsageError(f"the run's workspace, {workspace}, is gone")
    tracer = Tracer(state, is_thorough=True)
    traced = await asyncio.to_thread(tracer.trace, state.stopped.answer or "")
    needed = {origin for each in traced for origin in each.origins if origin.done}
    with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as folder:
        scratch = Scratch(workspace, home, Path(folder))
        replay = Replay(state, tracer.origins, needed, scratch, no_sandbox)
        await replay.run()
    verdicts = await asyncio.to_thread(Verdicts, state, home, tracer, traced, replay, started_at)
    numbers = await asyncio.to_thread(lambda: tuple(map(verdicts.check, traced)))
    scripts = tuple(
        ScriptCheck(each.ran.path, each.ran.args, each.ran.exit_code, each.exit_code, each.skipped)
        for each in replay.scripts.values()
    )
    stale = any(number.status == "stale" for number in numbers)
    changed, new = await asyncio.to_thread(verdicts.other_changes)
    return VerifyReport(state.run_id, stale, numbers, tuple(changed), scripts, tuple(new))
