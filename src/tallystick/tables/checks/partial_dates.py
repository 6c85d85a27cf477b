"""Dates that lack a day or a year, which are sorted as text: April comes before January."""

import re
from collections.abc import Iterator

from tallystick.core.wording import quoted
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.sql.tree import Node

_EXTREMES = ("min", "max", "arg_min", "arg_max", "min_by", "max_by")
_COMPARISONS = ("COMPARE_LESSTHAN", "COMPARE_GREATERTHAN", "COMPARE_BETWEEN")


def partial_dates(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for origin in filter(None, map(scope.plain_origin, _ordered_expressions(scope))):
            view, column = origin.path[-1].view, origin.column
            examples = [part.partial_date for part in column.parts.values()] if column else []
            if view and column and (example := max(examples)):
                yield (
                    f'{view.label}: column "{column.name}" has dates such as {quoted(example)} '
                    "that lack a day or a year, so they are compared as text and not by time. "
                    "Order by _row to keep the file's order, or by the likes of "
                    f"strptime({identifier(column.name)}, {literal(_strptime_format(example))})"
                )


def _ordered_expressions(scope: Scope) -> Iterator[Node]:
    """What the SELECT sorts by, compares, or takes the first or last of."""
    for node in tree.within(scope.node):
        if "null_order" in node:
            yield from _sort_keys(scope, node["expression"])
        elif node.get("class") == "FUNCTION" and tree.function_name(node) in _EXTREMES:
            yield from tree.arguments(node)[-1:]
        elif str(node.get("type")).startswith(_COMPARISONS):
            yield from (node[side] for side in ("left", "right", "input") if side in node)


def _sort_keys(scope: Scope, key: Node) -> list[Node]:
    items: list[Node] = scope.node["select_list"]
    if position := tree.constant(key, "INTEGER"):
        return items[int(position) - 1 : int(position)]
    if key["class"] == "COLUMN_REF":
        return [scope.item(key["column_names"][-1].casefold()) or key]
    return items[:1] if key["class"] == "STAR" else []


def _strptime_format(example: str) -> str:
    """A spreadsheet writes a month and its year as `Jan-25`, and people write a day as `Jan 25`."""

    def code(part: re.Match[str]) -> str:
        if not part[0].isdigit():
            return "%b" if len(part[0]) == 3 else "%B"
        if len(part[0]) == 4:
            return "%Y"
        if not any(map(str.isalpha, example)):
            return "%m"
        return "%y" if example[: part.start()].endswith(("-", "'")) else "%d"

    return re.sub(r"\d+|[^\W\d]+", code, example)
