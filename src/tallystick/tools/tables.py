"""The tools that describe, query, save and draw tables.

Every run declares them, so DuckDB is imported only when one is called.
"""

import threading
from collections.abc import Callable
from typing import Literal

from tallystick.core.cancellation import in_thread
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool, ToolContext

ChartKind = Literal["bar", "line", "scatter", "histogram", "pie"]


@tool("read")
async def describe_table(context: ToolContext, file_path: str) -> Outcome:
    """Show a data file's tables: their names, columns, types and values, and how they were read."""
    from tallystick.tools.table_outcomes import describe

    return await _stoppable(lambda stop: describe(context, stop, file_path))


@tool("read")
async def query_tables(context: ToolContext, sql: str) -> Outcome:
    """Run one exact SELECT (DuckDB) on files: FROM 'sales.csv', 'book.xlsx#Sheet2', \
'book.xlsx#Sheet2!A5:F15', 'shop.db#invoices', 'report.pdf#1' or '2025/*.csv'. Columns are already \
typed, and titles and total rows are left out. _file and _row give a row's place. \
corr_p_value(x, y) is Pearson's p. Heed the warnings."""
    from tallystick.tools.table_outcomes import query

    return await _stoppable(lambda stop: query(context, stop, sql))


def _preview(context: ToolContext, args: Json) -> str:
    from tallystick.tools.table_outcomes import preview

    return preview(context, str(args.get("sql", "")), str(args.get("file_path", "")))


@tool("write", path_argument="file_path", preview=_preview)
async def save_table(context: ToolContext, sql: str, file_path: str) -> Outcome:
    """Save a query's result as .csv, .xlsx, .parquet or .md."""
    from tallystick.tools.table_outcomes import save

    return await _stoppable(lambda stop: save(context, stop, sql, file_path))


@tool("write", path_argument="file_path", preview=_preview)
async def make_chart(
    context: ToolContext, sql: str, file_path: str, kind: ChartKind, title: str = ""
) -> Outcome:
    """Draw a query's result as .png or .svg. Its first column is the x axis or the label."""
    from tallystick.tools.table_outcomes import draw

    return await _stoppable(lambda stop: draw(context, stop, sql, file_path, kind, title))


async def _stoppable(work: Callable[[threading.Event], Outcome]) -> Outcome:
    """A thread can't be cancelled, so it is told to stop, and awaited: it may be about to write."""
    stop = threading.Event()
    return await in_thread(lambda: work(stop), on_cancel=stop.set)


TOOLS: tuple[Tool, ...] = (describe_table, query_tables, save_table, make_chart)
