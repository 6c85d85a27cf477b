"""A figure that is one keystroke away from the one that its words name.

A mistyped figure may equal another figure in the run, or fit some formula. Neither loose wording
nor similar digits prove much alone, but both together are seldom chance.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from operator import attrgetter

from tallystick.receipts.check.placement.documents import (
    is_a_document,
    is_plainly_named,
    statements_of,
)
from tallystick.receipts.extract.numbers.typos import one_typo_away
from tallystick.receipts.extract.statements import Statement, statement_of, telling_words
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.total_words import SAYS_TOTAL
from tallystick.receipts.extract.words import CONTRAST_WORDS
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Finding, Traced

_MOST_CHARS = 40_000
"""This check reads documents closely, so it is skipped for a run with more text than this."""

_MOST_NUMBERS = 100
_REACH = 200

_MOST_NAMED = 3
"""If the words fit more figures than this equally well, one may have similar digits by chance."""

_WORDINGS: tuple[Callable[[Statement], Terms], ...] = (
    attrgetter("words"),
    attrgetter("words_of_its_sentence"),
)


class Mistyped:
    """`origins` are all the run's sources."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._origins = origins

    def contradictions(
        self, numbers: Sequence[Traced], earlier: Callable[[], Sequence[Traced]]
    ) -> Iterator[Finding]:
        """`earlier` returns the traced numbers of earlier answers, which this one may repeat."""
        suspects = [each for each in numbers if self._may_be_chance(each)][:_MOST_NUMBERS]
        if not suspects:
            return
        known = [*self._statements, *(statement_of(each.claim) for each in earlier())]
        for number in suspects:
            sentence, said = number.claim.sentence, statement_of(number.claim)
            # A sentence that also gives the other figure may use its label for that figure.
            stated = {abs(each.shown) for each in numbers if each.claim.sentence is sentence}
            typos = one_typo_away(number.shown) - stated
            alike = [each for each in known if each.measure == said.measure]
            rivals = (each for each in alike if abs(each.value) in typos)
            for rival in (each for each in rivals if not _is_only_a_part(each, said, number)):
                if any(_is_named_instead(rival, said, alike, words) for words in _WORDINGS):
                    yield number, _reason(rival, said)
                    break

    def _may_be_chance(self, number: Traced) -> bool:
        # The sentence's opening words are used here too, so they must not contain a negation.
        if not is_plainly_named(number) or terms(number.claim.opening[-_REACH:]) & CONTRAST_WORDS:
            return False
        return bool(number.formula or (number.match and number.match.origin in self._documents))

    @cached_property
    def _documents(self) -> list[Origin]:
        found, room = [], _MOST_CHARS
        for origin in filter(is_a_document, self._origins):
            found.append(origin)
            if (room := room - len(origin.index.text)) < 0:
                return []
        return found

    @cached_property
    def _statements(self) -> list[Statement]:
        return [each for document in self._documents for each in statements_of(document)]


def _is_only_a_part(rival: Statement, said: Statement, number: Traced) -> bool:
    """A computed total shares its name with its parts, so a part is not a rival."""
    is_total = number.formula and SAYS_TOTAL.search(said.clause)
    return bool(is_total) and not SAYS_TOTAL.search(rival.clause)


def _is_named_instead(
    rival: Statement,
    said: Statement,
    alike: Sequence[Statement],
    words_of: Callable[[Statement], Terms],
) -> bool:
    """Whether the rival fits the words best, with few ties, and the number's source far worse."""
    named = words_of(rival) & said.words
    if len(named) < 2 and named.isdisjoint(said.clause_words):
        return False
    as_good: set[Decimal] = set()
    for each in alike:
        shared = words_of(each) & said.words
        is_own = abs(each.value) == abs(said.value)
        if shared > named or (is_own and not (shared < named and 2 * len(shared) <= len(named))):
            return False
        if shared == named:
            as_good.add(each.value)
    return len(as_good) <= _MOST_NAMED


def _reason(rival: Statement, said: Statement) -> str:
    words = re.findall(r"\w+", " ".join([*reversed(said.headings), said.clause]))
    shared = dict.fromkeys(e for e in words if telling_words(e) & rival.words_of_its_sentence)
    return f'it may be a typo for {rival.value:,f}, which goes with "{", ".join(shared)}"'
