"""What an agent does on its own event loop: turning its arguments into calls of `Runs`."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tallystick.agent.run import Listener
from tallystick.api.background import call_back
from tallystick.api.options import given_options
from tallystick.api.result import Expected, Result, typed_result
from tallystick.core.errors import UsageError
from tallystick.core.events import ApprovalDecided, ApprovalRequested, Options
from tallystick.core.journal import Entry, RunRow
from tallystick.core.messages import Json
from tallystick.core.model import Live, Model, Notice
from tallystick.core.state import RunState
from tallystick.core.tool import Tool
from tallystick.runtime.refresh.request import Request
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import Runs, open_runs
from tallystick.settings import Settings
from tallystick.views.result import PendingApproval
from tallystick.workspace.undo import UndoReport

if TYPE_CHECKING:
    from tallystick.receipts.explain.results import Why
    from tallystick.receipts.replay.verify import VerifyReport

Swaps = Mapping[str, str] | Mapping[str, Path] | Mapping[Path, Path]
Approve = Callable[[PendingApproval], bool | str | Awaitable[bool | str]]
RunReference = Result[Any] | str | None

_WINDING_DOWN_SECONDS = 5

_log = logging.getLogger("tallystick")


@dataclass(frozen=True, slots=True)
class Setup:
    """`given` holds the user's options, which override `defaults` and a stored run's options."""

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
        self._no_sandbox: bool = setup.given.get("no_sandbox", False)
        self._opening = asyncio.Lock()
        self._opened = AsyncExitStack()
        self._runs: Runs | None = None
        self._drive_ended: dict[str, asyncio.Event] = {}

    async def _open(self) -> Runs:
        async with self._opening:
            setup = self._setup
            self._runs = self._runs or await self._opened.enter_async_context(
                open_runs(setup.settings, models=setup.models, tools=setup.tools)
            )
            return self._runs

    async def close(self) -> None:
        await self._opened.aclose()

    async def run(
        self,
        goal: str,
        parent: RunReference,
        kind: Any,
        schema: Json | None,
        listener: Listener = _log_notices,
    ) -> Result[Any]:
        expected = Expected.of(kind, schema)
        if not isinstance(goal, str):
            raise UsageError(f"the goal must be a string, not {type(goal).__name__}")
        runs, setup = await self._open(), self._setup
        parent_id, options = None, setup.defaults
        if parent is not None:
            _, row = await self._find(parent)
            parent_id, options = row.id, await runs.options_after(row.id, options)
        options = replace(options, **setup.given, output_schema=expected.schema)
        run_id = await runs.start(goal, setup.workspace, options, parent=parent_id)
        return await self._drive(runs, run_id, expected, listener, None)

    async def resume(
        self,
        run: RunReference,
        approve: bool | str | None,
        max_steps: int | None,
        max_cost: float | None,
        kind: Any,
    ) -> Result[Any]:
        caps = given_options(max_steps=max_steps, max_cost=max_cost)
        runs, row = await self._find(run)
        state = await runs.state(row.id)
        expected = Expected.of(kind, None)
        if expected.schema is not None and state.options.output_schema is None:
            raise UsageError(f"run {state.run_id} was not asked for typed output")
        decision = None if approve is None else runs.decision(state, *_read_verdict(approve))
        resume = Resume(replace(state.options, **self._setup.given | caps), decision)
        return await self._drive(runs, state.run_id, expected, _log_notices, resume)

    async def undo(self, run: RunReference, dry_run: bool, redo: bool, force: bool) -> UndoReport:
        runs, row = await self._find(run)
        here = self._setup.workspace
        return await runs.undo(row.id, dry_run=dry_run, redo=redo, force=force, workspace=here)

    async def verify(self, run: RunReference) -> "VerifyReport":
        runs, row = await self._find(run)
        return await runs.verify(row, no_sandbox=self._no_sandbox)

    async def refresh(
        self, run: RunReference, swaps: Swaps | None, dry_run: bool, include_edited: bool
    ) -> Result[Any]:
        if self._setup.given.get("read_only") and not dry_run:
            raise UsageError("this agent is read-only; only a dry run is possible")
        names = {os.fspath(old): os.fspath(new) for old, new in (swaps or {}).items()}
        request = Request(names, dry_run, include_edited, self._no_sandbox)
        runs, row = await self._find(run)
        state = await runs.refresh(row.id, request)
        return typed_result(state, Expected.of(None, state.options.output_schema))

    async def why(self, number: str, run: RunReference) -> "Why":
        runs, row = await self._find(run)
        return await runs.why(row.id, str(number))

    async def rows_behind(self, number: str, run: RunReference) -> bytes:
        runs, row = await self._find(run)
        return (await runs.rows_behind(row.id, str(number)))[1]

    async def _find(self, run: RunReference) -> tuple[Runs, RunRow]:
        runs, here = await self._open(), self._setup.workspace
        reference = run.run_id if isinstance(run, Result) else run
        if reference == "" or not isinstance(reference, str | None):
            raise UsageError(f"name a run by its result or its id, not by {run!r}")
        row = await runs.find(reference, here)
        if not await runs.is_in(row, here):
            raise UsageError(f"run {row.id} belongs to another workspace, {row.workspace}")
        await self._wait_for_abandoned_stream(row.id)
        return runs, row

    async def _wait_for_abandoned_stream(self, run_id: str) -> None:
        """After a `break`, Python closes the stream, and so cancels its run, only a little later.

        Only this agent's runs are waited for. A run in another process is reported busy at once.
        """
        if ended := self._drive_ended.get(run_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), _WINDING_DOWN_SECONDS)

    async def _drive(
        self, runs: Runs, run_id: str, expected: Expected, listener: Listener, resume: Resume | None
    ) -> Result[Any]:
        approver = partial(_ask, self._setup.approve) if self._setup.approve else None
        check = expected.read if expected.schema is not None else None
        ended = self._drive_ended.setdefault(run_id, asyncio.Event())
        try:
            state = await runs.drive(run_id, listener, approver, resume=resume, check_output=check)
        finally:
            self._drive_ended.pop(run_id, None)
            ended.set()
        return typed_result(state, expected)


async def _ask(approve: Approve, request: ApprovalRequested) -> ApprovalDecided:
    verdict = await call_back(partial(approve, PendingApproval.of(request)))
    return ApprovalDecided(request.call.id, *_read_verdict(verdict))


def _read_verdict(verdict: object) -> tuple[bool, str]:
    """Whether the call is allowed, and the reason. Only True allows, since "no" is truthy."""
    return verdict is True, verdict if isinstance(verdict, str) else ""
