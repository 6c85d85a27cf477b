"""Reading a column of dates or times, and deciding whether the day or the month comes first."""

import re
from datetime import date
from typing import Literal

from tallystick.core.wording import quoted
from tallystick.documents.grid import FIRST_LIKELY_DATE
from tallystick.tables.columns import patterns
from tallystick.tables.columns.patterns import DATE, NATIVE
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Range, Shape
from tallystick.tables.sql.quoting import literal, literals
from tallystick.tables.table import Order
from tallystick.tables.words import BIRTH_HEADER, MONTH_HEADER

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}
_DATE_HEADER = re.compile(
    r"(^|[^a-z])(date|day|fecha|data|dato|when)($|[^a-z])|datum|buchungstag|valuta|日付|日期|дата"
)
# "Sales per day", "Paid to date" and "date_id" hold amounts or keys.
_NO_DATE_HEADER = re.compile("(?<![a-z])(per|id$)|to.date|key$")
# Day numbers of the years 1954 to 2064, as a spreadsheet counts them.
_SERIALS = (FIRST_LIKELY_DATE, 60_000)
# A year of two digits is in this century up to 49, as in a spreadsheet.
_LAST_SHORT_YEAR = 2049
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")
_MINUTES_HEADER = re.compile(r"(?i)(?<![:\w])(?<!h: )(mm?|min):(ss?|sec)\b")
_HOURS_HEADER = re.compile(r"(?i)\b(hh?|hrs?|hours?): ?m")
_LONGEST_RACE_HOURS = 4
_ZONE = re.compile(r":\d\d(\.\d+)? ?(utc|gmt)?[-+]\d\d")


def settled_order(shapes: list[Shape]) -> Order | Literal[""]:
    """The order of day and month that the cells prove, or "".

    Only a day can be over 12, and dates with points start with the day in every country.
    """
    numeric = _numeric_dates(shapes)
    days_first = sum(s.count for s in numeric if s.first.high > 12)
    months_first = sum(s.count for s in numeric if s.second.high > 12)
    if days_first or months_first:
        return "dmy" if days_first >= months_first else "mdy"
    return "dmy" if any(re.match(r"\D*\d+\.", s.example) for s in numeric) else ""


def read_dates(name: str, shapes: list[Shape], convention: str, likely: str) -> Reading:
    """`convention` is the order that other columns prove, and `likely` the file's hint."""
    dates = [shape for shape in shapes if shape.kind == "date"]
    numeric = _numeric_dates(dates)
    order = settled_order(dates) or convention or likely or _order_of_shorter_period(numeric)
    unclear = [s for s in numeric if not s.first_equals_second]
    is_guess = bool(unclear) and not settled_order(dates) and not convention
    matches = {
        form: found
        for form, pattern in DATE.items()
        if (found := [m for s in dates if (m := pattern.fullmatch(s.example.lower()))])
    }
    has_time = any(match[4] for found in matches.values() for match in found)
    notes, doubts = [], []
    if is_guess:
        doubts.append(
            f"has dates such as {quoted(unclear[0].example)}, and nothing in the table settles "
            f"whether the day or the month comes first. They were read {_ORDER_NAMES[order]}; "
            "make_date(year(d), day(d), month(d)) gives the other reading"
        )
    elif any(s.first.high > 12 for s in numeric) and any(s.second.high > 12 for s in numeric):
        doubts.append(f"mixes both orders of day and month, and was read {_ORDER_NAMES[order]}")
    elif numeric:
        notes.append(f"has its dates {_ORDER_NAMES[order]}")
    if any(_ZONE.search(s.example.lower()) for s in dates):
        notes.append("has time zones, which were dropped: each time is the local one, as written")
    # A birth may be expected next year, and no later.
    last_year = date.today().year + 1 if BIRTH_HEADER.search(name) else _LAST_SHORT_YEAR
    years = (match[3] for form, found in matches.items() if form != "ymd" for match in found)
    if last_year != _LAST_SHORT_YEAR and any(len(year) == 2 for year in years):
        notes.append(f"has years of two digits, read as {last_year - 99} to {last_year}")
    forms = ", ".join(_date_sql(form, order, has_time, last_year) for form in matches)
    sql_type, iso = ("TIMESTAMP", _ISO_TIMESTAMP) if has_time else ("DATE", _ISO_DATE)
    is_iso = all(iso.fullmatch(shape.example) for shape in dates)
    return Reading(
        "timestamp" if has_time else "date",
        f"[coalesce({forms}) FOR t IN [lower({patterns.plain_sql('{cell}')})]][1]",
        fast_cast=f"try_cast({{cell}} AS {sql_type})" if is_iso else "",
        is_exact=f"strlen({{cell}}) = {19 if has_time else 10} AND {{value}} >= '1000-01-01'",
        notes=tuple(notes),
        doubts=tuple(doubts),
        is_guess=is_guess,
    )


