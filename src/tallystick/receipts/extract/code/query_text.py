"""What a query's text says of its result. Receipts are pure functions, so no engine is asked."""

from functools import lru_cache

from tallystick.core.lazy_pattern import lazy_pattern

_TOKEN = lazy_pattern(r"""(?s)"[^"]*"|'[^']*'|\w+|\S""")
_LIMIT = lazy_pattern(r"(?i)\blimit\s+([0-9]+)\W*\Z")
_FILE_NAME = lazy_pattern(r"'[^']*\.[a-z]{2,7}(?:#[^']*)?'")
_PICKS_DATES = lazy_pattern(r"(?i)[12][0-9]{3}|month|date|day|time|strf|period|quarter|week")
_BY_PLACE = lazy_pattern(r'(?i)(?<!not )(?<!not \()\b_row"?\s*(?:=|in\b)\s*\(?\s*[0-9]')


@lru_cache(maxsize=256)
def expression_of(sql: str, column: str) -> str:
    """The expression with the alias `column`. A column with no alias is named by its expression."""
    tokens, starts = list(_TOKEN.finditer(sql)), [0]
    for previous, token, following in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        if previous[0] == "(":
            starts.append(previous.end())
        elif previous[0] == ")" and len(starts) > 1:
            starts.pop()
        elif previous[0].lower() in (",", "select"):
            starts[-1] = previous.end()
        if token[0].strip('"') != column:
            continue
        if previous[0].lower() == "as":
            return sql[starts[-1] : previous.start()].strip()
        # `AS` may be left out, as in `sum(paid) total`.
        if previous[0] == ")" and following and following[0].lower() in (",", "from"):
            return sql[starts[-1] : previous.end()].strip()
    return column


def limit_of(sql: str) -> int | None:
    found = _LIMIT.search(sql)
    return int(found[1]) if found else None


def without_file_names(sql: str) -> str:
    return _FILE_NAME.sub("", sql)


def picks_dates(sql: str) -> bool:
    """Whether the query may filter or group its rows by time."""
    return bool(_PICKS_DATES.search(without_file_names(sql)))


def picks_rows_by_place(sql: str) -> bool:
    """Whether the query picks rows by number, as `_row = 2` does. A range, or an excluded row
    number, names no row in particular.
    """
    return bool(_BY_PLACE.search(sql))
