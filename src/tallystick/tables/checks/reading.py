"""Doubts from reading a file, for the columns and rows that the query uses."""

from collections.abc import Iterator

from tallystick.core.wording import listed
from tallystick.tables.checks.usage import uses_rows
from tallystick.tables.sql.analysis import Analysis, aggregate_names
from tallystick.tables.view import View, ViewColumn


def reading_doubts(analysis: Analysis) -> Iterator[str]:
    for view in analysis.views:
        for at, table in enumerate(view.tables):
            yield from (f"{table.name}: {warning}" for warning in table.warnings)
            for doubt, rows in table.doubtful_rows:
                if not _picks_rows(analysis, view) and uses_rows(analysis, view, at, rows):
                    yield f"{table.name}: {doubt}"
        for column in analysis.used_columns(view):
            of_credits = tuple(filter(None, (p.credits_doubt for p in column.parts.values())))
            for doubt in column_doubts(view, column):
                if not doubt.endswith(of_credits) or _uses_credits(analysis, view, column):
                    yield doubt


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


def _picks_rows(analysis: Analysis, view: View) -> bool:
    """A row that is picked by its label, or shown with it, misleads nobody. A top row may."""
    aggregates = aggregate_names(analysis.engine)
    nodes = list(analysis.nodes())
    has_filter = any(node.get("where_clause") for node in nodes)
    has_label = any(column.type == "text" for column in analysis.used_columns(view))
    ranks_or_adds = any(
        node.get("type") == "LIMIT_MODIFIER" or node.get("function_name") in aggregates
        for node in nodes
    )
    return has_filter and has_label and not ranks_or_adds


def _uses_credits(analysis: Analysis, view: View, column: ViewColumn) -> bool:
    """A query that leaves the credits out has amounts of one sign only."""
    return any(
        not part.credit_rows or uses_rows(analysis, view, at, part.credit_rows)
        for at, part in column.parts.items()
        if part.credits_doubt
    )
