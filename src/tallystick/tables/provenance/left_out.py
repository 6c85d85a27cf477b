"""The rows that nearly went into a cell, and what kept each out."""

from collections.abc import Iterator

from tallystick.core.wording import quoted
from tallystick.tables.columns.patterns import NATIVE, UNCALCULATED
from tallystick.tables.engine import Engine
from tallystick.tables.provenance.cell_rows import BoundQuery, Found
from tallystick.tables.provenance.results import LeftOut
from tallystick.tables.provenance.row_ids import ROW_KEY
from tallystick.tables.sql import tree
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.view import View, ViewColumn

_MAX_CONDITIONS = 12
_SHOWN = 5


def left_out(
    engine: Engine, query: BoundQuery, found: Found, mentioned: set[str]
) -> Iterator[LeftOut]:
    """The rows that a filter or an empty cell kept out of the cell, each under its first reason."""
    followed = sorted(found.annotator.followed)
    views = list(dict.fromkeys(query.references.views[number] for number in followed))
    conditions = found.annotator.conditions[:_MAX_CONDITIONS]
    reasons = ["the value is empty, or the aggregate's own condition does not hold"] + [
        f"the filter {tree.render_expression(engine, each)}" for each in conditions
    ]
    listed_ids = [found.ids]
    for dropped, reason in enumerate(reasons):
        if (ids := query.ids_without_conditions(found, dropped)) is None:
            continue
        for view in views:
            keys = [query.references.keys_sql(each, view, followed) for each in (ids, *listed_ids)]
            rows = f"{identifier(view.with_details)} WHERE {ROW_KEY} IN ({' EXCEPT '.join(keys)})"
            for key, column in view.columns.items():
                if column.unread and key in mentioned:
                    yield from _unread(engine, view, column, rows)
                    rows += f" AND {column.unread} IS NULL"
            yield from _listed(engine, view, rows, reason)
        listed_ids.append(ids)
    for view in views:
        totals = [(at, row) for at, table in enumerate(view.tables) for row in table.total_rows]
        if totals:
            places = [_place(view, at, row) for at, row in totals[:_SHOWN]]
            yield LeftOut(view.label, "a total row, which repeats others", len(totals), places)


def _listed(engine: Engine, view: View, rows: str, reason: str) -> Iterator[LeftOut]:
    count, first = engine.row(f"SELECT count(*), min([_table, _row], {_SHOWN}) FROM {rows}")
    if count:
        yield LeftOut(view.label, reason, count, [_place(view, at, row) for at, row in first])


def _unread(engine: Engine, view: View, column: ViewColumn, rows: str) -> Iterator[LeftOut]:
    count, first = engine.row(
        f"SELECT count(*), min(struct_pack(t := _table, r := _row, x := {column.unread}), {_SHOWN})"
        f" FROM {rows} AND {column.unread} IS NOT NULL"
    )
    if count:
        places = [f"{_place(view, c['t'], c['r'])} ({_content(c['x'])})" for c in first]
        yield LeftOut(view.label, f'the cell in "{column.name}" did not parse', count, places)


def _content(text: str) -> str:
    is_formula = text == UNCALCULATED
    return "a formula with no stored value" if is_formula else quoted(text.strip().lstrip(NATIVE))


def _place(view: View, at: int, row: int) -> str:
    table = view.tables[at]
    return f"{table.name} " * (len(view.tables) > 1) + f"{table.unit} {row}"
