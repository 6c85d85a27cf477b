"""Finding the ids of the rows behind one cell, and proving that they give that cell."""

import copy
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import duckdb

from tallystick.tables.engine import Engine
from tallystick.tables.execute import RESULT, execute
from tallystick.tables.limits import MAX_RESULT_ROWS
from tallystick.tables.provenance.annotate import Annotator
from tallystick.tables.provenance.needed_columns import NeededColumns
from tallystick.tables.provenance.row_ids import References, RowsUnknown
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import inline_ctes
from tallystick.tables.sql.tree import Node
from tallystick.tables.text import short_text
from tallystick.tables.view import View

# Floats that are added in another order differ in their last digits.
_FLOAT_TOLERANCE = 1e-12


@dataclass(frozen=True, slots=True)
class Found:
    """`ids` names a table with the column `id`.

    `equal_rows` counts the result's rows that have the same values as the cell's row.
    """

    ids: str
    needed: NeededColumns
    annotator: Annotator
    equal_rows: int


class BoundQuery:
    """A query whose tables are loaded."""

    def __init__(self, engine: Engine, query: Node, views: dict[str, View]) -> None:
        if not inline_ctes(query):
            raise RowsUnknown("the query has too many CTEs to follow")
        self._engine = engine
        self._query = query
        self._tables = list(views)
        self.references = References(engine, query, views)
        self.columns = [name for name, _ in engine.columns(tree.render(engine, query))]

    def find(self, row: Sequence[str], column: int) -> Found:
        """The narrowest set of rows that gives the cell when the query is run on it alone."""
        own: NeededColumns = frozenset({column, self.columns[column].casefold()})
        reason = "the query gives another value when it is run on the rows that seem to be used"
        for needed, is_narrow in ((own, True), (own, False), (None, False)):
            try:
                annotator = self._run(needed, is_narrow=is_narrow)
                positions = self._positions(row)
                chosen = f"SELECT *, row_number() OVER () - 1 AS position FROM {RESULT}"
                ids = self._keep_ids(f"FROM ({chosen}) WHERE position IN {positions}")
                if self._reproduces(ids, annotator.followed, row[column], column):
                    return Found(ids, needed, annotator, len(positions))
            except duckdb.Error:
                reason = "the query has a form that can't be followed"
        raise RowsUnknown(reason)

    def ids_without_conditions(self, found: Found, dropped: int) -> str | None:
        """The name of a table of the cell's group's ids, without the first `dropped` conditions."""
        with suppress(duckdb.Error):
            self._run(found.needed, is_narrow=False, dropped=dropped)
            column = f"c{len(self.columns) + 1}"
            return self._keep_ids(
                f"FROM {RESULT} WHERE list_has_all({column}, (SELECT list(id) FROM {found.ids})) "
                f"ORDER BY len({column}) LIMIT 1"
            )
        return None

    def _run(self, needed: NeededColumns, *, is_narrow: bool, dropped: int = 0) -> Annotator:
        query = copy.deepcopy(self._query)
        if dropped:
            _keep_every_row(query)
        annotator = Annotator(self._engine, self.references, is_narrow=is_narrow, dropped=dropped)
        annotator.annotate(query, needed)
        execute(self._engine, query, self._tables)
        return annotator

    def _positions(self, row: Sequence[str]) -> list[int]:
        cells = ", ".join(f"c{at}" for at in range(1, len(self.columns) + 1))
        rows = self._engine.rows(f"SELECT {cells} FROM {RESULT} LIMIT {MAX_RESULT_ROWS}")
        # The last row that a model was shown may be cut short.
        found = [at for at, each in enumerate(rows) if all(map(_is_same, each, row))]
        if not found:
            raise RowsUnknown("the query no longer gives that row")
        return found

    def _keep_ids(self, rows: str) -> str:
        name = self._engine.new_name("found")
        self._engine.rows(
            f"CREATE TEMP TABLE {name} AS SELECT DISTINCT id FROM "
            f"(SELECT unnest(c{len(self.columns) + 1}) AS id FROM ({rows}))"
        )
        return name

    def _reproduces(self, ids: str, followed: set[int], cell: str, column: int) -> bool:
        """Whether the query gives the cell's value when it is run on only these rows."""
        if not self._engine.row(f"SELECT count(*) FROM {ids}")[0]:
            # With no rows there is no group to compare, so the cell must be 0 or empty.
            return not followed or not cell.strip("0.")
        query = copy.deepcopy(self._query)
        _keep_every_row(query)
        for node in list(tree.walk(query)):
            if self.references.number_of(node) in followed:
                self.references.keep_only(node, ids)
        execute(self._engine, query, self._tables)
        values = self._engine.rows(f"SELECT DISTINCT c{column + 1} FROM {RESULT}")
        return any(_is_same(value, cell) for (value,) in values)


def _keep_every_row(query: Node) -> None:
    """Takes out LIMIT, QUALIFY and HAVING, whose choice of rows depends on the other rows."""
    query["modifiers"] = [m for m in query["modifiers"] if "LIMIT" not in m["type"]]
    if query["type"] == "SELECT_NODE":
        query["qualify"] = None
        if query["group_sets"] or query["aggregate_handling"] == "FORCE_AGGREGATES":
            query["having"] = None


def _is_same(value: object, text: str) -> bool:
    """Whether a value is the one shown as `text`. With other rows, 2.50 may come back as 2.500."""
    own = short_text(value)
    if own.strip() == text.strip():
        return True
    if isinstance(value, float):
        with suppress(ValueError):
            return math.isclose(value, float(text), rel_tol=_FLOAT_TOLERANCE)
    return "." in own and "." in text and own.rstrip("0") == text.rstrip("0")
