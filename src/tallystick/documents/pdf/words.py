"""Gathering the characters of a PDF's page into words with their positions."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

from pypdfium2 import raw

# Gaps are measured in heights of the text.
_WORD_GAP = 0.15
CELL_GAP = 0.7
# On a page with real space characters, this narrower gap separates cells if it has no space in it.
_BARE_GAP = 0.25

_SUPERSCRIPTS = str.maketrans("0123456789()+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁺⁻")
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
_DIRECTIONS = {(1, 0): 0, (0, 1): 90, (-1, 0): 180, (0, -1): 270}

Box = tuple[float, float, float, float]


class Word(NamedTuple):
    """A word. Its box is measured from the top left, with the page turned so text is upright.

    `order` is its position in the page's text, and `before` the white space before it. Words with
    the same `phrase` number are in one cell. With `is_slanted`, the word runs in a different
    direction from most, as a watermark or an axis label does. `pitch` is the width of a space, if
    the page's font is monospaced.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    order: int = 0
    phrase: int = 0
    before: str = ""
    is_slanted: bool = False
    baseline: float = 0
    pitch: float = 0

    @property
    def height(self) -> float:
        return self.bottom - self.top or 1

    def is_in(self, box: Box) -> bool:
        x, y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        return box[0] <= x < box[2] and box[1] <= y < box[3]

    def gap_to(self, other: "Word") -> float:
        return max(other.left - self.right, self.left - other.right) / self.height


class PageWords(NamedTuple):
    """`rotation` is how far the page must be turned clockwise for its text to be upright."""

    words: list[Word]
    rotation: int


class _Character(NamedTuple):
    """`box` is left, bottom, right and top, in PDF coordinates. Slanted text has no `direction`."""

    text: str
    box: Box
    direction: int | None
    before: str
    follows_real_space: bool
    origin: tuple[float, float]


def upright_height(page: Any, rotation: int) -> float:
    left, bottom, right, top = page.get_bbox()
    return float(right - left if rotation % 180 else top - bottom)


def page_words(page: Any, text_page: Any) -> PageWords:
    bounds = page.get_bbox()
    characters = list(_characters(text_page, bounds))
    directions = Counter(each.direction for each in characters if each.direction is not None)
    rotation = max(directions, key=directions.__getitem__, default=0)
    bare_gap = _BARE_GAP if any(each.follows_real_space for each in characters) else CELL_GAP
    pitch = _fixed_pitch(characters)
    words: list[Word] = []
    for each in characters:
        box, is_slanted = _upright(each.box, bounds, rotation), each.direction != rotation
        baseline = _upright((*each.origin, *each.origin), bounds, rotation)[1]
        word = Word(
            each.text, *box, len(words), len(words), each.before, is_slanted, baseline, pitch
        )
        spaced_gap = max(CELL_GAP, 1.1 * pitch / (words[-1] if words else word).height)
        # In a monospaced font, one space between two digits may separate two cells.
        if each.text.isdigit() and words and words[-1].text[-1].isdigit():
            spaced_gap = CELL_GAP
        _add_character(words, word, spaced_gap if each.follows_real_space else bare_gap)
    return PageWords([each._replace(text=_join_surrogates(each.text)) for each in words], rotation)


def with_hyphens(text: str, line_end: str) -> str:
    """Restores each hyphen that ends a line, which PDFium writes as a control character."""
    return _LINE_END_HYPHEN.sub(f"-{line_end}", text)


def superscript_text(word: Word, last: Word) -> str:
    """The word in superscript characters if it is raised beside `last`, and otherwise "".

    So 412 with a footnote's mark doesn't become 4121. Baselines are compared too, as a bracket or a
    sign may have a taller box than its digits.
    """
    is_smaller = word.height < 0.9 * last.height and last.gap_to(word) < _BARE_GAP
    is_higher = min(last.bottom - word.bottom, last.baseline - word.baseline) > 0.15 * last.height
    is_raised = is_smaller and is_higher and word.top - last.top < 0.05 * last.height
    return word.text.translate(_SUPERSCRIPTS) if is_raised else ""


