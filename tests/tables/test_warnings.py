"""A result says when it may mislead, and a sound query on clean files gets no warning."""

import pytest

from tallystick.tables.join_hazards import join_pitfalls

FILES = {
    "orders.csv": "id,customer,day,total\n1,c1,2024-01-05,30.00\n"
    "2,c2,2024-01-20,5.50\n3,c1,2024-02-01,8.25\n",
    "items.csv": "id,product,units\n1,tea,2\n1,bun,5\n2,tea,1\n3,jam,4\n",
    "products.csv": "product,price,kind\ntea,2.50,drink\nbun,1.20,food\n"
    "jam,3.00,food\nale,4.00,drink\n",
    "customers.csv": "customer,city\nc1,Paris\nc2,Lyon\nc3,Nice\n",
    "few.csv": "customer,city\nc1,Paris\nc3,Nice\n",
    "twice.csv": "customer,city\nc1,Paris\nc1,Paris\nc2,Lyon\n",
    "cities.csv": "city,n\nParis,1\nparis ,7\nLyon,4\nParis,9\nA+,2\nA-,6\n",
    "bad.csv": "shop,n,note\nA,5,x\nB,about 7,y\nA,9,z\nA,4,w\n",
    "signs.csv": "shop,cost\nA,$5.00\nB,€7.00\nA,$1.50\n",
    "codes.csv": "shop,amount,currency,units\nA,5.00,USD,1\nB,7.00,EUR,5\nA,1.50,USD,3\n",
    "rates.csv": "currency,to_euro\nUSD,0.90\nEUR,1.00\n",
    "unclear.csv": "day,n\n01/02/2024,1\n03/02/2024,5\n",
    "bank/1.csv": "day,text,paid\n01/02/2024,tea,2.00\n03/02/2024,bun,1.50\n",
    "bank/2.csv": "Day,paid,text\n03/02/2024,1.50,bun\n14/02/2024,3.25,jam\n",
    "months/1.csv": "day,paid\n01/02/2024,2.00\n01/02/2024,2.00\n",
    "months/2.csv": "day,paid\n14/03/2024,3.25\n",
    "renamed/1.csv": "day,paid\n2024-01-01,2.00\n",
    "renamed/2.csv": "day,amount\n2024-02-01,3.25\n",
    "shifted.csv": "name,city,n\nAna,Lima,1\nBo, Jr.,Oslo,2\nCy,Rome,7\n",
    "lines.csv": "item,units,price,cost\ntea,2,2.50,5.00\nbun,5,1.20,6.00\njam,4,3.00,12.00\n",
    "wind.csv": "place,knots\nA,4.5\nA,\nB,7.5\n",
    "till.csv": "sold,kind,paid\n2025-03-30 09:10,tea,2.50\n2025-03-31 16:45,,4.00\n"
    "2025-04-01 08:00,bun,1.25\n",
    "web.csv": "order_id,shop,paid\n1,A,5.00\n2,B,7.50\n2,B,7.50\n3,A,1.00\n4,A,2.00\n",
    "parts.csv": "order_id,item,paid\n1,a,5.00\n1,b,2.00\n2,a,5.00\n2,a,5.00\n3,a,1\n4,a,1\n"
    "5,a,1\n6,a,1\n",
    "calls.csv": "hour,calls,avg_wait\n8,40,30.5\n9,2,4.5\n",
    "visits.csv": "place,userId\nzoo,u1\nzoo,u1\npark,u2\n",
    "giro.csv": "payee,Af Bij,amount,balance\nRent,Af,900.00,100.00\nPay,Bij,2400.50,2500.50\n"
    "Shop,Af,35.10,2465.40\n",
    "card.csv": "shop,amount,\nGrocer,45.20,\nRefund,12.00,CR\nBaker,3.10,\n",
    "signed.csv": "payee,amount,type\nRent,-900.00,DR\nPay,2400.50,CR\n",
    "tender.csv": "sale,amount,card_type\nA,9.00,Debit\nB,24.50,Credit\n",
    "pivot.csv": "shop,item,n\nA,tea,4\n,bun,19\n,jam,2\nB,tea,7\n,bun,1\n",
    "flags.csv": "flag,item,n\nnew,tea,4\n,bun,19\n,jam,2\nnew,ale,7\n,pie,1\n",
    "stacked.csv": "shop,n\nA,14\nB,9\n\nshop,n\nA,3\nB,40\n",
    "paged.csv": "shop,n\nA,14\nB,9\n\nshop,n\nC,3\nD,40\n",
    "towns.csv": "town,people\n" + "".join(f"t{at},{at * at}\n" for at in range(1, 21)),
    "most.csv": "town,team\n" + "".join(f"t{at},x\n" for at in range(1, 7)),
    "stock.csv": "item,stock,price\ntea,in,2.50\nbun,out,1.50\n",
    "days.csv": "rep,day,n\nA,2025-01-02,14\nB,2025-01-02,9\n\n"
    "rep,day,n\nA,2025-01-03,3\nB,2025-01-03,40\n",
    "shop.csv": "sale,status,amount,kg\nA,paid,9.00,1\nB,Cancelled,24.50,2\nC,paid,3.10,4\n",
    "ours.csv": "town,team\nt2,x\nt3,x\n",
    "typo.csv": "town,team\nt2,x\nT-3,x\n",
    "states.csv": "city,n\nParis,1\n",
    "marks.csv": "shop;n\nA;1.250\nB;3.400\n",
}
ORDERS_ITEMS = "'orders.csv' o JOIN 'items.csv' i USING (id)"


