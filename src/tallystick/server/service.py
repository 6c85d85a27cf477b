"""What a user can do with runs, independent of the HTTP layer."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from tallystick.core.errors import RunBusy, RunNotFound, TallyError, UsageError
from tallystick.core.events import ApprovalDecided, Options, RunStarted
from tallystick.core.journal import RunRow, wait_for_cancelled_worker
from tallystick.core.state import RunState
from tallystick.dispatch.contract import Dispatch, resuming_events
from tallystick.dispatch.metrics import Metrics
from tallystick.dispatch.unattended import current_run
from tallystick.receipts.explain.results import Why
from tallystick.receipts.replay.verify import VerifyReport
from tallystick.runtime.loading import with_all_changes
from tallystick.runtime.refresh.request import Request
from tallystick.runtime.resuming import Resume, WrongStatus
from tallystick.runtime.runs import Runs
from tallystick.server import limits
from tallystick.server.bodies import Choices, Decision, Goal, Refresh, Undo
from tallystick.server.users import User, Users
from tallystick.workspace.undo import UndoReport

_RUN_ID = re.compile(r"[0-9a-f]{4,16}")
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)
_T = TypeVar("_T")


class Forbidden(TallyError):
    pass


class Stopping(TallyError):
    def __init__(self) -> None:
        super().__init__("the service is stopping")


class Service:
    """Once `is_stopping`, no run is accepted; once `has_drained`, none is waited for."""

    def __init__(
        self, runs: Runs, dispatch: Dispatch, users: Users, options: Options, metrics: Metrics
    ) -> None:
        self.runs = runs
        self.journal = runs.journal
        self.settings = runs.settings
        self.dispatch = dispatch
        self.users = users
        self.options = options
        self.metrics = metrics
        self.is_stopping = False
        self.has_drained = False
        self._max_runs = self.settings.max_runs or limits.DEFAULT_MAX_RUNS
        self.heavy_work = asyncio.Semaphore(limits.MAX_VERIFYING)

    async def find(self, user: User, run_id: str, *, to_follow_up: bool = False) -> RunRow:
        """Finds a run by id or unique prefix. Another user's run is not found, so it stays secret.

        A run from before the workspace was moved is found only with `to_follow_up`, as the other
        requests would act on its old path.
        """
        if not _RUN_ID.fullmatch(run_id):
            raise RunNotFound("there is no such run; give a run_id, or its first 4 or more digits")
        rows = await self.journal.runs(prefix=run_id)
        own = [
            row
            for row in rows
            if row.owner == user.name
            and (to_follow_up or row.workspace == str(user.workspace))
            and await self.runs.is_in(row, user.workspace)
        ]
        if not own:
            raise RunNotFound("there is no such run")
        if len(own) > 1:
            raise UsageError(f"{run_id} fits several runs; give more of the id")
        current_run.set(own[0].id)
        return own[0]

    async def start(self, user: User, goal: Goal, idempotency_key: str | None) -> str:
        self._check_open()
        ours = self.options
        options = replace(
            ours,
            enabled_tools=_as_tuple(goal.enabled_tools),
            ask=goal.ask or ours.ask,
            output_schema=ours.output_schema if goal.output_schema is None else goal.output_schema,
        )
        parent = None
        if goal.continue_run is not None:
            parent = await self.find(user, goal.continue_run, to_follow_up=True)
        key = _scoped(user, idempotency_key) if idempotency_key else None
        if key and (earlier := await self.journal.runs(owner=user.name, idempotency_key=key)):
            run_id = earlier[0].id
        else:
            started = await self._prepare(user, goal.goal, options, parent)
            run_id = await self.dispatch.submit(started, idempotency_key=key, limit=self._max_runs)
        current_run.set(run_id)
        if key:
            await self._check_same_request(run_id, goal.goal, options, parent)
        return run_id

    async def decide(self, row: RunRow, call_id: str, decision: Decision) -> None:
        reason = self.runs.redact(decision.reason)
        decided = Resume(decision=ApprovalDecided(call_id, decision.allow, reason, decision.always))

        async def attempt() -> None:
            state = await self.runs.state(row.id)
            asked = state.waiting_for
            if asked and asked.call.id == call_id and state.status == "running":
                raise RunBusy(f"run {row.id} has not paused yet")
            resuming_events(state, decided)
            if asked and asked.risk and decision.allow and self.users.are_separate:
                raise Forbidden(
                    f"this call can't be allowed on a service with several users: {asked.risk}"
                )
            await self.dispatch.resume(row, decided, limit=self._max_runs)

        self._check_open()
        await _retry_while_busy(attempt)

    async def withdraw_approvals(self, row: RunRow) -> None:
        if row.status == "running":
            is_alive = (await self.runs.state(row.id)).status == "running"
            why = "is running" if is_alive else "was interrupted, and has not ended"
            raise WrongStatus(f"run {row.id} {why}; cancel it first, and resume it afterwards")
        await _retry_while_busy(partial(self.runs.withdraw_approvals, row.id))

    async def resume(self, row: RunRow, choices: Choices) -> None:
        """Resumes the run under the service's current settings, with its caps counted afresh."""
        self._check_open()
        state, ours = await self.runs.state(row.id), self.options
        tools = state.options.enabled_tools
        if "enabled_tools" in choices.model_fields_set:
            tools = _as_tuple(choices.enabled_tools)
        options = replace(
            ours,
            enabled_tools=tools,
            ask=(state.options.ask if choices.ask is None else choices.ask) or ours.ask,
            output_schema=state.options.output_schema,
            max_steps=state.steps + ours.max_steps,
            max_cost=state.known_cost + ours.max_cost,
        )
        resumed = Resume(options)
        resuming_events(state, resumed)
        await _retry_while_busy(partial(self.dispatch.resume, row, resumed, limit=self._max_runs))

    async def cancel(self, row: RunRow) -> None:
        if row.status in ("running", "paused"):
            await _retry_while_busy(partial(self.dispatch.cancel, row.id))

    async def as_it_ended(self, state: RunState) -> RunState:
        """The final state. A worker sees a cancel after it is stored, so changes can come later."""
        if state.unobserved_calls:
            await wait_for_cancelled_worker(self.journal, state.run_id)
        return await with_all_changes(self.settings.home, state)

    async def undo(self, row: RunRow, body: Undo) -> UndoReport:
        await self._check_stopped(row)
        return await _retry_while_busy(
            partial(self.runs.undo, row.id, dry_run=body.dry_run, redo=body.redo, force=body.force)
        )

    async def delete(self, row: RunRow) -> None:
        await self._check_stopped(row)
        if not await _retry_while_busy(partial(self.runs.delete, [row])):
            raise WrongStatus(f"a later run follows up or refreshes {row.id}; delete that first")

    async def verify(self, row: RunRow) -> VerifyReport:
        await self._check_stopped(row)
        async with self.heavy_work:
            return await self.runs.verify(row, no_sandbox=self.options.no_sandbox)

    async def refresh(self, row: RunRow, body: Refresh) -> RunState:
        self._check_open()
        if self.options.read_only and not body.dry_run:
            raise Forbidden("this service is read-only; only a dry run is possible")
        await self._check_stopped(row)
        request = Request(body.swaps, body.dry_run, body.include_edited, self.options.no_sandbox)
        async with self.heavy_work:
            return await _retry_while_busy(partial(self.runs.refresh, row.id, request))

    async def why(self, row: RunRow, number: str) -> Why:
        await self._check_stopped(row)
        async with self.heavy_work:
            return await self.runs.why(row.id, number)

    async def rows_behind(self, row: RunRow, number: str) -> bytes:
        await self._check_stopped(row)
        async with self.heavy_work:
            return (await self.runs.rows_behind(row.id, number))[1]

    async def stop(self) -> None:
        self.is_stopping = True
        try:
            await self.dispatch.drain(limits.DRAIN_SECONDS)
        finally:
            self.has_drained = True
            self.dispatch.feeds.wake_all()

    def _check_open(self) -> None:
        if self.is_stopping:
            raise Stopping

    async def _prepare(
        self, user: User, goal: str, options: Options, parent: RunRow | None
    ) -> RunStarted:
        if parent:
            await self._check_stopped(parent)
        prepare = partial(self.runs.prepare, goal, user.workspace, options)
        started = await _retry_while_busy(partial(prepare, parent=parent.id if parent else None))
        return replace(started, owner=user.name, neighbours=self.users.are_separate)

    async def _check_stopped(self, row: RunRow) -> None:
        if row.status == "running" and (await self.runs.state(row.id)).status == "running":
            raise WrongStatus(f"run {row.id} is still running; wait for it, or cancel it")

    async def _check_same_request(
        self, run_id: str, goal: str, options: Options, parent: RunRow | None
    ) -> None:
        first = (await self.runs.state(run_id)).started
        asked = (self.runs.redact(goal), parent.id if parent else None, _chosen(options))
        if asked != (first.goal, first.parent, _chosen(first.options)):
            raise WrongStatus(f"this Idempotency-Key was used for another request, run {run_id}")


def _as_tuple(names: list[str] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(names)


def _chosen(options: Options) -> object:
    return options.enabled_tools, options.ask, options.output_schema


def _scoped(user: User, idempotency_key: str) -> str:
    """Services with different workspaces may share a journal."""
    return hashlib.sha256(f"{user.workspace}\0{idempotency_key}".encode()).hexdigest()


async def _retry_while_busy(action: Callable[[], Awaitable[_T]]) -> _T:
    """Retries an action that must claim the run. Raises `RunBusy` if the run stays busy.

    A client can hear of a stop or of an approval request just before the driver releases the run.
    """
    for seconds in _RETRY_SECONDS:
        with suppress(RunBusy):
            return await action()
        await asyncio.sleep(seconds)
    return await action()
