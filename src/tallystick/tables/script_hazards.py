"""What would mislead a script that reads a table naively: total rows, units, repeats and order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import duckdb

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Pitfall, is_long_enough
from tallystick.core.wording import counted, listed, rows_named
from tallystick.tables.catalog import Catalog
from tallystick.tables.checks.duplicate_rows import duplicates_in
from tallystick.tables.checks.fragments import data_rows
from tallystick.tables.checks.mixed_currencies import are_mixed
from tallystick.tables.checks.repeated_totals import totals_in
from tallystick.tables.columns.convert import stored_source
from tallystick.tables.engine import Engine
from tallystick.tables.results import DATE_TYPES
from tallystick.tables.summary import MAX_TABLES
from tallystick.tables.table import Column, Table
from tallystick.tables.text import value_text
from tallystick.tables.words import CURRENCY_HEADER
from tallystick.workspace.paths import Workspace

_SECONDS = 10
_MOST_SUBTOTALS = 50
_LONG_TOTAL = 1000
_FEWEST_GAPS, _MOST_GAPS = 0.02, 0.4
"""As shares of the rows. With fewer gaps, counting them as 0 doesn't change the rounded mean."""


@dataclass
class Hazards:
    """`duplicates` are warnings. `runs_newest_first` means that all dated tables are so sorted."""

    pitfalls: list[Pitfall] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    runs_newest_first: bool = False


def hazards_of(path: str, workspace: Workspace) -> Hazards:
    """The hazards of a file's tables. A file that can't be read as a table has none."""
    found, newest_first = Hazards(), set[bool]()
    with suppress(ToolError, duckdb.Error), Engine(workspace.root, _SECONDS) as engine:
        catalog = Catalog(engine, workspace)
        for name in catalog.table_names(path)[:MAX_TABLES]:
            with suppress(ToolError):
                table = catalog.view(name).tables[0]
                found.pitfalls += _pitfalls(engine, table)
                found.duplicates += [warning for warning, _ in duplicates_in(engine, table)]
                newest_first.update(_is_newest_first(engine, table))
    found.runs_newest_first = newest_first == {True}
    return found


def _is_newest_first(engine: Engine, table: Table) -> Iterator[bool]:
    for column in [each for each in table.columns if each.type in DATE_TYPES][:1]:
        later, earlier = engine.row(
            "SELECT count(*) FILTER (d > above), count(*) FILTER (d < above) FROM ("
            f"SELECT {column.value} AS d, lag({column.value}) OVER (ORDER BY {table.row}) AS above "
            f"FROM {data_rows(table)} AND {column.value} IS NOT NULL)"
        )
        yield earlier > 1 and not later


def _pitfalls(engine: Engine, table: Table) -> Iterator[Pitfall]:
    for column in (each for each in table.columns if each.is_number):
        if table.total_rows:
            yield from _counting_total_rows(engine, table, column)
        yield from _doubtful_sum(engine, table, column)
        yield from _doubled_doubtful_rows(engine, table, column)
        yield from _mean_with_gaps(engine, table, column)
    for total in totals_in(engine, table):
        value = total.column.value
        for figure in _aggregate(engine, table, f"sum({value}), avg({value})"):
            yield Pitfall(value_text(figure), f"{table.name}: {total}", is_certain=False)


def _counting_total_rows(engine: Engine, table: Table, column: Column) -> Iterator[Pitfall]:
    """The wrong sum and mean that a script gets if it takes the total rows for data."""
    rows = f"({table.kept}) OR {table.row} IN ({', '.join(map(str, table.total_rows))})"
    totals = rows_named(table.unit, table.total_rows)
    for name, function in (("sum", "sum"), ("mean", "avg")):
        call = f"{function}({column.value})"
        wrong, right = engine.row(
            f"SELECT {call}, {call} FILTER ({table.kept}) "
            f"FROM {stored_source(table.stored)} WHERE {rows}"
        )
        if wrong != right:
            reason = (
                f'this {name} of "{column.name}" counts the total in {totals} of {table.name} '
                f"as data; without it the {name} is {value_text(right)}"
            )
            yield Pitfall(value_text(wrong), reason)
    if len(table.total_rows) > 1:
        yield from _doubled_subtotals(engine, table, column)


