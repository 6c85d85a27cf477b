"""A `try_cast` or `try_strptime` that silently turns values into NULL."""

from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import EXAMPLES, quoted_list
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis


def failed_casts(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for node in tree.within(scope.node):
            if node.get("try_cast"):
                given = node["child"]
            elif tree.function_name(node) == "try_strptime":
                given = tree.arguments(node)[0]
            else:
                continue
            made = _with_fallbacks(node, scope.node)
            conditions = tree.conjuncts(scope.node["where_clause"])
            own = tuple(c for c in conditions if any(each is node for each in tree.within(c)))
            rows = scope.rows_sql({"_given": given, "_made": made}, without=own)
            found = analysis.ask(
                f"SELECT count(*), count(DISTINCT _given), min(DISTINCT _given::TEXT, {EXAMPLES}) "
                f"FROM ({rows}) WHERE _made IS NULL AND _given::VARCHAR <> ''"
            )
            if found and found[0][0]:
                count, distinct, texts = found[0]
                yield (
                    f"{tree.render_expression(analysis.engine, node)} gives NULL for "
                    f"{counted(count, 'value')}: {quoted_list(texts, distinct)}"
                )


def _with_fallbacks(cast: tree.Node, query: tree.Node) -> tree.Node:
    """The `coalesce` that tries other casts besides this one, minus its default. Else the cast."""
    for node in tree.within(query):
        tried = node["children"] if node.get("type") == "OPERATOR_COALESCE" else []
        if any(_is_or_converts(child, cast) for child in tried) and tree.column_refs(cast):
            return node | {"children": [child for child in tried if tree.column_refs(child)]}
    return cast


def _is_or_converts(node: tree.Node, cast: tree.Node) -> bool:
    """Whether the node is `cast` itself, or a cast of it such as `try_strptime(…)::DATE`."""
    return node is cast or (node.get("class") == "CAST" and node["child"] is cast)
