import pytest

from tests.documents.making import make_pdf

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
