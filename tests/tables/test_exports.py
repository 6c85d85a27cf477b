"""What programs put in their exports: closing records, addresses, and keys in several cases."""

import json

import pytest

from tallystick.tables.formats import delimited

PAYMENTS = (
    "type,day,name,amount\nD,2024-01-05,Ann,1200.50\nD,2024-01-06,Bob,310.25\n"
    "D,2024-01-07,Cy,99.10\nD,2024-01-08,Di,45.00\n"
)
SUM = "SELECT count(*), sum(amount) FROM 'a.csv'"


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "MAX_SMALL_BYTES", 0)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    "last",
    ["T,,4,165485", "T,2024-01-09,000004,1654.85", "Trailer,,0000165485,6", "EOF,,,-1654.85"],
)
def test_a_trailer_with_a_control_sum_is_set_aside(tables, last):
    assert tables.write("a.csv", f"{PAYMENTS}{last}\n").rows(SUM) == [["4", "1654.85"]]


def test_a_trailer_may_have_fewer_cells_than_the_header(tables):
    assert tables.write("a.csv", f"{PAYMENTS}T,4,1654.85\n").rows(SUM) == [["4", "1654.85"]]


@pytest.mark.parametrize("last", ["EOF,,,4", "T,,,6", "TRAILER,,9,2700.15", "T,,9,2700.15"])
def test_a_trailer_with_no_matching_sum_is_in_doubt(tables, last):
    tables.write("a.csv", f"{PAYMENTS}{last}\n")
    assert "closing record" in tables.warning(SUM)
    assert tables.rows(f"{SUM} WHERE _row NOT IN (6)") == [["4", "1654.85"]]


@pytest.mark.parametrize(
    "rows",
    [
        "A,2,50 C,7,61 G,1,70 T,3,43",
        "Car,2,5000 Van,5,7100 Truck,1,9900 Trailer,3,1450",
        "CAR,2,5000 VAN,5,7100 TRUCK,1,9900 TRAILER,8,1450",
        "F,1,12 F,2,35 F,3,18 T,4,3",
        "F,7,12 F,2,35 F,9,18 T,,3",
        "AAPL,1,190.5 KO,2,61.2 MSFT,3,410.1 T,4,",
        "Start,9,15 Middle,7,40 Break,6,10 End,3,22",
        "START,9,0 LOAD,7,12 RUN,6,40 END,3,",
        "AAPL,10,190.5 KO,5,61.2 MSFT,40,410.1 T,3,",
        "Tractor,1,10500 Plough,5,1000 Mower,9,750 Trailer,2,1225",
    ],
)
def test_a_last_row_that_is_only_named_like_a_trailer_is_data(tables, rows):
    tables.write("a.csv", "\n".join(["name,n,amount", *rows.split()]))
    assert tables.rows(SUM)[0][0] == "4"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("source", "192.168.100.200 172.217.169.110"),
        ("source", "192.168.100.200 192.168.100.201 10.0.0.1"),
        ("client_ip", "192.168.001.010 192.168.001.011"),
    ],
)
def test_ip_addresses_are_text(tables, header, cells):
    tables.write("a.csv", f"{header},n\n" + "".join(f"{each},1.500\n" for each in cells.split()))
    assert tables.rows("FROM 'a.csv'") == [[each, "1.50"] for each in cells.split()]


@pytest.mark.parametrize(
    ("header", "cells", "total"),
    [
        ("gdp", "150.000.000.000 20.100.000.000", "170100000000"),
        ("gdp", "192.168.100.200 1.300.100.200", "193468200400"),
        ("gdp", "192.168.100.200 100.100.100", "192268200300"),
        ("revenue", "192.168.100.200 1.100.100.200", "193268200400"),
        ("people", "1.210.193.122 1.150.200.100", "2360393222"),
        ("ip_revenue", "1.250.000.000 3.100.000.000", "4350000000"),
    ],
)
def test_billions_with_points_are_numbers(tables, header, cells, total):
    tables.write("a.csv", f"name;{header}\n" + "".join(f"x;{each}\n" for each in cells.split()))
    assert tables.value(f"SELECT sum({header}) FROM 'a.csv'") == total


def records(tables, *rows):
    return tables.write("a.json", json.dumps(rows))


def test_json_keys_that_differ_in_case_are_one_column(tables):
    records(tables, {"Amount": 1.5}, {"amount": 20, "tags": [1]}, {"AMOUNT": 4, "Amount": None})
    assert tables.rows("SELECT sum(amount), sum(tags[1]) FROM 'a.json'") == [["25.5", "1"]]
    assert "read as one column" in tables.query("FROM 'a.json'").notes[0]


def test_json_keys_with_values_of_their_own_stay_apart(tables):
    both = {"t": 1, "T": 20}
    assert records(tables, both, both).rows("SELECT sum(t), sum(T_2) FROM 'a.json'") == [
        ["2", "40"]
    ]
    assert '"t" and "T_2"' in records(tables, both, {"T": 5}).warning("SELECT sum(t) FROM 'a.json'")


@pytest.mark.parametrize(
    "rows", [[{"bid": 1, "BID": 1}, {"bid": 2, "BID": 2}], [{"mW": 5}, {"MW": 3}]]
)
def test_json_keys_that_differ_on_purpose_warn_no_other_column(tables, rows):
    records(tables, *(row | {"n": 4} for row in rows))
    assert len(tables.query("FROM 'a.json'").columns) == 3
    assert tables.value("SELECT sum(n) FROM 'a.json'") == "8"


def test_nested_json_keys_that_differ_in_case_get_a_warning(tables):
    records(tables, {"o": [{"Amount": 1}]}, {"o": [{"amount": 2}]})
    assert '"amount" in more than one case' in tables.warning("FROM 'a.json'")


def test_a_lists_elements_are_no_repeats_of_their_record(tables):
    records(tables, {"id": 1, "fee": 5, "xs": [1, 2, 3]}, {"id": 2, "fee": 7, "xs": [4]})
    tables.write("b.csv", "id,tag\n1,a\n1,b\n2,c\n")
    parts = "(SELECT id, fee, unnest(xs) AS x FROM 'a.json')"
    assert tables.value(f"SELECT sum(x) FROM {parts}") == "10"
    assert (
        tables.value(f"WITH p AS {parts} SELECT sum(y) FROM (SELECT fee * x AS y FROM p)") == "58"
    )
    assert "repeats 1 row" in tables.warning(f"SELECT sum(fee) FROM {parts}")
    joined = f"SELECT sum(x) FROM {parts} JOIN 'b.csv' USING (id)"
    assert "repeats 3 rows" in tables.warning(joined)
