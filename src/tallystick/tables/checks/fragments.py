"""Pieces of SQL and of wording that several checks use."""

from collections.abc import Iterable
from typing import Any

from tallystick.core.wording import listed, quoted
from tallystick.tables.columns.convert import stored_source
from tallystick.tables.engine import Engine
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Relation, from_sql
from tallystick.tables.table import Table
from tallystick.tables.view import View

EXAMPLES = 3
"""How many values a warning quotes."""


def ask_first_rows(analysis: Analysis, view: View, rows: int, aggregates: list[str]) -> list[Any]:
    """Each aggregate over the first rows, to avoid rereading a large table. All None on failure."""
    sql = f"SELECT {', '.join(aggregates)} FROM (FROM {identifier(view.sql_name)} LIMIT {rows})"
    found = analysis.ask(sql) if aggregates else None
    return list(found[0]) if found else [None] * len(aggregates)


def data_rows(table: Table) -> str:
    """What follows FROM to read a table without the rows that were set aside, such as totals."""
    return f"{stored_source(table.stored)} WHERE {table.kept}"


def spelled_name(engine: Engine, relation: Relation, key: str) -> str:
    """A column's name from its casefolded key. DuckDB ignores the case only of A to Z."""
    if relation.view:
        names = [column.name for column in relation.view.columns.values()]
    else:
        names = [name for name, _ in engine.columns(from_sql(engine, relation.node))]
    return next((name for name in names if name.casefold() == key), key)


def counts_and_examples(value: str) -> str:
    """Three aggregates: the number of rows, the number of different values, and a few of those."""
    return f"count(*), count(DISTINCT {value}), min(DISTINCT {value}, {EXAMPLES})"


def quoted_list(values: Iterable[object], total: int | None = None) -> str:
    return listed([quoted(each) for each in values], total)
