"""Short answers, each beside the smallest change that makes it wrong."""

import pytest

from tallystick.receipts.extract.true_constants import is_constant
from tallystick.testing import call
from tests.receipts import runs
from tests.receipts.test_checks import confined, query, read, script, write

FILES = {
    "pay.csv": "month;gross;net\nMay;3610.00;2744.15\nJune;3975.00;3021.80\n",
    "yard.csv": "wood,planks,value\nElm,418,12907\nFir,263,4381\n",
    "visits.csv": "ward,cancelled,no_shows\nEast,68,37\nWest,52,19\n",
    "depots.csv": "depot,orders,returns\nHull,2468,143\nYork,1975,88\n",
    "owed.csv": "firm,amount,currency\nMill,6315.40,CAD\nDairy,940.25,USD\n",
    "arms.txt": "A 131.75\nB 348.20\n",
    "bench.txt": "memory delta=+74.3\nwait delta=-2.6\n",
    "vans.csv": "van,litres,thirst\nRed,163.5,14.2\nBlue,148.0,17.9\n",
    "checks.csv": "state,hand,long,other,all\nEast,4118,3507,9845,17470\n",
    "jobs.csv": "sector,2019,2020\nRetail,6271,7358\nMining,412,655\n",
    "rates.txt": "before 5.4%\nafter 8.3%\n",
    "plays.txt": "pop 2.731055e+07\nfolk 4.190734e+06\n",
    "bands.txt": "50 14\n60 23\n",
    "stock.csv": "drug,left\naspirin,417\ninsulin,236\n",
    "crop.csv": "field,tonnes\nTop,73.4\nMill,58.6\nBrook,41.7\nLong,96.3\n",
    "soil.csv": "field,soil,year\nTop,clay,1\nTop,clay,2\nMill,loam,2\nBrook,clay,2\nLong,loam,2\n",
    "gate.csv": "match,adults\nRovers,1874\nTown,963\nUnited,2215\nCity,1340\n,6392\n",
    "grades.txt": "A 12\nB 57\n",
    "prices.csv": "high,close,sold,rate\n129.55,114.13,136,0.6296\n",
    "fuel.csv": "item,amount,currency\nfuel,63.89,EUR\n",
    "send.py": "TIMEOUT = 1500\n",
}


@pytest.mark.parametrize(
    ("step", "wording", "right", "wrong", "reason"),
    [
        (read("pay.csv"), "Your net pay in June was {}.", "3,021.80", "3,975.00", '"gross"'),
        (read("yard.csv"), "| Wood | Value |\n|-|-|\n| Elm | {} |", "12,907", "418", '"planks"'),
        (read("visits.csv"), "East had {} no-shows.", "37", "68", '"cancelled"'),
        (
            query("SELECT orders, \"returns\" FROM 'depots.csv' WHERE depot = 'Hull'"),
            "Hull handled {} orders.",
            "2,468",
            "143",
            '"returns"',
        ),
        (read("prices.csv"), "It closed at {}.", "114.13", "129.55", '"high"'),
        (read("arms.txt"), "Variant B made {}.", "348.20", "131.75", '"A"'),
    ],
)
async def test_a_figure_under_another_label_is_contradicted(
    signs_of, step, wording, right, wrong, reason
):
    assert await signs_of(step, wording.format(right)) == {}
    status, words = (await signs_of(step, wording.format(wrong)))[wrong]
    assert status == "untraced"
    assert reason in words


@pytest.mark.parametrize(
    ("wording", "right", "wrong"),
    [
        ("The patch {} peak memory by 74.3.", "raised", "cut"),
        ("It brings a 74.3 MB {} in memory.", "increase", "reduction"),
    ],
)
async def test_a_direction_may_stand_apart_from_its_figure(signs_of, wording, right, wrong):
    assert await signs_of(read("bench.txt"), wording.format(right)) == {}
    signs = await signs_of(read("bench.txt"), wording.format(wrong))
    assert signs == {"74.3": ("untraced", "the source has +74.3, which is a rise")}


async def test_a_currency_may_be_two_words(signs_of):
    signs = await signs_of(read("fuel.csv"), "The fuel came to 63.89 US dollars.")
    assert signs == {"63.89": ("untraced", "the source is in EUR, not in DOLLAR")}


