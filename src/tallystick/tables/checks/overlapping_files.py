"""The same rows in two files of a glob or a UNION ALL, as in exports whose periods overlap."""

from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.results import DATE_TYPES
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.view import View

_MAX_PAIRS = 3
_DISTINCTIVE_COLUMNS = 4


def overlapping_files(analysis: Analysis) -> Iterator[str]:
    # A query that groups by file treats each file separately.
    keys = [o.name for s in analysis.scopes for key in s.group_keys() for o in s.origins(key)]
    for view in (*analysis.views, *_union_views(analysis)):
        if len(view.tables) > 1 and "_file" not in keys and not _removes_repeats(analysis):
            yield from _overlaps(analysis, view)


def _union_views(analysis: Analysis) -> Iterator[View]:
    """A view for each UNION ALL of files with the same columns, so it is checked as a glob is."""
    unions = [node for node in analysis.nodes() if node.get("setop_all")]
    for union in unions:
        if any(union is side for other in unions for side in other["children"]):
            continue
        sides = list(tree.walk(union, lambda node: node.get("type") == "SUBQUERY"))
        scopes = [scope for scope in analysis.scopes if any(scope.node is each for each in sides)]
        views = list(dict.fromkeys(filter(None, map(_unfiltered_view, scopes))))
        if len(views) > 1 and all(each.columns.keys() == views[0].columns.keys() for each in views):
            tables = [table for each in views for table in each.tables]
            view = View("the UNION ALL", tables, analysis.engine.new_name("stacked"))
            view.create(analysis.engine)
            yield view


def _unfiltered_view(scope: Scope) -> View | None:
    """The SELECT's view. None if a filter may remove the overlap, or a constant labels its rows."""
    is_labelled = any(item["class"] == "CONSTANT" for item in scope.node["select_list"])
    is_plain = scope.keeps_rows and not (scope.node["where_clause"] or is_labelled)
    return scope.relations[0].view if is_plain and len(scope.relations) == 1 else None


def _removes_repeats(analysis: Analysis) -> bool:
    modifiers = (m for s in analysis.scopes if not s.aggregates for m in s.node["modifiers"])
    return any(each["type"] == "DISTINCT_MODIFIER" for each in modifiers)


def _overlaps(analysis: Analysis, view: View) -> Iterator[str]:
    shared = [column for column in view.columns.values() if len(column.parts) == len(view.tables)]
    if not shared:
        return
    cells = ", ".join(identifier(column.name) for column in shared)
    found = analysis.ask(
        "SELECT first.t, last.t, count(*), min(first.r), arg_min(last.r, first.r) FROM ("
        "SELECT min({t: _table, r: _row}) AS first, max({t: _table, r: _row}) AS last "
        f"FROM {identifier(view.with_details)} GROUP BY {cells} HAVING min(_table) < max(_table)"
        ") GROUP BY ALL ORDER BY 3 DESC, 1, 2"
    )
    # Short rows with no date, such as a product and a count, are often equal by chance.
    has_date = any(column.type in DATE_TYPES for column in shared)
    is_distinctive = has_date or len(shared) >= _DISTINCTIVE_COLUMNS
    pairs = [
        (view.tables[first], view.tables[last], count, rows)
        for first, last, count, *rows in found or ()
        if is_distinctive or 2 * count >= min(view.tables[first].rows, view.tables[last].rows)
    ]
    for first, last, count, rows in pairs[:_MAX_PAIRS]:
        yield (
            f"{first.name} and {last.name} have {counted(count, 'row')} in common, such as "
            f"{first.unit} {rows[0]} of the first and {last.unit} {rows[1]} of the second. "
            "If the exports overlap, these are counted twice"
        )
    if len(pairs) > _MAX_PAIRS:
        yield f"{view.name}: {counted(len(pairs) - _MAX_PAIRS, 'more pair')} of files share rows"
