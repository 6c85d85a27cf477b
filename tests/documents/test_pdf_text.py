from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from tallystick.documents.pdf import read_passages, read_tables
from tests.documents.making import make_pdf

STATEMENT = [
    ["Payee", "Paid out", "Paid in", "Balance"],
    ["Grocer", "45.20", "", "954.80"],
    ["of the high street"],
    ["Employer", "", "2,400.00", "3,354.80"],
    ["Landlord", "950.00", "", ""],
]


def lines(rows):
    (page,) = read_passages(BytesIO(make_pdf([rows])), "a.pdf")
    return [line.split("\t") for line in page.text.split("\n")]


def tables(rows):
    return [grid.rows for grid in read_tables(BytesIO(make_pdf([rows])), "a.pdf")]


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


def test_a_section_of_one_table_is_no_new_table():
    rows = [*STATEMENT, [], ["Later"], ["Baker", "4.10", "", "2,400.70"]]
    assert len(tables(rows)) == 1


def test_a_read_that_is_left_halfway_does_not_hold_up_the_next():
    data = make_pdf([[["One"]], [["Two"]]])
    left = read_passages(BytesIO(data), "a.pdf")
    assert next(left).text == "One"
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(lambda: [page.text for page in read_passages(BytesIO(data), "a.pdf")])
        assert read.result(30) == ["One", "Two"]
