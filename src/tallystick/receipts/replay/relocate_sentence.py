"""Finding a figure in prose again by its sentence, which may have moved or been reworded.

Lines are a poor guide in prose: paragraphs get rewrapped, and in a Word file renumbered.
"""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.layout import SENTENCE_END
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.rows import FIGURE, SEPARATOR
from tallystick.receipts.match.search import MOST_MATCHES
from tallystick.receipts.replay.findings import SAME, Finding, doubted

_END = lazy_pattern(rf"{SENTENCE_END.pattern}|(?<=[.!?])\n|\n(?![a-z0-9{SYMBOLS}])")
"""A line break before a lower-case letter or a figure only wraps a sentence."""

_LONGEST = 1000
_WORDS_AROUND = 20


@dataclass(frozen=True)
class _Sentence:
    """`wording` is the sentence's text with `#` in place of each figure."""

    start: int
    end: int
    text: str
    wording: str
    figures: tuple[str, ...]


class Sentences:
    """The sentences that contain a figure, in one version of a source."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.all: list[_Sentence] = []
        self.by_wording: defaultdict[str, list[_Sentence]] = defaultdict(list)
        self.by_figures: defaultdict[tuple[str, ...], list[_Sentence]] = defaultdict(list)
        whole = grid.index.cells
        for start, end in pairwise([0, *(each.end() for each in _END.finditer(whole)), len(whole)]):
            if end - start > _LONGEST or SEPARATOR.search(whole, start, end):
                continue
            text = " ".join(whole[start:end].split())
            if figures := tuple(each.rstrip(",.") for each in FIGURE.findall(text)):
                sentence = _Sentence(start, end, text, FIGURE.sub("#", text), figures)
                self.all.append(sentence)
                self.by_wording[sentence.wording].append(sentence)
                self.by_figures[figures].append(sentence)

    def at(self, offset: int) -> _Sentence | None:
        at = bisect(self.all, offset, key=lambda each: each.start) - 1
        return self.all[at] if at >= 0 and offset < self.all[at].end else None

    def numerals(self, sentence: _Sentence) -> list[Numeral]:
        return self.grid.index.numerals_in(sentence.start, sentence.end)

    def around(self, sentence: _Sentence) -> tuple[list[str], list[str]]:
        """The words before and after the sentence, which may give its subject or cancel it."""
        whole, start, end = self.grid.index.cells, sentence.start, sentence.end
        before, after = whole[max(0, start - _LONGEST) : start], whole[end : end + _LONGEST]
        return wording_of(before)[-_WORDS_AROUND:], wording_of(after)[:_WORDS_AROUND]


def wording_of(text: str) -> list[str]:
    """The text's words with `#` in place of each figure, however its lines are wrapped."""
    return FIGURE.sub("#", text).split()


def by_sentence(
    numeral: Numeral, then: Sentences, now: Sentences, said: Terms, cause: str
) -> Finding | None:
    """Checks a figure by its sentence. None without a unique match, or if a `said` word is gone."""
    old = then.at(numeral.start)
    new = old and _counterpart(old, then, now)
    if not (old and new):
        return None
    line = then.grid.lines[then.grid.line_of(numeral.start)]
    around = now.grid.index.text[max(0, new.start - len(line)) : new.end + len(line)]
    gone = (_words(line) - _words(around)) | (_words(old.text) - _words(new.text))
    if gone & said:
        return None
    for before, after in zip(then.numerals(old), now.numerals(new), strict=False):
        if (before.start, before.value) != (numeral.start, numeral.value):
            continue
        if old.wording != new.wording or then.around(old) != now.around(new):
            problem = f'its sentence, or one beside it, was reworded: "{new.text}"'
            return doubted(cause, problem) if after.value == before.value else None
        return SAME if after.value == before.value else Finding(after.value, cause)
    return None


def _counterpart(old: _Sentence, then: Sentences, now: Sentences) -> _Sentence | None:
    """The sentence with the same words, or else a new one with the same figures and most words."""
    words, alike = _words(old.text), now.by_figures.get(old.figures, [])
    found = now.by_wording.get(old.wording) or [
        each
        for each in (alike if len(alike) <= MOST_MATCHES else ())
        if each.wording not in then.by_wording and 2 * len(words & _words(each.text)) > len(words)
    ]
    return found[0] if words and len(found) == len(then.by_wording[old.wording]) == 1 else None


def _words(text: str) -> Terms:
    return terms(FIGURE.sub(" ", text)) - FILLER_WORDS
