"""A small SELECT on the real tables and columns, as a grammar in llguidance's Lark dialect.

It keeps aggregates out of filters, and groups only by what is shown. A new column is named in a
first `WITH t AS (…)`, and only a query on `t` may use such bare names, so none is made up by
mistake.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from tallystick.tables.results import TableSummary
from tallystick.tables.sql.quoting import identifier, literal

_OF_NUMBERS = "SUM AVG STDDEV STDDEV_SAMP STDDEV_POP VARIANCE VAR_SAMP VAR_POP SKEWNESS KURTOSIS"
_OF_TWO_NUMBERS = "CORR CORR_P_VALUE COVAR_SAMP REGR_SLOPE REGR_INTERCEPT REGR_R2"
NUMERIC_AGGREGATES = f"{_OF_NUMBERS} {_OF_TWO_NUMBERS}".split()
_AGGREGATES = f"{_OF_NUMBERS} MIN MAX MEDIAN MODE FIRST LAST"
_PAIRED = f"{_OF_TWO_NUMBERS} ARG_MAX ARG_MIN"
AGGREGATES = f"{_AGGREGATES} {_PAIRED}".split()
_FUNCTIONS = (
    "ROUND ABS SQRT LN LOG10 EXP POWER FLOOR CEIL COALESCE NULLIF GREATEST LEAST LOWER UPPER "
    "LENGTH TRIM LEFT RIGHT SUBSTRING REPLACE SPLIT_PART"
)
_DATE_FUNCTIONS = "YEAR QUARTER MONTH MONTHNAME WEEK DAY DAYNAME STRFTIME DATE_TRUNC DATE_DIFF"
_FUNCTIONS_BY_TYPE = {
    "date": _DATE_FUNCTIONS,
    "timestamp": f"{_DATE_FUNCTIONS} HOUR MINUTE EPOCH",
    "time": "HOUR MINUTE EPOCH",
}

# `@` is `f` in a query on the files, and `t` in one that may also read `t`.
_SELECT = r"""
select@: "SELECT " "DISTINCT "? (items@ from@ | keyed@ from@ group@) order@? limit?
from@: " FROM " source@ (" WHERE " rowtest@)?
items@: "*" (", " win@ (" AS " NAME)?)* | item@ (", " item@)*
keyed@: (item@ ", ")* row@ (" AS " NAME)? (", " item@)*
item@: agg@ (" AS " NAME)?
source@: table@ (ALIAS? join@ join@?)?
join@: JOIN table@ ALIAS? link@
group@: " GROUP BY " (row@ | NAME) (", " (row@ | NAME))* (" HAVING " aggtest@)?
order@: " ORDER BY " key@ (", " key@)*
key@: (agg@ | NAME) (" DESC" | " ASC")?
call@: (AGGREGATE row@ | PAIRED row@ ", " row@ | "COUNT(" counted@
  | "QUANTILE_CONT(" row@ ", " FRACTION) ")" filter@?
