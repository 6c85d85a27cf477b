"""Rules that mend a failed query where its fault is plain, with no second try from the model.

The queries were written under our grammar, so their spelling and spacing are known.
"""

import re
from itertools import accumulate

from tallystick.core.messages import Call
from tallystick.models.local.step import Step
from tallystick.steering.progress import Progress
from tallystick.steering.tables.grammar import AGGREGATES, NUMERIC_AGGREGATES
from tallystick.steering.tables.relevance import Relevant
from tallystick.tables.sql.quoting import identifier

_NEW_COLUMNS = re.compile(r"WITH t AS \(SELECT (?!\*|DISTINCT)(.*?) FROM '")
_AGGREGATE_CALL = re.compile(rf"""\b(?:{"|".join(NUMERIC_AGGREGATES)})\((?:"[^"]*"|[^()"])*\)""")
_ANY_AGGREGATE = re.compile(rf"\b(?:COUNT|QUANTILE_CONT|{'|'.join(AGGREGATES)})\(")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_COLUMN = re.compile(r'(?:\w+\.)?("[^"]*")')
_CLEANED = re.compile(rf"REPLACE\({_COLUMN.pattern}, '[^']*', '[^']*'\)")
_EXTREME = re.compile(r"(MAX|MIN)\((.+)\)")
_ALIAS = re.compile(r" AS \w+$")
_VALUE = r"'[^']*'|[\w.-]+"
_BOTH_VALUES = re.compile(rf"""("[^"]*"|\w+) = ({_VALUE}) AND \1 = ({_VALUE})$""")


def keep_the_other_columns(progress: Progress, relevant: Relevant) -> Step | None:
    """The model selects only its new column, and then uses the others too."""
    sql = _failed_query(progress)
    if not (found := _NEW_COLUMNS.match(sql)) or " GROUP BY " in sql.partition(") SELECT ")[0]:
        return None
    if found[1].endswith(", *") or (_AGGREGATE_CALL.search(found[1]) and " OVER " not in found[1]):
        return None
    kept = f"{sql[: found.end(1)]}, *{sql[found.end(1) :]}"
    return _retry_with(progress, kept) if "no column" in progress.recent[-1].outcome.text else None


def no_cleaning(progress: Progress, relevant: Relevant) -> Step | None:
    """The model strips signs from a column that was already read as numbers or times."""
    typed = {identifier(column.name) for column in relevant.columns if column.type != "text"}
    sql = _CLEANED.sub(
        lambda call: call[1] if call[1] in typed else call[0], _failed_query(progress)
    )
    return _retry_with(progress, sql)


def times_as_seconds(progress: Progress, relevant: Relevant) -> Step | None:
    """The model adds up or correlates durations such as 00:12:30 as if they were numbers."""
    times = {identifier(column.name) for column in relevant.columns if column.type == "time"}

    def in_seconds(call: re.Match[str]) -> str:
        return _COLUMN.sub(lambda n: f"EPOCH({n[0]})" if n[1] in times else n[0], call[0])

    return _retry_with(progress, _AGGREGATE_CALL.sub(in_seconds, _failed_query(progress)))


def only_the_aggregates(progress: Progress, relevant: Relevant) -> Step | None:
    """The model lists the columns that it works on beside the figures that it works out."""
    sql = _failed_query(progress)
    if not sql or "GROUP BY clause" not in progress.recent[-1].outcome.text:
        return None
    start, items, rest = _select_list(sql)
    figures = [item for item in items if _ANY_AGGREGATE.search(item)]
    is_plain = figures and " GROUP BY " not in rest
    if len(figures) == 1 and (extreme := _EXTREME.fullmatch(_ALIAS.sub("", figures[0]))):
        # A column beside MAX or MIN is meant to say which row has that value.
        labels = [item for item in items if _COLUMN.fullmatch(item) and item != extreme[2]]
        figures[:0] = [f"ARG_{extreme[1]}({each}, {extreme[2]})" for each in labels]
    return _retry_with(progress, f"{start}{', '.join(figures)}{rest}") if is_plain else None


def group_the_two_values(progress: Progress, relevant: Relevant) -> Step | None:
    """To compare two groups, the model asks for the rows that are in both at once."""
    last = progress.just_called("query_tables")
    start, items, rest = _select_list(str(last.call.args.get("sql")) if last else "")
    if not (both := _BOTH_VALUES.search(rest)) or " OR " in rest or " GROUP BY " in rest:
        return None
    column, one, other = both.groups()
    # Each alias names one of the groups, so it would be wrong now that each row is a group.
    figures = dict.fromkeys(_ALIAS.sub("", item) for item in items if _ANY_AGGREGATE.search(item))
    grouped = f"{rest[: both.start()]}{column} IN ({one}, {other}) GROUP BY {column}"
    return _retry_with(progress, f"{start}{', '.join([column, *figures])}{grouped}")


REPAIRS = (
    no_cleaning,
    keep_the_other_columns,
    times_as_seconds,
    only_the_aggregates,
    group_the_two_values,
)


def _select_list(sql: str) -> tuple[str, list[str], str]:
    """The text before the outermost SELECT's items, the items, and the text after them."""
    plain = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), sql)
    depths = accumulate((char == "(") - (char == ")") for char in plain)
    outer = "".join("_" if depth else char for char, depth in zip(plain, depths, strict=True))
    if not (found := re.search("SELECT (.*?) FROM ", outer)):
        return sql, [], ""
    start, end = found.span(1)
    spans = (each.span() for each in re.compile("[^,]+").finditer(outer, start, end))
    return sql[:start], [sql[first:last].strip() for first, last in spans], sql[end:]


def _failed_query(progress: Progress) -> str:
    last = progress.just_called("query_tables")
    return str(last.call.args.get("sql")) if last and last.outcome.is_error else ""


def _retry_with(progress: Progress, sql: str) -> Step | None:
    is_new = sql and all(done.call.args.get("sql") != sql for done in progress.recent)
    return Step("I mend the query.", Call("query_tables", {"sql": sql})) if is_new else None
