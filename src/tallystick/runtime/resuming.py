"""Whether a stopped run may go on, and the events that let it."""

from dataclasses import dataclass

from tallystick.core.errors import UsageError
from tallystick.core.events import ApprovalDecided, Event, Options, RunResumed
from tallystick.core.state import RunState


class WrongStatus(UsageError):
    """The request would be fine for a run in another state."""


@dataclass(frozen=True, slots=True)
class Resume:
    """`decision` answers the pending approval. With no `options`, the run keeps its own."""

    options: Options | None = None
    decision: ApprovalDecided | None = None

    def events(self, state: RunState) -> tuple[Event, ...]:
        """The events that resume the run. Raises `WrongStatus`, so store nothing before calling it.

        A completed run has nothing left to do, and gets no events.
        """
        asked = state.waiting_for
        if state.started.refresh:
            raise WrongStatus(f"run {state.run_id} is a refresh; refresh it again instead")
        if state.status == "completed" and not self.decision:
            return ()
        if self.decision and not (asked and asked.call.id == self.decision.call_id):
            raise WrongStatus(f"run {state.run_id} is not waiting for an approval of that call")
        if state.is_undone:
            raise WrongStatus(
                f"run {state.run_id} was undone, so the files are not as the model left them; "
                "take that back with `tally undo --redo`, or give the goal again"
            )
        resumed = RunResumed(self.options or state.options)
        return (self.decision, resumed) if self.decision else (resumed,)
