"""Recording what a query leaves unused: values, columns, sheets and cells."""

from tallystick.core.wording import quoted
from tallystick.tables.checks.text_filters import TextTest, text_tests
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Detail
from tallystick.tables.unseen import TextFilter, Unseen
from tallystick.tables.view import View, ViewColumn

_MOST_LEFT_OUT = 200
_MOST_ROWS = 50_000
"""To hash a longer table would slow each query, which otherwise reads only a few columns."""


def unseen_data(analysis: Analysis) -> Unseen:
    tests = (test for scope in analysis.scopes for test in text_tests(analysis, scope))
    unused = {view: _unused_columns(analysis, view) for view in analysis.views}
    parts = [f"column {quoted(e.name.casefold())}" for columns in unused.values() for e in columns]
    parts += (part for view in analysis.views for e in view.tables for part in e.other_parts)
    return Unseen(
        tuple(_filter_of(analysis, test) for test in tests),
        tuple(dict.fromkeys(parts)),
        tuple(_hash_of(analysis, view, columns) for view, columns in unused.items() if columns),
    )


def _filter_of(analysis: Analysis, test: TextTest) -> TextFilter:
    rows = analysis.ask(
        f"SELECT coalesce(v, '') FROM (SELECT DISTINCT v FROM ({test.rows_sql})) "
        f"WHERE NOT {test.passes_sql} ORDER BY 1 LIMIT {_MOST_LEFT_OUT + 1}"
    )
    values = tuple(str(value) for (value,) in rows or ())
    texts = filter(None, (tree.constant(each, "STRING") for each in tree.within(test.condition)))
    is_complete = rows is not None and len(values) <= _MOST_LEFT_OUT
    return TextFilter(test.origin.name, tuple(texts), values, is_complete)


def _unused_columns(analysis: Analysis, view: View) -> list[ViewColumn]:
    used = {each.index for each in analysis.used_columns(view)}
    return [column for _, column in sorted(view.columns.items()) if column.index not in used]


def _hash_of(analysis: Analysis, view: View, columns: list[ViewColumn]) -> int | None:
    """A hash of the columns' words (a status, a note) and empty cells, in any row order."""
    readings = analysis.readings(view)
    if readings is None or view.rows > _MOST_ROWS:
        return None
    cells = ", ".join(map(_words_sql, columns))
    selects = (
        scope.rows_sql({"_hash": Detail(path, f"hash({cells})")}) for scope, path in readings
    )
    found = analysis.ask(f"SELECT coalesce(sum(_hash), 0) FROM ({' UNION ALL '.join(selects)})")
    return found[0][0] if found else None


def _words_sql(column: ViewColumn) -> str:
    cell = identifier(column.name)
    words = rf"lower(regexp_replace({cell}::VARCHAR, '\PL+', '', 'g'))"
    return words if column.type in ("text", "boolean") else f"{cell} IS NULL"
