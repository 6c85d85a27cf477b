"""Reading a PDF: its text page by page, and its tables as grids."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO, cast

import pypdfium2

from tallystick.core.evidence import Page
from tallystick.documents.errors import PasswordProtected, Unreadable, reporting_damage
from tallystick.documents.grid import Grid
from tallystick.documents.passage import Passage
from tallystick.documents.pdf_tables import Rows, page_tables

MAX_TABLE_PAGES = 1000

# PDFium is not thread-safe, not even across separate documents.
_PDFIUM = threading.Lock()
_SCAN = "it has no text: it is a scan or a picture, and needs text recognition (OCR) first"


def read_passages(file: BinaryIO, name: str) -> list[Passage]:
    pages = _page_texts(file, name)
    return [
        Passage(f"[Page {number}]\n", text, Page(number), f"page={number}")
        if text
        else Passage(f"[Page {number} has no text. It is blank, a scan or a picture.]")
        for number, text in enumerate(pages, 1)
    ]


def read_tables(file: BinaryIO, name: str) -> list[Grid]:
    """A table that runs on over the next pages is one table."""
    import pdfplumber

    if (count := len(_page_texts(file, name))) > MAX_TABLE_PAGES:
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


def _page_texts(file: BinaryIO, name: str) -> list[str]:
    file.seek(0)
    with _PDFIUM, reporting_damage(name, "a PDF"):
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise PasswordProtected(name) from None
            raise
        with closing(document):
            texts = list(_texts(document))
    if not any(texts):
        raise Unreadable(name, _SCAN)
    return texts


def _texts(document: Any) -> Iterator[str]:
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            # PDFium writes a hyphen at the end of a line as a control character.
            found = text.get_text_bounded().replace("\x02", "-\n").replace("\ufffe", "-\n")
            yield found.replace("\r\n", "\n").strip()
