"""Doubts from reading a file, for the columns and rows that the query uses."""

from collections.abc import Iterator

from tallystick.core.wording import listed
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Detail
from tallystick.tables.view import View, ViewColumn


def reading_doubts(analysis: Analysis) -> Iterator[str]:
    for view in analysis.views:
        for at, table in enumerate(view.tables):
            yield from (f"{table.name}: {warning}" for warning in table.warnings)
            for doubt, rows in table.doubtful_rows:
                if _uses_rows(analysis, view, at, rows):
                    yield f"{table.name}: {doubt}"
        for column in analysis.used_columns(view):
            yield from column_doubts(view, column)


def column_doubts(view: View, column: ViewColumn) -> Iterator[str]:
    for at, part in column.parts.items():
        yield from (f"{view.tables[at].name}: {doubt}" for doubt in part.doubts)
    if missing := [t.name for at, t in enumerate(view.tables) if at not in column.parts and t.rows]:
        yield f'{view.name}: column "{column.name}" is missing from {listed(missing)}'
    if column.type == "text" and len(column.types) > 1:
        yield (
            f'{view.name}: column "{column.name}" holds {listed(sorted(column.types))} values in '
            "different files, so all were read as text"
        )


def _uses_rows(analysis: Analysis, view: View, table: int, rows: tuple[int, ...]) -> bool:
    test = f"(_table = {table} AND _row IN ({', '.join(map(str, rows))}))"
    readings = analysis.readings(view)
    return readings is None or any(
        analysis.ask(f"FROM ({scope.rows_sql({'_is': Detail(path, test)})}) WHERE _is LIMIT 1")
        != []
        for scope, path in readings
    )
