"""The ways in which people write numbers and dates.

A pattern that runs in both Python and DuckDB uses only the syntax that both support.
"""

import re
import unicodedata

from tallystick.core.currencies import CURRENCY, SYMBOLS

NATIVE = "\x01"
"""Our prefix for a cell that its file stores as a number, and not as text.

Such a cell's decimal mark is always a point, whatever the column's texts use.
"""

UNCALCULATED = "\x02"
"""Stands for a formula that has no stored value."""

SPACES = " \t\r\n\xa0\u2007\u2009\u200b\u202f\u3000\ufeff\u200e\u200f"

TRIMMED = SPACES + NATIVE + UNCALCULATED
"""Stripped from the ends of a file's text, so it can't be taken for `NATIVE` or `UNCALCULATED`."""

EMPTY_MARKERS = frozenset({"na", "null", "none", "nan", "nat", "\\n", "<na>"})
"""What programs write for an empty cell."""

PLACEHOLDERS = re.compile(r"n/?\.?a\.?|[-–—.?*x]{1,3}|#[a-z/0-9!?]+|err:\d+|[+-]?inf(inity)?|\x02")
"""Placeholders for an unknown or failed value. They say nothing about the column's type."""

CREDIT = r"^\D*\+|[Cc][Rr]\.?$|[\d ]H$"
"""An amount that is marked as money coming in."""

UNITS = frozenset(
    "% ‰ kg g mg t lb lbs oz km m cm mm mi ft in m² m2 m³ m3 ha l L ml h hr hrs min s ms d days "  # noqa: SIM905
    "hours years kWh MWh Wh kW MW W V °C °F ° pcs pc Stk units B KB kB MB GB TB km/h mph".split()
)

_UNIT = "|".join(map(re.escape, sorted(UNITS, key=lambda unit: (-len(unit), unit))))
_BEFORE = rf"[-+(]? ?(?:(?:{CURRENCY})\.? ?)?[-+(]? ?"
_AFTER = rf" ?[-)]? ?(?:(?:{CURRENCY})\.?|{_UNIT})? ?(?:[-+)]|[DC][Rr]\.?)?"
UNIT_AT_END = rf"[\d ]({_UNIT})\)?$"

ACCOUNTING_ZERO = rf"(?:{CURRENCY}) ?-|- ?(?:{CURRENCY})"
"""How a spreadsheet's accounting format shows 0."""


