"""A PDF page's text, with a tab between the cells of its tables.

PDFium's own text has only spaces there. An empty cell leaves no trace in it, so a debit looks like
a credit, and now and then it joins two cells: `3` and `0` become `30`.
"""

import re
from collections.abc import Iterator
from typing import Any

from pypdfium2 import raw

from tallystick.documents.pdf_columns import TextBox, aligned_tables, are_in_one_cell

_FIGURES = re.compile(r"[0-9][^\w\n]*(?:[A-Z]{2,3})?$|[0-9][^\w\n]* [^\w\n]*[0-9]", re.MULTILINE)
"""A number that ends its line, or two that stand side by side."""

_HYPHEN = re.compile("[\x02\ufffe]")
"""PDFium writes a hyphen that ends a line as one of these."""

_WORD_GAP = 0.1


def page_text(page: Any, text_page: Any) -> str:
    plain = _cleaned(text_page.get_text_bounded()).strip()
    # Asking where each character stands is slow, so a page of prose is spared it.
    if len(_FIGURES.findall(plain)) < 2:
        return plain
    phrases = list(_phrases(text_page, page.get_bbox()))
    tables = list(aligned_tables(phrase for phrase, _ in phrases))
    if not tables:
        return plain
    table_of = {word: at for at, table in enumerate(tables) for word in table.words}
    unwritten = dict(enumerate(tables))
    pieces = []
    for phrase, spacing in phrases:
        if phrase not in table_of:
            pieces += [phrase.text, spacing or " "]
        elif table := unwritten.pop(table_of[phrase], None):
            rows = (_HYPHEN.sub("-", "\t".join(row)) + "\n" for row in table.rows)
            pieces[-1:] = ["\n", *rows]
    # A character beyond the first 65,536 comes as two halves, which this joins.
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _cleaned(text).strip(" \n")


def _phrases(text_page: Any, bounds: tuple[float, ...]) -> Iterator[tuple[TextBox, str]]:
    """Each run of close characters, in reading order, with the white space that follows it."""
    phrase, spacing = None, ""
    for character in _characters(text_page, bounds):
        if isinstance(character, str):
            spacing += character
            continue
        if phrase and _continues(phrase, character):
            if "\n" in spacing:
                # PDFium took the page for vertical writing, and broke the line at each character.
                height = character.bottom - character.top
                spacing = " " * (character.left - phrase.right > _WORD_GAP * height)
            text = phrase.text + spacing + character.text
            left, right = min(phrase.left, character.left), max(phrase.right, character.right)
            phrase = TextBox(text, left, phrase.top, right, phrase.bottom)
        else:
            if phrase:
                yield phrase, spacing
            phrase = character
        spacing = ""
    if phrase:
        yield phrase, spacing


def _characters(text_page: Any, bounds: tuple[float, ...]) -> Iterator[TextBox | str]:
    """White space comes as it is, with no box. What lies off the page is left out."""
    left, bottom, right, top = bounds
    handle, box = text_page.raw, raw.FS_RECTF()
    for index in range(text_page.count_chars()):
        text = chr(raw.FPDFText_GetUnicode(handle, index))
        if text.isspace():
            yield text
        elif raw.FPDFText_GetLooseCharBox(handle, index, box) and (
            box.right >= left and box.left <= right and box.top >= bottom and box.bottom <= top
        ):
            # PDF counts upwards from the foot of the page.
            yield TextBox(text, box.left, top - box.top, box.right, top - box.bottom)


def _continues(phrase: TextBox, character: TextBox) -> bool:
    is_level = character.top < phrase.bottom and phrase.top < character.bottom
    return is_level and are_in_one_cell(phrase, character)


def _cleaned(text: str) -> str:
    return _HYPHEN.sub("-\n", text).replace("\r\n", "\n")