def _fixed_pitch(characters: list[_Character]) -> float:
    """The width of every letter and space in a monospaced font, or 0 in any other."""
    letters = {each.text: each.box[2] - each.box[0] for each in characters if each.direction == 0}
    widths = [width for text, width in letters.items() if text.isascii() and text.isalpha()]
    usual = median(widths or [0])
    alike = sum(abs(width - usual) < 0.02 * usual for width in widths)
    return usual if alike > max(10, 0.75 * len(widths)) else 0


def _add_character(words: list[Word], character: Word, cell_gap: float) -> None:
    """Appends the character to the last word, or starts a word with it."""
    last = words[-1] if words else None
    if last is None or last.is_slanted != character.is_slanted:
        words.append(character)
    elif last.is_slanted:
        words[-1:] = _slanted_words(last, character)
    elif not (character.top < last.bottom and last.top < character.bottom):
        words.append(character)
    elif mark := superscript_text(character, last):
        words[-1] = last._replace(text=last.text + mark, right=character.right)
    elif (
        (gap := last.gap_to(character)) < _WORD_GAP
        and " " not in character.before
        and _is_level(character, last)
    ):
        left, right = min(last.left, character.left), max(last.right, character.right)
        words[-1] = Word(last.text + character.text, left, last.top, right, *last[4:])
    elif gap < cell_gap and _is_level(character, last):
        # PDFium may take a page for vertical writing, and break its lines everywhere.
        words.append(character._replace(phrase=last.phrase, before=" "))
    else:
        words.append(character)


def _slanted_words(last: Word, character: Word) -> list[Word]:
    """One word if the character is near `last`, and otherwise two.

    Gaps between slanted boxes can't be measured well, so PDFium's own spaces are kept.
    """
    size = max(character.right - character.left, character.height)
    across = max(character.left - last.right, last.left - character.right)
    down = max(character.top - last.bottom, last.top - character.bottom)
    if max(across, down) > size:
        return [last, character]
    left, top = min(last.left, character.left), min(last.top, character.top)
    right, bottom = max(last.right, character.right), max(last.bottom, character.bottom)
    text = last.text + " " * (" " in character.before) + character.text
    return [last._replace(text=text, left=left, top=top, right=right, bottom=bottom)]


def _is_level(character: Word, last: Word) -> bool:
    drop = min(abs(last.bottom - character.bottom), abs(last.baseline - character.baseline))
    return drop < 0.3 * max(last.height, character.height)


def _characters(text_page: Any, bounds: Box) -> Iterator[_Character]:
    """The page's characters in the order written, without white space and what is off the page."""
    handle, box, matrix = text_page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    before, is_real = "", False
    for index in range(text_page.count_chars()):
        text = chr(raw.FPDFText_GetUnicode(handle, index))
        if text.isspace():
            before += text
            is_real = is_real or not raw.FPDFText_IsGenerated(handle, index)
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        place = left, bottom, right, top = box.left, box.bottom, box.right, box.top
        if right >= bounds[0] and left <= bounds[2] and top >= bounds[1] and bottom <= bounds[3]:
            raw.FPDFText_GetMatrix(handle, index, matrix)
            direction = _direction(matrix.a, matrix.b)
            yield _Character(text, place, direction, before, is_real, (matrix.e, matrix.f))
            before, is_real = "", False


def _direction(x: float, y: float) -> int | None:
    """A baseline's direction in degrees anticlockwise, or None if it is no right angle.

    The angle may be slightly off, as it is in a scan's text.
    """
    slack = 0.1 * max(abs(x), abs(y))
    return _DIRECTIONS.get(((x > slack) - (x < -slack), (y > slack) - (y < -slack)))


def _upright(box: Box, page: Box, rotation: int) -> Box:
    """A PDF box as left, top, right and bottom, on the page turned by `rotation`."""
    left, bottom, right, top = box
    if rotation == 0:
        return left - page[0], page[3] - top, right - page[0], page[3] - bottom
    if rotation == 90:
        return bottom - page[1], left - page[0], top - page[1], right - page[0]
    if rotation == 180:
        return page[2] - right, bottom - page[1], page[2] - left, top - page[1]
    return page[3] - top, page[2] - right, page[3] - bottom, page[2] - left


def _join_surrogates(text: str) -> str:
    """PDFium gives a character beyond U+FFFF as two UTF-16 surrogates, which this joins."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
