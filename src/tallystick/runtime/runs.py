"""What can be done with a stored run without a model: find, load, decide, cancel, undo, delete."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tallystick.core.errors import JournalError, RunNotFound, UsageError
from tallystick.core.events import ApprovalDecided, RunResumed, RunStarted, RunStopped, RunUndone
from tallystick.core.journal import Entry, Journal, RunRow
from tallystick.core.state import RunState

if TYPE_CHECKING:
    from tallystick.agent.run import Listener
    from tallystick.workspace.undo import UndoReport

INTERRUPTED = RunStopped("cancelled", error="interrupted", error_message="Interrupted.")


async def find_run(journal: Journal, reference: str | None, workspace: Path) -> RunRow:
    """By id or unique prefix, in any workspace; with neither, the latest run in `workspace`."""
    if not reference:
        rows = await journal.runs(workspace=str(workspace), limit=1)
        if not rows:
            raise RunNotFound(f"there are no runs in {workspace} yet")
        return rows[0]
    rows = await journal.runs(prefix=reference.lower(), limit=5) if reference.isascii() else []
    if not rows:
        raise RunNotFound(f"no run's id starts with {reference!r}; `tally runs` lists them")
    if len(rows) > 1:
        raise UsageError(f"{reference!r} fits several runs: {', '.join(row.id for row in rows)}")
    return rows[0]


async def load_state(journal: Journal, run_id: str) -> RunState:
    """The run's state, with the conversation that led to it."""
    chain = [(run_id, await _entries(journal, run_id))]
    later: list[Entry] = []
    while parent_id := (started := _start_of(chain[-1][1])).parent:
        entries = await _entries(journal, parent_id)
        chain.append((parent_id, entries[: started.parent_seq]))
        later += entries[started.parent_seq :]
    later.sort(key=lambda entry: entry.at)
    state = fold(*chain.pop())
    for each_id, entries in reversed(chain):
        # An undo of a run that was followed up already is news to the next run that starts.
        news = [entry.event for entry in later if entry.at <= entries[0].at]
        del later[: len(news)]
        state = fold(each_id, entries, state, [e for e in news if isinstance(e, RunUndone)])
    return state


async def load_result_state(journal: Journal, run_id: str) -> RunState:
    """The run alone: enough for its result, at a cost that its conversation doesn't add to."""
    return fold(run_id, await _entries(journal, run_id))


def fold(
    run_id: str,
    entries: list[Entry],
    parent: RunState | None = None,
    undos: Sequence[RunUndone] = (),
) -> RunState:
    state = RunState(run_id, _start_of(entries), parent, undos)
    for entry in entries:
        state.apply(entry.event)
    return state


async def _entries(journal: Journal, run_id: str) -> list[Entry]:
    entries = await journal.entries(run_id)
    if not entries:
        raise RunNotFound(f"there is no run {run_id}")
    return entries


def _start_of(entries: list[Entry]) -> RunStarted:
    first = entries[0].event
    if not isinstance(first, RunStarted):
        raise JournalError("the journal holds a run with no beginning")
    return first


async def record_decision(journal: Journal, run_id: str, decision: ApprovalDecided) -> None:
    """Answer the approval that a run waits for, leaving it ready to be driven."""
    async with journal.claim(run_id) as lease:
        state = await load_result_state(journal, run_id)
        if state.waiting_for is None or state.waiting_for.call.id != decision.call_id:
            raise UsageError(f"run {run_id} is not waiting for approval of {decision.call_id}")
        await lease.append(decision)
        if state.status == "paused":
            await lease.append(RunResumed(state.options))


async def record_stop(
    journal: Journal, run_id: str, stopped: RunStopped, listener: "Listener | None" = None
) -> RunState:
    """Stop a run that nobody drives, unless it has ended. It can still be resumed."""
    async with journal.claim(run_id) as lease:
        state = await load_result_state(journal, run_id)
        if state.status in ("running", "paused"):
            entry = await lease.append(stopped)
            state.apply(stopped)
            if listener:
                listener(state, entry)
        return state


async def undo_run(
    journal: Journal, home: Path, run_id: str, *, dry_run: bool = False, redo: bool = False
) -> "UndoReport":
    from tallystick.workspace.undo import undo

    async with journal.claim(run_id) as lease:
        state = await load_result_state(journal, run_id)
        return await undo(state, lease, home, dry_run=dry_run, redo=redo)


async def delete_runs(journal: Journal, home: Path, doomed: list[RunRow]) -> list[RunRow]:
    """Gives those deleted. A run stays while one that follows it up does, being its history."""
    from tallystick.workspace.ledger import WorkspaceLedger

    wanted, needed, deleted = {row.id for row in doomed}, set[str | None](), []
    for row in await journal.runs():
        if row.id in wanted and row.id not in needed:
            await journal.delete(row.id)
            await WorkspaceLedger(home, Path(row.workspace)).forget(row.id)
            deleted.append(row)
        else:
            needed.add(row.parent)
    return deleted
