"""Changing a history that the model's server refused, so that the conversation can go on."""

from tallystick.agent.compaction import compact_after_overflow
from tallystick.agent.run import Run
from tallystick.core.errors import ContextOverflow, ModelError
from tallystick.core.events import AttachmentsDropped, HistoryCompacted
from tallystick.core.messages import Results
from tallystick.core.state import RunState


def recovery(run: Run, error: ModelError) -> HistoryCompacted | AttachmentsDropped | None:
    if isinstance(error, ContextOverflow):
        return compact_after_overflow(run.state)
    # Some services say only "invalid argument" of a damaged file, so the message is not checked.
    if error.code == "invalid_request" and run.model.sees:
        return _drop_attachments(run.state, run.redact(str(error)))
    return None


def _drop_attachments(state: RunState, refusal: str) -> AttachmentsDropped | None:
    """Drop the newest attachments, the likeliest cause. If that didn't help, drop all the rest."""
    turns = state.history.turns
    holders = [
        at
        for at, turn in enumerate(turns)
        if isinstance(turn, Results) and any(done.outcome.attachments for done in turn.finished)
    ]
    if not holders:
        return None
    return AttachmentsDropped(holders[-1 if holders[-1] == len(turns) - 1 else 0], refusal)
