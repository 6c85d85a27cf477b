"""A percentage that divides one group by another, when a share should divide by all the rows."""

from collections.abc import Iterator

from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.tree import Node


def wrong_ratio(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for item in scope.node["select_list"]:
            nodes = list(tree.within(item))
            constants = {tree.constant(node, "INTEGER", "NUMERIC") for node in nodes}
            is_percentage = "100" in constants or "100.0" in constants
            # One group may be compared with another, as in `100 * (new / old - 1)`.
            if not is_percentage or any(tree.function_name(node) == "-" for node in nodes):
                continue
            for division in (node for node in nodes if tree.function_name(node) == "/"):
                match [_groups(side) for side in tree.arguments(division)]:
                    case [[(column, part)], [(other, whole)]] if column == other and part != whole:
                        yield (
                            f'a percentage divides the rows where "{column}" is "{part}" by those '
                            f'where it is "{whole}". A share is divided by all the rows'
                        )


def _groups(side: Node) -> list[tuple[str, str]]:
    """The column and the text that each FILTER picks. Both are empty for any other condition."""
    return [_picked(node["filter"]) for node in tree.within(side) if node.get("filter")]


def _picked(condition: Node) -> tuple[str, str]:
    match condition:
        case {"type": "COMPARE_EQUAL", "left": {"column_names": [*_, name]}, "right": value}:
            if text := tree.constant(value, "STRING"):
                return name, text
    return "", ""
