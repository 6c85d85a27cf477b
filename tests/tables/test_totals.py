import random
from decimal import Decimal

import pytest

from tallystick.tables.totals import fetch
from tallystick.tables.totals.detect import find_totals
from tallystick.tables.totals.rows import Item


@pytest.fixture(params=["every row", "candidates"])
def either_search(request, monkeypatch):
    if request.param == "candidates":
        monkeypatch.setattr(fetch, "_MAX_CELLS_IN_FULL", 0)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("a,n\nx,10\ny,20\nTotal,30\n", "30"),
        ("a,n\nx,10\ny,20\n,30\n", "30"),
        ("a,n\nx,10\ny,20\n合計,30\n", "30"),
        ("a,n\nx,120.50\ny,340.25\nz,7.10\nJami,467.85\n", "467.85"),
        ("id,n\n1,10\n2,20\n3,45\nSumme,75\n", "75"),
        ("a,n\nx,333\ny,333\nz,333\nTotal,1000\n", "999"),
        ("a,n\nx,10\ny,30\nTotal,40\nAverage,20\n", "40"),
        ("a,b,n\nN,x,1\nN,y,4\nN,Total,5\nS,x,7\nS,Total,7\nGrand total,,12\n", "12"),
        ("a,n\nx,100\ny,50\nSubtotal,150\nVAT,30\nTotal,180\n", "180"),
    ],
)
def test_a_row_whose_figures_show_a_total_is_set_aside(tables, text, total, either_search):
    result = tables.write("a.csv", text).query("SELECT sum(n) FROM 'a.csv'")
    assert (str(result.rows[0][0]), result.warnings) == (total, [])
    assert any("set aside" in note for note in result.notes)


def test_subtotals_above_their_groups_are_set_aside(tables):
    tables.write(
        "a.csv", "a,n,m\nFruit,135,48\napple,100,40\npear,35,8\nVeg,27,19\nleek,7,9\nkale,20,10\n"
    )
    assert tables.value("SELECT sum(n) FROM 'a.csv'") == "162"


def test_the_grand_total_shows_the_subtotal_of_a_group_of_one(tables):
    rows = "Fruit,135,48\napple,100,40\npear,35,8\nVeg,27,19\nleek,27,19\nGrand Total,162,67\n"
    assert tables.write("a.csv", f"a,n,m\n{rows}").value("SELECT sum(n) FROM 'a.csv'") == "162"


def test_two_equal_rows_that_the_grand_total_counts_are_data(tables):
    rows = "Fruit,135,48\napple,100,40\npear,35,8\nkale,27,19\nleek,27,19\nGrand Total,189,86\n"
    assert tables.write("a.csv", f"a,n,m\n{rows}").value("SELECT sum(n) FROM 'a.csv'") == "189"


def test_a_note_names_what_stands_between_an_invoices_subtotal_and_its_total(tables):
    rows = "item,cost\nDesk,410.50\nLamp,89.50\nSubtotal,500.00\nVAT,100.00\nPost,7.25\n"
    notes = tables.write("a.csv", rows + "Total,607.25\n").query("FROM 'a.csv'").notes
    assert notes[-1].endswith("lines 5-6, between the subtotal and the total")


@pytest.mark.parametrize(
    "items", ["Desk,2,120.50,241.00\n", "Desk,1,200.25,200.25\nLamp,1,40.75,40.75\n"]
)
def test_an_invoices_last_labels_may_stand_among_its_prices(tables, items):
    end = ",,Subtotal,241.00\n,,VAT 20%,48.20\n,,Total,289.20\n"
    tables.write("a.csv", f"item,qty,price,amount\n{items}{end}")
    assert tables.value("SELECT sum(qty * price) FROM 'a.csv'") == "241.00"
    assert '("VAT 20%"), between the subtotal' in tables.query("FROM 'a.csv'").notes[-1]


def test_a_word_in_place_of_a_figure_before_the_total_is_still_named(tables):
    rows = "Desk,200.25,200.25\nLamp,40.75,40.75\n,Subtotal,241.00\nPost,TBD,8.20\n,Total,249.20\n"
    tables.write("a.csv", f"item,price,amount\n{rows}")
    assert '"TBD"' in tables.warning("SELECT sum(price) FROM 'a.csv'")


def test_a_second_group_with_its_own_total_is_no_tax(tables):
    rows = "a,n\nx,410.50\ny,89.50\nTotal,500.00\nv,100.00\nw,7.25\nTotal,107.25\n"
    assert len(tables.write("a.csv", rows).query("FROM 'a.csv'").notes) == 1


