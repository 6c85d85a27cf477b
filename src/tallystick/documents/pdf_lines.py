"""Gathering a page's words into lines, and its lines into the blocks that may be tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from statistics import median

from tallystick.documents.pdf_words import CELL_GAP, Word, raised_text, with_hyphens

# Gaps are shares of the text's height.
_SPACE = 0.25
_WRAP_GAP = 0.6
_TABLE_GAP = 2.5
# A header is set off if the gap above it exceeds the rows' gaps by this much.
_SET_OFF = 0.5

_PROSE_LINES = 3
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_CURRENCY_SIGNS = frozenset("$€£¥₹")


class Line:
    """`phrases` are its cells, from the left. A year may be a heading, so it is no figure."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.phrases = _phrases(words)
        self.has_cells = len(self.phrases) > 1
        texts = (each.text for each in self.phrases)
        self.has_figures = any(is_number(text) and not _YEAR.fullmatch(text) for text in texts)

    def gap_below(self, above: "Line") -> float:
        return (self.words[0].top - above.words[0].bottom) / self.words[0].height


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted((each for each in words if not each.is_askew), key=lambda e: e.bottom):
        if lines and word.bottom - lines[-1][0].bottom < word.height * 0.4:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def blocks_of(words: Iterable[Word]) -> Iterator[list[Line]]:
    """Runs of close lines that have several cells, with the wrapped text between them."""
    runs: list[list[Line]] = [[]]
    for line in map(Line, lines_of(words)):
        run = runs[-1]
        is_far = run and line.gap_below(run[-1]) > _TABLE_GAP
        if is_far or _ends_in_prose(run) or _starts_another_table(line, run):
            runs.append(run := [])
        if run or line.has_cells:
            run.append(line)
    for run in runs:
        while run and not (run[-1].has_cells or _is_within_last_row(run)):
            run.pop()
        if run:
            yield run


def is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def text_of(words: Iterable[Word]) -> str:
    """Within a phrase the page's own order is kept, since some scripts run from the right."""
    phrases: dict[int, list[Word]] = {}
    for word in words:
        phrases.setdefault(word.phrase, []).append(word)
    ordered = [word for each in phrases.values() for word in sorted(each, key=lambda w: w.order)]
    rest = (raised_text(word, last) or f" {word.text}" for last, word in pairwise(ordered))
    return with_hyphens(ordered[0].text + "".join(rest), "") if ordered else ""


def _ends_in_prose(run: list[Line]) -> bool:
    """A cell may wrap to many lines, but they are close, and stay clear of the last column."""
    last = run[-_PROSE_LINES - 1 :]
    if len(run) <= _PROSE_LINES or any(each.has_cells for each in last[1:]):
        return False
    row = next(each for each in reversed(run) if each.has_cells)
    return any(
        below.gap_below(above) > _WRAP_GAP or below.phrases[0].right > row.phrases[-1].left
        for above, below in pairwise(last)
    )


def _is_within_last_row(run: list[Line]) -> bool:
    """Whether its last line was written along with the last row, as wrapped text is."""
    rows = islice((each for each in reversed(run) if each.has_cells), 2)
    ends = [max(word.order for word in row.words) for row in rows]
    return ends[-1] < run[-1].words[0].order < ends[0]


def _starts_another_table(line: Line, run: list[Line]) -> bool:
    """It does if it is a header, set off from the figures above by more space than their rows."""
    if line.has_figures or not line.has_cells:
        return False
    rows = [at for at, each in enumerate(run) if each.has_cells and each.has_figures]
    gaps = [below.gap_below(above) for above, below in pairwise([*run, line])]
    return len(rows) > 1 and max(gaps[rows[-1] :]) > median(gaps[: rows[-1]]) + _SET_OFF


def _is_prose(line: list[Word]) -> bool:
    """Justified text has gaps like those of a tight table, but none that is wide."""
    lower_case = sum(word.text.islower() for word in line)
    return lower_case > len(line) / 3 and all(a.gap_to(b) < CELL_GAP for a, b in pairwise(line))


def _phrases(line: list[Word]) -> list[Word]:
    groups, is_prose = [[line[0]]], _is_prose(line)
    for last, word in pairwise(line):
        if is_prose or word.phrase == last.phrase or last.gap_to(word) < _SPACE:
            groups[-1].append(word)
        else:
            groups.append([word])
    phrases: list[Word] = []
    for group in groups:
        phrase = group[0]._replace(text=text_of(group), right=max(each.right for each in group))
        if phrases and phrases[-1].text in _CURRENCY_SIGNS and is_number(phrase.text):
            # Accounts set the sign at the far left of its figure's cell.
            phrase = phrase._replace(text=phrases.pop().text + phrase.text)
        phrases.append(phrase)
    return phrases
