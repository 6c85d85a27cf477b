from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from tallystick.documents.pdf.reader import read_passages, read_tables
from tests.documents.making import make_pdf

STATEMENT = [
    ["Payee", "Paid out", "Paid in", "Balance"],
    ["Grocer", "45.20", "", "954.80"],
    ["of the high street"],
    ["Employer", "", "2,400.00", "3,354.80"],
    ["Landlord", "950.00", "", ""],
]


def pages(*content, **options):
    found = read_passages(BytesIO(make_pdf(content, **options)), "a.pdf")
    return [[line.split("\t") for line in page.text.split("\n")] for page in found]


def lines(rows, **options):
    return pages(rows, **options)[0]


def tables(*content, **options):
    return [grid.rows for grid in read_tables(BytesIO(make_pdf(content, **options)), "a.pdf")]


def written(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def test_a_tables_empty_cells_are_kept_and_the_prose_around_it_is_not_touched():
    rows = [["Statement 3 of 12"], *STATEMENT, ["Thank you."]]
    table = [row + [""] * (4 - len(row)) for row in STATEMENT]
    assert lines(rows) == [rows[0], *table, rows[-1]]


def test_a_page_that_starts_with_an_empty_cell_keeps_it():
    rows = [["", "2026", "2025"], ["Sales", "480", "310"], ["Costs", "120", "95"]]
    assert lines(rows) == rows


@pytest.mark.parametrize("read", [lines, lambda rows: tables(rows)[0]])
def test_a_short_figure_belongs_to_the_heading_that_it_does_not_reach(read):
    rows = [["Name", "Qty"], ["Nut", (40, "3")], ["Bolt", (40, "7")]]
    assert read(rows) == [["Name", "Qty"], ["Nut", "3"], ["Bolt", "7"]]


def test_a_currency_sign_at_the_edge_of_its_cell_goes_with_its_figure():
    rows = [
        ["Item", "", "Now", "", "Before"],
        ["Sales", "$", "480", "$", "310"],
        ["Costs", "", "120", "", "95"],
    ]
    assert lines(rows)[1] == tables(rows)[0][1] == ["Sales", "$480", "$310"]


def test_a_header_that_is_set_off_starts_another_table():
    fees = [["Fee", "Amount"], ["Card", "3.00"], ["Wire", "9.00"]]
    assert [table[0] for table in tables([*STATEMENT, [], *fees])] == [STATEMENT[0], fees[0]]
    assert lines([*STATEMENT, [], *fees])[-4:] == [STATEMENT[-1], *fees]


def test_a_section_of_one_table_is_no_new_table():
    rows = [*STATEMENT, [], ["Later"], ["Baker", "4.10", "", "2,400.70"]]
    assert len(tables(rows)) == 1


PLAIN = [row for row in STATEMENT if len(row) > 1]
CREDITS = [["Baker", "", "4.10", "2,408.90"], ["Cobbler", "", "9.00", "2,417.90"]]


@pytest.mark.parametrize(
    "options",
    [
        {"first": "0 1 -1 0 760 0 cm", "box": "0 0 842 842"},
        {"first": "0 -1 1 0 0 600 cm", "box": "0 0 842 842"},
        {"first": "-1 0 0 -1 595 842 cm"},
        {"box": "30 40 595 800", "is_ruled": True},
        {"last": "BT /F 30 Tf 0.7 0.7 -0.7 0.7 150 600 Tm (COPY 1234) Tj ET"},
    ],
    ids=["sideways", "the other way", "upside down", "ruled, off the origin", "watermark"],
)
def test_a_table_is_the_same_however_its_page_lies(options):
    assert lines(PLAIN, **options)[: len(PLAIN)] == PLAIN
    assert tables(PLAIN, **options) == [PLAIN]


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_footnotes_mark_is_no_digit(is_ruled):
    rows = [["Site", "Staff"], ["Quay", "412"], ["Moor", "505"]]
    options = {"last": written(196.7, 685.5, "1", size=7), "is_ruled": is_ruled}
    assert lines(rows, **options)[1] == ["Quay", "412¹"]
    assert tables(rows, **options) == [rows]


@pytest.mark.parametrize(
    "page",
    [CREDITS, CREDITS[:1], [PLAIN[0], CREDITS[0]]],
    ids=["no header and an empty column", "one row", "a header and one row"],
)
def test_a_table_keeps_its_columns_on_the_next_page(page):
    assert pages(PLAIN, page) == [PLAIN, page]
    assert tables(PLAIN, page) == [PLAIN + page]


def test_a_table_runs_on_below_a_box_that_heads_each_page():
    box = [["Account", "70412"], ["Branch", "11"], ["Sheet", "1"], [], [], []]
    assert tables(box + PLAIN, box + CREDITS)[1] == PLAIN + CREDITS


def test_a_line_unlike_the_rows_does_not_run_on():
    assert tables(PLAIN, [["Account", "", "", "70412"]]) == [PLAIN]


def test_a_long_description_does_not_end_its_table():
    assert len(tables([*PLAIN, ["for the"], ["shop in"], ["the lane"], *CREDITS])) == 1


def test_a_centred_cell_belongs_to_the_row_that_it_was_written_with():
    row = written(60, 652, "Harbour") + written(60, 640, "Board") + written(180, 646, "9.00")
    row += written(420, 646, "3,345.80")
    assert tables(PLAIN[:3], last=row) == [[*PLAIN[:3], ["Harbour Board", "9.00", "", "3,345.80"]]]


def test_a_sideways_heading_in_a_ruled_cell_is_read():
    rows = [["Site", ""], ["Quay", "412"], ["Moor", "505"]]
    heading = "BT /F 6 Tf 0 1 -1 0 200 697 Tm (Staff) Tj ET"
    assert tables(rows, is_ruled=True, last=heading)[0][0] == ["Site", "Staff"]


def test_cells_that_nearly_touch_stay_apart():
    rows = [["Payee", (-72, "Sum")], ["Fish shop", (-72, "45.20")], ["Bus", (-72, "2.10")]]
    assert lines(rows)[1] == ["Fish shop", "45.20"]


def test_a_read_that_is_left_halfway_does_not_hold_up_the_next():
    data = make_pdf([[["One"]], [["Two"]]])
    left = read_passages(BytesIO(data), "a.pdf")
    assert next(left).text == "One"
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(lambda: [page.text for page in read_passages(BytesIO(data), "a.pdf")])
        assert read.result(30) == ["One", "Two"]
