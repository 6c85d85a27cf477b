"""A figure of a document or of JSON that the answer gives for something else.

An answer rewords its source, so the words that it happens to share with another figure prove
little. Each check here asks for two figures that are alternatives, and for the other one's name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import PurePath

from tallystick.receipts.extract.json_fields import is_json
from tallystick.receipts.extract.measures import measure_of
from tallystick.receipts.extract.statements import (
    Statement,
    statement_of,
    statements_in,
    telling_words,
)
from tallystick.receipts.extract.terms import Terms
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.rows import FIGURE, SEPARATOR
from tallystick.receipts.match.traced import Finding, Traced

_MOST_FIGURES = 400
"""Sources are read closely for this check, so only this many figures of them are."""

_CAPITALISED = re.compile(r"\b[A-Z][\w-]+")
_SAMPLE = 2000
_REACH = 200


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
    def are_neighbours(self) -> bool:
        return self.own.group is self.other.group

    @property
    def are_parallel(self) -> bool:
        """As the storage of two plans is, or two bids in one sentence."""
        is_same = self.own.subject == self.other.subject
        return is_same and (bool(self.own.subject) or self.are_neighbours)

    def named_beside(self, number: Traced) -> Statement | None:
        """The one that the nearest telling word belongs to. Its own wins where both are named."""
        said = statement_of(number.claim)
        before = map(telling_words, reversed(number.claim.opening[-_REACH:].split()))
        for words in (said.clause_words, *before, said.heading_words):
            if words & (self.own_words | self.other_words):
                return self.own if words & self.own_words else self.other
        return None

    @property
    def reason(self) -> str:
        own, other = self.own.label_with(self.own_words), self.other.label_with(self.other_words)
        return f'the source gives it for "{own}"; for "{other}" it has {self.other.value:,f}'


class Misquotes:
    """Those of one text. `origins` are all the run's sources."""

    def __init__(
        self, goal: str, origins: Sequence[Origin], text: str, numbers: Sequence[Traced]
    ) -> None:
        self._goal, self._origins, self._text = goal, origins, text
        self._numbers = numbers
        self._quoting: dict[Decimal, list[Traced]] = {}
        for each in numbers:
            value = each.match.numeral.value if each.match else each.value
            self._quoting.setdefault(abs(value), []).append(each)

    def contradictions(self) -> Iterator[Finding]:
        for number in self._numbers:
            match, quantity = number.match, number.quantity
            is_measured = measure_of(quantity.numeral, quantity.after)
            if not (match and _is_exact(number) and is_measured and match.origin in self._sources):
                continue
            said = statement_of(number.claim)
            statements = [each for source in self._sources.values() for each in source]
            alike = (each for each in statements if each.measure in ("", said.measure))
            places = [each for each in alike if abs(each.value) == abs(match.numeral.value)]
            faults = [self._fault(number, said, own, statements) for own in places]
            if faults and faults[0] and all(faults) and not self._stands_elsewhere(number):
                yield number, faults[0].reason

    def _fault(
        self, number: Traced, said: Statement, own: Statement, statements: Sequence[Statement]
    ) -> _Pair | None:
        others = (e for e in statements if e.measure == own.measure and e.value != own.value)
        for pair in (_Pair(own, other) for other in others):
            if not (pair.own_words and pair.other_words):
                continue
            # An answer that gives the other figure too may name it for that figure's sake.
            if quoting := self._quoting.get(abs(pair.other.value)):
                if _are_swapped(pair, number, quoting):
                    return pair
            elif self._names_a_parallel(pair, number, said):
                return pair
        return None

    def _names_a_parallel(self, pair: _Pair, number: Traced, said: Statement) -> bool:
        """The answer is about the Business plan, and gives the Team plan's storage."""
        if not pair.are_parallel or pair.own_words & telling_words(said.sentence):
            return False
        if named := pair.named_beside(number):
            return named is pair.other
        is_own_named = pair.own_words & telling_words(f"{self._goal} {self._text}")
        return bool(pair.other_words & self._topic) and not is_own_named

    @cached_property
    def _topic(self) -> Terms:
        """The names in the request, and in a first line that only says what the answer is about."""
        opening = self._text.strip().partition("\n")[0]
        texts = self._goal, "" if FIGURE.search(opening) else opening
        return telling_words(" ".join(_CAPITALISED.findall(" ".join(texts))))

    @cached_property
    def _sources(self) -> dict[Origin, list[Statement]]:
        """The documents and JSON that the text quotes from."""
        found, room = {}, _MOST_FIGURES
        quoted = (each.match.origin for each in self._numbers if each.match)
        for origin in filter(_has_statements, dict.fromkeys(quoted)):
            if (room := room - len(FIGURE.findall(origin.index.text))) < 0:
                break
            title = PurePath(origin.detail).stem if origin.kind == "file" else ""
            found[origin] = statements_in(origin.index.text, title)
        return found

    def _stands_elsewhere(self, number: Traced) -> bool:
        others = (each for each in self._origins if each not in self._sources)
        return any(any(each.find(number.quantity)) for each in others)


def _is_exact(number: Traced) -> bool:
    """A rounding may have landed on the source's figure by chance."""
    return abs(number.value) == abs(number.quantity.numeral.value)


def _are_swapped(pair: _Pair, number: Traced, quoting: Sequence[Traced]) -> bool:
    """`quoting` are the numbers that give the other figure."""
    own, other = pair.own, pair.other
    are_alternatives = (
        pair.are_neighbours or own.subject & other.subject or own.headings != other.headings
    )
    if not are_alternatives or pair.named_beside(number) is not other:
        return False
    turned = _Pair(other, own)
    return all(_is_exact(each) and turned.named_beside(each) is own for each in quoting)


def _has_statements(origin: Origin) -> bool:
    """A table's figures have rows and columns, which say more."""
    if origin.kind in ("calculation", "query") or (
        origin.kind == "script" and not origin.is_command
    ):
        return False
    lines = origin.index.cells[:_SAMPLE].split("\n")
    is_table = sum(bool(SEPARATOR.search(each)) for each in lines) > len(lines) / 2
    return is_json(origin.index.text) or not is_table
