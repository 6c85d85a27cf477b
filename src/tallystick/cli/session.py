"""Driving runs from a terminal: Ctrl-C, approvals, and the exit status."""

import asyncio
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from tallystick.cli.display import Display, Format
from tallystick.cli.questions import ask_approval, confirmer
from tallystick.cli.setup import check_workspace, prepare, with_flags
from tallystick.cli.terminal import err, is_interactive
from tallystick.core.errors import UsageError
from tallystick.core.events import NO_MODEL, ApprovalDecided, ApprovalRequested, Options
from tallystick.core.state import RunState
from tallystick.runtime.options import options_from
from tallystick.runtime.runs import INTERRUPTED, find_run, load_result_state, record_stop
from tallystick.runtime.runtime import Runtime, open_runtime
from tallystick.runtime.workspaces import TOO_BROAD

_EXIT_STATUS = {"completed": 0, "failed": 1, "partial": 3, "paused": 3, "cancelled": 130}


@dataclass
class Session:
    """Each turn follows up `latest`, the run before it."""

    runtime: Runtime
    display: Display
    workspace: Path
    options: Options
    latest: str | None = None

    async def turn(self, goal: str) -> int:
        check_workspace(self.options, self.workspace)
        self.latest = await self.runtime.start(
            goal, self.workspace, self.options, parent=self.latest
        )
        return await drive_run(self.runtime, self.display, self.latest)


@asynccontextmanager
async def open_session(
    workspace: str | None, shown: Format, flags: dict[str, Any]
) -> AsyncIterator[Session]:
    """`flags` are the `behaviour_options` and the `continue_options`."""
    settings, chosen = prepare(workspace)
    reference, continue_latest = flags.pop("continue_run"), flags.pop("continue_latest")
    display = Display(shown)
    options = options_from(settings, files=chosen.files)
    async with open_runtime(settings, confirm=confirmer(display)) as runtime:
        session = Session(runtime, display, chosen.path, options)
        if reference or continue_latest:
            row = await find_run(runtime.journal, reference, chosen.path)
            if row.workspace != str(chosen.path):
                if workspace:
                    raise UsageError(f"run {row.id} is in {row.workspace}, not in {chosen.path}")
                err(f"Following up in {row.workspace}.", "warn")
            earlier = (await load_result_state(runtime.journal, row.id)).options
            # A conversation held on this machine must not move to a service unasked.
            model = options.model if earlier.model == NO_MODEL else earlier.model
            options = replace(options, model=model, files=earlier.files or bool(workspace))
            session.workspace, session.latest = Path(row.workspace), row.id
        session.options = with_flags(options, flags)
        if not options.files:
            err(TOO_BROAD, "warn")
        yield session


async def drive_run(
    runtime: Runtime, display: Display, run_id: str, resume_with: Options | None = None
) -> int:
    async def approve(request: ApprovalRequested) -> ApprovalDecided:
        with display.paused():
            return await ask_approval(request)

    approver = approve if is_interactive() else None
    task = asyncio.create_task(runtime.drive(run_id, display, approver, resume_with=resume_with))
    with display.running(), _cancelled_by_signals(task) as received:
        await asyncio.wait([task])
    if task.cancelled():
        state = await record_stop(runtime.journal, run_id, INTERRUPTED)
    else:
        state = task.result()
    display.finish(state)
    if signal.SIGTERM in received:
        raise click.Abort  # Unlike Ctrl-C, this ends a chat too.
    return _exit_status(state)


def _exit_status(state: RunState) -> int:
    numbers = state.stopped.numbers if state.stopped else ()
    is_strict = state.status == "completed" and state.options.numbers == "strict"
    if is_strict and any(number.status == "untraced" for number in numbers):
        return 4
    return _EXIT_STATUS[state.status]


@contextmanager
def _cancelled_by_signals(task: asyncio.Task[RunState]) -> Iterator[list[int]]:
    """A second signal kills the process, which the journal and the sandbox also survive."""
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def cancel(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(task.cancel)

    before = {number: signal.signal(number, cancel) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
