"""Rules that mend a failed query where its fault is plain, with no second try from the model.

The queries were written under our grammar, so their spelling and spacing are known.
"""

import re

from tallystick.core.messages import Call
from tallystick.models.local.step import Step
from tallystick.steering.progress import Progress
from tallystick.steering.tables.grammar import NUMERIC_AGGREGATES
from tallystick.steering.tables.relevance import Relevant
from tallystick.tables.sql.quoting import identifier

_NEW_COLUMNS = re.compile(r"WITH t AS \(SELECT (?!\*|DISTINCT)(.*?) FROM '")
_AGGREGATE_CALL = re.compile(rf"""\b(?:{"|".join(NUMERIC_AGGREGATES)})\((?:"[^"]*"|[^()"])*\)""")


def keep_the_other_columns(progress: Progress, relevant: Relevant) -> Step | None:
    """The model selects only its new column, and then uses the others too."""
    sql = _failed_query(progress)
    if not (found := _NEW_COLUMNS.match(sql)) or " GROUP BY " in sql.partition(") SELECT ")[0]:
        return None
    if _AGGREGATE_CALL.search(found[1]) and " OVER " not in found[1]:
        return None
    kept = f"{sql[: found.end(1)]}, *{sql[found.end(1) :]}"
    return _instead(progress, kept) if "no column" in progress.recent[-1].outcome.text else None


def times_as_seconds(progress: Progress, relevant: Relevant) -> Step | None:
    """The model adds up or correlates durations such as 00:12:30 as if they were numbers."""
    columns = (column for table in relevant.tables for column in table.columns)
    times = {identifier(column.name) for column in columns if column.type == "time"}

    def in_seconds(call: re.Match[str]) -> str:
        return re.sub(r'"[^"]*"', lambda n: f"EPOCH({n[0]})" if n[0] in times else n[0], call[0])

    return _instead(progress, _AGGREGATE_CALL.sub(in_seconds, _failed_query(progress)))


def _failed_query(progress: Progress) -> str:
    last = progress.just_called("query_tables")
    return str(last.call.args.get("sql")) if last and last.outcome.is_error else ""


def _instead(progress: Progress, sql: str) -> Step | None:
    is_new = sql and all(done.call.args.get("sql") != sql for done in progress.recent)
    return Step("I mend the query.", Call("query_tables", {"sql": sql})) if is_new else None
