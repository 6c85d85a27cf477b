"""The rows behind a cell."""

import csv
import io
import random
from decimal import Decimal

import pytest

from tallystick.tables.provenance.finder import row_finder
from tallystick.tables.query import run_query
from tallystick.tables.text import short_text
from tallystick.workspace.paths import Workspace

SALES = """region,customer,status,amount
North,1,paid,10.50
South,2,paid,20.00
North,2,refunded,5.00
North,3,paid,7.25
South,1,paid,
East,9,paid,40.00
"""
CUSTOMERS = "id,name,tier\n1,Ada,gold\n2,Bo,basic\n3,Cy,gold\n"


@pytest.fixture
def workspace(folder, home):
    (folder / "s.csv").write_text(SALES)
    (folder / "c.csv").write_text(CUSTOMERS)
    return Workspace(str(folder), str(home))


def follow(workspace, sql, row, column):
    """The provenance of a cell, and all its rows as they are saved."""
    cells = [short_text(value) for value in run_query(sql, workspace).rows[row]]
    with row_finder([sql], workspace) as finder:
        found = finder.rows_behind(sql, cells, column)
        saved = "" if found.untold else finder.csv().decode("utf-8-sig")
    return found, list(csv.DictReader(io.StringIO(saved)))


def places(rows):
    return " ".join(sorted(f"{row['_file'][0]}{row['_row']}" for row in rows))


BY_REGION = "SELECT region, sum(amount) AS total FROM 's.csv' GROUP BY region"
JOINED = "FROM 's.csv' s JOIN 'c.csv' c ON c.id = s.customer"


