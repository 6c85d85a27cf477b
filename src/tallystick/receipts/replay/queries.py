"""Running a query again, and finding each of its cells in today's result."""

import re
import threading
from collections.abc import Set
from dataclasses import dataclass, field

from tallystick.core.errors import ToolError
from tallystick.core.evidence import FileVersion, ResultRows
from tallystick.core.facts import Queried
from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.match.conversions import conversions
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.places import cell_at, place_at
from tallystick.tables.results import QueryResult
from tallystick.tables.text import line_text
from tallystick.tables.wording import listed
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.versions import version_of

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?|NULL")


@dataclass
class Requeried:
    """`changed` are the files that differ. A description has no `result`, nor has a failure."""

    origin: Origin
    changed: list[str]
    result: QueryResult | None = None
    error: str = ""
    _rows: list[list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self._rows = [list(map(line_text, row)) for row in self.result.rows] if self.result else []

    @property
    def cause(self) -> str:
        if self.error:
            return f"the query now fails ({self.error})"
        return (
            f"{listed(self.changed)} changed" if self.changed else "the query gives another value"
        )

    def bears_out(self, quantity: Quantity) -> bool:
        if self.result is None:
            return not (self.changed or self.error)
        form, then, now = self._cells(quantity)
        return now is not None and (now == then or any(Index(now, is_plain=True).find(form)))

    def value_of(self, quantity: Quantity) -> str | None:
        return self._cells(quantity)[2] if self.result else None

    def _cells(self, quantity: Quantity) -> tuple[Quantity, str, str | None]:
        """The form in which the quantity was found, its cell then, and that cell now."""
        text = self.origin.index.text
        scaled = map(quantity.counted_in, self.origin.index.scales)
        for form in filter(None, (quantity, *scaled, *(c.quantity for c in conversions(quantity)))):
            for match in self.origin.find(form):
                place, start = place_at(self.origin, match.start)
                if not isinstance(place, ResultRows):
                    count = text[start:].partition("\n")[0]
                    return form, count, self._count_now(count)
                row, column = cell_at(text, start, match.start)
                then = self._rows_then()
                return form, then[row][column], self._cell_now(then, row, column)
        # It was spelled out, or restated in some other way, so only the same rows bear it out.
        return quantity, "", "" if self._rows_then() == self._rows else None

    def _rows_then(self) -> list[list[str]]:
        spans = self.origin.evidence.spans if self.origin.evidence else ()
        length = sum(s.end - s.start for s in spans if isinstance(s.place, ResultRows))
        return [line.split("\t") for line in self.origin.index.text[:length].splitlines()]

    def _cell_now(self, then: list[list[str]], row: int, column: int) -> str | None:
        """A row is known by its labels, as a change in the figures may have moved it."""
        if then[row] in self._rows:
            return then[row][column]
        labels = [at for at, cell in enumerate(then[row]) if not _NUMBER.fullmatch(cell)]
        # Without any text, the first column is the key, as a year or an id is.
        keys = labels or ([0] if column > 0 and len(then) > 1 else [])
        same = [
            each
            for each in self._rows
            if len(each) == len(then[row]) and all(each[at] == then[row][at] for at in keys)
        ]
        return same[0][column] if len(same) == 1 else None

    def _count_now(self, count: str) -> str | None:
        fact = _fact(self.origin)
        if fact is None or self.result is None or len(fact.tables) != len(self.result.tables):
            return None
        pairs: list[tuple[int | None, int | None]] = [(fact.rows, self.result.row_count)]
        for then, now in zip(fact.tables, self.result.tables, strict=True):
            pairs += [(then.rows_used, now.rows_used), (then.rows_read, now.rows_read)]
        counts = [now for then, now in pairs if str(then) == count]
        return str(next((now for now in counts if str(now) != count), count))


def requery(
    origin: Origin, workspace: Workspace, stop: threading.Event, own: Set[str]
) -> Requeried:
    """`own` are the files that the run itself made, which are no change."""
    from tallystick.tables.query import run_query

    before = origin.evidence.files if origin.evidence else ()
    changed = {each.path for each in before if not _is_current(workspace, each)} - own
    if _fact(origin) is None:
        return Requeried(origin, sorted(changed))
    try:
        result = run_query(origin.detail, workspace, stop=stop)
    except ToolError as error:
        return Requeried(origin, sorted(changed), error=str(error))
    # A glob may have gained a file.
    changed |= {each.path for each in result.files} - {each.path for each in before}
    return Requeried(origin, sorted(changed), result)


def _fact(origin: Origin) -> Queried | None:
    facts = origin.done.outcome.facts if origin.done else ()
    return next((fact for fact in facts if isinstance(fact, Queried)), None)


def _is_current(workspace: Workspace, file: FileVersion) -> bool:
    try:
        with workspace.open(workspace.resolve(file.path)) as opened:
            return version_of(opened) == file.version
    except (PathRefused, OSError):
        return False
