"""The contract between the service and whatever drives its runs: its own process, or workers."""

from typing import Protocol

from tallystick.core.errors import TallyError
from tallystick.core.events import Event, RunStarted
from tallystick.core.journal import RunRow
from tallystick.core.state import RunState
from tallystick.dispatch.feeds import Feeds
from tallystick.runtime.resuming import Resume, WrongStatus


class TooManyRuns(TallyError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"this key has {limit} runs in flight, which is its limit")


def resuming_events(state: RunState, how: Resume) -> tuple[Event, ...]:
    """The events that resume a run, or `WrongStatus`. A paused run needs a decision to go on."""
    asked = state.waiting_for if state.status == "paused" else None
    if asked and not (how.decision and how.decision.call_id == asked.call.id):
        route = f"/runs/{state.run_id}/approvals/{asked.call.id}"
        raise WrongStatus(f"run {state.run_id} is waiting for a decision at {route}")
    if how.decision and not asked:
        raise WrongStatus(f"run {state.run_id} is {state.status}, and waits for no approval")
    if state.status in ("running", "completed"):
        raise WrongStatus(f"run {state.run_id} is {state.status}, so there is nothing to resume")
    return how.events(state)


class Dispatch(Protocol):
    """A run is in flight while its status is `running`; `limit` is how many one owner may have.

    Any method may raise `JournalError`, and the client is then told to try again.
    """

    @property
    def feeds(self) -> Feeds:
        """The feeds of updates for every run, whichever process drives it."""

    async def submit(self, started: RunStarted, *, idempotency_key: str | None, limit: int) -> str:
        """Store a new run and see that it is driven: both or neither. Raises `TooManyRuns`.

        If the owner has used the key before, returns that run's id, whatever the limit.
        """

    async def resume(self, row: RunRow, how: Resume, *, limit: int) -> None:
        """Store the events that resume the run, and see that it is driven again.

        Raises `TooManyRuns`, `WrongStatus` or `RunBusy`.
        """

    async def cancel(self, run_id: str) -> None:
        """Stop whoever drives the run, and store that it is cancelled, unless it has ended."""

    async def trouble(self) -> str | None:
        """Why runs can't be accepted now, if so. Answers within a second or two."""

    async def drain(self, seconds: float) -> None:
        """The service is stopping: give the runs that it drives itself this long to end."""