@pytest.mark.parametrize(
    ("sql", "row", "column", "expected"),
    [
        ("SELECT sum(amount) FROM 's.csv' WHERE status = 'paid'", 0, 0, "s2 s3 s5 s7"),
        ("SELECT count(*) FROM 's.csv' WHERE region = 'South'", 0, 0, "s3 s6"),
        ("SELECT count(*) FROM 's.csv' WHERE region = 'West'", 0, 0, ""),
        (f"{BY_REGION} ORDER BY total DESC LIMIT 1 OFFSET 1", 0, 1, "s2 s4 s5"),
        (f"{BY_REGION} HAVING count(*) = 2", 0, 1, "s3"),
        ("SELECT region, avg(amount) FROM 's.csv' GROUP BY ALL ORDER BY ALL", 1, 1, "s2 s4 s5"),
        ("SELECT * FROM 's.csv' ORDER BY amount DESC", 1, 3, "s3"),
        ("SELECT _row, s.* FROM 's.csv' s WHERE amount = 5", 0, 4, "s4"),
        (f"SELECT sum(amount) {JOINED} WHERE tier = 'gold'", 0, 0, "c2 c4 s2 s5"),
        (f"SELECT * {JOINED} WHERE amount = 20", 0, 3, "c3 s3"),
        (
            "SELECT name, sum(amount) FROM 's.csv' LEFT JOIN 'c.csv' ON id = customer "
            "GROUP BY 1 ORDER BY 2 DESC",
            0,
            1,
            "s7",
        ),
        (f"WITH t AS ({BY_REGION}) SELECT total FROM t WHERE region = 'North'", 0, 0, "s2 s4 s5"),
        (
            f"WITH t(r, n) AS ({BY_REGION}) SELECT a.n - b.n FROM t a, t b "
            "WHERE a.r = 'East' AND b.r = 'South'",
            0,
            0,
            "s3 s7",
        ),
        (
            "WITH t AS (SELECT sum(amount) FILTER (status = 'refunded') AS back, "
            "sum(amount) AS whole FROM 's.csv') SELECT * FROM (SELECT back FROM t)",
            0,
            0,
            "s4",
        ),
        (
            "SELECT sum(CASE WHEN region = 'South' THEN amount ELSE 0 END), count(*) FROM 's.csv'",
            0,
            0,
            "s3",
        ),
        (
            "WITH w AS (SELECT sum(amount) AS whole FROM 's.csv') SELECT region, sum(amount), "
            "sum(amount) / any_value(whole) FROM 's.csv', w GROUP BY 1 ORDER BY 1",
            0,
            1,
            "s7",
        ),
        (
            "SELECT region, sum(amount) / (SELECT sum(amount) FROM 's.csv' WHERE status = 'paid') "
            "FROM 's.csv' GROUP BY 1 ORDER BY 1",
            0,
            1,
            "s2 s3 s5 s7",
        ),
        (
            "SELECT sum(amount) FROM 's.csv' WHERE amount > (SELECT avg(amount) FROM 's.csv')",
            0,
            0,
            "s3 s7",
        ),
        (
            "SELECT name, (SELECT sum(amount) FROM 's.csv' WHERE customer = id) FROM 'c.csv' "
            "ORDER BY 1",
            1,
            1,
            "c3 s3 s4",
        ),
        (
            "SELECT region, sum(amount) - lag(sum(amount)) OVER (ORDER BY region) FROM 's.csv' "
            "GROUP BY 1 ORDER BY 1",
            1,
            1,
            "s2 s4 s5 s7",
        ),
        ("SELECT _row, sum(amount) OVER (ORDER BY _row) FROM 's.csv' ORDER BY 1", 1, 1, "s2 s3"),
        (
            "SELECT 'sales', count(*) FROM 's.csv' WHERE amount > 15 "
            "UNION SELECT 'customers', count(*) FROM 'c.csv' ORDER BY 1",
            1,
            1,
            "s3 s7",
        ),
        (
            "SELECT count(*) FROM (SELECT DISTINCT region FROM 's.csv' WHERE amount < 8)",
            0,
            0,
            "s4 s5",
        ),
        ("SELECT sum(amount) FROM (FROM 's.csv' ORDER BY amount DESC LIMIT 2)", 0, 0, "s3 s7"),
        ("SELECT region, sum(amount) FROM 's.csv' GROUP BY ROLLUP (1) ORDER BY 1", 0, 1, "s7"),
        ("SELECT sum(amount) FROM 's.csv' ANTI JOIN 'c.csv' ON id = customer", 0, 0, "s7"),
        (
            "SELECT sum(value) FROM (UNPIVOT (SELECT region, customer, amount FROM 's.csv') "
            "ON COLUMNS(* EXCLUDE region)) WHERE region = 'East'",
            0,
            0,
            "s7",
        ),
    ],
)
def test_the_rows_behind_a_cell_are_those_that_went_into_it(workspace, sql, row, column, expected):
    found, rows = follow(workspace, sql, row, column)
    assert found.untold == ""
    assert places(rows) == expected
    assert sum(each.count for each in found.rows) == len(rows)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT customer FROM 's.csv' EXCEPT SELECT id FROM 'c.csv'", "EXCEPT"),
        ("SELECT 6 * 7", "no table"),
        ("SELECT count(*) FROM 's.csv' USING SAMPLE 3", "sample"),
        (
            "PIVOT (SELECT status, amount FROM 's.csv') ON status IN ('paid') USING sum(amount)",
            "PIVOT",
        ),
        (
            "WITH RECURSIVE n AS (SELECT max(id) AS i FROM 'c.csv' UNION ALL "
            "SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n",
            "recursive",
        ),
    ],
)
def test_rows_that_cannot_be_told_are_not_guessed(workspace, sql, reason):
    found, _ = follow(workspace, sql, 0, 0)
    assert reason in found.untold
    assert found.rows == []


def test_a_row_that_the_files_no_longer_give_is_not_followed(workspace):
    with row_finder([BY_REGION], workspace) as finder:
        assert "no longer" in finder.rows_behind(BY_REGION, ["North", "99.00"], 1).untold


def test_what_is_left_out_of_a_group_is_named_with_its_reason(workspace, folder):
    lines = [f"North,paid,{n}.00" for n in range(1, 31)]
    lines += ["North,paid,ask Bo", "North,paid,", "North,void,9.00", "South,void,1.00"]
    (folder / "t.csv").write_text("\n".join(["region,status,amount", *lines, "Total,,475.00\n"]))
    sql = "SELECT region, sum(amount) FROM 't.csv' WHERE status <> 'void' GROUP BY 1"
    found, rows = follow(workspace, sql, 0, 1)
    assert (len(rows), len(found.rows[0].rows)) == (30, 5)
    told = [(each.reason.split()[1], each.count, each.places[0][:7]) for each in found.left_out]
    assert told == [
        ("cell", 1, "line 32"),
        ("value", 1, "line 33"),
        ("filter", 1, "line 34"),
        ("total", 1, "line 36"),
    ]


