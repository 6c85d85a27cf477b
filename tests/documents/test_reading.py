"""Workbooks, Word files and PDFs through the tools that read and search."""

import io
import re

import docx
import pytest

from tallystick.documents.format_codes import number_format
from tallystick.documents.word import read_passages
from tests.documents.making import make_pdf, make_word
from tests.tables.folder import Tables
from tests.workspace.runs import Run

PDF = make_pdf([[["Invoice 7"]], [], [["Due:", "4,217.50"]]])
_KEY = "<" + "00" * 32 + ">"
LOCKED_PDF = make_pdf(
    [[["x"]]], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{_KEY}/U{_KEY}>>"
)
LOCKED_OFFICE = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")


@pytest.fixture
def run(folder, home):
    def hide(book):
        book["Old"].sheet_state = "hidden"
        book["Costs"]["C3"].number_format = "0%"

    tables = Tables(folder, home).write("a.pdf", PDF).write("a.docx", make_word())
    costs = [["Title"], [], [None, "two\nlines", 0.19, 0.1 + 0.2, "=C3*2"]]
    tables.workbook("a.xlsx", hide, Costs=costs, Old=[["rent", 4310]])
    return Run(folder, home)


async def test_a_workbook_is_read_with_its_sheets_and_cells(run):
    assert await run.text("get_file_content", file_path="a.xlsx") == (
        '[Sheet "Costs"]\n[A1] Title\n[B3] two lines\t19%\t0.3\t[formula with no stored value]\n'
        '[Sheet "Old", hidden]\n[A1] rent\t4310\n'
    )


async def test_a_word_file_is_read_with_its_notes_headers_and_footers(run):
    lines = (await run.text("get_file_content", file_path="a.docx")).splitlines()
    assert lines[:3] == ["The hall has 120 m²[footnote 1]", "[Table 1]", "Who\tRole"]
    assert lines[-3:] == [
        "[footnote 1] Rent is 4,310 a year.",
        "[header] Draft 17",
        "[footer] Office 204",
    ]


async def test_a_pdf_is_read_by_page_for_every_model(run, folder, home):
    text = await run.text("get_file_content", file_path="a.pdf")
    assert text == (
        "[Page 1]\nInvoice 7\n[Page 2 has no text. It is blank, a scan or a picture.]\n"
        "[Page 3]\nDue: 4,217.50\n"
    )
    seen = await Run(folder, home, model_sees=True).call("get_file_content", file_path="a.pdf")
    assert seen.text.startswith(text) and seen.attachments[0].data == PDF


@pytest.mark.parametrize("limit", [7, 30])
async def test_a_documents_pages_add_up_to_its_text(run, limit):
    pages, offset = [], 0
    while offset is not None:
        page = await run.text("get_file_content", file_path="a.docx", offset=offset, limit=limit)
        body, _, note = page.partition("\n[...File")
        pages.append(body)
        offset = int(re.search(r"offset=(\d+)", note)[1]) if note else None
    assert "".join(pages) == await run.text("get_file_content", file_path="a.docx")


async def test_a_search_names_the_cell_the_note_or_the_page(run):
    assert sorted((await run.text("search_files", pattern="4,?[23]1")).split("\n")) == [
        "a.docx#footnote 1: Rent is 4,310 a year.",
        "a.pdf#page=3: Due: 4,217.50",
        "a.xlsx#Old!A1: rent\t4310",
    ]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("b.pdf", make_pdf([[]]), "it is a scan"),
        ("b.pdf", LOCKED_PDF, "protected by a password"),
        ("b.pdf", b"%PDF-1.4 cut short", "it is damaged"),
        ("b.xlsx", LOCKED_OFFICE, "protected by a password"),
        ("b.docx", LOCKED_OFFICE, "protected by a password"),
        ("b.docx", make_word()[:900], "it is damaged"),
        ("b.docx", b"\xd0\xcf\x11\xe0 older", "not in the docx format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read_is_named_and_search_says_so(run, folder, name, content, words):
    (folder / name).write_bytes(content)
    assert words in await run.text("get_file_content", file_path=name)
    skipped = (await run.text("search_files", pattern="Invoice")).split("\n")[-1]
    assert skipped.startswith(f'[Skipped "{name}", as ') and words in skipped


@pytest.mark.parametrize(
    ("code", "currency"),
    [
        ("#,##0.00_);[Red](#,##0.00)", None),
        ('_("$"* #,##0.00_)', "$"),
        ("[$€-407] 0.00", "€"),
        ("0.00_€", None),
        ('0.00 "kg"', None),
        ("[$-409]0.00", None),
        ('#,##0 "Kč"', "Kč"),
    ],
)
def test_a_number_format_names_a_currency_only_if_it_shows_one(code, currency):
    found = number_format(code)
    assert (found and found.currency) == currency


def word_run(text, effect=""):
    return f"<w:r><w:rPr>{effect}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize(
    ("middle", "text"),
    [
        (word_run("9", "<w:vanish/>"), "105"),
        (word_run("9", '<w:vanish w:val="0"/>'), "1095"),
        (word_run("9", "<w:strike/>") * 2, "10[struck out: 99]5"),
        (word_run("-3", '<w:vertAlign w:val="superscript"/>'), "10⁻³5"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', "10±5"),
        ("<w:r><w:ptab/></w:r>", "10\t5"),
        (f"<m:f><m:num>{word_run(1)}</m:num><m:den>{word_run(2)}</m:den></m:f>", "10(1)/(2)5"),
        (f"<m:d><m:e>{word_run(1)}</m:e><m:e>{word_run(2)}</m:e></m:d>", "10(1|2)5"),
    ],
)
def test_figures_that_word_shows_apart_do_not_run_together(middle, text):
    document, file = docx.Document(), io.BytesIO()
    xml = f"<w:p {docx.oxml.ns.nsdecls('w', 'm')}>{word_run(10)}{middle}{word_run(5)}</w:p>"
    document.element.body.insert(0, docx.oxml.parse_xml(xml))
    document.save(file)
    assert [each.text for each in read_passages(file, "a.docx")] == [text]