@pytest.fixture
def shop(tables):
    for name, text in FILES.items():
        tables.write(name, text)
    return tables


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (
            "SELECT sum(n) FROM 'bad.csv'",
            '1 cell with no number, read as empty: "about 7" in line 3',
        ),
        ("SELECT count(*) FROM 'bad.csv' WHERE n > 6", '"about 7"'),
        ("WITH a AS (FROM 'bad.csv') SELECT max(n) FROM a WHERE shop = 'B'", '"about 7"'),
        ("FROM 'bad.csv'", '"about 7"'),
        ("SELECT month(day) FROM 'unclear.csv'", "whether the day or the month comes first"),
        ("SELECT sum(n) FROM 'marks.csv'", "decimals or thousands"),
        ("SELECT sum(cost) FROM 'signs.csv'", 'column "cost" in $ and EUR'),
        ("SELECT avg(amount) FROM 'codes.csv'", "in EUR and USD"),
        ("SELECT sum(x) FROM (SELECT amount * units AS x FROM 'codes.csv')", "in EUR and USD"),
        (f"SELECT sum(total) FROM {ORDERS_ITEMS}", "repeats 1 row of orders.csv, up to 2 times"),
        (
            f"WITH j AS (FROM {ORDERS_ITEMS}) SELECT customer, avg(total) FROM j GROUP BY 1",
            "repeats",
        ),
        (
            "SELECT sum(total) FROM 'orders.csv' o, 'twice.csv' c WHERE o.customer = c.customer",
            "repeats 2 rows",
        ),
        ("SELECT count(*) FROM 'orders.csv' JOIN 'twice.csv' USING (customer)", "repeats"),
        (
            "WITH s AS (SELECT customer, sum(total) AS t FROM 'orders.csv' GROUP BY 1) "
            "SELECT sum(t) FROM s JOIN 'twice.csv' USING (customer)",
            "repeats 1 row of s",
        ),
        (
            "SELECT city, sum(total) FROM 'orders.csv' JOIN 'few.csv' USING (customer) GROUP BY 1",
            'drops 1 row of orders.csv with no match in few.csv: customer is "c2"',
        ),
        (
            "SELECT sum(total) FROM 'few.csv' c LEFT JOIN 'orders.csv' o "
            "ON c.customer = o.customer",
            "drops 1 row",
        ),
        ("SELECT count(*) FROM 'few.csv' NATURAL JOIN 'orders.csv'", "drops 1 row of orders.csv"),
        ("SELECT sum(paid) FROM 'bank/*.csv'", "bank/1.csv and bank/2.csv have 1 row in common"),
        ("SELECT sum(paid) FROM 'renamed/*.csv'", 'column "paid" is missing from renamed/2.csv'),
        (
            "SELECT sum(n) FROM 'cities.csv' WHERE city = 'Paris'",
            'takes "Paris", but not "paris" (1 row)',
        ),
        ("SELECT sum(n) FROM 'cities.csv' WHERE city LIKE 'Par%' AND n > 0", 'but not "paris"'),
        ("SELECT sum(n) FILTER (city <> 'Paris') FROM 'cities.csv'", 'but not "Paris"'),
        ("SELECT city, sum(n) FROM 'cities.csv' GROUP BY ALL", 'spellings "Paris" and "paris"'),
        (
            "SELECT count(*) FROM 'customers.csv' WHERE city IN ('Nice', 'lyon')",
            'no value "lyon". It has "Lyon"',
        ),
        (
            "SELECT sum(try_cast(shop AS INT)) FROM 'signs.csv'",
            'gives NULL for 3 values: "A" and "B"',
        ),
        (
            "SELECT sum(coalesce(try_cast(shop AS INT), 0)) FROM 'signs.csv'",
            'gives NULL for 3 values: "A" and "B"',
        ),
        (
            "SELECT coalesce(sum(try_cast(shop AS INT)), 0) FROM 'signs.csv'",
            'gives NULL for 3 values: "A" and "B"',
        ),
        (
            "SELECT sum(paid) FROM (SELECT paid FROM 'bank/1.csv' "
            "UNION ALL SELECT paid FROM 'bank/2.csv')",
            "have 1 row in common",
        ),
        (
            "SELECT sum(n) FROM (FROM 'cities.csv' UNION FROM 'states.csv') WHERE city <> 'Paris'",
            'takes "paris", but not "Paris"',
        ),
        ("SELECT sum(amount) FROM 'giro.csv'", 'marks rows as "Af" and "Bij"'),
        ("SELECT sum(amount) FROM 'card.csv'", 'marks rows as "CR", but "amount" has no signs'),
        ("SELECT sum(paid) FROM 'web.csv' WHERE shop = 'B'", "1 exact repeat"),
        ("SELECT sum(n) FROM 'pivot.csv' WHERE shop = 'A'", "may belong to the label above"),
        ("SELECT sum(n) FROM 'stacked.csv'", "'stacked.csv#A1:B3' is the first"),
        (
            "SELECT sum(people) FROM 'towns.csv' JOIN 'typo.csv' USING (town)",
            'drops 1 row of typo.csv with no match in towns.csv: town is "T-3"',
        ),
        (
            "SELECT CASE WHEN knots < 5 THEN 'calm' ELSE 'windy' END, count(*) FROM 'wind.csv' "
            "GROUP BY 1",
            "ELSE 'windy' also takes 1 row where",
        ),
        ("SELECT sum(people) FROM 'towns.csv' JOIN 'most.csv' USING (town)", "drops 14 rows"),
        ("SELECT sum(amount) FROM 'shop.csv'", 'takes in 1 row where "status" is "Cancelled"'),
        (f"SELECT sum(total - units) FROM {ORDERS_ITEMS}", "repeats 1 row of orders.csv"),
        ("SELECT sum(price) FROM 'lines.csv'", 'Their product is "cost"'),
        (
            "SELECT avg(coalesce(knots, 0)) FROM 'wind.csv'",
            "1 empty cell, which this average takes",
        ),
        (
            "SELECT avg(a) FROM (SELECT avg(total) AS a FROM 'orders.csv' GROUP BY customer)",
            "Over all the rows it is 14.5833",
        ),
        (
            "SELECT sum(n) FROM (SELECT count(DISTINCT product) AS n FROM 'items.csv' GROUP BY id)",
            "Over all the rows it is 3",
        ),
        (
            "SELECT total / sum(total) OVER () FROM (FROM 'orders.csv' ORDER BY total LIMIT 2)",
            "only the rows that LIMIT kept",
        ),
        (
            "SELECT sum(paid) FROM 'till.csv' WHERE sold BETWEEN '2025-01-01' AND '2025-03-31'",
            "leaves out 1 row of that day",
        ),
        ("SELECT count(*) FROM 'till.csv' WHERE sold <= DATE '2025-03-30'", "1 row of that day"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE kind <> 'tea'", '1 row where "kind" is empty'),
        ("SELECT sum(paid) FROM 'till.csv' WHERE kind NOT IN ('tea')", '"kind" is empty'),
        ("SELECT sum(paid) FROM 'till.csv' WHERE kind NOT LIKE 't%'", '"kind" is empty'),
        (
            "SELECT sum(paid) FROM 'web.csv'",
            '1 exact repeat of a row, "order_id" and all, as in line 4',
        ),
        ("SELECT sum(calls), avg(avg_wait) FROM 'calls.csv'", 'whatever its "calls"'),
        ("SELECT place, count(*), count(userId) FROM 'visits.csv' GROUP BY 1", "the rows again"),
        (
            "SELECT 100 * sum(units) FILTER (product = 'tea') "
            "/ sum(units) FILTER (product = 'bun') FROM 'items.csv'",
            'is "tea" by those where it is "bun"',
        ),
        ("SELECT count(*) FROM 'shifted.csv'", "more cells than the header has in line 3"),
    ],
)
def test_a_result_that_may_mislead_says_why(shop, query, words):
    assert words in shop.warning(query)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT sum(n) FROM 'bad.csv' WHERE shop = 'A'", "18"),
        ("SELECT count(note) FROM 'bad.csv'", "4"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE sold::DATE <= '2025-03-31'", "6.50"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE sold <= '2025-04-02'", "7.75"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE coalesce(kind, '') <> 'tea'", "5.25"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE kind <> ''", "3.75"),
        ("SELECT sum(paid) FROM 'till.csv' WHERE kind <> 'tea' AND kind IS NOT NULL", "1.25"),
        ("SELECT sum(paid) FROM (SELECT DISTINCT * FROM 'web.csv')", "15.50"),
        ("SELECT sum(paid) FROM 'web.csv' WHERE shop = 'A'", "8.00"),
        ("SELECT sum(amount) FROM 'giro.csv' WHERE \"Af Bij\" = 'Af'", "935.10"),
        ("SELECT sum(if(\"Af Bij\" = 'Af', -amount, amount)) FROM 'giro.csv'", "1465.40"),
        ("SELECT max(s) FROM (SELECT sum(amount) s FROM 'giro.csv' GROUP BY payee)", "2400.50"),
        ("SELECT median(balance) FROM 'giro.csv'", "2465.40"),
        ("SELECT sum(amount) FROM 'signed.csv'", "1500.50"),
        ("SELECT sum(amount) FROM 'tender.csv'", "33.50"),
        ("SELECT sum(n) FROM 'pivot.csv' WHERE item = 'tea'", "11"),
        (
            "SELECT sum(n) FROM (SELECT last_value(shop IGNORE NULLS) OVER (ORDER BY _row) AS s, n "
            "FROM 'pivot.csv') WHERE s = 'A'",
            "25",
        ),
        ("SELECT sum(n) FROM 'flags.csv' WHERE flag = 'new'", "11"),
        ("SELECT sum(n) FROM 'paged.csv'", "66"),
        ("SELECT sum(n) FROM 'days.csv'", "66"),
        ("SELECT avg(price) FROM 'stock.csv'", "2"),
        ("SELECT count(*) FROM 'pivot.csv' WHERE shop IS NULL", "3"),
        ("SELECT max(if(coalesce(knots, 0) < 5, 'calm', 'windy')) FROM 'wind.csv'", "windy"),
        ("SELECT sum(amount) FROM 'shop.csv' WHERE status = 'paid'", "12.10"),
        ("SELECT sum(amount) FROM 'shop.csv' WHERE sale <> 'B'", "12.10"),
        ("SELECT sum(amount) FROM 'shop.csv' WHERE sale = 'B'", "24.50"),
        ("SELECT median(amount) FROM 'shop.csv'", "9.00"),
        ("SELECT sum(units - price) FROM 'items.csv' JOIN 'products.csv' USING (product)", "2.80"),
        ("SELECT sum(kg) FROM 'shop.csv'", "7"),
        ("SELECT sum(people) FROM 'towns.csv' JOIN 'ours.csv' USING (town)", "13"),
        (
            "SELECT max(CASE WHEN knots < 5 THEN 'calm' WHEN knots >= 5 THEN 'windy' "
            "ELSE 'unknown' END) FROM 'wind.csv'",
            "windy",
        ),
        ("SELECT sum(paid) FROM 'parts.csv'", "21.00"),
        ("SELECT avg(avg_wait) FROM 'calls.csv'", "17.5"),
        ("SELECT 100 * sum(units) FILTER (product = 'tea') / sum(units) FROM 'items.csv'", "25"),
        ("SELECT sum(n) FROM 'unclear.csv'", "6"),
        ("SELECT sum(cost) FROM 'signs.csv' WHERE shop = 'A'", "6.50"),
        ("SELECT max(t) FROM (SELECT sum(amount) AS t FROM 'codes.csv' GROUP BY currency)", "7.00"),
        ("SELECT sum(units) FROM 'codes.csv'", "9"),
        ("SELECT sum(cost) FROM 'lines.csv'", "23.00"),
        ("SELECT sum(price) FROM 'products.csv'", "10.70"),
        ("SELECT avg(coalesce(knots, 0)) FROM 'wind.csv' WHERE place = 'B'", "7.5"),
        ("SELECT sum(paid) FROM (FROM 'months/1.csv' UNION ALL FROM 'months/2.csv')", "7.25"),
        ("SELECT sum(total) FROM (FROM 'orders.csv' ORDER BY total LIMIT 2)", "13.75"),
        ("SELECT avg(s) FROM (SELECT sum(units) AS s FROM 'items.csv' GROUP BY id)", "4"),
        ("SELECT sum(n) FROM (SELECT count(DISTINCT id) AS n FROM 'orders.csv' GROUP BY day)", "3"),
        (
            "SELECT sum(amount * to_euro) FROM 'codes.csv' JOIN 'rates.csv' USING (currency)",
            "12.85",
        ),
        (
            "SELECT sum(amount * CASE currency WHEN 'USD' THEN 0.9 ELSE 1 END) FROM 'codes.csv'",
            "12.85",
        ),
        (f"SELECT sum(units) FROM {ORDERS_ITEMS}", "12"),
        (f"SELECT count(*) FROM {ORDERS_ITEMS}", "4"),
        (f"SELECT sum(CASE WHEN product = 'tea' THEN total END) FROM {ORDERS_ITEMS}", "35.50"),
        ("SELECT sum(units * price) FROM 'items.csv' JOIN 'products.csv' USING (product)", "25.50"),
        ("SELECT sum(units * price) FROM 'products.csv' JOIN 'items.csv' USING (product)", "25.50"),
        ("SELECT sum(total) FROM 'customers.csv' JOIN 'orders.csv' USING (customer)", "43.75"),
        ("SELECT sum(total) FROM 'orders.csv' LEFT JOIN 'few.csv' USING (customer)", "43.75"),
        (
            "SELECT sum(total) FROM 'orders.csv' o JOIN 'customers.csv' c "
            "ON o.customer = c.customer AND city = 'Lyon'",
            "5.50",
        ),
        (
            "WITH c AS (FROM 'customers.csv' WHERE city = 'Lyon') "
            "SELECT sum(total) FROM 'orders.csv' JOIN c USING (customer)",
            "5.50",
        ),
        (
            "SELECT sum(total) FROM 'orders.csv' JOIN "
            "(SELECT id, sum(units) FROM 'items.csv' GROUP BY id) USING (id)",
            "43.75",
        ),
        (
            "SELECT max(total / t) FROM 'orders.csv', (SELECT sum(total) AS t FROM 'orders.csv')",
            "0.685714285714286",
        ),
        (
            "SELECT count(*) FROM 'orders.csv' o "
            "WHERE EXISTS (FROM 'few.csv' f WHERE f.customer = o.customer)",
            "2",
        ),
        ("SELECT sum(paid) FROM 'months/*.csv' WHERE month(day) = 2", "4.00"),
        ("SELECT sum(paid) FROM (SELECT DISTINCT * FROM 'bank/*.csv')", "6.75"),
        ("SELECT sum(n) FROM 'cities.csv' WHERE lower(city) = 'paris'", "17"),
        ("SELECT sum(n) FROM 'cities.csv' WHERE city = 'Paris' OR city = 'paris'", "17"),
        ("SELECT sum(n) FROM 'cities.csv' WHERE city IN ('A+', 'Lyon')", "6"),
        ("SELECT count(*) FROM 'customers.csv' WHERE city = 'Tokyo'", "0"),
        ("SELECT sum(orders.total) FROM read_csv('orders.csv')", "43.75"),
        ("SELECT sum(coalesce(try_cast('5' AS INT), 0)) FROM 'orders.csv'", "15"),
        (
            "SELECT max(month(coalesce(try_strptime(day::TEXT, '%d %b %Y')::DATE, "
            "try_strptime(day::TEXT, '%Y-%m-%d')))) FROM 'orders.csv'",
            "2",
        ),
        (
            "SELECT tea FROM (PIVOT (SELECT product, units FROM 'items.csv') "
            "ON product IN ('tea') USING sum(units))",
            "3",
        ),
        (
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) "
            "SELECT sum(total) FROM 'orders.csv' JOIN r ON id = n",
            "43.75",
        ),
    ],
)
def test_a_sound_query_gets_none(shop, query, expected):
    assert shop.value(query) == expected


