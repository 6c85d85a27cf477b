"""Which of a SELECT's items a cell is made from."""

from tallystick.tables.sql import tree
from tallystick.tables.sql.tree import Node

Demand = frozenset[str | int] | None
"""The wanted columns, each by its name in lower case or by its position. None wants them all."""


def wanted_items(select: Node, demand: Demand) -> list[Node]:
    """With the items that those use by their aliases."""
    items: list[Node] = select["select_list"]
    if demand is None:
        return list(items)
    if tree.stars(items):
        # Positions can't be counted past a star, so only names are of use.
        if not _has_names(demand):
            return list(items)
        demand = frozenset(key for key in demand if isinstance(key, str))
    # An item with no alias goes by its own text, such as "sum(amount)".
    may_be_unnamed = _has_names(demand) and not any(isinstance(key, int) for key in demand)
    wanted = [
        item
        for at, item in enumerate(items)
        if at in demand or _name(item) in demand or (not _name(item) and may_be_unnamed)
    ]
    for item in wanted:
        used = {ref["column_names"][0].casefold() for ref in tree.column_refs(item)}
        wanted += [
            other
            for other in items
            if other["alias"].casefold() in used and not any(other is each for each in wanted)
        ]
    return wanted


def passed_down(wanted: list[Node], demand: Demand) -> Demand:
    """What the wanted items need of the tables in FROM."""
    names = {
        name.casefold()
        for item in wanted
        for node in tree.walk(item)
        for name in node.get("column_names", ())
    }
    if not (stars := tree.stars(wanted)):
        return frozenset(names)
    is_plain = not any(star["columns"] or star["rename_list"] for star in stars)
    if demand is None or not _has_names(demand) or not is_plain:
        return None
    return frozenset(names | {key for key in demand if isinstance(key, str)})


def renamed(demand: Demand, names: list[str]) -> Demand:
    """For a subquery whose columns are given other names, by position."""
    if demand is None:
        return None
    return demand | {at for at, name in enumerate(names) if name.casefold() in demand}


def by_position(demand: Demand, union: Node) -> Demand:
    """The later parts of a union have the first part's names."""
    first = union
    while first["type"] == "SET_OPERATION_NODE":
        first = first["children"][0]
    items = first.get("select_list", [])
    if demand is None or tree.stars(items):
        return None
    wanted = wanted_items(first, demand) if items else []
    return frozenset(at for at, item in enumerate(items) if any(item is each for each in wanted))


def _name(item: Node) -> str:
    return str(item["alias"] or item.get("column_names", [""])[-1]).casefold()


def _has_names(demand: frozenset[str | int]) -> bool:
    return any(isinstance(key, str) for key in demand)
