"""The aggregates, such as sums and means, that a SELECT works out from its figures."""

import copy
from dataclasses import dataclass

from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Detail, Origin, Scope
from tallystick.tables.sql.tree import Node

_ADDING = {"sum", "avg", "mean", "fsum", "favg", "sumkahan", "kahan_sum", "median", "stddev"}


@dataclass(frozen=True)
class Measure:
    """One aggregate. `origins` are the columns of its value, without those of its conditions."""

    scope: Scope
    call: Node
    origins: list[Origin]

    @property
    def value(self) -> Node:
        return tree.arguments(self.call)[0]

    @property
    def function(self) -> str:
        return tree.function_name(self.call)

    def rows_sql(self, details: dict[str, Detail]) -> tuple[str, str]:
        """SQL for the rows that contribute, with these details, and the list to GROUP BY."""
        is_window = self.call["class"] == "WINDOW"
        groups = self.call["partitions"] if is_window else self.scope.group_keys()
        keys = {f"_key{at}": key for at, key in enumerate(groups)}
        items: dict[str, Node | Detail] = {**keys, **details}
        conditions = ["true"]
        if self.call["arguments"]:
            items["_value"] = self.value
            conditions.append("_value <> 0")
        if only := self.call.get("filter") or self.call.get("filter_expr"):
            items["_only"] = only
            conditions.append("_only")
        rows = f"SELECT *, 0 AS _all FROM ({self.scope.rows_sql(items)})"
        rows += f" WHERE {' AND '.join(conditions)}"
        return rows, ", ".join(["_all", *keys])


def measures(scope: Scope) -> list[Measure]:
    windows = [node for node in tree.within(scope.node) if node.get("class") == "WINDOW"]
    return [
        Measure(scope, call, _value_origins(scope, tree.arguments(call)[0]))
        for call in scope.aggregates + (windows if scope.keeps_rows else [])
        if tree.function_name(call) in _ADDING and call["arguments"] and not call["distinct"]
    ]


def all_measures(analysis: Analysis) -> list[Measure]:
    return [measure for scope in analysis.scopes for measure in measures(scope)]


def _value_origins(scope: Scope, value: Node) -> list[Origin]:
    value = copy.deepcopy(value)
    for node in tree.within(value):
        node.pop("when_expr", None)
        if tree.function_name(node) == "if":
            del node["arguments"][0]
    return list(dict.fromkeys(scope.origins(value)))
