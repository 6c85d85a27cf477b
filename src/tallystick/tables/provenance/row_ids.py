"""The places where a query reads a table, and a number for each row that is read there."""

from collections.abc import Iterable, Mapping

from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.tree import Node
from tallystick.tables.view import View

# A row's id holds the reference, the file within a glob, and the row within the file.
_REFERENCE_SHIFT = 54
_TABLE_SHIFT = 38
_MAX_REFERENCES = 2**9

ROW_KEY = f"((_table::BIGINT << {_TABLE_SHIFT}) | _row::BIGINT)"
"""SQL on a view's details that tells its rows apart."""

_MARK = "reference_number"


class RowsUnknown(Exception):
    """The rows behind a cell can't be determined. The message says why."""


class References:
    """Numbers each place where a query reads a table. The number is stored in the node itself."""

    def __init__(self, engine: Engine, query: Node, views: Mapping[str, View]) -> None:
        self._engine = engine
        self.views: list[View] = []
        for node in tree.walk(query):
            if node.get("type") == "BASE_TABLE" and node["table_name"] in views:
                node[_MARK] = len(self.views)
                self.views.append(views[node["table_name"]])
        if len(self.views) > _MAX_REFERENCES:
            raise RowsUnknown(f"the query reads tables in over {_MAX_REFERENCES} places")

    def number_of(self, node: Node) -> int | None:
        return node.get(_MARK)

    def add_ids(self, node: Node, name: str) -> None:
        """Adds a last column to the table, which holds the row's id as a list of one item."""
        self._replace(node, f", [{self._id(node)}] AS {name}", "")

    def keep_only(self, node: Node, ids: str) -> None:
        """Filters the table to the rows in `ids`, which names a table with the column `id`."""
        self._replace(node, "", f"WHERE {self._id(node)} IN (SELECT id FROM {ids})")

    def keys_sql(self, ids: str, view: View, numbers: Iterable[int]) -> str:
        """A query for the `ROW_KEY` of each of a view's rows among the ids."""
        own = ", ".join(str(number) for number in numbers if self.views[number] is view)
        return (
            f"SELECT id & {2**_REFERENCE_SHIFT - 1} FROM {ids} "
            f"WHERE id >> {_REFERENCE_SHIFT} IN ({own})"
        )

    def _id(self, node: Node) -> str:
        return f"({node[_MARK] << _REFERENCE_SHIFT}::BIGINT | {ROW_KEY})"

    def _replace(self, node: Node, more_columns: str, condition: str) -> None:
        view = self.views[node[_MARK]]
        places = ", _file, _row" if node["table_name"] == view.with_places else ""
        query = tree.parse(
            self._engine,
            f"SELECT {view.own_columns}{places}{more_columns} "
            f"FROM {identifier(view.with_details)} {condition}",
        )
        node["alias"] = node["alias"] or node["table_name"]
        renamed = node.get("column_name_alias") or []
        tree.become(node, tree.subquery_ref(query) | {"column_name_alias": renamed})
