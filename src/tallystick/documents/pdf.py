"""Reading a PDF: its text page by page, and its tables as grids."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO, cast

import pypdfium2

from tallystick.core.evidence import Page
from tallystick.documents.errors import PasswordProtected, Unreadable, reporting_damage
from tallystick.documents.grid import Grid
from tallystick.documents.passage import Passage
from tallystick.documents.pdf_tables import Rows, page_tables
from tallystick.documents.pdf_text import page_text

MAX_TABLE_PAGES = 1000

# PDFium is not thread-safe, not even across separate documents. The garbage collector may close
# a document in a thread that already holds this lock.
_PDFIUM = threading.RLock()
_SCAN = "it has no text: it is a scan or a picture, and needs text recognition (OCR) first"

# pdfminer warns of harmless oddities in fonts, which would otherwise reach the user's terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_passages(file: BinaryIO, name: str) -> Iterator[Passage]:
    """A page is laid out only when it is reached, since most reads stop at the first few."""
    with _opened(file, name) as document:
        for number in range(1, _count_pages(document) + 1):
            with _page_of(document, number) as (page, text_page):
                text = page_text(page, text_page)
            yield (
                Passage(f"[Page {number}]\n", text, Page(number), f"page={number}")
                if text
                else Passage(f"[Page {number} has no text. It is blank, a scan or a picture.]")
            )


def read_tables(file: BinaryIO, name: str) -> list[Grid]:
    """A table that runs on over the next pages is one table."""
    import pdfplumber

    with _opened(file, name) as opened:
        count = _count_pages(opened)
    if count > MAX_TABLE_PAGES:
        raise Unreadable(name, f"tables are sought in {MAX_TABLE_PAGES} pages, and it has {count}")
    tables: list[tuple[Rows, list[int]]] = []
    file.seek(0)
    # pdfplumber's annotation names two classes of stream, but it takes any.
    with reporting_damage(name, "a PDF"), pdfplumber.open(cast(Any, file)) as document:
        for page in document.pages:
            for index, rows in enumerate(page_tables(page)):
                if index or not tables or not _continues(*tables[-1], rows, page.page_number):
                    tables.append(([], []))
                tables[-1][0].extend(rows)
                tables[-1][1].extend([page.page_number] * len(rows))
            page.close()
    return [Grid(str(number), rows, pages=pages) for number, (rows, pages) in enumerate(tables, 1)]


def _continues(above: Rows, pages: list[int], rows: Rows, page: int) -> bool:
    """It does if it has the same columns, and either repeats the header or has none."""
    if pages[-1] != page - 1 or len(above[0]) != len(rows[0]):
        return False
    shapes = [[any(map(str.isdigit, str(cell))) for cell in row] for row in (above[-1], rows[0])]
    agreeing = sum(first == second for first, second in zip(*shapes, strict=True))
    return rows[0] in above[:4] or (any(shapes[1]) and agreeing >= 0.7 * len(rows[0]))


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[Any]:
    """Refuses a document with no text on any page."""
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
