"""Cells that didn't parse and formulas with no stored value, which both count as empty."""

from collections.abc import Iterator

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.checks.fragments import EXAMPLES
from tallystick.tables.columns.patterns import NATIVE, UNCALCULATED
from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier, literals
from tallystick.tables.sql.scopes import Detail, Origin
from tallystick.tables.view import View, ViewColumn

_DASHES = "-–— "
"""A dash alone is how a report says that there is no value."""
_KINDS = {"integer": "number", "decimal": "number", "float": "number", "timestamp": "date"}


def unread_cells(analysis: Analysis) -> Iterator[str]:
    for view in analysis.views:
        for column in analysis.used_columns(view):
            if column.unread:
                cells = _used_cells_sql(analysis, view, column)
                if cells and (labels := _labels_for_empty(analysis, column)):
                    cells = f"FROM ({cells}) WHERE lower(trim(_cell.x)) NOT IN ({literals(labels)})"
                yield from unread_in(analysis.engine, view, column, cells)


def unread_in(engine: Engine, view: View, column: ViewColumn, cells: str = "") -> Iterator[str]:
    """Warns of unparsed cells. `cells` is a query for those to report: by default, the column."""
    cells = cells or f"SELECT {_cell(column)} AS _cell FROM {identifier(view.with_details)}"
    found = engine.rows(
        f"SELECT _cell.t, _cell.x = '{UNCALCULATED}', count(*), min(_cell, {EXAMPLES}) "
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
            located = [f"{text} in {place}" for text, place in zip(texts, places, strict=True)]
            shown = listed(located, count)
            kind = _KINDS.get(part.type, part.type)
            yield f"{start}{counted(count, 'cell')} with no {kind}, read as empty: {shown}"


def _labels_for_empty(analysis: Analysis, column: ViewColumn) -> list[str]:
    """Labels that the query gives to NULLs, as in `WHEN posted IS NULL THEN 'pending'`.

    Such a label shows that the query's writer knows of the `Pending` cells.
    """
    labels = []
    for node in analysis.nodes():
        match node:
            case {"when_expr": {"type": "OPERATOR_IS_NULL", "children": [{"column_names": names}]}}:
                if names[-1].casefold() == column.name.casefold():
                    labels.append(tree.constant(node["then_expr"], "STRING"))
            case {"type": "OPERATOR_COALESCE", "children": [value, label]}:
                names = value.get("child", value).get("column_names", [""])  # It may be cast.
                if names[-1].casefold() == column.name.casefold():
                    labels.append(tree.constant(label, "STRING"))
    return [each.lower() for each in labels if each]


def _used_cells_sql(analysis: Analysis, view: View, column: ViewColumn) -> str:
    """SQL for the column's cells in rows that pass the filters on other columns. "" if unknown."""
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
