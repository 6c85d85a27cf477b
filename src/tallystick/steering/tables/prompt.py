"""What the model reads to write a query, and then to answer from its result."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tallystick.core.evidence import ResultRows
from tallystick.core.facts import Queried
from tallystick.core.messages import Outcome, Reply, Results, Turn, UserTurn
from tallystick.core.shortening import clip
from tallystick.core.wording import start_of
from tallystick.models.local.chatml import Message
from tallystick.models.local.prompt import SYSTEM_START
from tallystick.steering.tables.relevance import mentions, names_by_place, stems
from tallystick.tables.results import ColumnSummary, TableSummary
from tallystick.tables.sql.quoting import identifier, literal

SQL = "SQL:"
ANSWER = "Answer:"

_MAX_COLUMNS = 40
_MAX_ROWS = 15
_FEW_VALUES = 6
_VALUE_CHARS = 30
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{5,}(e[-+]\d+)?")
_NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?|NULL")
_TYPES = {"integer": "number", "decimal": "number", "float": "number"}

FIXED = Message(
    "system",
    SYSTEM_START
    + """\
You answer a question about tables. First write one DuckDB query that works out every figure that \
is asked for, with only the filters that are asked for. Then answer briefly from its result, and \
copy the numbers exactly.

Functions: MEDIAN, MODE, STDDEV (STDDEV_POP for a population), SKEWNESS, KURTOSIS, CORR(x, y), \
CORR_P_VALUE(x, y), YEAR, MONTH.

Examples, with a made-up table:

Table 'trips.csv': "Driver" text ('Bo', 'Al'), "Day" date, "Km" number, "Fuel" number, \
"Tolls" number

Question: How far did Bo drive in March?
SQL: SELECT SUM("Km") AS km FROM 'trips.csv' WHERE "Driver" = 'Bo' AND MONTH("Day") = 3;
Result: km = 843.5
Answer: Bo drove 843.5 km in March.

Question: Who has the highest average tolls?
SQL: SELECT "Driver", AVG("Tolls") AS mean_tolls FROM 'trips.csv' GROUP BY "Driver" ORDER BY \
mean_tolls DESC LIMIT 1;

Question: Compare the median distance of Bo and Al.
SQL: SELECT "Driver", MEDIAN("Km") AS median_km FROM 'trips.csv' GROUP BY "Driver";

Question: How many trips lack the fuel, and what percentage are over 100 km?
SQL: SELECT COUNT(*) FILTER (WHERE "Fuel" IS NULL) AS missing, 100 * COUNT(*) FILTER (WHERE "Km" > \
100) / COUNT(*) AS percent FROM 'trips.csv';

Question: Make a column Cost of fuel plus tolls. Is it significantly related to distance?
SQL: WITH t AS (SELECT *, "Fuel" + "Tolls" AS cost FROM 'trips.csv') SELECT CORR(cost, "Km") AS r, \
CORR_P_VALUE(cost, "Km") AS p FROM t;

Question: How many distances are outliers?
SQL: WITH t AS (SELECT *, ("Km" - AVG("Km") OVER ()) / STDDEV("Km") OVER () AS z FROM 'trips.csv') \
SELECT COUNT(*) AS outliers FROM t WHERE ABS(z) > 3;

