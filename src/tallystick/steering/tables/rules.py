"""Rules for a goal that is about tables."""

import re
from collections.abc import Callable
from typing import Literal

from tallystick.core.facts import Queried
from tallystick.core.messages import Call, FinishedCall
from tallystick.models.local.step import Step
from tallystick.steering.progress import SAVERS, Progress
from tallystick.steering.tables.prompt import is_bare_column, result_rows
from tallystick.steering.tables.relevance import Relevant, stems
from tallystick.steering.tables.repairs import REPAIRS
from tallystick.tables.names import format_of, is_table_file

Action = Literal["query", "answer"] | Step

_MAX_QUERIES = 2
_SHORT_TABLE_ROWS = 20
_ADVICE = "Try asking in other words, naming the columns, or use a larger model."
GAVE_UP = f"I could not write a query that answers this. {_ADVICE}"
NO_ROWS = f"My query found no rows with a value, so I have no figure. {_ADVICE}"
NO_COLUMN = "I find no column"
_MAX_COLUMNS_NAMED = 20
_QUOTED_COLUMN = re.compile(
    r"""(?i)["“`](?P<before>[^"“”`]{1,60})["”`] column\b"""
    r"""|\bcolumn ["“`](?P<after>[^"“”`]{1,60})["”`]"""
)
_MAKES_A_COLUMN = r"\b(?:new|add|creat|generat|mak|renam|deriv|sav|export)\w*"
_QUESTION = r"[?？]|^\W*(?:list|find|give|show)"
_CHART = r"\b(?:chart|plot|graph|histogram)\b"
_CHART_KINDS = {
    "pie": "pie",
    "line": "line|trend|over time",
    "scatter": "scatter",
    "histogram": "histogram",
}


def may_be_about_tables(progress: Progress) -> bool:
    """A quick test, so that most goals don't wait for any table to be read."""
    files = [path for name in progress.named_files for path in progress.listing.matching(name)]
    if progress.asks_for_a_repair or any(path.endswith(".py") for path in files):
        return False
    if files and not any(map(format_of, files)):
        return False
    return (
        progress.asks_for_a_figure or not progress.asks_for_a_change or bool(_output_file(progress))
    )


def say_no_such_column(progress: Progress, relevant: Relevant) -> Action | None:
    """The grammar allows only real columns, so the model would answer about a different one."""
    if progress.calls or progress.goal_has(_MAKES_A_COLUMN) or not query_first(progress, relevant):
        return None
    columns = [column.name for column in relevant.columns]
    for found in _QUOTED_COLUMN.finditer(progress.goal):
        name = found["before"] or found["after"]
        if not any(stems(name) & stems(each) or name.lower() in each.lower() for each in columns):
            tables = " or ".join(f"`{table.name}`" for table in relevant.tables)
            known = ", ".join(f"`{each}`" for each in columns[:_MAX_COLUMNS_NAMED])
            return Step("I stop here.", answer=f"{NO_COLUMN} `{name}` in {tables}. I see {known}.")
    return None


def query_first(progress: Progress, relevant: Relevant) -> Action | None:
    """The model drops and mixes up rows, even a handful, when it works on them by eye."""
    if progress.recent or progress.has_feedback or not relevant.tables:
        return None
    best = relevant.tables[0]
    is_long = best.rows > _SHORT_TABLE_ROWS
    is_data = (
        is_table_file(best.name.partition("#")[0]) or is_long or progress.goal_has(r"\btable\b")
    )
    hints = relevant.score + progress.asks_for_a_figure * is_data + (relevant.is_named and is_data)
    is_all_data = all(map(format_of, progress.listing.files))
    follows_a_query = progress.calls and progress.calls[-1].call.name == "query_tables"
    is_question = progress.asks_for_a_figure or progress.goal_has(_QUESTION)
    hints += (is_all_data and not progress.asks_for_arithmetic) + bool(follows_a_query)
    is_plain = is_question or relevant.is_named or relevant.score > 1 or is_all_data
    return "query" if hints >= 2 and is_plain else None


