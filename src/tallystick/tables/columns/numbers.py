"""Reading a column of numbers: its signs and labels, and an exact type."""

import re

from tallystick.core.currencies import CURRENCY, CURRENCY_SIGNS, currency_in
from tallystick.core.wording import quoted
from tallystick.tables.columns import patterns
from tallystick.tables.columns.decimal_marks import (
    is_doubtful,
    is_money_with_three_decimals,
    likely_mark,
    may_be_thousands,
    possible_marks,
    settled_mark,
    with_points,
)
from tallystick.tables.columns.number_warnings import (
    credits_warning,
    foreign_currency_warning,
    mixed_units_warning,
    percentages_warning,
)
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Shape
from tallystick.tables.results import ColumnType
from tallystick.tables.sql.quoting import literal, literals
from tallystick.tables.table import MarkedCells

_MAX_SCALE = 18
_MAX_DIGITS = 38
# Up to this many digits, DuckDB keeps a decimal in 64 bits, which is several times faster.
_FAST_DIGITS = 18
_MARK_NAMES = {".": "point", ",": "comma"}
_POINT_ROLES = {".": "decimal marks", ",": "thousands separators"}
_DIGITS = re.compile(r"[.,]?\d[\d.,' ]*")
_PLAIN = re.compile(r"-?\d+(\.\d+)?")


def read_numbers(name: str, shapes: list[Shape], convention: str, separator: str) -> Reading:
    """`convention` is the other columns' decimal mark, and `separator` the file's delimiter."""
    unclear = [
        s for s in shapes if len(possible_marks(s)) == 2 and re.search(r"\d[.,]\d", s.example)
    ]
    mark = settled_mark(shapes) or convention or likely_mark(unclear, separator)
    is_guess = bool(unclear) and not settled_mark(shapes) and not convention
    parsed = [s for s in shapes if s.example.startswith(NATIVE) or mark in possible_marks(s)]
    kind, sql_type, scale = _exact_type(parsed, mark)
    currencies = sorted({found for s in parsed if (found := currency_in(s.example))})
    units = sorted({m[1] for s in parsed if (m := re.search(patterns.UNIT_AT_END, s.example))})
    percentages = percentages_warning(parsed) if units == ["%"] else ""
    mixed_units = percentages or mixed_units_warning(name, parsed, units)
    notes, doubts = [], []
    if mark == "," and any("," in s.example for s in parsed):
        notes.append("has decimal commas")
    foreign = foreign_currency_warning(name, parsed, currencies)
    if len(currencies) == 1 and not foreign:
        notes.append(f"is in {currencies[0]}")
    if units == ["%"] and not percentages:
        notes.append("holds percentages, and 12% is read as 12")
    elif len(units) == 1 and not mixed_units:
        notes.append(f"is in {units[0]}")
    if any(re.search("[Dd][Rr]\\.?$", s.example) for s in parsed):
        notes.append("has amounts marked DR, which are read as negative")
    if any(re.search(r"\d ?-$", s.example) for s in parsed):
        notes.append("has figures with a minus sign after them, which are read as negative")
    if any(re.search(r"[\d ]S$", s.example) for s in parsed):
        notes.append("has amounts marked S for Soll, which are read as negative")
    is_odd = may_be_thousands(parsed) or is_money_with_three_decimals(name, unclear)
    if is_guess and (is_doubtful(unclear, mark, separator) or is_odd):
        doubts.append(
            f"has values such as {quoted(unclear[0].example)}, and nothing in the file settles "
            f"whether that mark parts decimals or thousands. The {_MARK_NAMES[mark]} was taken "
            "as the decimal mark. If that is wrong, such values are off by a factor of 1,000"
        )
    elif unclear and all(any(possible_marks(s) == [each] for s in shapes) for each in ".,"):
        doubts.append(
            f"has both decimal points and decimal commas, so values such as "
            f"{quoted(unclear[0].example)} may be off by a factor of 1,000"
        )
    elif (is_guess or mark == ",") and not settled_mark(shapes) and with_points(unclear):
        notes.append(f"has points that were read as {_POINT_ROLES[mark]}")
    credits = credits_warning(parsed)
    doubts += filter(None, [mixed_units, credits, foreign])
    marked = (
        MarkedCells(credits, patterns.CREDIT),
        MarkedCells(percentages, "[%％]", is_shown=True),
        MarkedCells(foreign, CURRENCY),
    )
    is_plain = mark == "." and kind != "float" and all(_PLAIN.fullmatch(s.example) for s in parsed)
    return Reading(
        kind,
        _value_sql(mark, sql_type, scale),
        _currency_sql() if currencies else "",
        fast_cast=f"try_cast({{cell}} AS {sql_type})" if is_plain else "",
        is_exact=_is_exact_sql(parsed, scale),
        notes=tuple(notes),
        doubts=tuple(doubts),
        marked=tuple(each for each in marked if each.doubt),
        is_guess=is_guess,
    )