def _doubled_subtotals(engine: Engine, table: Table, column: Column) -> Iterator[Pitfall]:
    """The wrong sums of groups that include their own subtotal: twice each subtotal."""
    rows, values = engine.row(
        f"SELECT list({table.row}), list({column.value}) FROM {stored_source(table.stored)} "
        f"WHERE {table.row} IN ({', '.join(map(str, table.total_rows[:_MOST_SUBTOTALS]))})"
    )
    [whole] = _aggregate(engine, table, f"sum({column.value})")
    for row, value in zip(rows or (), values or (), strict=True):
        if value and is_long_enough(2 * value) and 2 * value != whole:
            where = f"{rows_named(table.unit, [row])} of {table.name}"
            reason = f"it is twice the subtotal in {where}, which may have been added to its rows"
            yield Pitfall(value_text(2 * value), reason, is_certain=False)


def _doubled_doubtful_rows(engine: Engine, table: Table, column: Column) -> Iterator[Pitfall]:
    """Twice each possible total, which results from adding one level of its parts to it.

    Integers may have been rounded, so their sum may differ from the total by one.
    """
    for doubt, rows in table.doubtful_rows[:_MOST_SUBTOTALS]:
        if len(rows) > 1:
            continue
        [value] = _aggregate(engine, table, f"max({column.value}) FILTER ({table.row} = {rows[0]})")
        if value and value >= _LONG_TOTAL:
            reason = f"it is twice the figure of one row. {table.name}: {doubt.partition('. ')[0]}"
            for off in (-1, 0, 1) if column.type == "integer" else (0,):
                yield Pitfall(value_text(2 * value + off), reason, is_certain=False)


def _row_doubts(engine: Engine, table: Table, column: Column) -> Iterator[str]:
    """The warnings for doubtful rows with a number in this column, without their SQL advice."""
    for doubt, rows in table.doubtful_rows:
        among = f"{table.row} IN ({', '.join(map(str, rows))})"
        if _aggregate(engine, table, f"count({column.value}) FILTER ({among})")[0]:
            yield doubt.partition(". ")[0]


def _doubtful_sum(engine: Engine, table: Table, column: Column) -> Iterator[Pitfall]:
    """The column's sum, if a query for it would get a warning."""
    beside = (each.value for each in table.columns if CURRENCY_HEADER.fullmatch(each.name))
    currency = column.currency or (column.type != "integer" and next(beside, ""))
    doubts = [*column.doubts, *_row_doubts(engine, table, column)]
    if not (currency or doubts):
        return
    codes = f"list_sort(list_distinct(list({currency or 'NULL::VARCHAR'})))"
    total, currencies = _aggregate(engine, table, f"sum({column.value}), {codes}")
    if are_mixed(set(currencies or ())):
        mixed = f"has amounts in {listed(currencies)}, which this sum takes together"
        doubts.append(f'column "{column.name}" {mixed}')
    if doubts and total is not None:
        yield Pitfall(value_text(total), f"{table.name}: {doubts[0]}", is_certain=False)


def _mean_with_gaps(engine: Engine, table: Table, column: Column) -> Iterator[Pitfall]:
    """The mean with empty cells as 0. With many gaps, as in a column of debits, 0 may be meant."""
    gaps = table.rows - (column.filled or table.rows)
    if _FEWEST_GAPS < gaps / max(table.rows, 1) < _MOST_GAPS:
        means = f"avg(coalesce({column.value}, 0)), avg({column.value})"
        wrong, right = _aggregate(engine, table, means)
        reason = (
            f'this mean of "{column.name}" takes {counted(gaps, "empty cell")} of {table.name} '
            f"for 0; without them it is {right:.6g}"
        )
        if wrong != right:
            yield Pitfall(value_text(wrong), reason, is_certain=False)


def _aggregate(engine: Engine, table: Table, aggregates: str) -> tuple[Any, ...]:
    return engine.row(f"SELECT {aggregates} FROM {data_rows(table)}")
