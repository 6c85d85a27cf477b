"""A figure is doubted if its script dropped rows, or took their gaps for zero."""

import pytest

from tests.receipts.scripted import confined, script

FILES = {
    "crew.csv": "name,rank,age,pay\nAl,mate,,410.25\nBo,cook,41,188.40\nCy,hand,29,930.15\n",
    "alike.csv": "a,b,c,d,e,paid\n" + "1,1,1,1,1,10.25\n" * 3 + "2,1,1,1,1,99.50\n",
    "gaps.csv": "a,b,c,d,note,paid\n1,1,1,1,late,10.25\n2,1,1,1,,99.50\n3,1,1,1,,7.10\n",
    "gate.csv": "match,adults\nRovers,1874\nTown,963\nUnited,2215\nCity,1340\n,6392\n",
    "wind.csv": "day,knots\n1,14.52\n2,\n3,17.25\n4,9.81\n5,12.44\n",
}
CREW = "import pandas as pd\nd = pd.read_csv('crew.csv').dropna(subset=['age'])\n"
PANDAS = "import pandas as pd\n"


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (
            script(
                "import pandas\nprint(pandas.read_csv('alike.csv').drop_duplicates().paid.sum())"
            ),
            "109.75",
            "left out 2 of 4 rows",
        ),
        (script(CREW + "print(d.pay.sum())"), "1,118.55", 'no "age", which it never uses'),
    ],
)
async def test_rows_that_are_dropped_without_need_are_a_doubt(signs_of, calls, figure, reason):
    status, words = (await signs_of(*calls, f"It comes to {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        (script(CREW + "print(d.age.mean(), d.pay.sum())"), "It is 1,118.55."),
        (script(CREW + "print('kept', len(d), d.age.mean().round(2))"), "It keeps 2."),
        (
            script(
                "import pandas as p\ngap = 'age'\n"
                "print(p.read_csv('crew.csv').dropna(subset=[gap])[gap].mean())"
            ),
            "It is 35.",
        ),
    ],
)
async def test_rows_may_be_dropped_for_a_gap_in_a_column_that_is_used(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


@confined
async def test_rows_that_pandas_drops_are_named(signs_of_sum):
    assert await signs_of_sum("gaps.csv", "t.dropna(subset=['paid']).paid") == {}
    found = await signs_of_sum("gaps.csv", "t.dropna().paid")
    assert ["left out 2 of 3 rows" in words for _, words in found.values()] == [True]


@confined
async def test_dropping_a_total_row_loses_nothing(signs_of):
    code = "import pandas as pd\nd = pd.read_csv('gate.csv').assign(n=1.0)\n"
    code += "print(d.dropna(subset=['match']).adults.sum())"
    assert await signs_of(*script(code), "6,392 adults came.") == {}


@confined
async def test_a_mean_that_takes_gaps_for_zero_gets_the_right_one_beside_it(signs_of):
    code = PANDAS + "k = pd.read_csv('wind.csv').knots\nprint(k.fillna(0).mean())\nprint(k.mean())"
    found = await signs_of(*script(code), "It is 10.8, or 13.5.")
    assert list(found) == ["10.8"]
    assert found["10.8"][1].endswith("1 empty cell of wind.csv for 0; without them it is 13.505")


@confined
async def test_a_count_is_not_taken_for_a_wrong_mean_that_rounds_to_it(signs_of):
    code = "print('letters', len(open('wind.csv').readline() + '.'))"
    assert await signs_of(*script(code), "It has 11 letters.") == {}
