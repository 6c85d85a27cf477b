import pytest

from tests.documents.making import make_pdf
from tests.documents.test_pdf_text import written

ITEMS = [["Item", "Qty", "Price", "Amount"], *[[f"Part {e}", "2", "4.50", "9.00"] for e in "ABCD"]]
GAP = [[]] * 3


def test_an_invoices_table_is_its_items_and_not_its_address(tables):
    address = [["Harbour Ltd", "", "INVOICE"], ["Quay St", "No", "1042"], ["Bath", "Page", "1"]]
    tables.write("a.pdf", make_pdf([address + GAP + ITEMS]))
    assert tables.value("SELECT sum(Amount) FROM 'a.pdf'") == "36.00"
    assert not tables.query("SELECT sum(Amount) FROM 'a.pdf'").warnings


@pytest.mark.parametrize("name", ["a.pdf", "a.pdf#1"])
@pytest.mark.parametrize("count", [2, 3])
def test_a_piece_with_no_header_may_be_more_of_the_table(tables, name, count):
    tables.write("a.pdf", make_pdf([ITEMS + GAP + ITEMS[-count:]]))
    assert "may be in 'a.pdf#2'" in tables.warning(f"SELECT sum(Amount) FROM '{name}'")


def test_a_table_with_a_header_of_its_own_is_no_piece(tables):
    other = [["Fee", "2024", "2025", "2026"], *ITEMS[-2:]]
    tables.write("a.pdf", make_pdf([ITEMS + GAP + other]))
    assert not tables.query("SELECT sum(Amount) FROM 'a.pdf'").warnings


def test_labels_in_the_middle_of_their_rows_may_be_merged(tables):
    rows = [["", "Ana", "12.5"], ["North", "Cy", "31"], ["", "Di", "45"], ["South", "Ed", "99"]]
    tables.write("a.pdf", make_pdf([[["Region", "Rep", "Sales"], *rows]]))
    assert "merged" in tables.warning("SELECT sum(Sales) FROM 'a.pdf' WHERE Region = 'North'")


def test_a_text_that_no_row_is_known_to_own_is_kept_with_a_warning(tables):
    tables.write("a.pdf", make_pdf([[*ITEMS[:3], ["in blue"], *ITEMS[3:]]]))
    assert "row 4, which may be a wrapped line" in tables.warning("SELECT count(*) FROM 'a.pdf'")


def warnings_on(tables, *pages, name="a.pdf", **options):
    tables.write("a.pdf", make_pdf(pages, **options))
    return " ".join(tables.query(f"SELECT * FROM '{name}'").warnings)


def test_a_short_table_above_the_largest_may_be_the_one_that_is_meant(tables):
    past = [["Number", "Date", "Paid"], *[[f"90{e}", f"2025-01-0{e}", "5.00"] for e in "123456"]]
    page = ITEMS[:3] + GAP + past
    assert "'a.pdf#1' may be what you mean" in warnings_on(tables, page)
    assert not warnings_on(tables, page, name="a.pdf#2")
    assert not warnings_on(tables, page + past[1:] * 2)


def test_a_box_of_details_may_be_larger_than_an_invoices_one_item(tables):
    box = [["Harbour Ltd", "Invoice", "A-17"], *[["Quay St", "Order", "1042"]] * 4]
    page = box + GAP + ITEMS[:2] + [["Total", "", "", "9.00"]]
    assert "'a.pdf#2' may be what you mean" in warnings_on(tables, page)


def test_a_box_of_details_is_not_the_table_that_is_meant(tables):
    box = [["Invoice", "Date", "Terms"], ["1042", "2025-03-01", "Net"], ["5521", "", "Post"]]
    assert not warnings_on(tables, box + GAP + ITEMS)


def test_a_box_with_no_prices_is_no_rival_to_a_table_of_counts(tables):
    counts = [["Item", "Ordered", "Delivered"], *[[f"Part {e}", "2", "1"] for e in "ABCD"]]
    box = [["Carrier", "Parcels", "Weight"], ["Post", "2", "14.50"]]
    assert not warnings_on(tables, counts + GAP + box, is_ruled=True)


def test_a_first_row_that_the_pages_end_parts_from_its_table_is_missed(tables):
    pages = ITEMS[:2], [ITEMS[0], *ITEMS[2:]]
    assert '"Part A 2 4.50 9.00" on page 1' in warnings_on(tables, *pages)


def test_a_table_may_go_on_after_a_footer_that_is_a_table_too(tables):
    footer = [["Bank", "Branch", "Account"], ["Quay", "20", "5577"], ["Moor", "30", "9911"]]
    assert "may be in 'a.pdf#3'" in warnings_on(tables, ITEMS + GAP + footer, ITEMS[:4])


