"""One query, from its text to its result with notes and warnings."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import duckdb

from tallystick.core.errors import ToolError
from tallystick.tables.catalog import Catalog
from tallystick.tables.checks.cancelled_rows import cancelled_rows
from tallystick.tables.checks.duplicate_rows import duplicate_rows
from tallystick.tables.checks.failed_casts import failed_casts
from tallystick.tables.checks.file_warnings import file_warnings
from tallystick.tables.checks.join_drops_rows import join_drops_rows
from tallystick.tables.checks.join_repeats_rows import join_repeats_rows
from tallystick.tables.checks.missed_rows import missed_rows
from tallystick.tables.checks.mixed_currencies import currencies_used, mixed_currencies
from tallystick.tables.checks.near_spellings import near_spellings
from tallystick.tables.checks.nested_aggregates import nested_aggregates
from tallystick.tables.checks.outline_labels import outline_labels
from tallystick.tables.checks.overlapping_files import overlapping_files
from tallystick.tables.checks.partial_words import partial_words
from tallystick.tables.checks.repeated_totals import repeated_totals
from tallystick.tables.checks.text_order import text_order
from tallystick.tables.checks.unread_cells import unread_cells
from tallystick.tables.checks.unseen_data import unseen_data
from tallystick.tables.checks.unsigned_amounts import unsigned_amounts
from tallystick.tables.checks.used_rows import table_uses
from tallystick.tables.checks.wrong_measure import wrong_measure
from tallystick.tables.checks.wrong_ratio import wrong_ratio
from tallystick.tables.engine import Engine
from tallystick.tables.execute import RESULT, execute, fetch
from tallystick.tables.limits import MAX_RESULT_ROWS, MAX_SECONDS
from tallystick.tables.results import QueryResult
from tallystick.tables.sql import exact, statistics, tree
from tallystick.tables.sql.analysis import Analysis, mentioned_columns
from tallystick.tables.sql.errors import explain
from tallystick.tables.sql.literals import supplied_literals
from tallystick.tables.sql.references import bind_tables
from tallystick.workspace.paths import Workspace

CHECKS: tuple[Callable[[Analysis], Iterable[str]], ...] = (
    file_warnings,
    unread_cells,
    outline_labels,
    text_order,
    mixed_currencies,
    unsigned_amounts,
    cancelled_rows,
    join_repeats_rows,
    join_drops_rows,
    missed_rows,
    duplicate_rows,
    overlapping_files,
    near_spellings,
    failed_casts,
    nested_aggregates,
    partial_words,
    repeated_totals,
    wrong_measure,
    wrong_ratio,
)


def run_query(
    sql: str,
    workspace: Workspace,
    *,
    max_rows: int = MAX_RESULT_ROWS,
    seconds: float = MAX_SECONDS,
    stop: threading.Event | None = None,
    export: Callable[[Engine, QueryResult], None] | None = None,
) -> QueryResult:
    """Runs a query, or raises `ToolError`. Another thread can set `stop` to cancel it.

    `export` is called while the engine still has all the result's rows.
    """
    with Engine(workspace.root, seconds, stop) as engine:
        catalog = Catalog(engine, workspace)
        query: tree.Node = {}
        try:
            query = tree.parse(engine, sql)
            result = _run(engine, catalog, query, max_rows)
            if export:
                export(engine, result)
            return result
        except duckdb.Error as error:
            message = explain(error, catalog.views.values(), mentioned_columns(query))
            raise ToolError(message.replace(str(engine.scratch), "…")) from None
        except RecursionError:
            raise ToolError("The query is nested too deeply. Split it into CTEs.") from None


def run_interruptibly(sql: str, workspace: Workspace, max_rows: int) -> QueryResult:
    """Python sees Ctrl-C only between calls into DuckDB, so the query gets a thread of its own."""
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(run_query, sql, workspace, max_rows=max_rows, stop=stop).result()
        finally:
            stop.set()


def _run(engine: Engine, catalog: Catalog, query: tree.Node, max_rows: int) -> QueryResult:
    views = bind_tables(query, catalog.view)
    engine.rows(exact.MACROS + (statistics.MACROS if statistics.is_needed(query) else ""))
    engine.lock()
    columns = [name for name, _ in engine.columns(tree.render(engine, query))]
    warnings = execute(engine, query, list(views))
    rows = fetch(engine, max_rows)
    (row_count,) = engine.row(f"SELECT count(*) FROM {RESULT}")
    analysis = Analysis(engine, query, views, columns)
    found = [warning for check in CHECKS for warning in check(analysis)]
    notes = [note for view in analysis.views for note in view.notes()] + analysis.notes
    return QueryResult(
        columns=[name.replace("count_star()", "count(*)") for name in columns],
        rows=rows,
        row_count=row_count,
        tables=table_uses(analysis),
        notes=list(dict.fromkeys(notes)),
        warnings=list(dict.fromkeys([*found, *warnings])),
        files=catalog.files,
        literals=supplied_literals(query),
        listings=catalog.listings,
        currencies=currencies_used(analysis),
        unseen=unseen_data(analysis),
    )