def test_the_note_names_the_line(tables):
    tables.write("sales.csv", "a,n\nx,10\ny,20\nTotal,30\n")
    assert tables.query("FROM 'sales.csv'").notes == [
        "sales.csv: line 4 is a total of the rows above it, and was set aside"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "firm,n\nShell,380\nBP,240\nTotal,263\n",
        "firm,n\nTotal,263\nShell,380\nBP,240\n",
        "a,n\nx,10\ny,20\nz,30\n",
        "day,firm,n\n2024-01-01,Shell,10\n2024-01-02,BP,20\n2024-01-03,Total,30\n",
        "day,what,n\n2024-01-01,tea,12.35\n2024-01-02,bun,20.10\n2024-01-03,refund,32.45\n",
    ],
)
def test_data_that_looks_like_a_total_is_data(tables, text, either_search):
    assert tables.write("a.csv", text).value("SELECT count(*) FROM 'a.csv'") == "3"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,n\nx,p,10\ny,q,20\nTotal,,45\n", 'line 4 ("Total") is called a total, but'),
        ("a,n\nw,100\nx,200\ny,300\nz,600\n", 'line 5 ("z") may be a total'),
        ("day,a,n\n2024-01-01,x,5\n2024-01-02,y,7\n,Closing balance,912\n", "may be a balance"),
    ],
)
def test_a_doubtful_row_is_kept_and_warns_those_who_use_it(tables, text, words):
    assert words in tables.write("a.csv", text).warning("SELECT sum(n) FROM 'a.csv'")
    assert tables.value("SELECT count(*) FROM 'a.csv' WHERE a = 'x'") == "1"


def test_subtotals_are_found_in_a_long_table(tables):
    rng = random.Random(4)
    lines, total = ["shop,item,n"], 0
    for shop in range(30):
        numbers = [rng.randint(1, 999) for _ in range(1000)]
        lines += [f"s{shop},i{at},{number}" for at, number in enumerate(numbers)]
        lines.append(f"s{shop},,{sum(numbers)}")
        total += sum(numbers)
    tables.write("a.csv", "\n".join([*lines, f"All,,{total}"]))
    assert tables.rows("SELECT count(*), sum(n) FROM 'a.csv'") == [["30000", str(total)]]


def test_random_data_loses_no_row(tables):
    rng = random.Random(7)
    for _ in range(25):
        count, top = rng.randint(3, 12), rng.choice([3, 10, 100])
        rows = [f"item {at},{rng.randint(0, top)},{rng.randint(1, top)}" for at in range(count)]
        tables.write("a.csv", "\n".join(["a,n,m", *rows]))
        assert tables.query("FROM 'a.csv'").row_count == count, rows


@pytest.mark.parametrize("price", ["19.99", "12.75", "125"])
def test_no_row_of_a_list_of_tickets_is_taken_for_a_total(tables, price):
    """Such rows often add up to their neighbours."""
    chance = random.Random(price)
    for _ in range(100):
        counts = [chance.choice([1, 1, 2, 3, 4]) for _ in range(chance.randint(4, 30))]
        items = [
            Item(at, (n * Decimal(price),), (f"p{at}",), f"p{at}") for at, n in enumerate(counts)
        ]
        assert not [each for each in find_totals(items) if each.kind == "total"]
    rows = "".join(f"p{at},{n},{n * Decimal(price)}\n" for at, n in enumerate([1, 1, 1, 3, 2, 2]))
    assert tables.write("a.csv", f"who,n,paid\n{rows}").value("SELECT sum(n) FROM 'a.csv'") == "10"


def test_an_unlabelled_total_of_equal_rents_is_set_aside(tables):
    tables.write("a.csv", "month,rent\nMay,850.50\nJune,850.50\nJuly,850.50\n,2551.50\n")
    assert tables.value("SELECT sum(rent) FROM 'a.csv'") == "2551.50"


def test_two_equal_fees_above_an_outdated_total_are_data(tables):
    rows = "Desk,410.50\nLamp,89.50\nSubtotal,500.00\nPost,25.00\nFitting,25.00\nTotal,525.00\n"
    tables.write("a.csv", f"item,cost\n{rows}")
    assert "don't add up to it" in tables.warning("SELECT sum(cost) FROM 'a.csv'")


def test_a_group_of_one_is_found_though_another_column_adds_up_without_it(tables):
    rows = "Veg,,27.25\nleek,,27.25\nFruit,135.75,48.50\napple,100.50,40.25\npear,35.25,8.25\n"
    tables.write("a.csv", f"a,n,m\n{rows}Grand Total,135.75,75.75\n")
    assert tables.value("SELECT sum(m) FROM 'a.csv'") == "75.75"


def test_a_number_too_large_for_a_float_does_not_stop_the_search(tables):
    assert (
        tables.write("a.csv", "a,n\nx,1e400\ny,5\nz,7\n").value("SELECT count(*) FROM 'a.csv'")
        == "3"
    )
