"""Asking the model to repair an answer's faulty numbers while keeping the right ones."""

from collections.abc import Sequence

from tallystick.core.files import is_data
from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import Number

_MOST_NAMED = 12


def repair_feedback(numbers: Sequence[Number], calls: Sequence[FinishedCall] = ()) -> str | None:
    """What to tell the model, or None when it can do nothing about any number."""
    faulty = [each for each in numbers if each.status == "untraced" and _can_be_mended(each, calls)]
    if not faulty:
        return None
    unsourced: dict[str, list[str]] = {}
    for where, text in dict.fromkeys((n.where, n.text) for n in faulty if not n.is_contradicted):
        unsourced.setdefault(where, []).append(text)
    lines = ["These numbers are not in my request or in any tool result:"] * bool(unsourced)
    for where, texts in unsourced.items():
        more = f" and {len(texts) - _MOST_NAMED} more" * (len(texts) > _MOST_NAMED)
        lines.append(f"- in {_place(where)}: {'; '.join(texts[:_MOST_NAMED])}{more}")
    contradicted = dict.fromkeys(
        f"- {each.text} in {_place(each.where)}: {each.warnings[0]}"
        for each in faulty
        if each.is_contradicted
    )
    lines += ["These numbers disagree with the tool results:"] * bool(contradicted)
    lines += list(contradicted)[:_MOST_NAMED]
    lines.append(
        "If a tool result has the right value, copy it exactly. If not, call a tool to work it "
        "out from the original figures. Keep every other number, and any that no tool can check."
    )
    if files := [where for where in dict.fromkeys(n.where for n in faulty) if where != "answer"]:
        lines.append(f"Write {' and '.join(files)} again with the right values.")
    lines.append("Then give your whole answer again.")
    return "\n".join(lines)


def _can_be_mended(number: Number, calls: Sequence[FinishedCall]) -> bool:
    """No tool can confirm a number read from a picture, or sample data that was requested."""
    if number.is_contradicted:
        return True
    outcomes = [done.outcome for done in calls]
    if any(outcome.attachments and not outcome.evidence for outcome in outcomes):
        return False
    kinds = {each.kind for outcome in outcomes for each in outcome.evidence or ()}
    return not is_data(number.where) or not kinds.isdisjoint(
        ("file", "query", "web", "calculation")
    )


def _place(where: str) -> str:
    return "your answer" if where == "answer" else where
