"""The warnings that arose when a file was read, for the columns and rows that the query uses."""

from collections.abc import Iterator, Sequence

from tallystick.core.wording import listed
from tallystick.tables.checks.measures import all_measures, measures
from tallystick.tables.checks.used_rows import among_rows, uses_rows, uses_rows_where
from tallystick.tables.results import DATE_TYPES, NUMBER_TYPES
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis, aggregate_names
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Detail
from tallystick.tables.view import View, ViewColumn

_FEW_KINDS = 4


def file_warnings(analysis: Analysis) -> Iterator[str]:
    for view in analysis.views:
        for at, table in enumerate(view.tables):
            yield from (f"{table.name}: {warning}" for warning in table.warnings)
            for doubt, rows in table.doubtful_rows:
                if not _only_lists_rows(analysis, view) and _has_effect(analysis, view, at, rows):
                    yield f"{table.name}: {doubt}"
        for column in analysis.used_columns(view):
            needless = tuple(_needless_doubts(analysis, view, column))
            yield from (each for each in column_doubts(view, column) if not each.endswith(needless))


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


def _has_effect(analysis: Analysis, view: View, table: int, rows: Sequence[int]) -> bool:
    """Whether these rows affect the result. A row with only a balance affects counts, not sums."""
    called = {node.get("function_name") for node in analysis.nodes()}
    aggregates = called & aggregate_names(analysis.engine)
    types = NUMBER_TYPES | DATE_TYPES if aggregates & {"min", "max"} else NUMBER_TYPES
    figures = [each for each in analysis.used_columns(view) if each.type in types]
    test = among_rows(table, rows)
    skips_empty_cells = aggregates <= {"sum", "avg", "min", "max"}
    if figures and aggregates and skips_empty_cells and not _counts_empty_cells(analysis):
        has_figure = " OR ".join(f"{identifier(each.name)} IS NOT NULL" for each in figures)
        test += f" AND ({has_figure})"
    return uses_rows_where(analysis, view, test)


def _counts_empty_cells(analysis: Analysis) -> bool:
    """Whether an aggregate counts empty cells, as `sum(1)` and `sum(coalesce(quantity, 1))` do."""
    found = all_measures(analysis)
    kinds = {str(node.get("type")) for each in found for node in tree.within(each.value)}
    fills_them = not kinds.isdisjoint(("OPERATOR_COALESCE", "OPERATOR_IS_NULL"))
    return fills_them or not all(each.origins for each in found)


def _only_lists_rows(analysis: Analysis, view: View) -> bool:
    """Whether rows are shown or picked by their labels, and are neither added up nor ranked."""
    aggregates = aggregate_names(analysis.engine)
    nodes = list(analysis.nodes())
    kinds = {node.get("type") for node in nodes if isinstance(node.get("type"), str)}
    if any(n.get("class") == "WINDOW" or n.get("function_name") in aggregates for n in nodes):
        return False
    labels = [column for column in view.columns.values() if column.type == "text"]
    is_shown = bool(labels) and analysis.shows(labels[0].name)
    if "LIMIT_MODIFIER" in kinds:
        return is_shown and "ORDER_MODIFIER" not in kinds
    has_filter = any(node.get("where_clause") for node in nodes)
    uses_a_label = any(column.type == "text" for column in analysis.used_columns(view))
    return is_shown or (has_filter and uses_a_label)


def _needless_doubts(analysis: Analysis, view: View, column: ViewColumn) -> Iterator[str]:
    """Warnings of marked cells, such as credits, that this query never mixes with the rest."""
    marked = [(at, each) for at, part in column.parts.items() for each in part.marked]
    needed = {
        each.mark
        for at, each in marked
        if not (each.is_shown and _only_lists_rows(analysis, view))
        and not (each.missing_code and _handles_code(analysis, view, column, each.missing_code))
        and (not each.rows or uses_rows(analysis, view, at, each.rows))
        and not (each.rows and _sums_marked_rows_apart(analysis, column, among_rows(at, each.rows)))
    }
    yield from (each.doubt for _, each in marked if each.mark not in needed)


def _handles_code(analysis: Analysis, view: View, column: ViewColumn, code: int) -> bool:
    """Whether the query filters the code out, or names a similar number: `nullif(t, -999)`."""
    constants = (tree.constant(node, "INTEGER", "NUMERIC") for node in analysis.nodes())
    if any(code - 1 <= float(each) <= code / 11 for each in constants if each):
        return True
    return not uses_rows_where(analysis, view, f"{identifier(column.name)} <= {code}")


def _sums_marked_rows_apart(analysis: Analysis, column: ViewColumn, is_marked: str) -> bool:
    """Whether the query sums a few groups, and none has both marked and unmarked rows.

    With many groups, such as one for each payee, a credit would still be listed as spending.
    """
    scopes = [scope for scope in analysis.scopes if scope.aggregates]
    has_totals = any(
        node.get("class") == "WINDOW" or len(node.get("group_sets", ())) > 1
        for node in analysis.nodes()
    )
    if len(scopes) != 1 or has_totals or not scopes[0].group_keys():
        return False
    verdicts = []
    for measure in measures(scopes[0]):
        for origin in (each for each in measure.origins if each.column is column):
            rows, groups = measure.rows_sql({"_is": Detail(origin.path, is_marked)})
            kinds = f"SELECT count(DISTINCT _is) k, count(*) n FROM ({rows}) GROUP BY {groups}"
            test = f"max(k) = 1 AND count(*) <= least({_FEW_KINDS}, sum(n) / 2)"
            verdicts.append(analysis.ask(f"SELECT {test} FROM ({kinds})") == [(True,)])
    return bool(verdicts) and all(verdicts)
