"""Putting back the right numbers that a repaired answer left out."""

from tallystick.core.messages import Results, UserTurn
from tallystick.core.state import RunState
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.tracer import Tracer


def with_dropped(state: RunState, draft: str, answer: str) -> str:
    """The answer plus each dropped number: in its sentence, or alone if that had a fault."""
    if _was_reworked(state):
        return answer
    tracer = Tracer(state)
    before, after = (tracer.trace_text("answer", text) for text in (draft, answer))
    kept = {each.value for each in after} | {each.shown for each in after}
    faulty = {each.claim.sentence for each in before if not each.number.source}
    pieces = [
        _own_words(each)
        if each.claim.sentence in faulty or each.claim.is_cell
        else each.claim.sentence.text.strip()
        for each in before
        if _is_a_finding(each) and kept.isdisjoint((each.value, each.shown))
    ]
    return "\n\n".join(filter(None, [answer, "\n".join(dict.fromkeys(pieces))]))


def _was_reworked(state: RunState) -> bool:
    """Whether the repair ran a new query or script, which may correct the draft's figures."""
    for turn in reversed(state.transcript):
        if isinstance(turn, UserTurn):
            break
        finished = turn.finished if isinstance(turn, Results) else ()
        kinds = {each.kind for done in finished for each in done.outcome.evidence or ()}
        if kinds - {"calculation"}:
            return True
    return False


def _is_a_finding(traced: Traced) -> bool:
    source = traced.number.source
    return bool(source and source.kind != "goal" and not traced.number.caveats)


def _own_words(traced: Traced) -> str:
    claim, text = traced.claim, traced.quantity.text
    if claim.is_cell:
        return (
            f"- {', '.join(filter(None, (claim.sentence.label, traced.quantity.heading)))}: {text}"
        )
    return f"- {claim.left}{text}{claim.right}".replace("-  ", "- ").rstrip(" .:(")