def _exact_type(shapes: list[Shape], mark: str) -> tuple[ColumnType, str, int]:
    """The narrowest type that loses no digit, as DuckDB rounds where wide decimals meet."""
    whole, scale = 1, 0
    for shape in shapes:
        found = _DIGITS.search(shape.example)
        if found is None:
            continue
        before, _, after = found[0].partition("." if shape.example[0] == NATIVE else mark)
        whole = max(whole, sum(map(str.isdigit, before)) + shape.exponents[1])
        scale = max(scale, sum(map(str.isdigit, after)) - shape.exponents[0])
    if scale > _MAX_SCALE or whole + scale > _MAX_DIGITS:
        return "float", "DOUBLE", 0
    if scale == 0:
        return "integer", "BIGINT" if whole <= _FAST_DIGITS else f"DECIMAL({whole}, 0)", 0
    width = _FAST_DIGITS if whole + scale <= _FAST_DIGITS else whole + scale
    return "decimal", f"DECIMAL({width}, {scale})", scale


def _value_sql(mark: str, sql_type: str, scale: int) -> str:
    """SQL that parses `{cell}`. Too many decimals give NULL, where a cast would round them.

    `[… FOR t IN [x]][1]` is how an expression names a value `t` in DuckDB.
    """
    text = patterns.plain_sql("{cell}")
    digits = r"regexp_extract(t, '(?:\d|(?:^|[^\pL])[.,]\d)[\d.,'' ]*(?:[eE][-+]?\d+)?')"
    bare = rf"regexp_replace({digits}, '[^\d{mark}eE+-]|^[+-]', '', 'g')"
    number = f"""CASE
        WHEN starts_with(t, '{NATIVE}') THEN regexp_extract(t, '[-+.\\deE]+')
        WHEN regexp_full_match(t, {literal(patterns.ACCOUNTING_ZERO)}) THEN '0'
        WHEN regexp_full_match(t, {literal(patterns.number_pattern(mark))})
            AND contains(t, '(') = contains(t, ')')
        THEN if(regexp_matches(t, {literal(patterns.NEGATIVE)}), '-', '')
            || replace({bare}, ',', '.')
    END"""
    fits = "true"
    if sql_type != "DOUBLE":
        decimals = r"length(rtrim(regexp_extract(n, '\.(\d*)', 1), '0'))"
        power = r"coalesce(try_cast(regexp_extract(n, '[eE](.*)', 1) AS INTEGER), 0)"
        fits = f"{decimals} - {power} <= {scale}"
    cast = f"if({fits}, try_cast(n AS {sql_type}), NULL)"
    return f"[{cast} FOR n IN [{number} FOR t IN [{text}]]][1]"


def _is_exact_sql(shapes: list[Shape], scale: int) -> str:
    """SQL that is true if the fast cast lost nothing. A cast accepts `007` or `0x1F` and rounds."""
    scales = {len(shape.example.partition(".")[2]) for shape in shapes}
    if scales == {scale}:
        return "CAST({value} AS VARCHAR) = {cell}"
    return rf"regexp_full_match({{cell}}, '-?(?:0|[1-9]\d*)(?:\.\d{{0,{scale}}})?')"


def _currency_sql() -> str:
    signs = CURRENCY_SIGNS
    label = f"regexp_extract({patterns.plain_sql('{cell}')}, {literal(CURRENCY)})"
    code = f"[{literals(signs.values())}][list_position([{literals(signs)}], {label})]"
    return f"coalesce({code}, nullif({label}, ''))"
