"""Finding a stored run, and folding its events into its state."""

import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.errors import JournalError, RunNotFound, UsageError
from tallystick.core.events import RunStarted, RunStopped, RunUndone
from tallystick.core.journal import Entry, Journal, RunRow
from tallystick.core.refreshing import Refreshing
from tallystick.core.state import RunState
from tallystick.workspace.ledger import WorkspaceLedger

KILLED = RunStopped(
    "cancelled",
    error="interrupted",
    error_message="Interrupted: the process that ran it has ended. It can be resumed.",
)
"""Shown for a run whose process has died. It is never stored, as no process saw the stop."""

# A run is stored a moment before its driver claims it.
_CLAIM_SECONDS = 10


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


async def load_run(journal: Journal, run_id: str) -> RunState:
    """The run without the runs that it follows up, which is cheaper and enough for its result."""
    return fold(run_id, await _entries(journal, run_id))


async def load_conversation(journal: Journal, run_id: str) -> RunState:
    """The run's state, with the runs that it follows up."""
    chain = [(run_id, await _entries(journal, run_id))]
    later: list[Entry] = []
    while parent_id := (started := _start_of(chain[-1][1])).parent:
        entries = await _entries(journal, parent_id)
        chain.append((parent_id, entries[: started.parent_seq]))
        later += entries[started.parent_seq :]
    later.sort(key=lambda entry: entry.at)
    state = fold(*chain.pop())
    for each_id, entries in reversed(chain):
        # A run that is undone after it was followed up is reported to the next run that starts.
        since = [entry.event for entry in later if entry.at <= entries[0].at]
        del later[: len(since)]
        state = fold(each_id, entries, state, [e for e in since if isinstance(e, RunUndone)])
    return state


async def as_shown(journal: Journal, home: Path, state: RunState) -> RunState:
    """Adds what the journal can't hold: that the run was killed, and what its last call changed."""
    return await with_all_changes(home, await _stopped_if_killed(journal, state))


async def with_all_changes(home: Path, state: RunState) -> RunState:
    """Add the last call's file changes, which the stop event lacks after a kill or a cancel."""
    if state.stopped and not state.stopped.left:
        state.stopped = await with_changes_left(home, state, state.stopped)
    return state


async def with_changes_left(home: Path, state: RunState, how: RunStopped) -> RunStopped:
    if not (call_ids := state.unobserved_calls):
        return how
    ledger = WorkspaceLedger(home, Path(state.started.workspace))
    left = await ledger.left_by(state.run_id, call_ids)
    return replace(how, left=tuple(replace(each, text="", facts=(), evidence=()) for each in left))


async def _stopped_if_killed(journal: Journal, state: RunState) -> RunState:
    """A run whose process was killed is still running in the journal, but not in fact."""
    if state.status != "running" or (driver := await journal.driver(state.run_id)) == "alive":
        return state
    entries = await _entries(journal, state.run_id)
    # It may also have ended since `state` was read.
    is_open = fold(state.run_id, entries).status == "running"
    if is_open and (driver == "dead" or time.time() - entries[-1].at > _CLAIM_SECONDS):
        state.apply(KILLED)
    return state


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


async def refreshing_of(journal: Journal, run_id: str) -> Refreshing | None:
    """What a run refreshed, if it is a refresh."""
    first = (await journal.entries(run_id))[0].event
    return first.refresh if isinstance(first, RunStarted) else None
