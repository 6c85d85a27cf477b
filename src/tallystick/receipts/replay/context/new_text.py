"""The lines of a file that have new wording, and which of them are about a quoted figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.numbers.quantities import quantities
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import AMENDS, FILLER_WORDS, FUNCTION_WORDS, VOIDS, any_of
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.rows import FIGURE

_WORD = lazy_pattern(r"[^\W\d_]+")
_FEWEST_WORDS_IN_A_SENTENCE = 5
_MOST_LINES = 50
"""The most lines that are examined for each word, which keeps the time linear."""


class NewText:
    """Words are compared with the `known` text in pairs, so wrapping changes nothing.

    If the run saw only part of a file, unseen lines look new, so `only_amending` keeps just the
    lines that amend something. Each method returns a line, or else an empty string.
    """

    def __init__(self, known: str, now: Grid, *, only_amending: bool = False) -> None:
        self._lines = now.lines
        self._with_term: defaultdict[str, list[int]] = defaultdict(list)
        self._sentences: set[int] = set()
        self._amending: list[int] = []
        known_pairs, known_lines = _pairs_and_lines(known)
        amending = _amending_lines(now)
        for at in sorted(amending) if only_amending else range(len(now.lines)):
            line, amends = now.lines[at], at in amending
            if line in known_lines:
                continue
            row, words = now.row(at), _words(line)
            if (row.is_table and any(row.figures)) or _pairs(words) <= known_pairs:
                continue
            for term in terms(line) - FILLER_WORDS - FUNCTION_WORDS:
                self._with_term[term].append(at)
            is_a_sentence = len(words) >= _FEWEST_WORDS_IN_A_SENTENCE
            if amends or is_a_sentence:
                self._sentences.add(at)
            if amends or (is_a_sentence and _has_a_figure(line)):
                self._amending.append(at)

    def about(self, cell: Cell, said: Terms) -> str:
        """A new line about the cell.

        One `said` word is enough for a sentence, but not for `Parking fee: 12`.
        """
        own = cell.row.terms - FILLER_WORDS - FUNCTION_WORDS
        subject = own & said
        named, shared = self._count(subject), self._count(own)
        lines = (
            line
            for line in sorted(shared)
            if named[line] >= min(2, len(subject) or 2)
            or (line in self._sentences and (named[line] or shared[line] > 1))
        )
        return self._first(lines, cell)

    def amending(self, cell: Cell) -> str:
        """A new line that says it amends, or a sentence whose figure may restate this one."""
        return self._first(self._amending[:_MOST_LINES], cell)

    def naming(self, cell: Cell, name: Terms) -> str:
        """A new line that has all the words of `name`, and some others."""
        lines = (line for line, count in self._count(name).items() if count == len(name))
        return self._first((each for each in lines if terms(self._lines[each]) != name), cell)

    def _count(self, words: Terms) -> Counter[int]:
        return Counter(line for each in words for line in self._with_term[each][:_MOST_LINES])

    def _first(self, lines: Iterable[int], cell: Cell) -> str:
        """The first line without the figure. One with it agrees, or is its own, checked apart."""
        own, texts = _figures(cell.text), (self._lines[each].strip() for each in lines)
        return next((each for each in texts if own.isdisjoint(_figures(each))), "")


def _figures(text: str) -> set[str]:
    return {each.lstrip("+-−").rstrip(",.") for each in FIGURE.findall(text)}


# Many searches may share one long file, which should be gone through once.
@lru_cache(maxsize=4)
def _pairs_and_lines(text: str) -> tuple[set[object], set[str]]:
    return _pairs(_words(text)), set(text.split("\n"))


@lru_cache(maxsize=4)
def _amending_lines(grid: Grid) -> set[int]:
    return {grid.line_of(each.start()) for each in any_of(AMENDS, VOIDS).finditer(grid.index.text)}


def _has_a_figure(line: str) -> bool:
    return any(not each.may_be_year for each in quantities(line))


def _words(text: str) -> list[str]:
    """The text's words without figures and dates, since those change in every month's file."""
    return _WORD.findall(PERIOD.sub("", text).casefold())


def _pairs(words: list[str]) -> set[object]:
    return {*words, *pairwise(words)}