@pytest.mark.parametrize(
    ("query", "used"),
    [
        ("SELECT sum(total) FROM 'orders.csv'", [3]),
        ("SELECT total * 2 AS t FROM 'orders.csv' WHERE t > 12", [2]),
        ("WITH a AS (FROM 'orders.csv') SELECT sum(total) FROM a WHERE id > 2", [1]),
        (f"SELECT sum(units) FROM {ORDERS_ITEMS} WHERE product = 'tea'", [2, 2]),
        ("FROM 'orders.csv' WHERE total > (SELECT avg(total) FROM 'orders.csv')", [3]),
        ("SUMMARIZE FROM 'orders.csv'", [3]),
    ],
)
def test_the_rows_that_were_used_are_counted(shop, query, used):
    assert [table.rows_used for table in shop.query(query).tables] == used


def test_a_quote_that_swallows_rows_is_named(tables):
    tables.write("a.csv", 'a,n,b\nx,1,"open\ny,2,q\nz,4,r\n')
    assert "a quote in line 2 may never be closed" in tables.warning("SELECT sum(n) FROM 'a.csv'")


def test_unmarked_debits_are_doubted_only_beside_the_credits(tables):
    tables.write("a.csv", "text,paid\ntea,£2.50\nrefund,+ £11.00\nbun,£1.20\n")
    assert "only some amounts as credits" in tables.warning("SELECT sum(paid) FROM 'a.csv'")
    assert tables.value("SELECT sum(paid) FROM 'a.csv' WHERE text <> 'refund'") == "3.70"


