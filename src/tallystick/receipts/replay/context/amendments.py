"""A quoted line that is unchanged, while new text elsewhere in its file may amend it."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from tallystick.core.evidence import SheetRow
from tallystick.core.files import FileRead
from tallystick.core.wording import quoted
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.context.new_text import NewText
from tallystick.receipts.replay.findings import SAME, ChangedCell, Finding, doubted
from tallystick.receipts.tracer import Tracer


class Amendments:
    """`left_by_run` returns a file as the run left it, since its own edits are not amendments."""

    def __init__(self, tracer: Tracer, left_by_run: Callable[[str], Index | None]) -> None:
        self._goal = terms(tracer.goal)
        self._left_by_run = left_by_run
        self._pages: defaultdict[object, list[Grid]] = defaultdict(list)
        for each in tracer.origins:
            if each.facts(FileRead) and not each.warning:
                self._pages[each.evidence.files].append(each.grid)
        self._known = cache(self._known_text)
        self._new_sheets = cache(self._sheets_added)
        self._new_text = cache(NewText)
        self._lost_text = cache(self._removed)

    def check(self, changed: ChangedCell) -> Finding:
        claim, origin, cell, now, cause = changed
        if origin.kind != "file":
            return SAME
        whole = self._known(origin)
        if whole and (sheets := self._new_sheets(origin.evidence.files, now)):
            return doubted(cause, f"it has the new sheet {quoted(min(sheets))}")
        new = self._new_text(whole or origin.index.text, now, only_amending=not whole)
        if line := new.about(cell, claim.around | self._goal) or new.amending(cell):
            return doubted(cause, f"it now also says {quoted(line)}")
        # As in `profile: summer`, above a section for each profile.
        name = " ".join(cell.row.name[:1]) if cell.row.is_table else cell.grid.section(cell.row)
        if line := self._lost_text(origin, now).naming(cell, terms(name)):
            return doubted(cause, f"it no longer says {quoted(line)}")
        return SAME

    def _known_text(self, origin: Origin) -> str:
        """The whole file as the run knew it, with its edits. Empty if the run saw only a part."""
        left = self._left_by_run(origin.detail)
        pages = (each.index for each in self._pages[origin.evidence.files])
        return "\n".join(each.text for each in (*pages, left) if each)

    def _sheets_added(self, version: object, now: Grid) -> set[str]:
        return _sheets(now).difference(*map(_sheets, self._pages[version]))

    def _removed(self, origin: Origin, now: Grid) -> NewText:
        is_own_edit = self._left_by_run(origin.detail) is not None
        return NewText((origin.grid if is_own_edit else now).index.text, origin.grid)


def _sheets(grid: Grid) -> set[str]:
    return {place.sheet for _, place in grid.places if isinstance(place, SheetRow)}
