"""Tracing a run's numbers, and asking the model to repair those that have no source."""

import re
from collections.abc import Sequence

from tallystick.core.files import is_data
from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import Number
from tallystick.core.state import RunState
from tallystick.receipts.extract.authored import authored_texts
from tallystick.receipts.match.upgrade import with_evidence

_MOST_NAMED = 12


def trace_run(state: RunState, answer: str) -> tuple[Number, ...]:
    """Each quantity in the answer and in the prose that the run wrote, with its source if any."""
    texts = [answer, *(new for _, new, _ in authored_texts(with_evidence(state.calls)))]
    has_data = any(is_data(change.path) for change in state.changes)
    if not (has_data or any(re.search(r"\d", text) for text in texts)):
        return ()
    # An answer with no digits should not pay for loading the tracer.
    from tallystick.receipts.tracer import Tracer

    return tuple(traced.number for traced in Tracer(state).trace(answer))


def repair_feedback(numbers: Sequence[Number], calls: Sequence[FinishedCall] = ()) -> str | None:
    """What to tell the model, or None when every number is traced."""
    untraced: dict[str, list[str]] = {}
    for where, text in dict.fromkeys((n.where, n.text) for n in numbers if n.status == "untraced"):
        untraced.setdefault(where, []).append(text)
    if not untraced:
        return None
    lines = ["These numbers are not in my request or in any tool result:"]
    for where, texts in untraced.items():
        more = f" and {len(texts) - _MOST_NAMED} more" * (len(texts) > _MOST_NAMED)
        place = "your answer" if where == "answer" else where
        lines.append(f"- in {place}: {'; '.join(texts[:_MOST_NAMED])}{more}")
    lines.append(
        "If a tool result has the right value, copy it exactly. If not, call a tool to work it "
        "out from the original figures. If you can't, leave the number out."
    )
    if any(done.outcome.attachments for done in calls):
        lines.append("Keep any number that you read in an attached image or PDF.")
    if files := [where for where in untraced if where != "answer"]:
        lines.append(f"Write {' and '.join(files)} again with the right values.")
    lines.append("Then give your whole answer again.")
    return "\n".join(lines)