def read_date_numbers(name: str, shapes: list[Shape]) -> Reading | None:
    """Reads 45322 or 20240131 as a date, if the header speaks of a date. Otherwise None."""
    numbers = [shape for shape in shapes if shape.kind == "number"]
    texts = [shape.example.lstrip(NATIVE) for shape in numbers]
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if not _DATE_HEADER.search(words) or _NO_DATE_HEADER.search(words):
        return None
    low, high = min(s.first.low for s in numbers), max(s.first.high for s in numbers)
    cell = f"trim({{cell}}, '{NATIVE} ')"
    if all(re.fullmatch(r"\d{8}", text) for text in texts) and low > 1900e4 and high < 2100e4:
        note = "has numbers such as 20240131, which were read as year, month and day"
        return Reading("date", f"try_strptime({cell}, '%Y%m%d')::DATE", notes=(note,))
    is_serial = all(re.fullmatch(r"\d{5}(\.\d+)?", text) for text in texts)
    # "Day" and "data" also head plain counts.
    if not is_serial or low < _SERIALS[0] or high > _SERIALS[1] or re.search("day|data", words):
        return None
    has_time = any(shape.second.high for shape in numbers)
    seconds = f"round(try_cast({cell} AS DOUBLE) * 86400)"
    moment = f"try(TIMESTAMP '1899-12-30' + to_seconds({seconds}))"
    return Reading(
        "timestamp" if has_time else "date",
        moment if has_time else f"{moment}::DATE",
        doubts=(
            f"has numbers such as {texts[0]}, which were read as a spreadsheet's day numbers, "
            "counted from 1900. An old Mac workbook counts from 1904, which is 1,462 days later",
        ),
    )


def are_months(name: str, shapes: list[Shape]) -> bool:
    """Whether numbers such as `01.2025` are months.

    This needs a leading zero or a header such as "Month", as `1.2025` may be an exchange rate.
    """
    numbers = [shape for shape in shapes if shape.kind == "number"]
    fit = all(
        re.fullmatch(r"\d\d?\.\d{4}", s.example)
        and 1 <= s.first.low <= s.first.high <= 12
        and 1900 <= s.second.low <= s.second.high <= 2100
        for s in numbers
    )
    has_zero = any(shape.example.startswith("0") for shape in numbers)
    return fit and (has_zero or bool(MONTH_HEADER.fullmatch(name)))


def read_times(name: str, shapes: list[Shape]) -> Reading:
    """Reads times of day, or durations if any value is negative or 24 hours or more."""
    times = [shape for shape in shapes if shape.kind == "time"]
    text = f"lower({patterns.plain_sql('{cell}')})"
    short = [shape for shape in times if re.fullmatch(r"-?\d+:\d\d", shape.example)]
    in_minutes = bool(short and _MINUTES_HEADER.search(name))
    is_duration = in_minutes or any(s.first.high > 23 or s.example.startswith("-") for s in times)
    if is_duration:
        value = f"if(contains({text}, ':'), epoch_us(try_cast({text} AS INTERVAL)), NULL)"
        if in_minutes:
            value += f" // if({text} LIKE '%:%:%', 1, 60)"
    else:
        clock = f"regexp_extract({text}, {literal(f'^{patterns.CLOCK}$')})"
        value = f"[{_clock_sql('t')} FOR t IN [{clock}]][1]"
    units = "minutes and seconds" if in_minutes else "hours and minutes"
    holds = f"holds times in {units}" if short else "holds times"
    notes = (f"{holds}: epoch() gives their seconds",)
    doubts = () if in_minutes else _minutes_doubts(name, short, times)
    return Reading("time", value, notes=notes, doubts=doubts, is_duration=is_duration)


