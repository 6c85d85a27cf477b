"""Which words of a PDF make one row, and which rows one table."""

from io import BytesIO

import pytest

from tallystick.documents.pdf.reader import read_tables
from tallystick.documents.pdf.words import Word, superscript_text
from tests.documents.making import make_pdf
from tests.documents.test_pdf_text import tables, written

HEAD = [["Item", "Qty", "Amount"], ["Toner", "2", "84.50"], ["Lamp", "1", "30.25"]]
AT_THE_FOOT = "1 0 0 1 0 -600 cm"
NOTES = [["Name", "Hours", "Note"], ["Ana", "8", "ok"], ["Ben", "7", "late for"]]


def cell(x, y, *lines, step=12):
    return "".join(written(x, y - step * at, line) for at, line in enumerate(lines))


def figures(y, *texts):
    return "".join(written(180 + 120 * at, y, text) for at, text in enumerate(texts))


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "bottom"])
@pytest.mark.parametrize("step", [24, 30], ids=["tight", "spaced"])
def test_wrapped_cells_that_are_written_after_the_page_join_their_rows(drop, step):
    page = figures(646 - drop, "1", "400.75") + figures(646 - step - drop, "5", "12.50")
    page += cell(60, 646, "Fitting on", "Site") + cell(60, 646 - step, "Cable for", "Hall")
    wrapped = [["Fitting on Site", "1", "400.75"], ["Cable for Hall", "5", "12.50"]]
    assert tables(HEAD, last=page) == [HEAD + wrapped]


def test_a_label_that_is_written_before_its_figures_may_end_beside_them():
    page = cell(60, 646, "Fitting and testing on", "Site") + figures(634, "1", "400.75")
    assert tables(HEAD, last=page) == [[*HEAD, ["Fitting and testing on Site", "1", "400.75"]]]


@pytest.mark.parametrize("heading", ["IT", "Operating expenses"])
def test_a_groups_heading_is_no_wrapped_line(heading):
    rows = [*HEAD, [heading, "", ""], ["Rent", "1", "900.00"]]
    assert tables(rows) == [rows]


def test_a_page_that_is_written_column_by_column_keeps_its_rows():
    rows = [*HEAD, ["Extras", "", ""], ["Rent", "1", "900.00"]]
    columns = enumerate(zip(*rows, strict=True))
    page = "".join(cell(60 + 120 * at, 700, *texts, step=13) for at, texts in columns)
    assert tables([], last=page) == [rows]


def test_a_last_column_that_wraps_over_many_lines_does_not_end_the_table():
    page = cell(300, 652, "the", "count", "of", "stock") + cell(60, 598, "Cy") + figures(598, "6")
    rows = [*NOTES[:2], ["Ben", "7", "late for the count of stock"], ["Cy", "6", ""]]
    assert tables(NOTES, last=page) == [rows]


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("header", [[], NOTES[:1]])
def test_a_row_that_a_page_break_cuts_is_one_row(is_ruled, header):
    more = [["Cy", "6", "ok"], ["Di", "5", "ok"]]
    found = tables(NOTES, [*header, ["", "", "work"], *more], is_ruled=is_ruled, first=AT_THE_FOOT)
    assert found == [[*NOTES[:2], ["Ben", "7", "late for work"], *header, *more]]


def test_a_heading_at_the_top_of_a_page_stays_a_row():
    page = [NOTES[0], ["Nights", "", ""], ["Cy", "6", "ok"]]
    assert tables(NOTES, page, is_ruled=True) == [NOTES + page]


def test_a_ruled_table_may_have_one_row_on_its_last_page():
    row = ["Cable", "5", "12.50"]
    assert tables(HEAD, [row], is_ruled=True, first=AT_THE_FOOT) == [[*HEAD, row]]


def test_a_box_on_the_next_page_is_no_part_of_a_table_that_ended_early():
    assert tables(HEAD, [["To pay", "5", "12.50"]], is_ruled=True) == [HEAD]


def test_a_footer_is_no_row_of_a_ruled_table():
    rows = [["Item", "Qty"], ["Toner", "2"], ["Lamp", "1"]]
    footer = written(60, 40, "Harbour Ltd") + written(180, 40, "2")
    assert tables(rows, rows, is_ruled=True, last=footer) == [rows + rows]