def test_a_heading_row_over_nested_groups_is_doubted_only_in_a_sum(tables):
    tables.write(
        "a.csv",
        'trade,jobs\n"Total, all trades",900\nGoods,310\nMining,45\nMaking,262\n'
        "Services,585\nShops,140\nHealth,171\n",
    )
    assert "Total, all trades" in tables.warning("SELECT sum(jobs) FROM 'a.csv'")
    assert tables.value("SELECT jobs FROM 'a.csv' WHERE trade LIKE 'Total%'") == "900"


@pytest.mark.parametrize(
    "rest", ["WHERE n > 0", "WHERE n > 0 ORDER BY 1 DESC LIMIT 1", "WHERE shop <> 'A' LIMIT 9"]
)
def test_a_filter_does_not_hide_a_doubtful_total(tables, rest):
    tables.write("a.csv", "shop,n\nA,10.5\nB,20.25\nC,7\nD,12\nTotal,55.10\n")
    assert "is called a total" in tables.warning(f"SELECT n FROM 'a.csv' {rest}")


@pytest.mark.parametrize("key", ["Straße", "Номер"])
def test_a_column_is_checked_whatever_letters_its_name_has(tables, key):
    tables.write("a.csv", f"{key},amount\na,1200.5\na,310.25\nb,775.1\nz,99.9\n")
    tables.write("b.csv", f"{key},city\na,Paris\nb,Rome\n")
    tables.write("c.csv", f"{key},city\nA,Oslo\na,Lima\nb,Bern\nb,Riga\n")
    for join in (f"JOIN 'b.csv' USING ({key})", "NATURAL JOIN (FROM 'b.csv')"):
        assert f'{key} is "z"' in tables.warning(f"SELECT sum(amount) FROM 'a.csv' {join}")
    both = "(FROM 'b.csv' UNION ALL FROM 'c.csv')"
    assert 'but not "A"' in tables.warning(f"SELECT count(*) FROM {both} WHERE {key} = 'a'")
    assert "3060.95" in [each.value for each in join_pitfalls(["a.csv", "c.csv"], tables.workspace)]


@pytest.mark.parametrize(
    ("sql", "is_used"),
    [
        ("SELECT sum(#2) FROM 'a.csv'", True),
        ("SELECT sum(#2) FROM (FROM 'a.csv')", True),
        ("SELECT sum(b) FROM 'a.csv' t(a, b)", True),
        ("WITH t(a, b) AS (FROM 'a.csv') SELECT sum(b) FROM t", True),
        ("SELECT count(#1) FROM 'a.csv'", False),
        ("SELECT count(a) FROM 'a.csv' t(a, b)", False),
        ("SELECT 1, item FROM 'a.csv' ORDER BY #2", False),
    ],
)
def test_a_column_that_is_used_by_position_gets_its_warnings(tables, sql, is_used):
    tables.write("a.csv", "item,n\nx,5\ny,about 7\nz,9\n")
    assert ["about 7" in each for each in tables.query(sql).warnings] == [True] * is_used