@pytest.mark.parametrize("line", [["Amount due", "", "", "36.00"], ["Shipping", "", "", "12.50"]])
def test_one_last_line_that_stands_apart_is_no_other_table(tables, line):
    assert not warnings_on(tables, [*ITEMS, [], line])


def test_a_payment_that_stands_apart_is_doubted(tables):
    page = [*ITEMS, [], ["Deposit received", "", "", "5.00"]]
    assert "_row NOT BETWEEN 6 AND 6" in warnings_on(tables, page)


def test_a_line_like_the_rows_is_not_left_out_in_silence(tables):
    assert '"Part D 2 4.50 9.00" on page 1' in warnings_on(tables, ITEMS[:4] + GAP + ITEMS[4:])


@pytest.mark.parametrize("label", ["Total", "Amount due"])
def test_a_total_may_be_left_outside(tables, label):
    rows = [[row[0], row[3]] for row in ITEMS]
    assert not warnings_on(tables, [*rows, *GAP, [label, "36.00"]])


@pytest.mark.parametrize(
    "more",
    [[["Deposit", "", "", "5.00"], ["To pay", "", "", "30.00"]], [[(-6, "Returns")], ITEMS[1]]],
    ids=["unlike", "titled"],
)
def test_rows_that_stand_apart_may_be_another_table(tables, more):
    assert "_row NOT BETWEEN 6 AND 7" in warnings_on(tables, [*ITEMS, [], *more])


@pytest.mark.parametrize(
    "more",
    [[["Spares"], ITEMS[1]], [["Subtotal", "", "", "36.00"], ["Total", "", "", "36.00"]]],
    ids=["group", "totals"],
)
def test_a_group_or_a_total_may_stand_apart(tables, more):
    assert not warnings_on(tables, [*ITEMS, [], *more])


def test_rows_below_the_next_pages_title_are_doubted_if_the_table_ended_early(tables):
    page = [["Returns"], *GAP, *[[f"Part {e}", "1", "4.50", "4.50"] for e in "AB"]]
    assert "_row NOT BETWEEN 6 AND 7" in warnings_on(tables, ITEMS, page)
    assert not warnings_on(tables, ITEMS, page, first="1 0 0 1 0 -500 cm")


def test_a_space_in_every_figure_right_below_one_in_the_header_is_doubted(tables):
    rows = [["Item", (-10, "Qty Price")], ["Nut", "3 881.04"], ["Bolt", "4 120.50"]]
    assert '"Qty Price" may be two columns' in warnings_on(tables, rows)
    assert not warnings_on(tables, [["Item", "Unit price"], *rows[1:]])
    assert not warnings_on(tables, [["Item", (-10, "Net pay")], *rows[1:]])


def test_figures_beside_a_ruled_table_are_not_left_out_in_silence(tables):
    beside = "".join(written(550, 682 - 18 * at, "7.25") for at in range(4))
    assert '"7.25" stand beside' in warnings_on(tables, ITEMS, is_ruled=True, last=beside)


def test_a_figure_in_no_cell_of_a_ruled_table_is_not_left_out_in_silence(tables):
    corner = "55 605 120 18 re 55 587 120 18 re 175 587 120 18 re S " + written(420, 610, "7.25")
    assert '"7.25" on page 1' in warnings_on(tables, ITEMS, is_ruled=True, last=corner)


@pytest.mark.parametrize("y", [666, 670])
def test_a_text_that_runs_into_the_next_row_is_doubted(tables, y):
    assert "printed over" in warnings_on(tables, ITEMS, last=written(60, y, "painted"))


def test_a_footer_with_its_pages_number_is_not_missed(tables):
    rows = [row[:2] for row in ITEMS]
    assert not warnings_on(tables, [*rows, *GAP, ["Harbour Ltd", "1"]])


def test_a_piece_with_the_same_header_may_have_gained_empty_columns(tables):
    page = [[*row, "", ""] for row in ITEMS[:3]] + [["", "", "", "", "Ref", "B"]]
    assert "may be in 'a.pdf#2'" in warnings_on(tables, ITEMS + ITEMS[1:], page, is_ruled=True)


def test_a_last_rows_wrapped_line_may_be_written_after_its_figures(tables):
    rows = [["Date", "Payee", "Paid"], *[[f"2025-01-0{e}", "Mill", "4.50"] for e in "123"]]
    tables.write("a.pdf", make_pdf([rows], last=written(180, 634, "Lane")))
    assert tables.value("SELECT max(Payee) FROM 'a.pdf'") == "Mill Lane"


def test_a_table_with_no_header_may_have_lost_its_start(tables):
    assert "no header was found" in warnings_on(tables, [["Parts"]], ITEMS[1:])


def test_a_list_on_the_first_page_needs_no_header(tables):
    assert not warnings_on(tables, ITEMS[1:])
