"""Which of a run's changes are still applied, and which an undo has taken back."""

from collections.abc import Iterable

from tallystick.core.events import RunUndone
from tallystick.core.files import Change, FileState
from tallystick.core.messages import Outcome


def applied_and_undone(
    timeline: Iterable[Outcome | RunUndone],
) -> tuple[list[Change], list[Change]]:
    """The applied and the undone changes. Reversing the first is an undo, and the second a redo.

    Several undos in a row, as after a conflict, count as one.
    """
    applied: dict[str, Change] = {}
    undone: dict[str, Change] = {}
    worked_since_undo = False
    for item in timeline:
        if isinstance(item, RunUndone) and not item.redo:
            if worked_since_undo:
                undone.clear()
            worked_since_undo = False
            for change in item.changes:
                applied.pop(change.path, None)
                undone[change.path] = change
            continue
        for change in item.changes:
            worked_since_undo |= isinstance(item, Outcome)
            undone.pop(change.path, None)
            applied[change.path] = _merged(applied.get(change.path), change)
    return [each for each in applied.values() if each.before != each.after], [*undone.values()]


def _merged(first: Change | None, then: Change) -> Change:
    if first is None or first.before in (first.after, then.before):
        return then
    # Going back to the first state would also erase an edit made between the two calls.
    disputed = first.disputed or then.disputed or not _may_be_same(first.after, then.before)
    return Change(then.path, first.before, then.after, disputed)


def _may_be_same(a: FileState | None, b: FileState | None) -> bool:
    """A state with a digest and one with only a stamp can be compared by mode and size alone."""
    if a and b and bool(a.digest) != bool(b.digest):
        return (a.kind, a.mode, a.size) == (b.kind, b.mode, b.size)
    return a == b
