"""The words that new data may have made false, though every digit beside them is right."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from tallystick.core.facts import Queried, ScriptRan
from tallystick.core.refreshing import Review
from tallystick.core.shortening import clip_to_a_line
from tallystick.core.wording import listed
from tallystick.receipts.extract import words
from tallystick.receipts.extract.code.authored import as_table
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.layout import Sentence, sentences
from tallystick.receipts.extract.numbers.quantities import quantities, spelled_counts
from tallystick.receipts.extract.numbers.true_constants import SMALL
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.refresh.comparison import Comparison
from tallystick.receipts.replay.context.superlatives import Superlatives
from tallystick.receipts.replay.current_value import exact_value

_TEXT_CHARS = 200
_MOST_COMPARED = 12


_RANK = words.any_of(words.RANKS)
_RELATION = words.any_of(words.COMPARISONS, words.ROSE, words.FELL)
_PROPORTION = words.any_of(words.PROPORTIONS)
_QUANTIFIER = words.any_of(words.QUANTIFIERS)
_NO_CLAIM = words.any_of(words.NO_CLAIM)


def shortened(text: str) -> str:
    return clip_to_a_line(text, _TEXT_CHARS)


@dataclass(frozen=True, slots=True)
class _Subject:
    """What a sentence is about: its own numbers, and the changed sources with the rows it names."""

    text: str
    numbers: list[Traced]
    sources: dict[Origin, list[Row]]


class WordCheck:
    """`numbers` are all the numbers of the text, and `where` is `answer` or the file's path."""

    def __init__(self, where: str, comparison: Comparison, numbers: Sequence[Traced]) -> None:
        self._where = where
        self._present = comparison.present
        self._superlatives = Superlatives(comparison.present, comparison.requests, numbers)
        self._used = list(dict.fromkeys(origin for each in numbers for origin in each.origins))
        changed = dict(comparison.changed())
        # The text is about what the model quoted or computed, not files that it only looked at.
        results = [o for o in changed if o in self._used or _is_result(o)]
        self._changed = {origin: changed[origin] for origin in results or changed}

    @property
    def has_changed_data(self) -> bool:
        return bool(self._changed)

    def of(self, text: str, numbers: Sequence[Traced]) -> Iterator[Review]:
        if not self.has_changed_data:
            return
        own: dict[int, list[Traced]] = {}
        for each in numbers:
            own.setdefault(each.claim.sentence.start, []).append(each)
        for sentence in sentences(as_table(self._where, text)):
            subject = self._subject(sentence, own.get(sentence.start, []))
            checks = (self._gone, self._rank, self._relation, self._extent, self._count)
            reasons = [reason for check in (*checks, self._period) if (reason := check(subject))]
            if reasons:
                yield Review(self._where, shortened(sentence.text), "; ".join(reasons))

    def new_rows(self, text: str) -> Iterator[Review]:
        """Flags new rows only if the text names most of a source's rows, and so seems complete."""
        for rankings in filter(None, self._changed.values()):
            added, named = rankings.relocator.added, rankings.named_in(text)
            if added and len(named) > 1 and len(named) * 2 > len(rankings.rows):
                reason = "this is new in the data, and the text does not have it"
                yield Review(self._where, listed(added, most=20), reason)

    def _subject(self, sentence: Sentence, numbers: list[Traced]) -> _Subject:
        text = _NO_CLAIM.sub("", sentence.text)
        named = {o: s.named_in(text) if s else [] for o, s in self._changed.items()}
        origins = [origin for each in numbers for origin in each.origins if origin.done]
        # A sentence with no number may be about anything that the run has seen.
        chosen = origins or [o for o, rows in named.items() if rows] or list(named)
        is_used = [origin for origin in chosen if origin in self._used]
        return _Subject(text, numbers, {o: named[o] for o in is_used or chosen if o in named})

    def _gone(self, subject: _Subject) -> str:
        gone = [
            ", ".join(row.name)
            for origin, rows in subject.sources.items()
            for row in rows
            if (rankings := self._changed[origin]) and rankings.is_gone(row)
            if row.is_table or _is_result(origin)
        ]
        # If one of the sentence's numbers lost its row, the review says so already.
        is_told = any(self._present.number(each).is_lost for each in subject.numbers)
        return f"{listed(gone)} is no longer in the data" if gone and not is_told else ""

    def _rank(self, subject: _Subject) -> str:
        """Checks a word of rank, which may be in the sentence, the goal or a heading above."""
        findings = map(self._superlatives.check, subject.numbers)
        return self._own_rank(subject) or next((each.cause for each in findings if each.cause), "")

    def _own_rank(self, subject: _Subject) -> str:
        if not (word := _RANK.search(subject.text)):
            return ""
        for origin, named in subject.sources.items():
            rankings = self._changed[origin]
            if rankings is None:
                return f'"{word[0]}" could not be checked'
            cells = [
                cell
                for each in subject.numbers
                if each.match and each.match.origin is origin
                if (cell := origin.grid.cell_of(each.match.numeral))
            ]
            rows = named or [cell.row for cell in cells] or rankings.rows
            if any(rankings.has_moved(row, {cell.column for cell in cells}) for row in rows):
                return f'"{word[0]}": the order has changed'
        return f'"{word[0]}": the order has changed' if self._is_reordered(subject.numbers) else ""

    def _relation(self, subject: _Subject) -> str:
        """Checks a word like `rose` or `more than`, which holds if the figures keep their order."""
        word = _RELATION.search(subject.text)
        if not (word and self._has_changed(subject)):
            return ""
        if self._is_reordered(subject.numbers):
            return f'"{word[0]}": the figures now compare the other way'
        is_shown = len(_compared(subject.numbers)) > 1 or any(map(_is_change, subject.numbers))
        return "" if is_shown else f'"{word[0]}" may no longer be so'

    def _extent(self, subject: _Subject) -> str:
        """Checks a word like `half` or `every`. Beside a number, `every` says what was summed."""
        word = _PROPORTION.search(subject.text)
        if word is None and not subject.numbers and subject.text.rstrip().endswith("."):
            word = _QUANTIFIER.search(subject.text)
            # `All three regions` claims no more than its count does.
            if word and any(spelled_counts(subject.text[word.end() :][:12])):
                word = None
        return f'"{word[0]}" may no longer be so' if word and self._has_changed(subject) else ""

    def _count(self, subject: _Subject) -> str:
        """Checks small counts, which are not traced and so are never rewritten."""
        traced = {each.quantity.text for each in subject.numbers}
        counts = [
            (each.text, each.numeral.value)
            for each in (*spelled_counts(subject.text), *quantities(subject.text))
            if each.text not in traced and 1 < each.numeral.value <= SMALL and not each.may_be_id
        ]
        counts += [("both", Decimal(2))] * bool(re.search(r"\b[Bb]oth\b", subject.text))
        everything = list(filter(None, self._changed.values()))
        for text, value in counts if subject.sources else ():
            counted = [each for each in everything if len(each.rows) == value]
            is_limit = re.search(rf"(?i)\b(?:top|bottom|first|last) {text}\b", subject.text)
            if not is_limit and not (counted and all(each.has_same_rows for each in counted)):
                return f'"{text}": the count may have changed'
        return ""

    def _period(self, subject: _Subject) -> str:
        """Checks periods. A month that labels a row or a column is valid while it is there."""
        rows = [each for origin in subject.sources if (each := self._changed[origin])]
        periods = [
            period
            for period in PERIOD.findall(subject.text)
            if not (subject.numbers and any(period in each.periods for each in rows))
        ]
        is_doubted = periods and subject.sources
        return f'"{periods[0]}": the data may be of another period' if is_doubted else ""

    def _has_changed(self, subject: _Subject) -> bool:
        if any(self._value(each) != exact_value(each) for each in subject.numbers):
            return True
        return not subject.numbers and any(
            not rows
            or (rankings := self._changed[origin]) is None
            or any(map(rankings.has_changed, rows))
            for origin, rows in subject.sources.items()
        )

    def _is_reordered(self, numbers: list[Traced]) -> bool:
        pairs = combinations(_compared(numbers), 2)
        return any(
            exact_value(a).compare(exact_value(b)) != self._value(a).compare(self._value(b))
            for a, b in pairs
        )

    def _value(self, traced: Traced) -> Decimal:
        value = self._present.number(traced).value
        return exact_value(traced) if value is None else value


def _is_result(origin: Origin) -> bool:
    return bool(origin.facts(Queried) or origin.facts(ScriptRan))


def _compared(numbers: list[Traced]) -> list[Traced]:
    """The figures of one kind that a sentence compares, or else its only figure."""
    leaves = list(dict.fromkeys(leaf for each in numbers for leaf in each.leaves))
    if len(leaves) < 2:
        return leaves
    levels = [each for each in leaves if not _is_change(each)] or leaves
    kinds = [(each.is_percent, each.has_currency) for each in levels]
    alike = [each for each, kind in zip(levels, kinds, strict=True) if kinds.count(kind) > 1]
    return (alike or levels[:1])[:_MOST_COMPARED]


def _is_change(traced: Traced) -> bool:
    """Whether the number is a difference, whose sign gives the direction of the change."""
    if traced.formula or not traced.match:
        return bool(traced.formula and " - " in traced.formula.template)
    origin = traced.match.origin
    if origin.calculated:
        return "-" in origin.detail
    cell = origin.grid.cell_of(traced.match.numeral)
    return bool(cell and words.CHANGE_WORDS & set(re.findall("[a-z]+", cell.key.lower())))
