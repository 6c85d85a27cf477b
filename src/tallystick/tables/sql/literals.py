"""The numbers typed into a query that can end up in its result, such as the 1.2 of `net * 1.2`."""

from tallystick.tables.sql import tree
from tallystick.tables.sql.tree import Node

# These only pick or order rows.
_SELECTING = ("where_clause", "having", "qualify", "condition", "filter", "when_expr", "modifiers")
# These take a value and then settings, such as a number of places.
_WITH_SETTINGS = {
    "round", "round_even", "trunc", "quantile", "quantile_cont", "quantile_disc", "strftime",
    "substring", "substr", "left", "right", "split_part", "regexp_extract", "lag", "lead", "nullif",
}  # fmt: skip


def supplied_literals(query: Node) -> list[str]:
    found = []
    pending = [query]
    while pending:
        node = pending.pop()
        if text := tree.constant(node, "INTEGER", "NUMERIC", "STRING"):
            found.append(text)
        elif tree.function_name(node) in _WITH_SETTINGS:
            pending += tree.arguments(node)[:1]
        elif node.get("class") not in ("COMPARISON", "BETWEEN"):
            skipped = (*_SELECTING, "group_expressions", "type_expr")
            pending += tree.children({k: v for k, v in node.items() if k not in skipped})
    return list(dict.fromkeys(text for text in reversed(found) if any(map(str.isdigit, text))))
