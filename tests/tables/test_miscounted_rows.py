"""Rows that a query takes in by accident, or more than once."""

import pytest

BANK = """payee,paid
MONTHLY FEE,4.00
Card fees,2.50
COFFEE HOUSE,3.20
COFFEE HOUSE,3.40
RENT,900.00
CANCELLATION,12.00
"""
LINES = """order_id,customer_id,line,order_total,items,fee
1,7,10.00,14.50,2,5.00
1,7,4.50,14.50,2,5.00
2,7,8.00,8.00,1,5.00
3,8,1.25,9.75,3,6.00
3,8,2.50,9.75,3,6.00
3,8,6.00,9.75,3,6.00
4,9,3.00,5.00,2,7.00
4,9,2.00,5.00,2,7.00
"""


@pytest.fixture
def files(tables):
    return tables.write("bank.csv", BANK).write("lines.csv", LINES)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(paid) FROM 'bank.csv' WHERE payee ILIKE '%fee%'",
        "SELECT sum(paid) FROM 'bank.csv' WHERE lower(payee) NOT LIKE '%fee%'",
        "SELECT sum(paid) FILTER (payee LIKE '%FEE%') FROM 'bank.csv'",
        "SELECT CASE WHEN payee ILIKE '%fee%' THEN 1 END, sum(paid) FROM 'bank.csv' GROUP BY 1",
    ],
)
def test_a_word_that_is_found_inside_another_is_named(files, query):
    assert '"payee": "' in (warning := files.warning(query))
    assert warning.upper().endswith('"COFFEE HOUSE" (2 ROWS)')


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT sum(paid) FROM 'bank.csv' WHERE payee ILIKE '%cancel%'", [["12.00"]]),
        ("SELECT sum(paid) FROM 'bank.csv' WHERE payee ILIKE '% fee%'", [["6.50"]]),
        (
            "SELECT sum(paid) FROM 'bank.csv' WHERE payee ILIKE '%fee%' AND payee NOT LIKE 'CO%'",
            [["6.50"]],
        ),
        (
            "FROM 'bank.csv' SELECT payee, sum(paid) WHERE payee LIKE '%FEE%' "
            "GROUP BY 1 ORDER BY 1",
            [["COFFEE HOUSE", "6.60"], ["MONTHLY FEE", "4.00"]],
        ),
    ],
)
def test_a_stem_a_plural_and_a_match_in_plain_sight_are_no_doubt(files, query, expected):
    assert files.rows(query) == expected


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT sum(order_total) FROM 'lines.csv'", 'the sum of "line" for each "order_id"'),
        ("SELECT customer_id, sum(order_total) FROM 'lines.csv' GROUP BY 1", "order_total"),
        ("SELECT avg(items) FROM 'lines.csv'", 'the number of rows for each "order_id"'),
    ],
)
def test_a_total_that_stands_in_each_row_of_its_order_is_not_added_up(files, query, words):
    assert words in files.warning(query)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT sum(line) FROM 'lines.csv'", "37.25"),
        ("SELECT sum(fee) FROM 'lines.csv'", "47.00"),
        ("SELECT avg(order_total) FROM 'lines.csv' WHERE order_id = 3", "9.75"),
        ("SELECT sum(order_total) FROM 'lines.csv' WHERE line >= 8", "22.50"),
        ("SELECT sum(t) FROM (SELECT DISTINCT order_id, order_total t FROM 'lines.csv')", "37.25"),
        (
            "SELECT sum(t) FROM (SELECT max(order_total) t FROM 'lines.csv' GROUP BY order_id)",
            "37.25",
        ),
    ],
)
def test_each_order_taken_once_is_no_doubt(files, query, expected):
    assert files.value(query) == expected


CARD = (
    "posted,paid,mark\nPending,8.99,\n2019-12-12,18.89,\n2019-12-03,1.50,\n2019-12-02,+ 100.00,CR\n"
)


def test_credits_that_a_query_adds_up_apart_are_no_doubt(tables):
    tables.write("card.csv", CARD)
    apart = "SELECT mark, sum(paid) FROM 'card.csv' GROUP BY 1 ORDER BY 1"
    assert tables.rows(apart) == [["CR", "100.00"], ["", "29.38"]]
    for mixed in ("GROUP BY ROLLUP(mark)", "GROUP BY paid > 10"):
        warnings = tables.query(f"SELECT sum(paid) FROM 'card.csv' {mixed}").warnings
        assert any("credits" in each for each in warnings)


@pytest.mark.parametrize(
    "label", ["CASE WHEN posted IS NULL THEN '{}' END", "coalesce(posted::VARCHAR, '{}')"]
)
def test_unread_cells_are_no_doubt_where_the_query_gives_them_their_own_word(tables, label):
    tables.write("card.csv", CARD)
    query = f"SELECT {label}, count(*) FROM 'card.csv' GROUP BY 1"
    assert tables.query(query.format("pending")).warnings == []
    assert '"Pending"' in tables.warning(query.format("unpaid"))
