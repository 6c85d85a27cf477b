"""The chain from a traced number down to its sources."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tallystick.core.evidence import ResultRows, RowCount
from tallystick.core.shortening import clip
from tallystick.receipts.explain.results import Link
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.true_constants import is_constant
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.edited_reports import text_now
from tallystick.receipts.replay.current_cell import relocator_of
from tallystick.receipts.replay.current_value import places_of
from tallystick.receipts.replay.sources.requery import requery
from tallystick.receipts.replay.sources.source_files import changed_inputs, is_current
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import Workspace

if TYPE_CHECKING:
    from tallystick.tables.provenance.finder import RowFinder

_MAX_DEPTH = 30
_MAX_LINKS = 500
_LINE_CHARS = 400
_CODE_CHARS = 20_000


class Chains:
    """Builds chains. `changed` collects the changed files behind all the chains built so far."""

    def __init__(
        self, tracer: Tracer, workspace: Workspace, home: Path, finder: "RowFinder | None"
    ) -> None:
        self._tracer = tracer
        self._workspace = workspace
        self._home = home
        self.finder = finder
        self._changed: dict[Origin, set[str]] = {}
        self._today: dict[Origin, CellRelocator | str | None] = {}
        self._cells: dict[tuple[Origin, int], Link] = {}
        self._links_left = _MAX_LINKS

    @property
    def changed(self) -> list[str]:
        return sorted({path for paths in self._changed.values() for path in paths})

    def of_number(self, traced: Traced) -> Link:
        self._links_left = _MAX_LINKS
        return self._number(traced, 0)

    def of_place(self, text: str, origin: Origin, numeral: Numeral) -> Link:
        self._links_left = _MAX_LINKS
        return self._source(text, origin, numeral, 0)

    def of_script(self, text: str, origin: Origin) -> Link:
        self._changed_inputs(origin)
        opened = origin.evidence.files
        files = [each.path for each in opened if each.path != origin.detail]
        if origin.is_command:
            notes = ["A command may also have read files that are not on record."]
            return Link(text, "script", origin.detail, files=files, notes=notes)
        code = self._code(origin)
        notes = ["The script as it was then is not on record."] * (code is None)
        notes += ["The files that it opened are not on record."] * (not opened)
        code = clip(code or "", _CODE_CHARS)
        return Link(text, "script", origin.detail, code=code, files=files, notes=notes)

    def _number(self, traced: Traced, depth: int) -> Link:
        text = traced.quantity.text
        if traced.formula:
            operands = [self._number(each, depth + 1) for each in traced.formula.operands]
            return Link(text, "derived", str(traced.formula), operands=operands)
        if traced.match is None:
            return Link(text, "constant" if traced.is_excused else "untraced")
        link = self._source(text, traced.match.origin, traced.match.numeral, depth)
        others = [twin for twin in traced.twins if twin.origin is traced.match.origin]
        return _noting_other_places(link, traced.match.origin, [twin.numeral for twin in others])

    def _source(self, text: str, origin: Origin, numeral: Numeral, depth: int) -> Link:
        self._links_left -= 1
        if origin.kind == "goal":
            return Link(text, "goal")
        self._changed_inputs(origin)
        line = clip(origin.grid.lines[origin.grid.line_of(numeral.start)], _LINE_CHARS)
        link = Link(text, origin.kind, origin.detail)
        if origin.kind == "script":
            link = self.of_script(text, origin)
        elif origin.kind == "query":
            if (origin, numeral.start) not in self._cells:
                self._cells[origin, numeral.start] = self._cell(origin, numeral)
            link = self._cells[origin, numeral.start]
        link = replace(link, text=text, locator=origin.locator(numeral.start), line=line)
        if origin.operands and (depth >= _MAX_DEPTH or self._links_left < 0):
            return replace(link, notes=[*link.notes, "The chain is too long to show from here."])
        return replace(link, operands=list(self._operands(origin, depth + 1)))

    def _operands(self, origin: Origin, depth: int) -> Iterator[Link]:
        basis = self._tracer.operands.of(origin)
        tied = {(source, literal.text) for source, literal in basis.operands}
        for literal, source in self._tracer.operands.sources(origin):
            if source and (source, literal.text) in tied:
                first, *others = places_of(literal, source)
                link = self._source(literal.text, source, first, depth)
                yield _noting_other_places(link, source, others)
            elif origin.calculated:
                yield Link(literal.text, "constant" if is_constant(literal.text) else "untraced")

    def _cell(self, origin: Origin, numeral: Numeral) -> Link:
        link = Link("", "query", origin.detail)
        place = origin.grid.place_at(numeral.start)[0]
        if isinstance(place, RowCount):
            return replace(link, untold="it is a count of the query's rows, and no cell")
        if not isinstance(place, ResultRows) or self.finder is None:
            return replace(link, untold="it comes from a table's description, and from no query")
        grid, offset = origin.grid, numeral.start
        today = self._cells_today(origin)
        if isinstance(today, str):
            return replace(link, untold=today)
        if today:
            old = grid.cell_of(numeral)
            new = today.cell(old) if old else None
            if new is None or new.numeral is None:
                return replace(link, untold="its row is gone, or can't be told from another")
            grid, offset = new.grid, new.numeral.start
            link = replace(link, now=new.text)
        found = self.finder.rows_behind(origin.detail, *_row_and_column(grid, offset))
        return replace(
            link, rows=found.rows, left_out=found.left_out, notes=found.notes, untold=found.untold
        )

    def _cells_today(self, origin: Origin) -> CellRelocator | str | None:
        """Finds cells in today's result. None if no file changed; a string says why it can't."""
        if origin not in self._today and self._changed_inputs(origin):
            now, _ = requery(origin, self._workspace)
            self._today[origin] = relocator_of(origin, now.grid) if now.grid else now.cause
        return self._today.get(origin)

    def _changed_inputs(self, origin: Origin) -> set[str]:
        if origin not in self._changed:
            self._changed[origin] = changed_inputs(origin.evidence, self._workspace)
        return self._changed.get(origin, set())

    def _code(self, origin: Origin) -> str | None:
        """The script as it was run: today's file if that is unchanged, or else a stored copy."""
        path = origin.detail
        if any(
            is_current(each, self._workspace) for each in origin.evidence.files if each.path == path
        ):
            return text_now(path, self._workspace)
        for done in reversed(self._tracer.calls[: origin.position]):
            for change in done.outcome.changes:
                if change.path == path:
                    return stored_text(self._home, Path(self._workspace.root), path, change.after)
        return None


def _row_and_column(grid: Grid, offset: int) -> tuple[list[str], int]:
    start, end = grid.line_span(grid.line_of(offset))
    return grid.index.text[start:end].split("\t"), grid.position(offset)[1]


def _noting_other_places(link: Link, origin: Origin, others: list[Numeral]) -> Link:
    places = list(filter(None, dict.fromkeys(origin.locator(each.start) for each in others)))
    if not places or origin.kind == "goal":
        return link
    note = f"The same figure is also at {'; '.join(places[:5])}, and that may be the one meant."
    return replace(link, notes=[*link.notes, note])
