"""A quoted line that is as it was, while new text elsewhere in its file may amend it."""

from collections.abc import Callable
from functools import cache

from tallystick.core.wording import quoted
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.context.new_text import NewText
from tallystick.receipts.replay.findings import SAME, ChangedCell, Finding, doubted


class Amendments:
    """`left_by_run` gives a file as the run's own edits left it, since those amend nothing."""

    def __init__(self, goal: str, left_by_run: Callable[[str], Index | None]) -> None:
        self._goal = terms(goal)
        self._left_by_run = left_by_run
        self._new_text = cache(self._added)
        self._lost_text = cache(self._removed)

    def check(self, changed: ChangedCell) -> Finding:
        claim, origin, cell, now, cause = changed
        if origin.kind != "file":
            return SAME
        new, said = self._new_text(origin, now), claim.around | self._goal
        if line := new.about(cell, said) or new.amending(cell):
            return doubted(cause, f"it now also says {quoted(line)}")
        # As in `profile: summer`, above a section for each profile.
        if line := self._lost_text(origin, now).naming(cell, terms(cell.grid.section(cell.row))):
            return doubted(cause, f"it no longer says {quoted(line)}")
        return SAME

    def _added(self, origin: Origin, now: Grid) -> NewText:
        left = self._left_by_run(origin.detail)
        known = f"{origin.index.text}\n{left.text if left else ''}"
        return NewText(known, now, only_amending=origin.evidence.is_partial)

    def _removed(self, origin: Origin, now: Grid) -> NewText:
        is_own_edit = self._left_by_run(origin.detail) is not None
        return NewText((origin.grid if is_own_edit else now).index.text, origin.grid)