def test_a_glob_names_each_rows_own_file(workspace, folder):
    (folder / "a-1.csv").write_text("shop,amount\nX,1\nY,2\n")
    (folder / "a-2.csv").write_text("shop,amount\nY,3\nX,4\n")
    _, rows = follow(workspace, "SELECT sum(amount) FROM 'a-*.csv' WHERE shop = 'X'", 0, 0)
    assert [(row["_file"], row["_row"]) for row in rows] == [("a-1.csv", "2"), ("a-2.csv", "3")]


AGGREGATES = {
    "sum(amount)": sum,
    "count(*)": len,
    "max(amount)": max,
    "min(amount)": min,
    "count(DISTINCT amount)": lambda amounts: len(set(amounts)),
}
FILTERS = {
    "true": lambda row: True,
    "amount > 0": lambda row: row["amount"] > 0,
    "kind <> 'b' AND amount < 700": lambda row: row["kind"] != "b" and row["amount"] < 700,
    "(kind = 'a' OR shop % 2 = 0)": lambda row: row["kind"] == "a" or row["shop"] % 2 == 0,
}
SHAPES = [
    "SELECT zone, {0} FROM 'r.csv' JOIN 'z.csv' USING (shop) WHERE {1} GROUP BY zone",
    "WITH a AS (FROM 'r.csv' WHERE {1}), b AS (FROM a JOIN 'z.csv' USING (shop)) "
    "SELECT zone, {0} FROM b GROUP BY ALL ORDER BY 2 DESC",
    "WITH g AS (SELECT z.zone, {0} AS v, avg(amount) AS other FROM 'z.csv' z "
    "NATURAL JOIN 'r.csv' WHERE {1} GROUP BY 1) SELECT zone, v FROM g",
]


@pytest.mark.parametrize("seed", range(20))
def test_the_rows_given_reproduce_the_cell(workspace, folder, seed):
    chance = random.Random(seed)
    zones = {shop: chance.choice("PQR") for shop in range(1, 7)}
    table = [
        {
            "shop": chance.randint(1, 8),
            "kind": chance.choice("abc"),
            "amount": Decimal(chance.randint(-20_000, 90_000)) / 100,
        }
        for _ in range(chance.randint(20, 60))
    ]
    lines = [f"{row['shop']},{row['kind']},{row['amount']:.2f}" for row in table]
    (folder / "r.csv").write_text("\n".join(["shop,kind,amount", *lines]))
    (folder / "z.csv").write_text("shop,zone\n" + "".join(f"{k},{v}\n" for k, v in zones.items()))
    aggregate, condition = chance.choice(list(AGGREGATES)), chance.choice(list(FILTERS))
    sql = chance.choice(SHAPES).format(aggregate, condition)
    zone, value = chance.choice(run_query(sql, workspace).rows)

    with row_finder([sql], workspace) as finder:
        assert finder.rows_behind(sql, [zone, short_text(value)], 1).untold == ""
        saved = csv.DictReader(io.StringIO(finder.csv().decode("utf-8-sig")))

    rows = [row for row in saved if row["_file"] == "r.csv"]
    assert AGGREGATES[aggregate]([Decimal(row["amount"]) for row in rows]) == value
    assert [int(row["_row"]) for row in rows] == [
        line
        for line, row in enumerate(table, 2)
        if zones.get(row["shop"]) == zone and FILTERS[condition](row)
    ]


def test_any_glob_is_recorded_with_its_matches_and_a_plain_name_is_not(tables):
    tables.write("q1.csv", "n\n5\n").write("copy[1].csv", "n\n7\n")
    assert [each.path for each in tables.query("FROM 'q[1-4].csv'").listings] == ["q[1-4].csv"]
    assert tables.query("FROM 'copy[1].csv'").listings == []