filter@: " FILTER (WHERE " rowtest@ ")"
counted@: "*" | "DISTINCT " row@ | QUALIFIER? COUNTABLE | "CASE WHEN " rowtest@ " THEN 1 END"
over@: " OVER (" ("PARTITION BY " row@)? ")"
lag@: ("LAG(" | "LEAD(") row@ ") OVER (" ("PARTITION BY " row@ " ")? "ORDER BY " row@ ")"
"""
# `#` is `row` where aggregates are forbidden, `win` where only window ones fit, or else `agg`.
_EXPRESSION = r"""
#@: #atom@ (OPERATOR #atom@)*
#atom@: column@ | NUMBER | STRING | "(" (#@ | select@) ")" | FUNCTION #@ (", " #@)* ")"
  | "CAST(" #@ " AS " TYPE ")"
  | "EXTRACT(" DATE_PART " FROM " #@ ")" | "DATE " STRING
  | "CASE" (" WHEN " #test@ " THEN " #@)+ (" ELSE " (#@ | "NULL"))? " END"{more}
#test@: #part@ ((" AND " | " OR ") #part@)*
#part@: "NOT "? ("(" #test@ ")" | #@ (COMPARISON (#@ | "TRUE" | "FALSE")
  | " IS NULL" | " IS NOT NULL"
  | " BETWEEN " #@ " AND " #@ | (" IN (" | " NOT IN (") (select@ | #@ (", " #@)*) ")"))
"""
# Line breaks may follow the semicolon, as the model has `';\n\n` for one token.
_SHARED = r"""
with: "WITH t AS (" selectf ") " selectt
figure: "SELECT " callf (" AS " NAME)? fromf
tablef: TABLE
tablet: TABLE | "t"
columnf: QUALIFIER? COLUMN
columnt: QUALIFIER? COLUMN | NAME
limit: " LIMIT " /[1-9][0-9]{0,3}/
END: /;\n{0,2}/
NAME: /[a-z][a-zA-Z0-9_]{0,30}/
ALIAS: / (AS )?[a-z][a-z0-9]?/
QUALIFIER: /[a-z][a-z0-9]?\./
JOIN: " JOIN " | " LEFT JOIN "
NUMBER: /-?[0-9]{1,15}(\.[0-9]{1,15})?(e-?[0-9]{1,2})?/
FRACTION: /0\.[0-9]{1,4}/
STRING: /'([^'\n]|''){0,80}'/
OPERATOR: " + " | " - " | " * " | " / " | " % "
COMPARISON: " = " | " <> " | " != " | " < " | " <= " | " > " | " >= " | " LIKE " | " ILIKE "
DATE_PART: "YEAR" | "QUARTER" | "MONTH" | "DAY" | "HOUR" | "EPOCH"
TYPE: "DOUBLE" | "INTEGER" | "DATE" | "VARCHAR"
"""


_LEVELS = {"row": "", "win": " | call@ over@ | lag@", "agg": " | call@ over@? | lag@"}


Form = Literal["(selectf | with)", "selectf", "figure"]
"""Any query, one with no `WITH`, or one that gives a single figure."""


def query_grammar(tables: Sequence[TableSummary], form: Form) -> str:
    expressions = [
        _EXPRESSION.format(more=more).replace("#", level) for level, more in _LEVELS.items()
    ]
    columns = [column for table in tables for column in table.columns]
    names = Counter(column.name for column in columns)
    shared = [identifier(name) for name, count in names.items() if count > 1]
    # In ON, the model forgets to say which table's column it means.
    link = '" USING (" SHARED ")"' if shared else '" ON " rowtest@'
    rules = "".join([_SELECT, *expressions, f"link@: {link}\n"])
    functions = " ".join([_FUNCTIONS, *(_FUNCTIONS_BY_TYPE.get(each.type, "") for each in columns)])
    # The model counts a column of flags where it means to count the rows that have one set.
    countable = (identifier(each.name) for each in columns if each.empty or each.distinct > 2)
    return "\n".join(
        [
            "%llguidance {}",
            f'start: " " {form} END?',
            _SHARED,
            *(rules.replace("@", source) for source in "ft"),
            _one_of("TABLE", (literal(table.name) for table in tables)),
            _one_of("COLUMN", (identifier(column.name) for column in columns)),
            _one_of("SHARED", shared) if shared else "",
            _one_of("COUNTABLE", [*countable, "1"]),
            _one_of("AGGREGATE", (f"{name}(" for name in _AGGREGATES.split())),
            _one_of("PAIRED", (f"{name}(" for name in _PAIRED.split())),
            _one_of("FUNCTION", (f"{name}(" for name in functions.split())),
        ]
    )


def _one_of(name: str, texts: Iterable[str]) -> str:
    choices = (json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))
    return f"{name}: {' | '.join(choices)}"