def test_a_short_label_with_no_figures_is_a_row_of_its_own():
    rows = [
        ["Host", "Cores", "Load"],
        ["web1", "2", "0.50"],
        ["web2", "", ""],
        ["web3", "4", "1.25"],
    ]
    assert tables([*rows, ["web4", "8", "2.00"]]) == [[*rows, ["web4", "8", "2.00"]]]


@pytest.mark.parametrize("y", [713, 641], ids=["first", "last"])
def test_a_row_at_the_edge_needs_no_rule_on_its_outer_side(y):
    row = ["Cable", "5", "12.50"]
    page = f"55 {y} m 55 {y + 18} l 415 {y} m 415 {y + 18} l S "
    page += cell(60, y + 5, row[0]) + figures(y + 5, *row[1:])
    assert tables(HEAD, is_ruled=True, last=page) == [[row, *HEAD] if y > 700 else [*HEAD, row]]


def test_a_wrapped_row_with_no_lines_between_its_columns_is_one_row():
    page = "55 629 360 30 re S " + cell(60, 646, "Cy") + figures(646, "6")
    page += cell(300, 646, "left", "early")
    assert tables(NOTES, is_ruled=True, last=page) == [[*NOTES, ["Cy", "6", "left early"]]]


def test_a_blank_row_does_not_end_a_table():
    assert tables([*HEAD, [], *HEAD[1:]]) == [HEAD + HEAD[1:]]


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("amount", ["CHF 5,400", "R$ 1.200,50", "75 kr"])
def test_amounts_with_a_currencys_letters_run_on(is_ruled, amount):
    rows = [["Rent", amount]] * 3
    whole = [["Item", "Plan"], *rows, *rows]
    assert tables(whole[:4], rows, is_ruled=is_ruled) == [whole]


def test_a_column_of_currency_codes_stays_a_column():
    rows = [["Item", "Currency", "Amount"], ["Tea", "EUR", "4.50"], ["Bun", "USD", "2.00"]]
    assert tables(rows) == [rows]


def test_a_gap_between_thousands_does_not_part_a_figure():
    page = cell(60, 646, "Wall paint") + figures(646, "24", "3") + written(308.8, 646, "881.04")
    assert tables(HEAD, last=page) == [[*HEAD, ["Wall paint", "24", "3 881.04"]]]


def test_the_accounting_formats_sign_is_no_column():
    rows = [["Item", "Amount"], ["Pen", "$", (-60, "1,200.50")], ["Pad", "$", (-30, "-")]]
    rows.append(["Ink", "$", (-50, "33.39")])
    assert tables(rows) == [[rows[0], ["Pen", "$1,200.50"], ["Pad", "-"], ["Ink", "$33.39"]]]


def test_a_totals_label_below_a_heading_does_not_part_it_from_its_figures():
    rows = [["Item", "Price", "Sum"], ["Nut", (60, "3"), "6"], ["Bolt", (60, "7"), "7"]]
    assert tables([*rows, ["", "Total", "13"]])[0][1] == ["Nut", "3", "6"]


def test_two_cells_of_a_row_may_wrap_and_one_may_end_in_a_number():
    page = cell(60, 646, "Store", "2291") + figures(646, "6") + cell(300, 646, "left", "early")
    rows = [[*row, "1"] for row in NOTES]
    found = tables(rows, last=page + written(420, 646, "2"))
    assert found == [[*rows, ["Store 2291", "6", "left early", "2"]]]


def test_a_typewriters_space_parts_no_cell():
    rows = [["Description", "Amount"], ["Black toner", "84.50"], ["Wax, by jug", "30.25"]]
    page = cell(60, 646, "Paint") + figures(646, "3") + written(192, 646, "881.04")
    data = make_pdf([rows], last=page).replace(b"Helvetica", b"Courier  ")
    assert read_tables(BytesIO(data), "a.pdf")[0].rows == [*rows, ["Paint", "3 881.04"]]


def test_a_last_row_that_is_closed_only_in_its_first_cell_is_read_whole():
    page = "55 641 120 18 re 415 641 m 415 659 l S " + cell(60, 646, "Cable")
    page += figures(646, "5", "12.50")
    assert tables(HEAD, is_ruled=True, last=page) == [[*HEAD, ["Cable", "5", "12.50"]]]


def test_digits_after_a_sign_that_reaches_lower_are_not_raised():
    sign = Word("(", 0, 0, 2, 6.2, baseline=4.6)
    assert not superscript_text(Word("27", 2, 0, 8, 4.6, baseline=4.6), sign)
