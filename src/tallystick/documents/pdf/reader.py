"""Reading a PDF: its text page by page, and its tables as grids."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, pairwise
from typing import Any, BinaryIO, NamedTuple, cast

import pypdfium2

from tallystick.core.evidence import Page
from tallystick.documents.errors import PasswordProtected, Unreadable, reporting_damage
from tallystick.documents.grid import Cell, Doubt, Grid
from tallystick.documents.passage import Passage
from tallystick.documents.pdf.doubts import with_doubts
from tallystick.documents.pdf.headers_footers import Margins, headers_and_footers, margins_of
from tallystick.documents.pdf.lines import Line
from tallystick.documents.pdf.page_breaks import (
    HEADER_ROWS,
    PageTable,
    Rows,
    continues,
    rejoin_cut_row,
)
from tallystick.documents.pdf.ruled_tables import ruled_tables
from tallystick.documents.pdf.text import page_text
from tallystick.documents.pdf.unruled_tables import unruled_tables
from tallystick.documents.pdf.words import Word, page_words, upright_height

MAX_TABLE_PAGES = 1000

# PDFium is not thread-safe, not even across separate documents. The garbage collector may close
# a document in a thread that already holds this lock.
_PDFIUM = threading.RLock()
_SCAN = "it has no text: it is a scan or a picture, and needs text recognition (OCR) first"
_FOOTNOTED = re.compile(r"^(?!.*\b10[⁻⁰¹²³⁴-⁹])([^\w]*[0-9][0-9.,' ]*[%)]?)[⁰¹²³⁴-⁹⁽⁾]+$")
"""A number with a footnote's mark, which is not a power of ten."""

# pdfminer warns of harmless oddities in fonts, which would otherwise reach the user's terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class _Table(NamedTuple):
    """`pages` has each row's page."""

    rows: Rows
    pages: list[int]
    doubts: list[Doubt]


class _PageContent(NamedTuple):
    words: list[Word]
    ruled: list[PageTable]
    height: float
    margins: Margins


def read_passages(file: BinaryIO, name: str) -> Iterator[Passage]:
    """One passage per page, laid out lazily, since most reads stop after the first few pages."""
    tables: list[PageTable] = []
    with _opened(file, name) as document:
        for number in range(1, _count_pages(document) + 1):
            with _page_of(document, number) as (page, text_page):
                text, tables = page_text(page, text_page, tables)
            yield (
                Passage(f"[Page {number}]\n", text, Page(number), f"page={number}")
                if text
                else Passage(f"[Page {number} has no text. It is blank, a scan or a picture.]")
            )


def read_tables(file: BinaryIO, name: str) -> list[Grid]:
    """The PDF's tables. A table that continues over several pages is returned as one."""
    tables: list[_Table] = []
    last: _Table | None = None
    reaches_foot = False
    for page, found in enumerate(with_doubts(_tables_by_page(file, name)), 1):
        above, last = last, None
        for piece in found:
            rows, doubts = list(piece.rows), list(piece.doubts)
            # Any piece may continue the table, as a box of account details may head every page.
            if above and continues(above.rows, rows):
                if reaches_foot:
                    rejoin_cut_row(above.rows, rows)
                elif piece.follows_text and rows[0] not in above.rows[:HEADER_ROWS]:
                    doubts.append(Doubt("apart", " ".join(filter(None, rows[0]))))
                last, above = above, None
            else:
                tables.append(last := _Table([], [], []))
            start = len(last.rows) + len(rows) - len(piece.rows)
            last.doubts.extend(e._replace(row=start + e.row) for e in doubts)
            last.rows.extend(rows)
            last.pages.extend([page] * len(rows))
        reaches_foot = bool(found) and found[-1].reaches_foot
    return [
        Grid(str(number), [[*map(_without_footnote, e)] for e in rows], pages=pages, doubts=doubts)
        for number, (rows, pages, doubts) in enumerate(tables, 1)
    ]


def _tables_by_page(file: BinaryIO, name: str) -> Iterator[tuple[list[PageTable], list[Word]]]:
    """Each page's tables from the top down, and its words without the page's header and footer."""
    aligned: list[PageTable] = []
    running: list[Line] = []
    blank = before = Margins([], [])
    for page, after in pairwise(chain(_pages(file, name), [_PageContent([], [], 0, blank)])):
        running = list(headers_and_footers(before, page.margins, after.margins, running))
        ruled = {word.order for table in page.ruled for word in table.words}
        outer = {word.order for line in running for word in line.words} - ruled
        words = [word for word in page.words if word.order not in outer]
        found = unruled_tables((word for word in words if word.order not in ruled), aligned)
        aligned, before = [each.with_page_height(page.height) for each in found], page.margins
        tables = sorted([*page.ruled, *aligned], key=lambda e: page.words[e.words[0].order].top)
        yield tables, words


def _pages(file: BinaryIO, name: str) -> Iterator[_PageContent]:
    import pdfplumber

    ruled: list[PageTable] = []
    # pdfplumber's annotation names two classes of stream, but it takes any.
    with _opened(file, name) as document, pdfplumber.open(cast(Any, file)) as drawings:
        if (count := _count_pages(document)) > MAX_TABLE_PAGES:
            raise Unreadable(
                name, f"tables are sought in {MAX_TABLE_PAGES} pages, and it has {count}"
            )
        for number, drawing in enumerate(drawings.pages, 1):
            with _page_of(document, number) as (page, text_page):
                words, rotation = page_words(page, text_page)
                # pdfplumber is slow, and places lines as the page is shown, which may be sideways.
                may_be_ruled = rotation == page.get_rotation() and _has_lines(page)
                height = upright_height(page, rotation)
            found = ruled_tables(drawing, words, ruled) if may_be_ruled else ()
            ruled = [each.with_page_height(height) for each in found]
            drawing.close()
            yield _PageContent(words, ruled, height, margins_of(words, height))


def _has_lines(page: Any) -> bool:
    return any(True for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]))


def _without_footnote(cell: str) -> Cell:
    return _FOOTNOTED.sub(r"\1", cell)


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[Any]:
    """Opens the file with PDFium. A document with no text on any page is refused as a scan."""
    file.seek(0)
    with reporting_damage(name, "a PDF"):
        try:
            with _PDFIUM:
                document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise PasswordProtected(name) from None
            raise
        try:
            if not any(_has_text(document, at + 1) for at in range(_count_pages(document))):
                raise Unreadable(name, _SCAN)
            yield document
        finally:
            with _PDFIUM:
                document.close()


@contextmanager
def _page_of(document: Any, number: int) -> Iterator[tuple[Any, Any]]:
    """The page, counted from 1, and PDFium's view of its text."""
    with _PDFIUM, closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
        yield page, text_page


def _count_pages(document: Any) -> int:
    with _PDFIUM:
        return len(document)


def _has_text(document: Any, number: int) -> bool:
    with _page_of(document, number) as (_, text_page):
        return bool(text_page.get_text_bounded().strip())
