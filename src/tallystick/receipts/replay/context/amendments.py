"""A quoted line that is as it was, while new text elsewhere in its file may amend it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from tallystick.core.wording import quoted
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import AMENDS, FILLER_WORDS, FUNCTION_WORDS, VOIDS, any_of
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import SAME, ChangedCell, Finding, doubted

_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_WORDS_IN_A_SENTENCE = 5
_MOST_LINES = 50
"""Those that are looked at for each word, which keeps the time linear."""


class Amendments:
    """`left_by_run` gives a file as the run's own edits left it, since those amend nothing."""

    def __init__(self, goal: str, left_by_run: Callable[[str], Index | None]) -> None:
        self._goal = terms(goal)
        self._left_by_run = left_by_run
        self._new_text = cache(self._compare)

    def check(self, changed: ChangedCell) -> Finding:
        claim, origin, cell, now, cause = changed
        if origin.kind != "file":
            return SAME
        subject = cell.row.terms & (claim.around | self._goal) - FILLER_WORDS - FUNCTION_WORDS
        lines = (now.lines[each].strip() for each in self._new_text(origin, now).about(subject))
        # The figure's own line is judged where it is found again.
        line = next((each for each in lines if cell.text not in each), "")
        return doubted(cause, f"it now also says {quoted(line)}") if line else SAME

    def _compare(self, origin: Origin, now: Grid) -> "_NewText":
        left = self._left_by_run(origin.detail)
        known = f"{origin.index.text}\n{left.text if left else ''}"
        return _NewText(known, now, is_partial=origin.evidence.is_partial)


class _NewText:
    """The lines with new wording. Words are compared in pairs, so wrapping changes nothing.

    If the run saw only a part of the file, new lines can't be told from those that it never saw.
    Then only a line that says it amends something counts.
    """

    def __init__(self, known: str, now: Grid, *, is_partial: bool) -> None:
        self._with_term: defaultdict[str, list[int]] = defaultdict(list)
        self._sentences: set[int] = set()
        self._amending: list[int] = []
        known_pairs, known_lines = _pairs(_words(known)), set(known.split("\n"))
        for at, line in enumerate(now.lines):
            amends = line not in known_lines and any_of(AMENDS, VOIDS).search(line)
            if line in known_lines or (is_partial and not amends):
                continue
            row, words = now.row(at), _words(line)
            if (row.is_table and any(row.figures)) or _pairs(words) <= known_pairs:
                continue
            for term in terms(line):
                self._with_term[term].append(at)
            if amends or len(words) >= _FEWEST_WORDS_IN_A_SENTENCE:
                self._sentences.add(at)
            if amends and not is_partial:
                self._amending.append(at)

    def about(self, subject: Terms) -> Iterator[int]:
        """One word in common is enough for a sentence, but not for `Parking fee: 12`."""
        shared = Counter(line for term in subject for line in self._with_term[term][:_MOST_LINES])
        for line, count in sorted(shared.items()):
            if count >= min(2, len(subject)) or line in self._sentences:
                yield line
        yield from self._amending[:_MOST_LINES]


def _words(text: str) -> list[str]:
    """Without figures and dates, since those change in every month's file."""
    return _WORD.findall(PERIOD.sub("", text).casefold())


def _pairs(words: list[str]) -> set[object]:
    return {*words, *pairwise(words)}