def query_again(progress: Progress, relevant: Relevant) -> Action | None:
    """The model takes an error, an empty result or a whole column for the figure."""
    queries = progress.recent_calls("query_tables")
    if not queries or len(queries) >= _MAX_QUERIES or not relevant.tables:
        return None
    last = progress.just_called("query_tables")
    is_retry = last and (
        last.outcome.is_error
        or _found_nothing(last)
        or (progress.asks_for_a_figure and is_bare_column(last.outcome))
    )
    return (
        "query"
        if is_retry or (progress.has_feedback and not _also_asks_for_a_document(progress))
        else None
    )


def own_up_to_failure(progress: Progress, relevant: Relevant) -> Action | None:
    """When its queries fail, the model pages through the table for minutes, and then guesses."""
    last = progress.just_called("query_tables")
    if last is None or not (last.outcome.is_error or _has_no_value(last)):
        return None
    return Step("I stop here.", answer=GAVE_UP if last.outcome.is_error else NO_ROWS)


def save_the_result(progress: Progress, relevant: Relevant) -> Action | None:
    """The model would retype a result's rows, and can't draw."""
    last = progress.just_called("query_tables")
    if last is None or last.outcome.is_error or not (path := _output_file(progress)):
        return None
    args = {"sql": last.call.args["sql"], "file_path": path}
    if not path.lower().endswith((".png", ".svg")):
        return Step("I save the result.", Call("save_table", args))
    kind = next(
        (kind for kind, words in _CHART_KINDS.items() if progress.goal_has(rf"\b(?:{words})\b")),
        "bar",
    )
    return Step("I draw the result.", Call("make_chart", args | {"kind": kind}))


def answer_from_the_result(progress: Progress, relevant: Relevant) -> Action | None:
    """Left to choose, the model goes on to read the file or to work the figure out again."""
    last = progress.just_called("query_tables", *SAVERS)
    is_done = last and not last.outcome.is_error and not _also_asks_for_a_document(progress)
    return "answer" if is_done and relevant.tables else None


TABLE_RULES: tuple[Callable[[Progress, Relevant], Action | None], ...] = (
    say_no_such_column,
    query_first,
    *REPAIRS,
    query_again,
    own_up_to_failure,
    save_the_result,
    answer_from_the_result,
)


def _found_nothing(done: FinishedCall) -> bool:
    facts = done.facts(Queried)
    is_misspelt = any(" has no value " in each for f in facts for each in f.notes + f.warnings)
    return is_misspelt or _has_no_value(done) or not result_rows(done.outcome)


def _has_no_value(done: FinishedCall) -> bool:
    return [set(row.values()) for row in result_rows(done.outcome)] == [{"NULL"}]


def _also_asks_for_a_document(progress: Progress) -> bool:
    """Whether the goal also names a file that is not a table, such as a report to write."""
    return progress.asks_for_a_change and any(
        not format_of(name) and re.search(r"\.(?:md|txt|html?|log|rst)$", name, re.IGNORECASE)
        for name in progress.named_files
    )


def _output_file(progress: Progress) -> str:
    """The new table or chart that the goal asks for."""
    new = [name for name in progress.named_files if not progress.listing.matching(name)]
    charts = [name for name in progress.named_files if name.lower().endswith((".png", ".svg"))]
    if "make_chart" in progress.tools and progress.goal_has(_CHART):
        free = (f"chart{number or ''}.png" for number in range(len(progress.listing.files) + 1))
        return charts[0] if charts else next(n for n in free if n not in progress.listing.files)
    tables = [name for name in new if name.lower().endswith((".csv", ".xlsx", ".parquet"))]
    is_asked = progress.goal_has(r"\b(?:save|export|write|put|store|convert)\b")
    has_source = len(progress.named_files) > len(new) or progress.asks_for_a_figure
    return (
        tables[0] if tables and is_asked and has_source and "save_table" in progress.tools else ""
    )