def number_pattern(mark: str) -> str:
    """A pattern for a number with this decimal mark. Digits group in threes, or twos in India."""
    point, other = re.escape(mark), re.escape("," if mark == "." else ".")
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{other}\d{{3}})+|(?:[ ']\d{{3}})+|(?:,\d\d)+,\d{{3}})"
    if mark == ",":
        grouped = grouped.replace(r"|(?:,\d\d)+,\d{3}", "")
    digits = rf"(?:{grouped}|\d+)(?:{point}(?:\d*|--?))?|{point}\d+"
    forms = [rf"{_BEFORE}(?:{digits})(?:[eE][-+]?\d{{1,3}})?{_AFTER}", ACCOUNTING_ZERO]
    if mark == ",":
        # German statements mark debits S (Soll) and credits H (Haben). Cents are required, as
        # `12 S` may be a size.
        forms.append(rf"(?:{grouped}|\d+),\d\d ?[SH]")
    return f"(?:{'|'.join(forms)})"


NUMBER = {mark: re.compile(number_pattern(mark), re.ASCII) for mark in ".,"}

_MONTH_NAMES = (
    "january januar jänner janvier janv enero ene gennaio gen janeiro januari jan",
    "february februar février fevrier févr fév febrero febbraio fevereiro fev februari feb",
    "march märz mär mrz mars marzo março maart mrt mar",
    "april avril avr abril abr aprile apr",
    "may mai mayo maggio mag maio mei maj",
    "june juni juin junio giugno giu junho jun",
    "july juli juillet juil julio luglio lug julho jul",
    "august août aout agosto ago augustus augusti aug",
    "september septembre septiembre settembre setembro set sept sep",
    "october oktober octobre octubre ottobre ott outubro out okt oct",
    "november novembre noviembre novembro nov",
    "december dezember décembre déc diciembre dicembre dic dezembro dez dec",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

MONTH = "|".join(sorted(MONTHS, key=lambda name: (-len(name), name)))
_WEEKDAY_NAMES = (
    "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* "
    "dienstag mittwoch donnerstag freitag samstag sonntag sonnabend "
    "lundi mardi mercredi jeudi vendredi samedi dimanche "
    "lunes martes miércoles jueves viernes sábado domingo "
    "lunedì martedì mercoledì giovedì venerdì sabato domenica "
    "(?:segunda|terça|quarta|quinta|sexta)(?:-feira)? "
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag "
    # These need their point or comma, since `SO 12.03.24` is an order and Sam a name.
    "(?:mo|di|mi|do|fr|sa|so|ma|wo|vr|za|zo|lun|mar|mer|jeu|ven|sam|dim|mié|jue|vie|sáb|dom)[.,] "
    "(?:gio|sab|seg|ter|qua|qui|sex)[.,]"
)
_WEEKDAY = rf"(?:(?:{'|'.join(_WEEKDAY_NAMES.split())})\.?,? )?"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+|:\d{3})?)?(?: ?[ap]\.?m\.?)?"
_TIME = (
    rf"(?:(?:t|,? |, | at )({CLOCK})(?: ?(?:z|utc|gmt|[a-z]{{2,3}}t)?(?:[-+]\d\d:?(?:\d\d)?)?)?)?"
)
_ORDINAL = r"(?:st|nd|rd|th|er)?"

DATES = {
    "ymd": rf"(\d{{4}})(?:[-/.]|\. |[年년] ?)(\d\d?)(?:[-/.]|\. |[月월] ?)(\d\d?)[.日일]?{_TIME}",
    "numeric": rf"{_WEEKDAY}(\d\d?)(?:[-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d{{4}}|\d\d)\.?{_TIME}",
    "day_name": rf"{_WEEKDAY}(\d\d?){_ORDINAL}\.?(?:[-/ ]| de )?({MONTH})\.?(?:[-/]|,? | de )?"
    rf"(\d{{4}}|\d\d){_TIME}",
    "name_day": rf"{_WEEKDAY}({MONTH})\.?[-/ ](\d\d?){_ORDINAL}(?:[-/]|,? |,)"
    rf"(\d{{4}}|\d\d){_TIME}",
}
"""For text in lower case. Each has three groups for the date's parts, and one for the time."""

DATE = {form: re.compile(pattern, re.ASCII) for form, pattern in DATES.items()}
PARTIAL_DATE = re.compile(
    rf"(?!(?:set|out) ?\d)(?:{MONTH})\.?[-/ ]?'?(?:\d\d?|\d{{4}})|\d\d?\.?[-/ ]?(?:{MONTH})\.?"
    rf"|(?:0?[1-9]|1[0-2])[-/.](?:19|20)\d\d|(?:19|20)\d\d[-/ ](?:{MONTH})",
    re.IGNORECASE,
)
"""A date that lacks its day or year. `Jan-25` may lack either, so all stay text."""

DURATION = re.compile(rf"-?\d{{1,6}}:\d\d(?::\d\d(?:\.\d+)?)?|{CLOCK}", re.ASCII)
BOOLEANS = {"true": True, "false": False, "wahr": True, "falsch": False}

_WIDE = "０１２３４５６７８９．，－＋％（）＄￥／："
LOOK_ALIKES = (
    _WIDE + "−–‐‑‒’٠١٢٣٤٥٦٧٨٩٫٬" + SPACES,
    unicodedata.normalize("NFKC", _WIDE) + "-----'0123456789.," + " " * len(SPACES),
)
"""Characters, and the plain ones that they stand for in a number or a date."""

_PLAIN = str.maketrans(*LOOK_ALIKES)


def plain(cell: str) -> str:
    """The cell with look-alike characters replaced and spaces tidied. `plain_sql` does the same."""
    return re.sub(" +", " ", cell.translate(_PLAIN)).strip(" ")


def plain_sql(cell: str) -> str:
    odd, usual = (each.replace("'", "''") for each in LOOK_ALIKES)
    return f"trim(regexp_replace(translate({cell}, '{odd}', '{usual}'), ' +', ' ', 'g'))"


THOUSANDS = re.compile(rf"[{SYMBOLS}] ?['’]?000s?")
"""A heading such as `£'000`, which gives a column's unit and is not the amount 0."""

NEGATIVE = r"^[^\d]*[-(]|[^.,-] ?-[^\d]*$|[Dd][Rr]\.?$|[\d ]S$"
