"""A PDF page's text, with a tab between the cells of its tables.

PDFium's own text has only spaces there. An empty cell leaves no trace in it, so a debit looks like
a credit, and now and then it joins two cells: `3` and `0` become `30`.
"""

import re
from collections.abc import Sequence
from typing import Any

from tallystick.documents.pdf.page_breaks import PageTable
from tallystick.documents.pdf.unruled_tables import unruled_tables
from tallystick.documents.pdf.words import Word, page_words, upright_height, with_hyphens

_FIGURES = re.compile(r"(?m)[0-9][^\w\n]{0,8}(?:(?:[A-Z]{2,3})?$| [^\w\n]{0,8}[0-9])")
"""A number that ends its line, or two numbers side by side."""


def page_text(page: Any, text_page: Any, above: Sequence[PageTable]) -> tuple[str, list[PageTable]]:
    """The page's text and its tables. `above` are the tables of the page before."""
    plain = _cleaned(text_page.get_text_bounded()).strip()
    # Getting each character's position is slow, so skip it for a page of prose.
    if len(_FIGURES.findall(plain)) < (1 if above else 2):
        return plain, []
    words, rotation = page_words(page, text_page)
    height = upright_height(page, rotation)
    tables = [each.with_page_height(height) for each in unruled_tables(words, above)]
    return (_with_tables(words, tables) if tables else plain), tables


def _with_tables(words: list[Word], tables: list[PageTable]) -> str:
    """The page's text, with each table written as tab-separated rows where its first word was."""
    table_of = {word.order: at for at, table in enumerate(tables) for word in table.words}
    unwritten = dict(enumerate(tables))
    parts, prose = [], ""
    for word in words:
        if word.order not in table_of:
            prose += (word.before or " ") + word.text
        elif table := unwritten.pop(table_of[word.order], None):
            parts += [_cleaned(prose).strip(), *map("\t".join, table.rows)]
            prose = ""
    return "\n".join(filter(None, [*parts, _cleaned(prose).strip()]))


def _cleaned(text: str) -> str:
    return with_hyphens(text, "\n").replace("\r\n", "\n")
