"""Gathering a page's words into lines, and a line's words into the phrases that may be cells."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from tallystick.core.currencies import CURRENCY
from tallystick.documents.pdf.words import CELL_GAP, Word, superscript_text, with_hyphens

# Gaps are measured in heights of the text.
_SPACE = 0.25
_WIDE_SPACE = 0.4
THOUSANDS_SPACE = 0.35

DECIMALS = re.compile(r"[.,][0-9]{1,2}\D*$")
"""Matches only at a number's end, so that a date such as 01.03.2025 has no decimals."""

_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_CURRENCY = re.compile(rf"[A-Z]{{0,2}}\$|[€£¥₹]|(?<![^\W\d])(?:{CURRENCY})(?![^\W\d])")
_DASHES = frozenset("-\N{EN DASH}\N{EM DASH}")
_LEADING_DIGITS = re.compile(r"\W*[0-9]{1,3}")
_THOUSANDS = re.compile(r"[0-9]{3}(?:[.,][0-9]+)?\W*")


class Phrase:
    """The words of what may be one cell.

    `order` is the position of its first word in the page's text. A "figure" is a number other than
    a year, since a year may be a heading.
    """

    def __init__(self, words: list[Word], text: str) -> None:
        self.words, self.text = words, text
        self.left, self.right = min(e.left for e in words), max(e.right for e in words)
        self.top, self.bottom = words[0].top, words[-1].bottom
        # A word's box grows with an accent or a descender, so the smallest is the steadiest.
        self.height = min(word.height for word in words)
        self.baseline = max(word.baseline for word in words)
        self.middle = self.baseline - self.height / 3
        self.order = min(word.order for word in words)
        self.is_figure = is_number(text) and not _YEAR.fullmatch(text)

    def lines_up_with(self, other: "Phrase") -> bool:
        """Whether the two are aligned left, aligned right or centred."""
        left, right = self.left - other.left, self.right - other.right
        return min(abs(left), abs(right), abs(left + right)) < self.height / 2


class Line:
    """A line whose cells are `phrases`, left to right. `top` and `bottom` ignore wrapped text."""

    def __init__(self, words: list[Word]) -> None:
        self.phrases = _phrases(words)
        self.top, self.bottom = words[0].top, words[0].bottom

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def has_cells(self) -> bool:
        return len(self.phrases) > 1

    @property
    def has_figures(self) -> bool:
        return any(phrase.is_figure for phrase in self.phrases)

    @property
    def is_row(self) -> bool:
        """Whether the line looks like a row of data, and not a header, a title or prose."""
        return self.has_cells and self.has_figures

    @property
    def has_decimals(self) -> bool:
        return any(DECIMALS.search(phrase.text) for phrase in self.phrases if phrase.is_figure)

    def gap_below(self, above: "Line") -> float:
        """The space between `above` and this line, in heights of its text."""
        top, bottom = min(e.top for e in self.phrases), max(e.bottom for e in above.phrases)
        return (top - bottom) / self.phrases[0].height

    def add(self, parts: list[Phrase]) -> None:
        """Adds these phrases as one cell."""
        words = [word for part in parts for word in part.words]
        cell = Phrase(words, " ".join(part.text for part in parts))
        self.phrases = sorted([*self.phrases, cell], key=lambda phrase: phrase.left)

    def split_before(self, word: Word) -> None:
        """Splits the phrase that holds `word`, so that `word` starts a cell."""
        for at, phrase in enumerate(self.phrases):
            if word in phrase.words[1:]:
                cut = phrase.words.index(word)
                parts = phrase.words[:cut], phrase.words[cut:]
                self.phrases[at : at + 1] = [Phrase(each, text_of(each)) for each in parts]
                return


def lines_of(words: Iterable[Word]) -> list[Line]:
    return list(map(Line, words_by_line(words)))


def lines_above_figures(lines: list[Line]) -> list[Line]:
    """The first lines, which have no figures and so may be a header."""
    return list(takewhile(lambda line: not line.has_figures, lines))


def words_by_line(words: Iterable[Word]) -> list[list[Word]]:
    """The words grouped into lines, top to bottom and left to right, without slanted words."""
    lines: list[list[Word]] = []
    for word in sorted((each for each in words if not each.is_slanted), key=lambda e: e.bottom):
        if lines and word.bottom - lines[-1][0].bottom < word.height * 0.4:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def is_number(text: str) -> bool:
    """Whether the text has digits, and no letters except those of a currency."""
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, _CURRENCY.sub("", text)))


def text_of(words: Iterable[Word]) -> str:
    """The words as one text. A phrase keeps the PDF's order, as some scripts run right to left."""
    phrases: dict[int, list[Word]] = {}
    for word in words:
        phrases.setdefault(word.phrase, []).append(word)
    ordered = [word for each in phrases.values() for word in sorted(each, key=lambda w: w.order)]
    rest = (superscript_text(word, last) or f" {word.text}" for last, word in pairwise(ordered))
    return with_hyphens(ordered[0].text + "".join(rest), "") if ordered else ""


def _is_prose(line: list[Word]) -> bool:
    """Whether the line is running text: many lower-case words, and no wide gap.

    Justified text has gaps like those of a tight table, and must not be split at them.
    """
    lower_case = sum(word.text.islower() for word in line)
    return lower_case > len(line) / 3 and all(a.gap_to(b) < CELL_GAP for a, b in pairwise(line))


def _phrases(line: list[Word]) -> list[Phrase]:
    groups, is_prose = [[line[0]]], _is_prose(line)
    for last, word in pairwise(line):
        wide_space = max(THOUSANDS_SPACE, 1.1 * word.pitch / last.height)
        space = wide_space if is_one_figure(last.text, word.text) else _SPACE
        if is_prose or word.phrase == last.phrase or last.gap_to(word) < space:
            groups[-1].append(word)
        else:
            groups.append([word])
    phrases: list[Phrase] = []
    for group in groups:
        phrase = Phrase(group, text_of(group))
        is_amount = is_number(phrase.text) or phrase.text in _DASHES
        if is_amount and phrases and _is_currency_of(phrases[-1], phrase):
            # The accounting format puts the currency at the cell's far left, and a dash for 0.
            sign = phrases.pop()
            phrase.words = sign.words + group
            if is_number(phrase.text):
                phrase.text, phrase.is_figure = sign.text + phrase.text, True
        phrases.append(phrase)
    return phrases


def _is_currency_of(phrase: Phrase, amount: Phrase) -> bool:
    """Whether `phrase` is the amount's currency. A distant `EUR` may be a column of its own."""
    is_near = amount.left - phrase.right < _WIDE_SPACE * amount.height
    return bool(_CURRENCY.fullmatch(phrase.text)) and (is_near or not phrase.text.isalpha())


def is_one_figure(first: str, second: str) -> bool:
    """Whether two words can be parts of one number, as `3` and `881,04`, or `12` and `%`.

    PDFium may drop a no-break space, so that only a gap is left of it.
    """
    if second == "%" or _CURRENCY.fullmatch(second):
        return is_number(first)
    return bool(_LEADING_DIGITS.fullmatch(first) and _THOUSANDS.fullmatch(second))
