"""Carrying a run that nobody attends: what the service and a worker both do with one."""

import logging
from contextvars import ContextVar

from tallystick.agent.run import Listener
from tallystick.core.errors import JournalError, RunBusy, RunNotFound, TallyError, UsageError
from tallystick.core.events import ApprovalDecided, RunResumed, RunStopped
from tallystick.core.journal import Entry, Journal
from tallystick.core.model import Live
from tallystick.core.state import RunState
from tallystick.dispatch.feeds import Audience
from tallystick.wiring import runs
from tallystick.wiring.runtime import Runtime

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)
"""The run that the running task works for, which log lines name."""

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


async def cancel(journal: Journal, run_id: str, listener: Listener) -> None:
    """For a run that nobody drives. One that has ended stays as it is."""
    await runs.record_stop(
        journal, run_id, RunStopped("cancelled", None, "cancelled", "Cancelled."), listener
    )


async def reopen(journal: Journal, run_id: str, how: ApprovalDecided | RunResumed) -> None:
    """Leave a stopped run ready to be carried. Raises `WrongStatus` or `RunBusy`."""
    async with journal.claim(run_id) as lease:
        state = await runs.load_result_state(journal, run_id)
        check_reopening(state, how)
        if isinstance(how, ApprovalDecided):
            await lease.append(how)
        await lease.append(how if isinstance(how, RunResumed) else RunResumed(state.options))


def check_reopening(state: RunState, how: ApprovalDecided | RunResumed) -> None:
    if isinstance(how, ApprovalDecided):
        asked = state.waiting_for
        if state.status != "paused" or asked is None or asked.call.id != how.call_id:
            raise WrongStatus(f"run {state.run_id} is not waiting for approval of that call")
    elif state.status in ("running", "completed"):
        raise WrongStatus(f"run {state.run_id} is {state.status}, so there is nothing to resume")
    if state.is_undone:
        raise WrongStatus(
            f"run {state.run_id} was undone, so the files are not as the model left them; "
            "redo it first, or give the goal again"
        )
