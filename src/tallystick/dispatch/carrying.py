"""Carrying a run that nobody attends: what the service and a worker both do with one."""

import logging
from contextvars import ContextVar

from tallystick.agent.run import Listener
from tallystick.core.errors import JournalError, RunBusy, RunNotFound, TallyError, UsageError
from tallystick.core.events import ApprovalDecided, Event, RunResumed, RunStopped
from tallystick.core.journal import Entry, Journal
from tallystick.core.model import Live
from tallystick.core.state import RunState
from tallystick.dispatch.feeds import Audience
from tallystick.runtime import runs
from tallystick.runtime.runtime import Runtime

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)
"""The run that the running task works for, which log lines name."""

CANCELLED = RunStopped("cancelled", None, "cancelled", "Cancelled.")

_log = logging.getLogger(__name__)


class WrongStatus(UsageError):
    """The request would be fine for a run in another state."""


async def carry(runtime: Runtime, run_id: str, audience: Audience, observer: Listener) -> None:
    """Drive the run until it stops. Whatever else goes wrong, it ends as failed.

    `RunBusy`, `JournalError` and cancelling leave it running, to be carried again.
    """
    current_run.set(run_id)
    seq = len(await runtime.journal.entries(run_id))

    def listen(state: RunState, item: Entry | Live) -> None:
        nonlocal seq
        if isinstance(item, Entry):
            seq = item.seq
            audience.stored(run_id)
        else:
            audience.live(run_id, seq, item)
        observer(state, item)

    try:
        await runtime.drive(run_id, listen)
    except (RunBusy, JournalError):
        raise
    except RunNotFound:
        _log.warning("the run, or one that it follows up, has been deleted")
        if seq:
            message = "The run that this one follows up has been deleted."
            await fail(runtime.journal, run_id, "cannot_run", message, listen)
    except TallyError as error:
        await fail(runtime.journal, run_id, "cannot_run", runtime.redact(str(error)), listen)
    except Exception as error:
        _log.exception("the run met an unexpected error")
        message = f"Tallystick met an unexpected {type(error).__name__}; its log has the details."
        await fail(runtime.journal, run_id, "internal_error", message, listen)


async def fail(journal: Journal, run_id: str, code: str, message: str, listener: Listener) -> None:
    await runs.record_stop(journal, run_id, RunStopped("failed", None, code, message), listener)


def reopening(state: RunState, how: ApprovalDecided | RunResumed) -> tuple[Event, ...]:
    """The events that leave a stopped run ready to be carried. Raises `WrongStatus`."""
    asked = state.waiting_for if state.status == "paused" else None
    if asked and not (isinstance(how, ApprovalDecided) and how.call_id == asked.call.id):
        route = f"/runs/{state.run_id}/approvals/{asked.call.id}"
        raise WrongStatus(f"run {state.run_id} is waiting for a decision at {route}")
    if isinstance(how, ApprovalDecided):
        if not asked:
            raise WrongStatus(f"run {state.run_id} is {state.status}, and waits for no approval")
    elif state.status in ("running", "completed"):
        raise WrongStatus(f"run {state.run_id} is {state.status}, so there is nothing to resume")
    if state.is_undone:
        raise WrongStatus(
            f"run {state.run_id} was undone, so the files are not as the model left them; "
            "redo it first, or give the goal again"
        )
    return (how,) if isinstance(how, RunResumed) else (how, RunResumed(state.options))
