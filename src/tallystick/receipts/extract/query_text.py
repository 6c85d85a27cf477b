"""What a query's text says of its result. Receipts are pure functions, so no engine is asked."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"""(?s)"[^"]*"|'[^']*'|\w+|\S""")
_LIMIT = re.compile(r"(?i)\blimit\s+([0-9]+)\W*\Z")
_FILE_NAME = re.compile(r"'[^']*\.[a-z]{2,7}(?:#[^']*)?'")


@lru_cache(maxsize=256)
def expression_of(sql: str, column: str) -> str:
    """What stands before `AS column`. A column with no such name is named by its expression."""
    starts, previous = [0], None
    for token in _TOKEN.finditer(sql):
        if previous and previous[0].lower() == "as" and token[0].strip('"') == column:
            return sql[starts[-1] : previous.start()].strip()
        if token[0] == "(":
            starts.append(token.end())
        elif token[0] == ")" and len(starts) > 1:
            starts.pop()
        elif token[0].lower() in (",", "select"):
            starts[-1] = token.end()
        previous = token
    return column


def limit_of(sql: str) -> int | None:
    found = _LIMIT.search(sql)
    return int(found[1]) if found else None


def without_file_names(sql: str) -> str:
    return _FILE_NAME.sub("", sql)
