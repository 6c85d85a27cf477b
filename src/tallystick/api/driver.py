"""What an agent does on its own event loop: opening the runtime once, and driving runs on it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tallystick.agent.run import Listener
from tallystick.api.background import call_back
from tallystick.api.result import Expected, Result, typed_result
from tallystick.core.errors import TallyError, UsageError
from tallystick.core.events import NO_MODEL, ApprovalDecided, ApprovalRequested, Options
from tallystick.core.journal import Entry, RunRow
from tallystick.core.model import Live, Model, Notice
from tallystick.core.state import RunState
from tallystick.core.tool import Tool
from tallystick.runtime import runs
from tallystick.runtime.runtime import Runtime, open_runtime
from tallystick.settings import Settings
from tallystick.views.result import PendingApproval

if TYPE_CHECKING:
    from tallystick.receipts.verify import VerifyReport
    from tallystick.workspace.undo import UndoReport

Approve = Callable[[PendingApproval], bool | str | Awaitable[bool | str]]
RunReference = Result[Any] | str | None

_WINDING_DOWN_SECONDS = 5

_log = logging.getLogger("tallystick")


@dataclass(frozen=True, slots=True)
class Setup:
    """`given` are the options that the user named, which override `defaults` and a run's own."""

    settings: Settings
    workspace: Path
    defaults: Options
    given: dict[str, Any]
    models: Sequence[Model]
    tools: Sequence[Tool]
    approve: Approve | None


def _log_notices(state: RunState, item: Entry | Live) -> None:
    if isinstance(item, Notice) and item.progress is None:
        _log.warning("%s", item.message)


class Driver:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._opening = asyncio.Lock()
        self._opened = AsyncExitStack()
        self._runtime: Runtime | None = None
        self._driving: dict[str, asyncio.Event] = {}

    async def _open(self) -> Runtime:
        async with self._opening:
            setup = self._setup
            self._runtime = self._runtime or await self._opened.enter_async_context(
                open_runtime(setup.settings, models=setup.models, tools=setup.tools)
            )
            return self._runtime

    async def close(self) -> None:
        await self._opened.aclose()

    async def run(
        self, goal: str, parent: RunReference, expected: Expected, listener: Listener = _log_notices
    ) -> Result[Any]:
        if not isinstance(goal, str):
            raise UsageError(f"the goal must be a string, not {type(goal).__name__}")
        runtime, setup = await self._open(), self._setup
        options, parent_id = setup.defaults, None
        if parent is not None:
            parent_id = (await self._find(runtime, parent)).id
            earlier = await runs.load_result_state(runtime.journal, parent_id)
            # A conversation held on this machine must not move to a service unasked.
            if earlier.options.model != NO_MODEL:
                options = replace(options, model=earlier.options.model)
        options = replace(options, **setup.given, output_schema=expected.schema)
        run_id = await runtime.start(goal, setup.workspace, options, parent=parent_id)
        return await self._drive(runtime, run_id, expected, listener, None)

    async def resume(
        self, run: RunReference, approve: bool | str | None, caps: dict[str, Any], kind: Any
    ) -> Result[Any]:
        runtime = await self._open()
        run_id = (await self._find(runtime, run)).id
        state = await runs.load_result_state(runtime.journal, run_id)
        expected = Expected.of(kind, None)
        if expected.schema is not None and state.options.output_schema is None:
            raise UsageError(f"run {run_id} was not asked for typed output")
        if approve is not None:
            if state.waiting_for is None:
                raise UsageError(f"run {run_id} is not waiting for an approval")
            decision = _decision(runtime, state.waiting_for, approve)
            await runs.record_decision(runtime.journal, run_id, decision)
        options = replace(state.options, **self._setup.given | caps)
        return await self._drive(runtime, run_id, expected, _log_notices, options)

    async def undo(self, run: RunReference, dry_run: bool, redo: bool) -> "UndoReport":
        runtime = await self._open()
        row, home = await self._find(runtime, run), runtime.settings.home
        return await runs.undo_run(runtime.journal, home, row.id, dry_run=dry_run, redo=redo)

    async def verify(self, run: RunReference) -> "VerifyReport":
        from tallystick.receipts.verify import verify

        runtime = await self._open()
        row = await self._find(runtime, run)
        return await verify(
            await runs.load_state(runtime.journal, row.id),
            runtime.settings.home,
            started_at=row.created_at,
            no_sandbox=self._setup.given.get("no_sandbox", False),
        )

    async def _find(self, runtime: Runtime, run: RunReference) -> RunRow:
        reference = run.run_id if isinstance(run, Result) else run
        if reference == "" or not isinstance(reference, str | None):
            raise UsageError(f"name a run by its result or its id, not by {run!r}")
        row = await runs.find_run(runtime.journal, reference, self._setup.workspace)
        if row.workspace != str(self._setup.workspace):
            raise UsageError(f"run {row.id} belongs to another workspace, {row.workspace}")
        # Python closes a stream that was left with `break` only a moment later.
        if ended := self._driving.get(row.id):
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), _WINDING_DOWN_SECONDS)
        return row

    async def _drive(
        self,
        runtime: Runtime,
        run_id: str,
        expected: Expected,
        listener: Listener,
        resume_with: Options | None,
    ) -> Result[Any]:
        approve = self._setup.approve
        approver = partial(_ask, runtime, approve) if approve else None
        ended = self._driving.setdefault(run_id, asyncio.Event())
        try:
            state = await runtime.drive(
                run_id, listener, approver, resume_with=resume_with, check_output=expected.read
            )
        except BaseException:
            with suppress(TallyError):
                await runs.record_stop(runtime.journal, run_id, runs.INTERRUPTED)
            raise
        finally:
            self._driving.pop(run_id, None)
            ended.set()
        return typed_result(state, expected)


async def _ask(runtime: Runtime, approve: Approve, request: ApprovalRequested) -> ApprovalDecided:
    call = request.call
    shown = PendingApproval(call.id, call.name, deepcopy(call.args), request.preview, request.risk)
    return _decision(runtime, request, await call_back(partial(approve, shown)))


def _decision(runtime: Runtime, request: ApprovalRequested, verdict: object) -> ApprovalDecided:
    """Only True allows: a string such as "no" is true to Python."""
    reason = runtime.redact(verdict) if isinstance(verdict, str) else ""
    return ApprovalDecided(request.call.id, verdict is True, reason)
