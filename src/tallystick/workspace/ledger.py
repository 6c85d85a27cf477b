"""The ledger that makes each write or script in a workspace undoable, and runs it only once."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from tallystick.core.cancellation import in_thread, uncancellable
from tallystick.core.disk_reserve import release_reserve
from tallystick.core.errors import TallyError
from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.workspace.lock import locked, locked_if_free
from tallystick.workspace.paths import Workspace
from tallystick.workspace.pruning import collect_garbage
from tallystick.workspace.store import (
    OPEN_CALLS,
    Limits,
    Record,
    SnapshotError,
    Store,
    record_name,
    run_folder,
)
from tallystick.workspace.transaction import HEARTBEAT_SECONDS, Pending, Transaction, recover

_LEAST_ROOM_BYTES = 2**18
_Action = Callable[[], Awaitable[Outcome]]


class WorkspaceLedger:
    """Creating a ledger does no I/O."""

    def __init__(
        self,
        home: Path,
        workspace: Path,
        limits: Limits | None = None,
        *,
        moved_to: Path | None = None,
    ) -> None:
        self._location = moved_to or workspace
        self.limits = limits or Limits()
        self._home = home
        self._workspace = workspace

    @classmethod
    def for_tools(cls, context: ToolContext) -> "WorkspaceLedger":
        limits = Limits(script_seconds=context.script_options.seconds, quota_bytes=context.quota)
        return cls(context.home, context.workspace, limits)

    async def transact(
        self, run_id: str, call_id: str, path: str | None, action: _Action
    ) -> Outcome:
        """Snapshot `path` (None: everything), perform `action`, and add the observed changes.

        One transaction at a time runs in a workspace, across processes. Repeating a finished call,
        as a resumed run does, returns its earlier outcome. An interrupted call is rolled back and
        performed again when that is safe; otherwise its outcome is reported as unknown. If the
        snapshot fails, `action` is not performed and the outcome says why. `action` reports a
        tool's failure as an outcome; what it raises propagates.
        """
        async with AsyncExitStack() as stack:
            try:
                workspace, store = await stack.enter_async_context(self._locked())
                stack.enter_context(workspace.pinned())
                transaction = Transaction(workspace, store, self.limits)
                earlier = await _begin(transaction, run_id, call_id, path)
            except (OSError, SnapshotError) as error:
                return Outcome.failure(
                    f"nothing was done, because the snapshot for undo failed: {_reason(error)}."
                )
            if earlier:
                return earlier
            stack.callback(asyncio.create_task(_heartbeat(transaction)).cancel)
            if path is None:
                return await _perform(transaction, action, cut_short_on=BaseException)
            # A write is brief and its thread can't be stopped, so it is shielded. If the loop's
            # shutdown cancels it anyway, it may still land, so it stays pending as after a crash.
            return await uncancellable(_perform(transaction, action, cut_short_on=Exception))

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[tuple[Workspace, Store]]:
        """Lock the workspace for a change outside any call, such as an upload or an undo.

        Taking the lock changes no file. Raises `SnapshotError` if the store can't be used.
        """
        async with AsyncExitStack() as stack:
            try:
                workspace, store = await stack.enter_async_context(self._locked())
                await in_thread(partial(recover, workspace, store, self.limits, roll_back=False))
            except OSError as error:
                raise SnapshotError(f"the snapshots can't be used: {_reason(error)}") from error
            yield workspace, store

    async def left_by(self, run_id: str, call_ids: Sequence[str]) -> list[Outcome]:
        """The changes of calls whose outcomes never reached the journal. Never waits for a lock."""
        return await in_thread(partial(self._left_by, run_id, call_ids))

    def _left_by(self, run_id: str, call_ids: Sequence[str]) -> list[Outcome]:
        store = Store.of(self._home, self._workspace)
        with suppress(OSError, TallyError):
            if store.has_open_call and self._location.is_dir():
                with locked_if_free(store.folder) as is_ours:
                    if is_ours:
                        workspace = Workspace(self._location, self._home)
                        recover(workspace, store, self.limits, roll_back=False)
        markers = (store.read(name, Pending) for name in OPEN_CALLS)
        unsettled = {each.call_id for each in markers if each and each.run_id == run_id}
        unknown = Outcome("", is_unobserved=True)
        records = {each: store.read(record_name(run_id, each), Record) for each in call_ids}
        return [
            record.outcome if record else unknown
            for call_id, record in records.items()
            if record or call_id in unsettled
        ]

    async def forget(self, *run_ids: str) -> None:
        """Drop what was kept for runs that have been deleted."""
        store = Store.of(self._home, self._workspace)
        if any((store.folder / run_folder(run_id)).exists() for run_id in run_ids):
            async with self._locked():
                await in_thread(partial(_forget, store, run_ids))

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[tuple[Workspace, Store]]:
        store = Store.of(self._home, self._workspace)
        store.prepare()
        if shutil.disk_usage(store.folder).free < _LEAST_ROOM_BYTES:
            release_reserve(self._home)
        async with locked(store.folder, partial(_stall_timeout, store, self.limits)):
            yield Workspace(self._location, self._home), store


def _stall_timeout(store: Store, limits: Limits) -> float:
    """A script keeps running while the lock's holder is suspended, so its time limit is added."""
    pending = store.read("pending", Pending)
    return limits.stall_seconds + (pending.seconds if pending and pending.before is None else 0)


async def _begin(
    transaction: Transaction, run_id: str, call_id: str, path: str | None
) -> Outcome | None:
    try:
        return await in_thread(
            partial(transaction.begin, run_id, call_id, path), transaction.stop.set
        )
    except asyncio.CancelledError:
        transaction.withdraw()
        raise


async def _heartbeat(transaction: Transaction) -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        transaction.beat()


async def _perform(
    transaction: Transaction, action: _Action, *, cut_short_on: type[BaseException]
) -> Outcome:
    try:
        outcome = await action()
    except cut_short_on:
        await in_thread(transaction.cut_short)
        raise
    return await in_thread(partial(transaction.commit, outcome))


def _forget(store: Store, run_ids: tuple[str, ...]) -> None:
    for run_id in run_ids:
        shutil.rmtree(store.folder / run_folder(run_id), ignore_errors=True)
    if not store.has_open_call:
        if not any((store.folder / "runs").iterdir()):
            store.remove("tree")
        collect_garbage(store)


def _reason(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
