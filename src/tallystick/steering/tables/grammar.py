"""A small SELECT on the real tables and columns, as a grammar in llguidance's Lark dialect.

It keeps aggregates out of filters. A new column is named in a first `WITH t AS (…)`, and only a
query on `t` may use such bare names, so no name can be made up by mistake.
"""

import json
from collections.abc import Iterable, Sequence

from tallystick.tables.results import TableSummary
from tallystick.tables.sql.quoting import identifier, literal

_AGGREGATES = (
    "SUM AVG COUNT MIN MAX MEDIAN MODE STDDEV STDDEV_SAMP STDDEV_POP VARIANCE VAR_SAMP VAR_POP "
    "QUANTILE_CONT SKEWNESS KURTOSIS CORR CORR_P_VALUE COVAR_SAMP REGR_SLOPE REGR_INTERCEPT "
    "REGR_R2 ARG_MAX ARG_MIN FIRST LAST"
)
_FUNCTIONS = (
    "ROUND ABS SQRT LN LOG10 EXP POWER FLOOR CEIL COALESCE NULLIF GREATEST LEAST LOWER UPPER "
    "LENGTH TRIM LEFT RIGHT SUBSTRING REPLACE SPLIT_PART YEAR QUARTER MONTH MONTHNAME WEEK DAY "
    "DAYNAME HOUR MINUTE EPOCH STRFTIME DATE_TRUNC DATE_DIFF"
)

# `@` is `f` in a query on the files, and `t` in one that may also read `t`.
_SELECT = r"""
select@: "SELECT " "DISTINCT "? items@ " FROM " source@ (" WHERE " rowtest@)? group@? order@? limit?
items@: ("*" | item@) (", " item@)*
item@: agg@ (" AS " NAME)?
source@: table@ (ALIAS? join@ join@?)?
join@: JOIN table@ ALIAS? (" USING (" COLUMN ")" | " ON " rowtest@)
group@: " GROUP BY " (row@ | NAME) (", " (row@ | NAME))* (" HAVING " aggtest@)?
order@: " ORDER BY " key@ (", " key@)*
key@: (agg@ | NAME) (" DESC" | " ASC")?
call@: AGGREGATE ("*" | "DISTINCT "? row@ (", " row@)?) ")" (" FILTER (WHERE " rowtest@ ")")? over@?
over@: " OVER (" ("PARTITION BY " row@)? ")"
lag@: ("LAG(" | "LEAD(") row@ ") OVER (" ("PARTITION BY " row@ " ")? "ORDER BY " row@ ")"
"""
# `#` is `row` where no aggregate may stand, and `agg` where one may.
_EXPRESSION = r"""
#@: #atom@ (OPERATOR #atom@)*
#atom@: column@ | NUMBER | STRING | "(" (#@ | select@) ")" | FUNCTION #@ (", " #@)* ")"
  | "CAST(" #@ " AS " TYPE ")"
  | "CASE" (" WHEN " #test@ " THEN " #@)+ (" ELSE " (#@ | "NULL"))? " END"{more}
#test@: #part@ ((" AND " | " OR ") #part@)*
#part@: "NOT "? ("(" #test@ ")" | #@ (COMPARISON (#@ | "TRUE" | "FALSE")
  | " IS NULL" | " IS NOT NULL"
  | " BETWEEN " #@ " AND " #@ | (" IN (" | " NOT IN (") (select@ | #@ (", " #@)*) ")"))
"""
_SHARED = r"""
start: " " (selectf | "WITH t AS (" selectf ") " selectt) ";"
tablef: TABLE
tablet: TABLE | "t"
columnf: QUALIFIER? COLUMN
columnt: QUALIFIER? COLUMN | NAME
limit: " LIMIT " /[1-9][0-9]{0,3}/
NAME: /[a-z][a-zA-Z0-9_]{0,30}/
ALIAS: / (AS )?[a-z][a-z0-9]?/
QUALIFIER: /[a-z][a-z0-9]?\./
JOIN: " JOIN " | " LEFT JOIN "
NUMBER: /-?[0-9]{1,15}(\.[0-9]{1,15})?/
STRING: /'([^'\n]|''){0,80}'/
OPERATOR: " + " | " - " | " * " | " / " | " % "
COMPARISON: " = " | " <> " | " != " | " < " | " <= " | " > " | " >= " | " LIKE " | " ILIKE "
TYPE: "DOUBLE" | "INTEGER" | "DATE" | "VARCHAR"
"""


def query_grammar(tables: Sequence[TableSummary]) -> str:
    expressions = [
        _EXPRESSION.format(more=more).replace("#", level)
        for level, more in (("row", ""), ("agg", " | call@ | lag@"))
    ]
    rules = "".join([_SELECT, *expressions])
    columns = (identifier(column.name) for table in tables for column in table.columns)
    return "\n".join(
        [
            "%llguidance {}",
            _SHARED,
            *(rules.replace("@", source) for source in "ft"),
            _one_of("TABLE", (literal(table.name) for table in tables)),
            _one_of("COLUMN", columns),
            _one_of("AGGREGATE", (f"{name}(" for name in _AGGREGATES.split())),
            _one_of("FUNCTION", (f"{name}(" for name in _FUNCTIONS.split())),
        ]
    )


def _one_of(name: str, texts: Iterable[str]) -> str:
    choices = (json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))
    return f"{name}: {' | '.join(choices)}"
