"""A figure from a document or JSON that the answer attributes to something else.

An answer rewords its source, so a word shared with another figure proves little. The check needs
two figures that have changed places, or the full name of another section or record.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property

from tallystick.receipts.check.placement.documents import (
    is_a_document,
    is_plainly_named,
    statements_of,
)
from tallystick.receipts.check.placement.labels import given_for_another
from tallystick.receipts.extract.statements import Statement, statement_of, telling_words
from tallystick.receipts.extract.terms import Terms
from tallystick.receipts.extract.words import CUES, any_of
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import FIGURE
from tallystick.receipts.match.traced import Finding, Traced

_MOST_FIGURES = 200
"""This check reads sources closely, so it reads at most this many of their figures."""

_MOST_PLACES = 3
"""A value that appears in more places than this says little about any of them."""

_COMPARES = any_of(CUES["difference"], r"from|sav\w+|instead")


@dataclass(frozen=True)
class _Pair:
    """The statement that gives a figure, and another that the answer may have meant."""

    own: Statement
    other: Statement

    @cached_property
    def own_words(self) -> Terms:
        return self.own.words - self.other.words

    @cached_property
    def other_words(self) -> Terms:
        return self.other.words - self.own.words

    @property
    def are_parallel(self) -> bool:
        """Whether both state the same thing, like two plans' storage or two bids in a sentence."""
        own, other = self.own, self.other
        return own.subject == other.subject and (bool(own.subject) or own.group is other.group)

    @property
    def could_be_swapped(self) -> bool:
        own, other = self.own, self.other
        is_alike = own.group is other.group or own.subject & other.subject
        return bool(is_alike or own.headings != other.headings)

    def named_beside(self, said: Statement) -> Statement | None:
        """The statement that the nearest distinctive word belongs to. `own` wins a tie."""
        before = map(telling_words, reversed(said.opening.split()))
        for words in (said.clause_words, *before, said.heading_words):
            if words & (self.own_words | self.other_words):
                return self.own if words & self.own_words else self.other
        return None

    @property
    def reason(self) -> str:
        own, other = self.own.label_with(self.own_words), self.other.label_with(self.other_words)
        return given_for_another(own, other, f"{self.other.value:,f}")


class Misquotes:
    """Finds misquotes among one text's `numbers`. `origins` are all the run's sources."""

    def __init__(self, origins: Sequence[Origin], numbers: Sequence[Traced]) -> None:
        self._origins, self._numbers = origins, numbers
        self._said = cache(statement_of)
        self._quoting: dict[Decimal, list[Traced]] = {}
        for each in numbers:
            value = each.match.numeral.value if each.match else each.value
            self._quoting.setdefault(abs(value), []).append(each)

    def contradictions(self) -> Iterator[Finding]:
        for number in filter(_is_a_plain_quotation, self._numbers):
            assert number.match
            if number.match.origin not in self._sources:
                continue
            said, value = self._said(number.claim), abs(number.match.numeral.value)
            alike = (each for each in self._statements if each.measure in ("", said.measure))
            places = [each for each in alike if abs(each.value) == value]
            faults = [self._fault(said, own) for own in places if len(places) <= _MOST_PLACES]
            if faults and faults[0] and all(faults) and not self._stands_elsewhere(number):
                yield number, faults[0].reason

    def _fault(self, said: Statement, own: Statement) -> _Pair | None:
        strange = said.words_of_its_sentence - own.words
        named = (each for each in self._statements if not strange.isdisjoint(each.words))
        for other in (e for e in named if e.measure == own.measure and e.value != own.value):
            pair = _Pair(own, other)
            if not (pair.own_words and pair.could_be_swapped):
                continue
            # An answer that also gives the other figure may use its label for that figure.
            quoting = self._quoting.get(abs(other.value), [])
            is_meant = self._are_swapped(pair, quoting) if quoting else _names_in_full(pair, said)
            if is_meant and pair.named_beside(said) is other:
                return pair
        return None

    def _are_swapped(self, pair: _Pair, quoting: Sequence[Traced]) -> bool:
        """Whether each number that quotes the other figure is labelled with this one's words."""
        turned = _Pair(pair.other, pair.own)
        return len(quoting) <= _MOST_PLACES and all(
            _is_a_plain_quotation(each) and turned.named_beside(self._said(each.claim)) is pair.own
            for each in quoting
        )

    @cached_property
    def _sources(self) -> dict[Origin, list[Statement]]:
        """The documents and JSON that the text quotes from."""
        found, room = {}, _MOST_FIGURES
        quoted = (each.match.origin for each in self._numbers if each.match)
        for origin in filter(is_a_document, dict.fromkeys(quoted)):
            if (room := room - len(FIGURE.findall(origin.index.text))) < 0:
                break
            found[origin] = statements_of(origin)
        return found

    @cached_property
    def _statements(self) -> list[Statement]:
        return [each for source in self._sources.values() for each in source]

    def _stands_elsewhere(self, number: Traced) -> bool:
        others = (each for each in self._origins if each not in self._sources)
        return any(any(each.find(number.quantity)) for each in others)


def _is_a_plain_quotation(number: Traced) -> bool:
    """A count or a rounding may have landed on the source's figure by chance."""
    is_exact = number.match and abs(number.value) == abs(number.shown)
    return bool(is_exact) and is_plainly_named(number)


def _names_in_full(pair: _Pair, said: Statement) -> bool:
    """Catches `Business has 50 GB` where that is the Team plan's, and nothing is being compared."""
    words = telling_words(said.sentence)
    if not pair.are_parallel or pair.own_words & words or _COMPARES.search(said.clause):
        return False
    labels = map(telling_words, (pair.other.clause, *pair.other.headings))
    names = (each - pair.other.subject for each in labels if each & pair.other_words)
    return any(name and name <= words | said.words for name in names)