Question: And by the interquartile range?
SQL: WITH t AS (SELECT *, QUANTILE_CONT("Km", 0.25) OVER () AS q1, QUANTILE_CONT("Km", 0.75) OVER \
() AS q3 FROM 'trips.csv') SELECT COUNT(*) AS outliers FROM t WHERE "Km" < q1 - 1.5 * (q3 - q1) OR \
"Km" > q3 + 1.5 * (q3 - q1);""",
)


def conversation(turns: Sequence[Turn], tables: Sequence[TableSummary]) -> list[Message]:
    """Earlier questions and their queries stay, so that "and in May?" can be understood."""
    goals = [turn for turn in turns if isinstance(turn, UserTurn) and not turn.is_feedback]
    said = " ".join(turn.goal for turn in goals)
    messages = [message for turn in turns for message in _messages(turn)]
    described = "\n".join(_table_line(table, said) for table in tables)
    return [Message("user", f"{described}\n\n{messages[0].text}"), *messages[1:]]


def _messages(turn: Turn) -> Iterator[Message]:
    match turn:
        case UserTurn(is_feedback=True):
            yield Message("user", f"{turn.text}\nWrite a query that gives those numbers.")
        case UserTurn():
            yield Message("user", f"Question: {turn.goal}" if turn.goal else turn.text)
        case Reply(calls=()):
            yield Message("assistant", f"{ANSWER} {turn.text}")
        case Results():
            for done in turn.finished:
                if done.call.name == "query_tables":
                    yield Message("assistant", f"{SQL} {done.call.args.get('sql')};")
                    yield Message("user", result_text(done.outcome))


def result_text(outcome: Outcome) -> str:
    fact = next((each for each in outcome.facts if isinstance(each, Queried)), None)
    if fact is None:
        return clip(outcome.text, 600)
    remarks = [note for note in fact.notes if " has no value " in note] + list(fact.warnings)
    if is_bare_column(outcome):
        remarks.insert(0, "this is a whole column, and not one figure such as its SUM or AVG")
    lines = [f"Result: {_rows_text(outcome, fact.rows)}"]
    return "\n".join(lines + [f"Warning: {clip(each, 240)}" for each in remarks[:2]])


def result_rows(outcome: Outcome) -> list[dict[str, str]]:
    for evidence in outcome.evidence or ():
        for span in evidence.spans:
            if isinstance(span.place, ResultRows):
                lines = outcome.text[span.start : span.end].split("\n")
                return [
                    dict(zip(span.place.columns, each.split("\t"), strict=False)) for each in lines
                ]
    return []


def is_bare_column(outcome: Outcome) -> bool:
    """Whether the result is one long column of numbers, with no labels."""
    rows = result_rows(outcome)
    cells = [cell for row in rows for cell in row.values()]
    is_column = len(cells) == len(rows) > _MAX_ROWS and len(set(cells)) > 1
    return is_column and all(map(_NUMBER.fullmatch, cells))


def row_text(row: dict[str, str]) -> str:
    return ", ".join(f"{name} = {_short(cell)}" for name, cell in row.items())


def _rows_text(outcome: Outcome, count: int) -> str:
    lines = [row_text(row) for row in result_rows(outcome)]
    is_one_figure = len(set(lines)) == 1 and count > _MAX_ROWS
    lines = lines[:_MAX_ROWS]
    if count <= 1 or is_one_figure:
        return clip(lines[0], 600) if lines else "no rows"
    more = ["…"] * (count > len(lines))
    return "\n".join([f"{count} rows", *(clip(line, 200) for line in lines), *more])


def _short(cell: str) -> str:
    """The model miscopies long decimals, and nobody wants them in an answer."""
    if not _LONG_DECIMAL.fullmatch(cell):
        return clip(cell, 120)
    number = Decimal(cell)
    if "e" in cell:
        return f"{number:.3e}"
    return f"{number:.{max(4, 3 - number.adjusted())}f}"


def _table_line(table: TableSummary, goal: str) -> str:
    asked = stems(goal)
    columns = [each for each in table.columns if each.distinct or mentions(goal, each.name)]
    wanted = sorted(columns, key=lambda column: not stems(column.name) & asked)[:_MAX_COLUMNS]
    described = (
        _column_text(column, goal, asked) + _unread_text(column, goal)
        for column in columns
        if column in wanted
    )
    # Otherwise the model takes "the first table" for a filter on its rows.
    called = "".join(f" (the {name})" for name in names_by_place(table) if mentions(goal, name))
    return f"Table {literal(table.name)}{called}: {', '.join(described)}"


def _unread_text(column: ColumnSummary, goal: str) -> str:
    """A word such as "Pending" among dates is read as NULL, so only IS NULL can select it."""
    is_named = column.usual_unread and mentions(goal, column.usual_unread)
    return f" (IS NULL means {literal(column.usual_unread)})" if is_named else ""


def _column_text(column: ColumnSummary, goal: str, asked: set[str]) -> str:
    """A value that the goal names is always shown, in the spelling that the table has."""
    start = f"{identifier(column.name)} {_TYPES.get(column.type, column.type)}"
    if column.type == "integer" and column.distinct <= 3 and column.lowest:
        return (
            f"{start} ({column.lowest} {'to' if column.distinct == 3 else 'or'} {column.highest})"
        )
    if column.type in ("date", "timestamp") and column.lowest:
        return f"{start} ({column.lowest[:10]} to {column.highest[:10]})"
    if column.type == "time":
        return f"EPOCH({identifier(column.name)}) seconds"
    if column.type != "text":
        return start
    named = [value for value in column.usual if mentions(goal, value) and len(value) > 1]
    named = named or [value for value in column.usual if stems(value) & asked][:2]
    is_few = column.distinct <= _FEW_VALUES
    usual = [
        start_of(value, _VALUE_CHARS) for value in column.usual[: _FEW_VALUES if is_few else 1]
    ]
    shown = list(dict.fromkeys([*named[:4], *(each for each in usual if "\n" not in each)]))
    return (
        f"{start} ({', '.join(map(literal, shown))}{'' if is_few else ', …'})" if shown else start
    )
