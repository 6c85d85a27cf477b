"""Amounts in several currencies that are added as if they were in one."""

import re
from collections.abc import Iterator

from tallystick.core.currencies import CURRENCY_CODES, CURRENCY_SIGNS, SYMBOLS
from tallystick.core.wording import listed
from tallystick.tables.checks.fragments import ask_first_rows
from tallystick.tables.checks.measures import Measure, all_measures
from tallystick.tables.results import IN_ONE_CURRENCY
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier, literals
from tallystick.tables.sql.scopes import Detail, Origin
from tallystick.tables.view import View, ViewColumn
from tallystick.tables.words import AMOUNT_KEY, CURRENCY_HEADER, MONEY_HEADER, RATE_HEADER

_SAMPLE_ROWS = 200
_MOST = 0.8
# "$" beside "USD" is one currency written in two ways, but "USD" beside "CAD" is two.
_SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN"},
    "¥": {"JPY", "CNY"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
}


def mixed_currencies(analysis: Analysis) -> Iterator[str]:
    for measure in all_measures(analysis):
        if not any(RATE_HEADER.search(origin.name) for origin in measure.origins):
            for origin in measure.origins:
                yield from _mixed(analysis, measure, origin)


def currencies_used(analysis: Analysis) -> list[str]:
    """The currencies of the cells that the query uses, and those in any column of currencies."""
    found: set[str] = set()
    for view in analysis.views:
        cells = [column.currency for column in analysis.used_columns(view) if column.currency]
        names = (column.name for column in view.columns.values())
        cells += map(identifier, filter(CURRENCY_HEADER.fullmatch, names))
        source = identifier(view.with_details)
        for cell in cells:
            rows = analysis.ask(f"SELECT DISTINCT {cell} FROM {source} LIMIT {_SAMPLE_ROWS}")
            found |= {str(name) for (name,) in rows or () if name}
    return sorted(found)


def _mixed(analysis: Analysis, measure: Measure, origin: Origin) -> Iterator[str]:
    view, column = origin.path[-1].view, origin.column
    if view is None or column is None:
        return
    if any(part.is_nested for part in column.parts.values()) and not _takes_an_amount(measure):
        return
    currency = column.currency
    if not currency and (beside := _currency_column(analysis, view, column)):
        if _is_converted(measure, Origin(origin.path, beside.name.casefold())):
            return
        currency = f"upper({identifier(beside.name)})"
    if not currency:
        return
    rows, groups = measure.rows_sql({"_currency": Detail(origin.path, currency)})
    found = analysis.ask(
        f"SELECT DISTINCT list_sort(list(DISTINCT _currency)) FROM ({rows}) "
        f"WHERE _currency IS NOT NULL GROUP BY {groups} HAVING count(DISTINCT _currency) > 1"
    )
    mixed = sorted({name for (names,) in found or () if are_mixed(set(names)) for name in names})
    if mixed:
        yield (
            f'{view.label}: amounts of column "{column.name}" in {listed(mixed)} are taken '
            f"together {IN_ONE_CURRENCY}"
        )


def _takes_an_amount(measure: Measure) -> bool:
    """An object's currency says nothing of its other fields, such as a quantity."""
    return any(
        AMOUNT_KEY.search(ref["column_names"][-1]) for ref in tree.column_refs(measure.value)
    )


def are_mixed(names: set[str]) -> bool:
    return len([name for name in names if not names & _SHARED_SIGNS.get(name, set())]) > 1


def _is_converted(measure: Measure, currency: Origin) -> bool:
    """Whether the amount uses the currency column, or a value from a table joined on it."""
    if len({origin.path for origin in measure.origins}) > 1:
        scopes = (measure.scope, *(each.inner for each in currency.path if each.inner))
        names = {
            name.casefold()
            for scope in scopes
            for node in tree.within(scope.node["from_table"])
            for name in (*node.get("column_names", ()), *node.get("using_columns", ()))
        }
        if currency.name in names:
            return True
    return currency in measure.scope.origins(measure.value)


def _currency_column(analysis: Analysis, view: View, amount: ViewColumn) -> ViewColumn | None:
    """The nearest column of currency codes, if the amount is money whose header names none."""
    words = _words(amount.name)
    if words & CURRENCY_CODES or any(sign in amount.name for sign in SYMBOLS):
        return None
    if amount.type == "integer" and not MONEY_HEADER.search(amount.name):
        return None
    texts = [column for column in view.columns.values() if column.types == {"text"}]
    shares = ask_first_rows(analysis, view, _SAMPLE_ROWS, list(map(_currency_shares_sql, texts)))
    codes = [c for c, found in zip(texts, shares, strict=True) if _holds_currencies(c, found)]

    def distance(column: ViewColumn) -> tuple[int, int, float]:
        """`Fee currency` belongs only to `Fee amount`. Otherwise a currency follows its amount."""
        own = _words(CURRENCY_HEADER.sub(" ", column.name))
        is_anothers = bool(own - words) and bool(CURRENCY_HEADER.search(column.name))
        return is_anothers, -len(own & words), abs(column.index - amount.index - 0.1)

    return min(codes, key=distance, default=None)


def _words(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", name.upper())) - {""}


def _currency_shares_sql(column: ViewColumn) -> str:
    """SQL for three shares of the cells: known currencies, code-like, and without digits."""
    cell = f"{identifier(column.name)}::VARCHAR"
    known = literals(sorted({*CURRENCY_CODES, *map(str.upper, CURRENCY_SIGNS)}))
    patterns = (f"regexp_full_match({cell}, '{each}')" for each in ("[A-Z]{3,5}", "[^0-9]+"))
    tests = f"upper({cell}) IN ({known})", *patterns
    return f"[{', '.join(f'avg(({each})::INTEGER)' for each in tests)}]"


def _holds_currencies(column: ViewColumn, shares: list[float | None] | None) -> bool:
    """Whether the column holds currencies. We don't know them all, so its header counts too."""
    known, coded, worded = (each or 0 for each in shares or (0, 0, 0))
    # A German bank's `Valuta` is a date.
    if CURRENCY_HEADER.fullmatch(column.name):
        return worded > 0.5 or None in (shares or [None])
    is_named = bool(CURRENCY_HEADER.search(column.name))
    return known > _MOST or (coded > _MOST and (is_named or known >= 0.5))
