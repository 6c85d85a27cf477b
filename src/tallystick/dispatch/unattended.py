"""Driving a run that nobody attends, as the service and a worker both do."""

import logging
from contextvars import ContextVar

from tallystick.agent.run import Listener
from tallystick.core.errors import JournalError, RunBusy, RunNotFound, TallyError
from tallystick.core.events import RunStopped
from tallystick.core.journal import Entry
from tallystick.core.model import Live
from tallystick.core.state import RunState
from tallystick.dispatch.feeds import Publisher
from tallystick.runtime.runs import Runs

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)
"""The id of the run that the current task works for. Log lines include it."""

_log = logging.getLogger(__name__)


async def drive_unattended(
    runs: Runs, run_id: str, publisher: Publisher, observer: Listener
) -> None:
    """Whatever goes wrong ends the run as failed, as there is nobody to raise it to.

    `RunBusy`, `JournalError` and cancelling leave it running, to be taken up again.
    """
    current_run.set(run_id)
    seq = len(await runs.journal.entries(run_id))

    def listen(state: RunState, item: Entry | Live) -> None:
        nonlocal seq
        if isinstance(item, Entry):
            seq = item.seq
            publisher.stored(run_id)
        else:
            publisher.live(run_id, seq, item)
        observer(state, item)

    try:
        await runs.drive(run_id, listen, is_attended=False)
    except (RunBusy, JournalError):
        raise
    except RunNotFound:
        _log.warning("the run, or one that it follows up, has been deleted")
        if seq:
            message = "The run that this one follows up has been deleted."
            await runs.stop(run_id, RunStopped.failure("cannot_run", message), listen)
    except TallyError as error:
        await runs.stop(run_id, RunStopped.failure("cannot_run", runs.redact(str(error))), listen)
    except Exception as error:
        _log.exception("the run met an unexpected error")
        message = f"Tallystick met an unexpected {type(error).__name__}; its log has the details."
        await runs.stop(run_id, RunStopped.failure("internal_error", message), listen)