def _minutes_doubts(name: str, short: list[Shape], times: list[Shape]) -> tuple[str, ...]:
    """A warning if `58:12` beside `1:02:33` may be minutes and seconds.

    A stopwatch or a call log writes the hours only when there are some.
    """
    full = [shape for shape in times if shape.example.count(":") == 2]
    if not (short and full) or any(not 0 < s.first.high <= _LONGEST_RACE_HOURS for s in full):
        return ()
    # Race results under "h:mm:ss" may still have 58:12 for minutes, so such a header proves hours
    # only if the short times are as small as the full ones.
    if _HOURS_HEADER.search(name) and all(s.first.high <= _LONGEST_RACE_HOURS for s in short):
        return ()
    return (
        f"has times such as {quoted(short[0].example)} beside {quoted(full[0].example)}. They were "
        "read as hours and minutes. If they are minutes and seconds, add (mm:ss) to the header",
    )


def _numeric_dates(shapes: list[Shape]) -> list[Shape]:
    return [s for s in shapes if s.kind == "date" and DATE["numeric"].fullmatch(s.example.lower())]


def _order_of_shorter_period(shapes: list[Shape]) -> Order:
    """A last-resort guess: the day is the part that varies more, or that is always 1."""

    def spread(ranges: list[Range]) -> float:
        low = min((each.low for each in ranges), default=0)
        high = max((each.high for each in ranges), default=0)
        return 99 if high == 1 else high - low

    first, second = spread([s.first for s in shapes]), spread([s.second for s in shapes])
    return "dmy" if first >= second else "mdy"


def _date_sql(form: str, order: str, has_time: bool, last_year: int) -> str:
    """SQL on the lower-case text `t`, which gives NULL if that is not a date of this form."""
    fields = {"ymd": "ymd", "numeric": order, "day_name": "dmy", "name_day": "mdy"}[form]
    pattern = literal(f"^(?:{patterns.DATES[form]})$")
    parts = f"regexp_extract(t, {pattern}, [{literals([*fields, 'clock'])}])"
    months = patterns.MONTHS
    month = "p.m::INTEGER"
    if "name" in form:
        month = f"{list(months.values())}[list_position([{literals(months)}], p.m)]"
    year = f"p.y::INTEGER + if(length(p.y) = 4, 0, if(p.y <= '{last_year % 100}', 2000, 1900))"
    value = f"make_date({year}, {month}, p.d::INTEGER)"
    if has_time:
        value += f" + if(p.clock = '', TIME '00:00', {_clock_sql('p.clock')})"
        # Meters and timetables write the end of a day as 24:00.
        value += " + to_days(starts_with(p.clock, '24:')::INTEGER)"
    else:
        value = f"if(p.clock = '', {value}, NULL)"
    return f"[if(p.y = '', NULL, try({value})) FOR p IN [{parts}]][1]"


def _clock_sql(text: str) -> str:
    digits = rf"regexp_extract({text}, '[\d:.,]*\d')"
    time = rf"try_cast(regexp_replace({digits}, '^(\d+:\d\d:\d\d)[,:]', '\1.') AS TIME)"
    shift = f"""CASE WHEN contains({text}, 'p') AND hour({time}) < 12 THEN 12
        WHEN contains({text}, 'a') AND hour({time}) = 12 THEN -12 ELSE 0 END"""
    return f"({time} + to_hours({shift}))"
