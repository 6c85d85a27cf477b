import random
from decimal import Decimal

import mpmath
import pytest


@pytest.fixture
def money(tables):
    return tables.write("a.csv", "item,price,units,zero\nx,0.10,3,0\ny,0.21,7,2\nz,19.99,1,0\n")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT sum(price * units)", "21.76"),
        ("SELECT sum(price * units * 1.19)", "25.8944"),
        ("SELECT sum(price / 100)", "0.203"),
        ("SELECT sum(price * (1 - units / 100))", "20.0824"),
        ("SELECT median(price) FILTER (units > 1)", "0.155"),
        ("SELECT round(avg(price) FILTER (units > 1), 2)", "0.16"),
        ("SELECT round(sum(price) * 0.5, 2)", "10.15"),
        ("SELECT avg(price)", "6.76666666666667"),
        ("SELECT sum(price * 1e0 * units)", "21.76"),
        ("SELECT max(units * 4000000000 * 4000000000)", "112000000000000000000"),
        ("SELECT if(count(*) = 0, sum(price), sum(price * 0.19))", "3.857"),
        (
            "SELECT sum(CASE WHEN units > 5 THEN price * units ELSE price * units * 0.85 END)",
            "18.7165",
        ),
    ],
)
def test_arithmetic_loses_no_digit(money, query, expected):
    assert money.value(f"{query} FROM 'a.csv'") == expected


def test_sums_with_different_places_meet_unrounded(money):
    query = "SELECT sum(price) FROM 'a.csv' UNION ALL SELECT sum(price * 0.19) FROM 'a.csv'"
    assert money.rows(query) == [["20.300"], ["3.857"]]


def test_sums_of_products_match_pythons_decimals(tables):
    rng = random.Random(3)
    rows = [
        [Decimal(rng.randint(-(10**11), 10**11)).scaleb(-n) for n in (2, 4)] for _ in range(500)
    ]
    tables.write("a.csv", "a,b\n" + "\n".join(f"{a},{b}" for a, b in rows))
    assert Decimal(tables.value("SELECT sum(a * b) FROM 'a.csv'")) == sum(a * b for a, b in rows)


@pytest.mark.parametrize("operator", ["/", "//", "%"])
def test_division_by_zero_is_null_with_a_warning(money, operator):
    result = money.query(f"SELECT units {operator} zero FROM 'a.csv'")
    assert [row[0] is None for row in result.rows] == [True, False, True]
    assert "divides by zero" in result.warnings[0]


def test_a_guarded_division_gets_no_warning(money):
    assert (
        money.value("SELECT sum(CASE WHEN zero <> 0 THEN units / zero END) FROM 'a.csv'") == "3.5"
    )
    assert money.value("SELECT sum(units / zero) FROM 'a.csv' WHERE zero > 0") == "3.5"


def test_an_undefined_result_is_null_with_a_warning(money):
    result = money.query("SELECT corr(units, 1) FROM 'a.csv'")
    assert result.rows == [(None,)] and "undefined" in result.warnings[0]


def test_a_rewritten_query_keeps_its_columns_names(money):
    result = money.query(
        "SELECT median(price), count(*), price / 100 AS p, 1 AS p FROM 'a.csv' GROUP BY price"
    )
    assert result.columns == ["median(price)", "count(*)", "p", "p"]


@pytest.mark.parametrize(("count", "slope"), [(4, 1), (30, 0.3), (5000, 0.02), (300, -0.5)])
def test_a_correlations_p_value_is_students(tables, count, slope):
    rng = random.Random(count)
    points = [(x, slope * x + rng.gauss(0, 1)) for x in (rng.gauss(0, 1) for _ in range(count))]
    tables.write("a.csv", "x,y\n" + "\n".join(f"{x:.6f},{y:.6f}" for x, y in points))
    [(r, p)] = tables.query("SELECT corr(x, y), corr_p_value(x, y) FROM 'a.csv'").rows
    expected = mpmath.betainc((count - 2) / 2, 0.5, 0, 1 - r * r, regularized=True)
    assert p == pytest.approx(float(expected), rel=1e-8)
