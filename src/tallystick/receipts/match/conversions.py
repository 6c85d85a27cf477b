"""The other forms that a source may give a quantity in: 90 minutes as 5412 s, -5 as `down 5`."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal

from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import Numeral, Span
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.units import CONVERTIBLE, IN_CENTS, SCALES, names_of
from tallystick.receipts.extract.numbers.value_ranges import is_loss, shown
from tallystick.receipts.extract.terms import in_snake_case
from tallystick.receipts.match.index import Index

_HOURS, _MINUTES = names_of("time", "3600"), names_of("time", "60")
_CENTS = "¢|c|p|cents?|pence"
_THOUSANDFOLD = "|".join(
    [names_of("mass", "1e3"), names_of("length", "1e3"), names_of("volume", "1")]
)
_HOURS_BEFORE = lazy_pattern(rf"(?<![0-9.,])([0-9]{{1,4}}) ?(?:{_HOURS}),?(?: and)? ?$")
_MINUTES_AFTER = lazy_pattern(rf" ?(?:{_HOURS}),?(?: and)? ?([0-5]?[0-9]) ?(?:m|{_MINUTES})\b")
_UNIT_IN_HEADING = lazy_pattern(r"\((\w+)\)\W*$")
_RANGE = lazy_pattern(rf"(?: to |[-–])[{SYMBOLS}]?[0-9.]+")
_OTHER_END = rf"{_RANGE.pattern}| (?:or|vs\.?|and) [{SYMBOLS}]?[0-9.]+"
_ALL_IN_CENTS = lazy_pattern(r"\bin (?:cents|pence)\b")
_FIELD_OR_CELL = lazy_pattern(r"[:,|\t] ?\"?\Z")
_OPENING = 300
_REACH = 40
_RATIO = Context(prec=28)


class Conversion(Struct, frozen=True):
    """The quantity converted to a source's form. This base class is for a result with no unit."""

    quantity: Quantity

    def may_be_in(self, source: Index) -> bool:
        """Whether the source may use this form. Much quicker than searching for the number."""
        return True

    def agrees(self, source: Numeral, text: str, heading: str) -> bool:
        """Whether the words around a number that fits show it to be in this form."""
        return not (source.unit or source.percent)


class _AsALoss(Conversion, frozen=True):
    def may_be_in(self, source: Index) -> bool:
        return source.speaks_of_loss

    def agrees(self, source: Numeral, text: str, heading: str) -> bool:
        return is_loss(_words_before(source, text))


class _InUnit(Conversion, frozen=True):
    """The pattern `unit` must appear beside the source's number, or in its heading."""

    unit: str

    def agrees(self, source: Numeral, text: str, heading: str) -> bool:
        unit = f"(?:{self.unit})"
        in_heading = re.search(rf"(?<![^\W_])(?!min\b){unit}(?![^\W_])", in_snake_case(heading))
        if in_heading and not source.unit:
            return True
        after = "%" if source.percent else text[source.end : source.end + _REACH].lower()
        # As in `48 or 72 months`, a next cell that holds the unit, and `timeout_ms: 30000`.
        return bool(
            re.match(rf"(?:{_OTHER_END})?[ -]?{unit}(?!\w)", after)
            or re.match(rf" ?[|\t] ?(?!min\b){unit} ?(?:[,|\t\n]|\Z)", after)
            or re.search(rf"[_(\"]{unit}\)?\"? ?[:=] ?$", _words_before(source, text))
        )


class _InCents(_InUnit, frozen=True):
    """A source may say just once, at its start, that all its amounts are in cents."""

    unit: str = _CENTS

    def may_be_in(self, source: Index) -> bool:
        return abs(self.quantity.numeral.value) < 100 or source.speaks_of_cents

    def agrees(self, source: Numeral, text: str, heading: str) -> bool:
        if not _ALL_IN_CENTS.search(text, 0, _OPENING):
            return super().agrees(source, text, heading)
        is_bare = not (source.unit or source.percent or source.currency or source.value % 1)
        return is_bare and bool(_FIELD_OR_CELL.search(_words_before(source, text)))


def _words_before(source: Numeral, text: str) -> str:
    return in_snake_case(text[max(0, source.start - _REACH) : source.start])


def conversions(quantity: Quantity) -> Iterator[Conversion]:
    after = "%" if quantity.numeral.percent else quantity.after.lstrip("*").lower()
    if other_end := _RANGE.match(after):
        # In `80 to 88 cents`, the unit goes for both ends.
        after = after[other_end.end() :]
    if in_heading := _UNIT_IN_HEADING.search(quantity.heading.lower()):
        after = after if after.strip()[:1].isalpha() or after == "%" else in_heading[1]
    if quantity.is_negative:
        unsigned = tuple(span.times(-1) for span in quantity.spans)
        yield _AsALoss(replace(quantity, spans=unsigned))
    if (minutes := _duration(quantity)) is not None:
        for factor in (Decimal(1), _RATIO.divide(1, 60), Decimal(60)):
            yield Conversion(_times((shown(minutes),), factor))
        return
    for measure in CONVERTIBLE:
        mine = next((unit for unit in measure if _is_next(unit, after)), None)
        for unit in measure:
            if mine and unit != mine:
                factor = _RATIO.divide(measure[mine], measure[unit])
                yield _InUnit(_times(quantity.spans, factor), unit)
    if quantity.numeral.scale and other_end:
        # A source's `$425 to $440 million` gives the scale only once.
        scale = quantity.numeral.scale
        words = "|".join(word for word, power in SCALES.items() if power == scale)
        yield _InUnit(_times(quantity.spans, Decimal(1).scaleb(-scale)), words)
    if quantity.numeral.currency:
        yield _InCents(_times(quantity.spans, Decimal(100)))
    elif IN_CENTS.match(after):
        yield Conversion(_times(_exactly(quantity), Decimal("0.01")))
    elif _is_next("bps|basis points?", after):
        yield Conversion(_times(quantity.spans, Decimal("0.0001")))
    elif _is_next(_THOUSANDFOLD, after):
        yield Conversion(_times(_exactly(quantity), Decimal(1000)))


def _is_next(unit: str, after: str) -> bool:
    return bool(re.match(rf"[ -]?(?:{unit})(?!\w)", after))


def _duration(quantity: Quantity) -> Decimal | None:
    """The whole duration in minutes, if the quantity is either half of `3 h 19 min`."""
    if not quantity.text.removesuffix("m").isdigit():
        return None
    mine = quantity.numeral.unscaled or quantity.numeral.value
    if rest := _MINUTES_AFTER.match(quantity.after):
        return mine * 60 + int(rest[1])
    hours = _HOURS_BEFORE.search(quantity.before)
    if hours and mine < 60 and (quantity.text.endswith("m") or _is_next(_MINUTES, quantity.after)):
        return int(hours[1]) * 60 + mine
    return None


def _exactly(quantity: Quantity) -> tuple[Span, ...]:
    """The exact value only. Where the source names no unit, a rounding would match too much."""
    return (Span(quantity.numeral.value, quantity.numeral.value),)


def _times(spans: tuple[Span, ...], factor: Decimal) -> Quantity:
    scaled = tuple(span.times(factor) for span in spans)
    return Quantity("", Numeral(0, 0, scaled[0].high), scaled)
