"""Cells that didn't parse and formulas with no stored value, which both count as empty."""

from collections.abc import Iterator

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.columns.patterns import NATIVE, UNCALCULATED
from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Detail, Origin
from tallystick.tables.view import View, ViewColumn

_SHOWN = 3
_DASHES = "-–— "
"""A dash alone is how a report says that there is no value."""
_KINDS = {"integer": "number", "decimal": "number", "float": "number", "timestamp": "date"}


def unread_cells(analysis: Analysis) -> Iterator[str]:
    for view in analysis.views:
        for column in analysis.used_columns(view):
            if column.unread:
                found = unread_in(analysis.engine, view, column, _used(analysis, view, column))
                if _only_sorts_out_the_empty(analysis, column):
                    analysis.notes += found
                else:
                    yield from found


def unread_in(engine: Engine, view: View, column: ViewColumn, cells: str = "") -> Iterator[str]:
    """`cells` is a query for those that matter, and otherwise all do."""
    cells = cells or f"SELECT {_cell(column)} AS _cell FROM {identifier(view.with_details)}"
    found = engine.rows(
        f"SELECT _cell.t, _cell.x = '{UNCALCULATED}', count(*), min(_cell, {_SHOWN}) "
        f"FROM (SELECT DISTINCT _cell FROM ({cells}) WHERE trim(_cell.x, '{_DASHES}') <> '') "
        "GROUP BY ALL ORDER BY ALL"
    )
    for at, is_formula, count, examples in found:
        table, part = view.tables[at], column.parts[at]
        places = [table.place(cell["r"], part) for cell in examples]
        start = f'{table.name}: column "{column.name}" has '
        if is_formula:
            yield (
                f"{start}{counted(count, 'formula')} with no stored value, read as empty: "
                f"{listed(places, count)}. Open the workbook in a spreadsheet, and save it again"
            )
        else:
            texts = [quoted(cell["x"].strip().lstrip(NATIVE)) for cell in examples]
            shown = listed(
                [f"{text} in {place}" for text, place in zip(texts, places, strict=True)], count
            )
            kind = _KINDS.get(part.type, part.type)
            yield f"{start}{counted(count, 'cell')} with no {kind}, read as empty: {shown}"


def _only_sorts_out_the_empty(analysis: Analysis, column: ViewColumn) -> bool:
    """As `CASE WHEN posted IS NULL THEN 'pending'` does, which gives those rows their own label."""
    name = column.name.casefold()
    cases = (e for e in analysis.nodes() if tree.constant(e.get("then_expr", {}), "STRING"))
    labelled = [e["when_expr"] for e in cases if e["when_expr"]["type"] == "OPERATOR_IS_NULL"]
    tested = [ref for each in labelled for ref in each["children"] if _is_named(ref, name)]
    uses = sum(_is_named(node, name) for node in analysis.nodes())
    return 0 < len(tested) == uses and not analysis.shows(name)


def _is_named(node: tree.Node, name: str) -> bool:
    return bool(node.get("column_names", [""])[-1].casefold() == name)


def _used(analysis: Analysis, view: View, column: ViewColumn) -> str:
    """The cells in the rows that the query takes, or would take if it knew this column's value."""
    queries = []
    for scope, path in analysis.readings(view) or ():
        origin = Origin(path, column.name.casefold())
        inner = [relation.inner for relation in path if relation.inner]
        filters = [each.node[key] for each in inner for key in ("where_clause", "from_table")]
        names = {
            ref["column_names"][-1].casefold()
            for node in (*filters, scope.node["from_table"])
            for ref in tree.column_refs(node)
        }
        if origin.name in names or any(each.node["modifiers"] for each in inner):
            return ""
        conditions = tree.conjuncts(scope.node["where_clause"])
        own = tuple(each for each in conditions if origin in scope.origins(each))
        queries.append(scope.rows_sql({"_cell": Detail(path, _cell(column))}, without=own))
    sql = " UNION ALL ".join(queries)
    return sql if sql and analysis.ask(f"DESCRIBE {sql}") else ""


def _cell(column: ViewColumn) -> str:
    return f"struct_pack(t := _table, r := _row, x := {column.unread})"
