"""Driving runs from a terminal: Ctrl-C, approvals, and the exit status."""

import asyncio
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from tallystick.cli.display import Display, Format
from tallystick.cli.questions import ask_approval, confirmer
from tallystick.cli.setup import prepare, with_flags
from tallystick.cli.signals import wait_cancelling_on_signals
from tallystick.cli.start_up import load_aiohttp
from tallystick.cli.terminal import err, is_interactive
from tallystick.core.checks import has_passed
from tallystick.core.errors import UsageError
from tallystick.core.events import ApprovalDecided, ApprovalRequested, Options
from tallystick.core.messages import Call
from tallystick.core.state import RunState
from tallystick.runtime.options import options_from
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import INTERRUPTED, Runs, open_runs
from tallystick.runtime.workspaces import TOO_BROAD
from tallystick.views.checks import false_claim

_EXIT_STATUS = {"completed": 0, "failed": 1, "partial": 3, "paused": 3, "cancelled": 130}


@dataclass
class Session:
    """Each turn follows up `latest`, the run before it."""

    runs: Runs
    display: Display
    workspace: Path
    options: Options
    latest: str | None = None

    async def turn(self, goal: str, calls: Sequence[Call] = (), *, is_command: bool = False) -> int:
        self.latest = await self.runs.start(
            goal,
            self.workspace,
            self.options,
            parent=self.latest,
            calls=calls,
            is_command=is_command,
        )
        return await drive_run(self.runs, self.display, self.latest)


@asynccontextmanager
async def open_session(
    workspace: str | None, shown: Format, flags: dict[str, Any]
) -> AsyncIterator[Session]:
    """`flags` are the `behaviour_options` and the `continue_options`."""
    load_aiohttp()
    settings, chosen = prepare(workspace)
    reference, continue_latest = flags.pop("continue_run"), flags.pop("continue_latest")
    display = Display(shown)
    options = options_from(settings, files=chosen.files)
    async with open_runs(settings, confirm=confirmer(display)) as runs:
        session = Session(runs, display, chosen.path, options)
        if reference or continue_latest:
            row = await runs.find(reference, chosen.path)
            if not await runs.is_in(row, chosen.path):
                if workspace:
                    raise UsageError(f"run {row.id} is in {row.workspace}, not in {chosen.path}")
                err(f"Following up in {row.workspace}.", "warn")
                session.workspace = Path(row.workspace)
            had_files = (await runs.state(row.id)).options.files
            options = await runs.options_after(row.id, options)
            options = replace(options, files=had_files or bool(workspace))
            session.latest = row.id
        session.options = with_flags(options, flags)
        if not options.files:
            err(TOO_BROAD, "warn")
        yield session


async def drive_run(runs: Runs, display: Display, run_id: str, resume: Resume | None = None) -> int:
    async def approve(request: ApprovalRequested) -> ApprovalDecided:
        with display.paused():
            return await ask_approval(request)

    approver = approve if is_interactive() else None
    task = asyncio.create_task(runs.drive(run_id, display, approver, resume=resume))
    with display.running():
        received = await wait_cancelling_on_signals(task)
    # The signal may have come before the task began.
    state = await runs.stop(run_id, INTERRUPTED) if task.cancelled() else task.result()
    display.finish(state)
    if set(received) - {signal.SIGINT}:
        raise click.Abort  # Unlike Ctrl-C, this ends a chat too.
    return _exit_status(state)


def _exit_status(state: RunState) -> int:
    numbers = state.ending.numbers
    is_strict = state.status == "completed" and state.options.numbers == "strict"
    if is_strict and (any(n.status == "untraced" for n in numbers) or false_claim(state)):
        return 4
    is_due = state.status == "completed" or (state.status == "partial" and state.is_checked)
    if state.options.check and is_due and not has_passed(state):
        return 4
    return _EXIT_STATUS[state.status]
