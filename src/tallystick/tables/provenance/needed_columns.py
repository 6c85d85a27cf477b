"""Which of a SELECT's items a cell is made from."""

from tallystick.tables.sql import tree
from tallystick.tables.sql.tree import Node

NeededColumns = frozenset[str | int] | None
"""The wanted columns, each by its name in lower case or by its position. None wants them all."""


def wanted_items(select: Node, needed: NeededColumns) -> list[Node]:
    """The select items that give the needed columns, and those that they use by alias."""
    items: list[Node] = select["select_list"]
    if needed is None:
        return list(items)
    if tree.stars(items):
        # Positions can't be counted past a star, so only names are of use.
        if not _has_names(needed):
            return list(items)
        needed = frozenset(key for key in needed if isinstance(key, str))
    # An item with no alias goes by its own text, such as "sum(amount)".
    may_be_unnamed = _has_names(needed) and not any(isinstance(key, int) for key in needed)
    wanted = [
        item
        for at, item in enumerate(items)
        if at in needed
        or tree.item_name(item) in needed
        or (not tree.item_name(item) and may_be_unnamed)
    ]
    for item in wanted:
        used = {ref["column_names"][0].casefold() for ref in tree.column_refs(item)}
        wanted += [
            other
            for other in items
            if other["alias"].casefold() in used and not any(other is each for each in wanted)
        ]
    return wanted


def passed_down(wanted: list[Node], needed: NeededColumns) -> NeededColumns:
    """The columns that the wanted items need from the tables in FROM."""
    names = {
        name.casefold()
        for item in wanted
        for node in tree.walk(item)
        for name in node.get("column_names", ())
    }
    if not (stars := tree.stars(wanted)):
        return frozenset(names)
    is_plain = not any(star["columns"] or star["rename_list"] for star in stars)
    if needed is None or not _has_names(needed) or not is_plain:
        return None
    return frozenset(names | {key for key in needed if isinstance(key, str)})


def renamed(needed: NeededColumns, names: list[str]) -> NeededColumns:
    """Adds the positions of the needed names, for a subquery with new names: `(…) AS t(a, b)`."""
    if needed is None:
        return None
    return needed | {at for at, name in enumerate(names) if name.casefold() in needed}


def by_position(needed: NeededColumns, union: Node) -> NeededColumns:
    """The needed columns as positions, since only a union's first part names them."""
    first = union
    while first["type"] == "SET_OPERATION_NODE":
        first = first["children"][0]
    items = first.get("select_list", [])
    if needed is None or tree.stars(items):
        return None
    wanted = wanted_items(first, needed) if items else []
    return frozenset(at for at, item in enumerate(items) if any(item is each for each in wanted))


def _has_names(needed: frozenset[str | int]) -> bool:
    return any(isinstance(key, str) for key in needed)
