"""A join that repeats the rows being summed, such as an order's total for each of its items."""

from collections.abc import Iterator

from tallystick.core.facts import GROUPS_OVERLAP
from tallystick.core.wording import counted
from tallystick.tables.checks.joins import joins_in
from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Detail, Path, Scope


def join_repeats_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        if not _can_repeat(scope):
            continue
        for measure in measures(scope):
            # Each element of a list is a separate row, and not a repeat of the row that holds the
            # list.
            paths = list(dict.fromkeys(each.unnested_in or each.path for each in measure.origins))
            paths = paths[:1] if _is_net(measure, paths) else paths
            yield from (warnings := list(_repeats(analysis, measure, paths)))
            if not warnings and len(paths) == 1 and joins_in(scope) and scope.group_keys():
                _note_shared_rows(analysis, measure, paths[0])
        # A count of joined rows is meaningless if the rows of every table are repeated.
        for call in scope.aggregates:
            if tree.function_name(call) == "count_star" and joins_in(scope):
                yield from _repeats(analysis, Measure(scope, call, []), list(scope.paths()))


def _can_repeat(scope: Scope) -> bool:
    unnests = any(tree.function_name(node) == "unnest" for node in tree.walk(scope.node))
    return unnests or len(list(scope.paths())) > 1


def _is_net(measure: Measure, paths: list[Path]) -> bool:
    """Whether the measure is one table's values less another's, like invoices less payments.

    Then only the first table must not repeat. A cost that is looked up for each sale may repeat.
    """
    # Part of the arithmetic may have been done in a subquery.
    inner = (each.inner.node for path in paths for each in path if each.inner)
    nodes = (node for each in (measure.value, *inner) for node in tree.walk(each))
    operators = set(map(tree.function_name, nodes))
    is_difference = "-" in operators and "*" not in operators
    return is_difference and len(paths) > 1 and paths[0] == next(iter(measure.scope.paths()))


def _repeats(analysis: Analysis, measure: Measure, paths: list[Path]) -> Iterator[str]:
    """Warns only if every table in `paths` repeats: quantity × price is right if one doesn't."""
    found = []
    for path in paths:
        rows, groups = measure.rows_sql({"_id": Detail(path)})
        counts = analysis.ask(
            f"SELECT count(DISTINCT _id), max(n) FROM (SELECT _id, count(*) AS n FROM ({rows}) "
            f"WHERE _id IS NOT NULL GROUP BY {groups}, _id HAVING n > 1)"
        )
        if not counts or not counts[0][0]:
            return
        found.append((path[-1].label, counts[0][0], counts[0][1]))
    if found:
        label, count, most = found[0]
        call = tree.render_expression(analysis.engine, measure.call).replace("_star()", "(*)")
        yield (
            f"the join repeats {counted(count, 'row')} of {label}, up to {most:,} times, and "
            f"{call} counts every repeat. Group the other table first, so that it has one row "
            "for each key"
        )


def _note_shared_rows(analysis: Analysis, measure: Measure, path: Path) -> None:
    """Notes rows that count in several groups, like a film in each genre. Each sum is right."""
    if tree.function_name(measure.call) != "sum":
        return
    rows, _ = measure.rows_sql({"_id": Detail(path)})
    shared = (
        f"SELECT 1 FROM ({rows}) WHERE _id IS NOT NULL GROUP BY _id HAVING count(*) > 1 LIMIT 1"
    )
    note = f"the join puts some rows of {path[-1].label} into several groups, {GROUPS_OVERLAP}"
    if note not in analysis.notes and analysis.ask(shared):
        analysis.notes.append(note)