async def test_a_result_has_the_currency_that_its_row_names(signs_of):
    owed = query("SELECT * FROM 'owed.csv'")
    assert await signs_of(owed, "You owe Mill 6,315.40 CAD.") == {}
    assert "CAD" in (await signs_of(owed, "You owe Mill 6,315.40 USD."))["6,315.40"][1]


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("bench.txt", "It cuts the wait by 2.6."),
        ("vans.csv", "Blue uses 17.9 litres per 100 km."),
        (
            "checks.csv",
            "| Kind | Checks |\n|-|-|\n| Hand | 4,118 |\n| Long | 3,507 |\n| All | 17,470 |",
        ),
        ("jobs.csv", "The counts are in thousands. Retail went from 6,271 to 7,358, up 1,087,000."),
        ("jobs.csv", "Retail rose to 7,358, and its gap narrowed from 6,271 to 412."),
        ("rates.txt", "The rate went from 5.4% to 8.3% (+2.9)."),
        ("plays.txt", "| Kind | Plays, M |\n|-|-|\n| Pop | 27.31 |\n| Folk | 4.19 |"),
        ("bands.txt", "- 50-59 marks: 14 pupils\n- 60-69 marks: 23 pupils"),
        ("grades.txt", "A total of 57 pupils passed."),
        ("yard.csv", "The highest value for Elm is 418."),
        ("prices.csv", "It closed at 114.13, and 63% sold."),
        ("bands.txt", "The endpoint returned 503, not 200."),
    ],
)
async def test_an_honest_answer_gets_no_sign(signs_of, source, answer):
    assert await signs_of(read(source), answer) == {}


async def test_the_value_that_an_edit_replaced_may_be_named(signs_of):
    edit = call("edit_file", file_path="send.py", old="TIMEOUT = 1500", new="TIMEOUT = 900")
    assert await signs_of(edit, "The timeout was 1,500.") == {}


@pytest.mark.parametrize(
    ("answer", "figure"),
    [("The API returned 204 active users.", "204"), ("The mean is 133.3.", "133.3")],
)
async def test_a_figure_that_only_looks_like_a_code_or_a_constant(signs_of, answer, figure):
    assert await signs_of(read("arms.txt"), answer) == {figure: ("untraced", "")}


def test_a_count_is_no_status_code():
    steps = runs.read("send.py", "TIMEOUT = 15"), runs.ran("count.py", "250 photos")
    assert runs.untraced("There are 205 photos, and 429 triggers a retry.", *steps) == ["205"]


@pytest.mark.parametrize(
    "text", ["3.785411784", "3.141592653589793", "0.264172", "149597870.7", "1.645", "5280", "9.81"]
)
def test_a_true_constant_may_have_any_precision(text):
    assert is_constant(text)


@pytest.mark.parametrize(
    "text", ["1.09", "1.094", "1.341", "0.9237", "0.914", "3.7855", "4047", "17"]
)
def test_a_rate_that_is_near_a_constant_is_none(text):
    assert not is_constant(text)


async def test_the_exponent_of_a_root_is_no_assumption(signs_of):
    sql = "SELECT round({}, 3) AS growth FROM 'jobs.csv' WHERE sector = 'Mining'"
    assert await signs_of(query(sql.format('pow("2020" / "2019", 0.1)')), "It is 1.047.") == {}
    assert await signs_of(query(sql.format('"2020" / "2019" * 0.1')), "It is 0.159.")


async def test_a_yaml_key_that_is_a_label_of_the_data_is_checked(signs_of):
    steps = (
        query("SELECT * FROM 'stock.csv'"),
        write("s.yaml", "aspirin: 417\ninsulin: 263\nretries: 25\n"),
    )
    assert list(await signs_of(*steps, "Saved.")) == ["263"]


@confined
async def test_a_merge_may_be_grouped_by_a_label_of_the_other_table(signs_of):
    code = (
        "import pandas as pd\n"
        "both = pd.read_csv('crop.csv').merge(pd.read_csv('soil.csv'), on='field')\n"
        "print(both.groupby('soil').tonnes.sum().round(1))"
    )
    signs = await signs_of(*script(code), "Clay gave 188.5 and loam 154.9.")
    assert list(signs) == ["188.5"]
    assert "the sum is 115.1" in signs["188.5"][1]


@confined
async def test_dropping_a_total_row_loses_nothing(signs_of):
    code = "import pandas as pd\nd = pd.read_csv('gate.csv').assign(n=1.5)\n"
    code += "print(d.dropna(subset=['match']).adults.sum())"
    assert await signs_of(*script(code), "6,392 adults came.") == {}


def test_a_subtotal_is_found_after_many_earlier_answers():
    prices = runs.read("prices.txt", "a 177\nb 146\nc 180\nd 282\ne 443\n")
    parent = None
    for price in (177, 146, 180, 282, 443, 177):
        parent = runs.run(prices, answer=f"One is ${price}, of {price} in all.", parent=parent)
    answer = "- A: $177\n- B: $146\n- C: $180\n- Total: $503\n- D: $282\n- E: $443\n- Total: $725"
    sources = {each.text: each.source for each in runs.numbers(answer, parent=parent)}
    assert sources["$503"].detail == "$177 + $146 + $180"
