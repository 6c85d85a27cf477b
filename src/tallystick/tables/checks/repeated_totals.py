"""A group's total repeated in each of its rows, like an order's total in an export of its lines.

A sum or a mean of that column counts each group once for every row that it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from tallystick.tables.checks.fragments import data_rows
from tallystick.tables.checks.measures import Measure, all_measures
from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Detail
from tallystick.tables.table import Column, Table
from tallystick.tables.words import ID_HEADER

_SAMPLE_ROWS = 2000
_MOST_IDS = 4
_MOST_COLUMNS = 20
_ROUNDING = 0.011
_FEWEST_GROUPS = 3
_SHARE_THAT_FITS = 0.8
"""The sample may end within a group, and a few orders have a discount or a fee."""


@dataclass(frozen=True)
class GroupTotal:
    """`column` sums `part` over the rows that share a `key`. With no part, it counts them."""

    column: Column
    key: Column
    part: Column | None

    def __str__(self) -> str:
        what = f'sum of "{self.part.name}"' if self.part else "number of rows"
        return (
            f'column "{self.column.name}" is the {what} for each "{self.key.name}", '
            "and stands again in each of its rows"
        )


def repeated_totals(analysis: Analysis) -> Iterator[str]:
    totals_of = cache(lambda view: list(totals_in(analysis.engine, view.tables[0])))
    for measure in all_measures(analysis):
        origin = measure.scope.plain_origin(measure.value)
        view, column = origin and origin.path[-1].view, origin and origin.column
        if view and column:
            for total in (each for each in totals_of(view) if each.column.name == column.name):
                if _takes_a_group_twice(analysis, measure, total.key):
                    yield f"{view.label}: {total}. Take each of them once"


def totals_in(engine: Engine, table: Table) -> Iterator[GroupTotal]:
    """Columns that equal their group's sum or count. A value that merely repeats is not one."""
    keys = [each for each in table.columns if ID_HEADER.search(each.name) and not each.is_empty]
    figures = [each for each in table.columns if each.is_number][:_MOST_COLUMNS]
    for key in [each for each in keys if each.type in ("text", "integer")][:_MOST_IDS]:
        columns = [each for each in figures if each is not key]
        groups = _groups(engine, table, key, columns) if columns else []
        least = max(_FEWEST_GROUPS, _SHARE_THAT_FITS * len(groups))
        for at, column in enumerate(columns):
            stated = [(each[at][0], each) for each in groups if len({*each[at]}) == 1]
            if sum(total == len(group[at]) for total, group in stated) >= least:
                yield GroupTotal(column, key, None)
            for other, part in enumerate(columns) if len(stated) >= least else ():
                if sum(_is_sum(total, group[other]) for total, group in stated) >= least:
                    yield GroupTotal(column, key, part)


def _groups(
    engine: Engine, table: Table, key: Column, columns: list[Column]
) -> list[tuple[list[float], ...]]:
    """Each column's values, for each key that has several rows among the table's first rows."""
    lists = ", ".join(f"list(coalesce({each.value}::DOUBLE, 0))" for each in columns)
    sample = f"FROM {data_rows(table)} LIMIT {_SAMPLE_ROWS}"
    return engine.rows(
        f"SELECT {lists} FROM ({sample}) GROUP BY {key.value} HAVING count({key.value}) > 1"
    )


def _is_sum(total: float, parts: list[float]) -> bool:
    """Whether the parts add up to the total. A total of 0 or equal to a part may be by chance."""
    return abs(total - sum(parts)) < _ROUNDING and total not in (0, *parts)


def _takes_a_group_twice(analysis: Analysis, measure: Measure, key: Column) -> bool:
    """Whether a group is counted twice. A mean over one group is still right, so it needs two."""
    rows, groups = measure.rows_sql({"_id": Detail(measure.origins[0].path, identifier(key.name))})
    is_counted = any(tree.function_name(each) == "count_star" for each in measure.scope.aggregates)
    least = 1 if "sum" in measure.function and not is_counted else 2
    test = f"count(_id) > count(DISTINCT _id) AND count(DISTINCT _id) >= {least}"
    return bool(analysis.ask(f"SELECT 1 FROM ({rows}) GROUP BY {groups} HAVING {test} LIMIT 1"))
