"""A figure is doubted if its script counted rows more than once."""

import pytest

from tallystick.testing import ScriptedModel
from tests.driving import run_goal
from tests.receipts.scripted import FARMS, confined, script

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
FILES = {
    "loans.csv": "loan,branch,sum\nA,Quay,410.25\nB,Quay,188.40\nC,Moor,930.15\n",
    "calls.csv": "loan,by\nA,x\nA,y\nB,x\nC,x\nC,y\n",
    "may.csv": "day,text,paid\n30,Fuel,310.25\n31,Rope,88.40\n",
    "june.csv": "day,text,paid\n31,Rope,88.40\n2,Nets,930.15\n",
    "farms.csv": FARMS,
    "twice.csv": "id,day,paid\n1,02/05/2025,10.25\n2,13/05/2025,9.50\n2,13/05/2025,9.50\n"
    "3,21/05/2025,7.15\n",
    "crop.csv": "field,tonnes\nTop,73.4\nMill,58.6\nBrook,41.7\nLong,96.3\n",
    "soil.csv": "field,soil,year\nTop,clay,1\nTop,clay,2\nMill,loam,2\nBrook,clay,2\nLong,loam,2\n",
    "orders.csv": "order_id,channel,paid\n1,web,912.50\n2,shop,7360.25\n3,web,1431.10\n"
    "4,shop,208.40\n",
    "parcels.csv": "parcel,order_id\na,1\nb,2\nc,2\nd,3\ne,4\n",
    "lines.csv": LINES,
}
MERGE = "import pandas as pd\nm = pd.read_csv('loans.csv').merge(pd.read_csv('calls.csv'))\n"
CONCAT = "import pandas as p\nd = p.concat([p.read_csv(f) for f in ('may.csv', 'june.csv')])\n"
PANDAS = "import pandas as pd\n"


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (script(MERGE + "print(m['sum'].sum())"), "2,869.20", "the sum is 1528.8"),
        (script(MERGE + "print(m.groupby('branch')['sum'].sum())"), "1,008.90", "is 598.65"),
        (script(CONCAT + "print(d.paid.sum().round(2))"), "1,417.20", "has 1 of 4 rows twice"),
    ],
)
async def test_rows_that_a_merge_or_a_concat_repeats_are_a_doubt(signs_of, calls, figure, reason):
    status, words = (await signs_of(*calls, f"It comes to {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        (script(MERGE + "print(m.drop_duplicates('loan')['sum'].sum())"), "It is 1,528.80."),
        (script(CONCAT + "print(d.drop_duplicates().paid.sum().round(2))"), "It is 1,328.80."),
        (
            script(CONCAT.replace("])", "], keys=[5, 6])") + "print(d.paid.sum().round(2))"),
            "It is 1,417.20.",
        ),
    ],
)
async def test_rows_that_count_once_or_are_kept_apart_are_no_doubt(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


@confined
@pytest.mark.parametrize(
    ("file", "sound", "faulty", "reason"),
    [
        ("farms.csv", "t.income", "t.merge(t[['farm']], on='farm').income", "7 became 17"),
        ("twice.csv", "t.drop_duplicates().paid", "t.paid", "1 exact repeat of a row"),
    ],
)
async def test_rows_that_pandas_repeats_are_named(signs_of_sum, file, sound, faulty, reason):
    assert await signs_of_sum(file, sound) == {}
    found = await signs_of_sum(file, faulty)
    assert [reason in words for _, words in found.values()] == [True]


@confined
async def test_a_merge_may_be_grouped_by_a_label_of_the_other_table(signs_of):
    code = (
        "import pandas as pd\n"
        "both = pd.read_csv('crop.csv').merge(pd.read_csv('soil.csv'), on='field')\n"
        "print(both.groupby('soil').tonnes.sum().round(1))"
    )
    found = await signs_of(*script(code), "Clay gave 188.5 and loam 154.9.")
    assert list(found) == ["188.5"]
    assert "the sum is 115.1" in found["188.5"][1]


@confined
async def test_a_join_by_hand_repeats_rows_as_one_in_sql_does(signs_of):
    code = (
        "orders, parcels = ([e.strip().split(',') for e in open(f)][1:] for f in "
        "('orders.csv', 'parcels.csv'))\n"
        "print(sum(float(o[2]) for o in orders for p in parcels if p[1] == o[0]))\n"
        "print(sum(float(o[2]) for o in orders))"
    )
    found = await signs_of(*script(code), "It is 17,272.50, or 9,912.25.")
    assert list(found) == ["17,272.50"]
    assert found["17,272.50"][1].endswith("with each row once, the sum is 9912.25")


@confined
async def test_a_script_that_adds_up_an_orders_total_for_each_line_is_doubted(signs_of):
    code = PANDAS + "print(pd.read_csv('lines.csv')[['order_total', 'line']].sum())"
    found = await signs_of(*script(code), "It is 76.25, or 37.25.")
    assert list(found) == ["76.25"]
    assert "stands again in each of its rows" in found["76.25"][1]


@confined
async def test_a_watched_function_keeps_its_name_and_can_be_pickled(folder):
    code = (
        "import pickle\nfrom pandas import concat\n"
        "print(pickle.loads(pickle.dumps(concat)).__name__, hasattr(concat, '__wrapped__'))"
    )
    state = await run_goal(folder, ScriptedModel(*script(code), "Done."), "Go.")
    assert "concat True" in state.calls[-1].outcome.text


@confined
@pytest.mark.parametrize(
    ("column", "is_doubted"),
    [("UnitPrice", False), ("preis", False), ("generated", True), ("TotalPrice", True)],
)
async def test_a_merge_is_meant_to_repeat_a_price(signs_of, folder, column, is_doubted):
    (folder / "goods.csv").write_text(f"item,{column}\nrope,112.25\nnet,431.10\nhook,27.40\n")
    (folder / "sold.csv").write_text("item,paid\nrope,1.5\nrope,2.5\nnet,3.5\nhook,4.5\n")
    code = (
        "import pandas as p\nboth = p.read_csv('sold.csv').merge(p.read_csv('goods.csv'))\n"
        f"print(f'{{both.{column}.sum():.2f}}')"
    )
    assert bool(await signs_of(*script(code), "It comes to 683.00.")) == is_doubted


@confined
async def test_an_orders_total_is_an_amount_and_no_id(signs_of, folder):
    (folder / "orders.csv").write_text("ref,order_total\nA,112.25\nB,431.10\nC,27.40\n")
    (folder / "parcels.csv").write_text("ref,van\nA,red\nA,blue\nB,red\nC,red\n")
    code = (
        "import csv\ndue = dict(csv.reader(open('orders.csv')))\n"
        "print(round(sum(float(due[r['ref']]) for r in csv.DictReader(open('parcels.csv'))), 2))"
    )
    signs = await signs_of(*script(code), "It comes to 683.00.")
    assert "with each row once, the sum is 570.75" in signs["683.00"][1]
