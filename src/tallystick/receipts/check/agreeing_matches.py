"""Finding the source matches of a number that agree with the words around it."""

from collections.abc import Sequence
from itertools import islice

from tallystick.core.evidence import RowCount
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.currencies import Currencies
from tallystick.receipts.check.direction import is_a_level, sign_is_implied, wrong_direction
from tallystick.receipts.check.method.statistics import wrong_statistic
from tallystick.receipts.check.placement.json_records import is_misplaced
from tallystick.receipts.check.placement.labels import agreement, names_own_row, wrong_label
from tallystick.receipts.check.scales import wrong_scale
from tallystick.receipts.check.units import Units
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.direction_words import direction_of
from tallystick.receipts.extract.numbers.measures import measure_of
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.numbers.true_constants import SMALL
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import (
    COUNT_WORDS,
    CURRENCY_WORDS,
    FILLER_WORDS,
    FUNCTION_WORDS,
    MONEY_WORDS,
    RATE_WORDS,
)
from tallystick.receipts.match.operand_sources import FIRM
from tallystick.receipts.match.search import MOST_MATCHES, Match, Search

_THINGS = lazy_pattern(r"(?:(?: to |[-–])[0-9]+)?((?: [a-z]+){0,2}? [a-z]{3,}(?<![su])s)\b")
_NO_THINGS = FILLER_WORDS | FUNCTION_WORDS | CURRENCY_WORDS
_WORD_BEFORE = lazy_pattern(r"[^\W\d_]+ \Z")
_TELLING_DIGITS = 6
"""A number with this many digits does not appear twice by chance, so its first match will do."""


class AgreeingMatches:
    """Unless `is_thorough` is set, the search stops at the first match that is clearly meant."""

    def __init__(
        self, search: Search, units: Units, currencies: Currencies, *, is_thorough: bool
    ) -> None:
        self._search = search
        self._units = units
        self._currencies = currencies
        self._is_thorough = is_thorough

    def of(self, claims: Sequence[Claim], at: int) -> tuple[list[tuple[int, Match]], list[str]]:
        """The matches that agree with the claim, with scores, and the faults of the others."""
        claim, search = claims[at], self._search
        sound: list[tuple[int, Match]] = []
        faults: list[tuple[int, str]] = []
        digits = significant_digits(claim.quantity.numeral.value)
        for find in (search.as_written, search.restated, search.negated):
            for match in islice(find(claim.quantity), MOST_MATCHES):
                score = agreement(claim, match)
                if _is_stray_percentage(claim, match, score) or _is_its_own_label(claim, match):
                    continue
                if _measures_another_thing(match) or _is_no_amount(claim, match):
                    continue
                if fault := self._fault(claims, at, match):
                    # A chance match is no evidence against the claim, so it is ignored.
                    faults += [] if _is_by_chance(claim, match, score) else [(score, fault)]
                elif is_misplaced(claim, match):
                    continue
                elif find != search.negated or sign_is_implied(claim, match):
                    sound.append((score, match))
                    is_settled = (
                        score > 1 and names_own_row(claim, match)
                    ) or digits >= _TELLING_DIGITS
                    if match.origin.kind == "goal" or (
                        (is_settled or match.origin.kind in FIRM) and not self._is_thorough
                    ):
                        break
            if sound:
                break
        if sound and sound[0][1].origin.kind in FIRM:
            sound = [(0, each) for _, each in sound if each.origin.kind == sound[0][1].origin.kind]
        elif faults and sound and all(s == 0 and _is_incidental(each) for s, each in sound):
            sound = []
        return sound, [fault for _, fault in sorted(faults, key=lambda each: -each[0])]

    def _fault(self, claims: Sequence[Claim], at: int, match: Match) -> str | None:
        claim = claims[at]
        return (
            match.origin.pitfall(match.numeral, is_certain=True)
            or wrong_direction(claim, match)
            or self._wrong_measure(claim, match)
            or wrong_label(claim, match, claims, at)
            or wrong_statistic(claim, match)
        )

    def _wrong_measure(self, claim: Claim, match: Match) -> str | None:
        if match.origin.kind == "goal":
            return None
        return (
            self._currencies.contradiction(claim, match)
            or self._units.contradiction(claim, match)
            or wrong_scale(claim, match)
        )


def _is_incidental(match: Match) -> bool:
    """Row counts and column ranges appear in a result whether or not they were asked for."""
    place, _ = match.origin.grid.place_at(match.numeral.start)
    return match.could_be_chance or isinstance(place, RowCount) or match.origin.is_description


def _is_by_chance(claim: Claim, match: Match, score: int) -> bool:
    """`3 times` and `up 195` are computed, so a plain 3 or 195 in a source is a coincidence."""
    quantity = claim.quantity
    is_a_change = (quantity.written_sign > 0 and not score) or (score < 2 and direction_of(claim))
    if quantity.is_multiple or (is_a_change and is_a_level(match)):
        return True
    return (match.could_be_chance or quantity.is_rough) and score < 2


def _is_stray_percentage(claim: Claim, match: Match, score: int) -> bool:
    """47% is unrelated to a payment of 47.00, and a file full of counts will contain a 47."""
    if match.origin.kind != "file" or match.numeral.percent or not match.quantity.numeral.percent:
        return False
    heading = terms(match.cell.heading) if match.cell else frozenset()
    if heading and heading <= MONEY_WORDS:
        return True
    key = terms(match.json_key)
    is_a_rate = "percent" in key or (key & RATE_WORDS and score > 0)
    is_named = (score > 0 and heading) or is_a_rate or resemble(key - COUNT_WORDS, claim.near)
    return match.numeral.value % 1 == 0 and not is_named and match.could_be_chance


def _is_its_own_label(claim: Claim, match: Match) -> bool:
    """Where the answer gives `Task 3` 3.00 hours, the source's own `Task 3` is no evidence."""
    text, start, written = match.origin.index.text, match.numeral.start, match.written
    word = _WORD_BEFORE.search(text, max(0, start - 20), start)
    is_label = word is not None and f"{word[0]}{written}" == claim.sentence.label
    return is_label and written != claim.quantity.text


def _is_no_amount(claim: Claim, match: Match) -> bool:
    """A row's serial number is not an amount or a change, and a range's end is not a change."""
    numeral, cell = claim.quantity.numeral, match.cell
    if not (match.origin.is_description or (cell and cell.is_serial)):
        return False
    is_a_change = bool(direction_of(claim)) and not claim.is_cell
    if match.origin.is_description:
        return is_a_change and not agreement(claim, match)
    return is_a_change or numeral.currency or numeral.percent or match.factor != 1


def _measures_another_thing(match: Match) -> bool:
    """`12 months` has nothing to do with a source's `12%`, `$12` or `12 kg`."""
    if match.form is not match.quantity:
        return False
    mine, theirs = match.quantity.measure, measure_of(match.numeral, match.following(30))
    if mine == "money" and not theirs:
        return _counts_things(match)
    return bool(mine and theirs) and mine != theirs


def _counts_things(match: Match) -> bool:
    """Whether the match counts things, as in `3 gift cards`. A large number may precede a verb."""
    numeral, cell = match.numeral, match.cell
    is_few = numeral.value.as_tuple().exponent == 0 and 0 < numeral.value <= SMALL
    is_prose = match.origin.kind in ("goal", "file", "web") and not (cell and cell.row.is_table)
    things = _THINGS.match(match.origin.index.text, numeral.end) if is_few and is_prose else None
    return bool(things and terms(things[1]).isdisjoint(_NO_THINGS))
