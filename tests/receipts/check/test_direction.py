"""A change that is said to go the other way than its source's sign is contradicted."""

import pytest

from tests.receipts import runs
from tests.receipts.scripted import query, read

FILES = {
    "revenue.txt": "revenue change +333.4\n",
    "moves.txt": " pier  diff\n East   412\n West  -187\n",
    "change.txt": "East change +412 (+6.3%)\n",
    "growth.json": '{"growth": {"Fen": -1.35, "Moor": 4.15}}',
    "plan.csv": "dept,budget,actual\nPiers,4100,4735\nBuoys,900,815\n",
    "cash.csv": "line,amount\nFares,8120\nWages,-3465\nFuel,-1290\nResult,-215\n",
    "net.csv": "month,net\nMay,-412.35\nJune,187.20\nJuly,-95.10\n",
    "bench.txt": "memory delta=+74.3\nwait delta=-2.6\n",
    "bank.csv": "payee,amount\nGrocer,-82.45\nRent,-950.00\nCafe,-12.80\n",
    "lost.csv": "month,lost\nMay,250\nJune,-3\n",
    "rents.csv": "pier,berths,rent_eur,gap\nEast,115,4210,-312\nWest,64,2980,207\n",
    "flows.csv": "month,inflow ($k),outflow ($k)\nMay,41.5,-27.3\nJune,38.2,-31.6\n",
    "shifts.csv": "role,overtime_min,load_kg,change\nBaker,330,5770,-8530\nDriver,135,4070,2370\n",
}
VARIANCE = query("SELECT dept, actual - budget AS variance FROM 'plan.csv'")


async def test_a_rise_that_is_called_a_fall_is_untraced(signs_of):
    status, words = (await signs_of(read("revenue.txt"), "Revenue fell by 333.4."))["333.4"]
    assert status == "untraced"
    assert "a rise" in words.lower()


@pytest.mark.parametrize(
    ("calls", "answer", "wrong", "reason"),
    [
        ([read("moves.txt")], "- East: down 412\n- West: down 187", "412", "a rise"),
        ([read("change.txt")], "East: ▼ 6.3%", "6.3%", "a rise"),
        ([read("change.txt")], "East had 412 fewer visits.", "412", "a rise"),
        ([read("change.txt")], "It was a 412-visit drop.", "412", "a rise"),
        ([read("growth.json")], "Moor shrank by 4.15%.", "4.15%", "a rise"),
        ([VARIANCE], "Piers ended 635 under budget.", "635", "a rise"),
        ([read("cash.csv")], "The result was 215.", "215", ""),
    ],
)
async def test_the_wrong_direction_gets_a_sign_in_any_wording(
    signs_of, calls, answer, wrong, reason
):
    assert reason in (await signs_of(*calls, answer))[wrong][1]


async def test_a_direction_holds_for_the_next_figure_too(signs_of):
    right = "It fell by 412.35 in May and rose by 187.20 in June."
    wrong = "It fell by 412.35 in May and by 187.20 in June."
    assert await signs_of(read("net.csv"), right, goal="Look.") == {}
    assert "which is a rise" in (await signs_of(read("net.csv"), wrong, goal="Look."))["187.20"][1]


@pytest.mark.parametrize(
    ("wording", "right", "wrong"),
    [
        ("The patch {} peak memory by 74.3.", "raised", "cut"),
        ("It brings a 74.3 MB {} in memory.", "increase", "reduction"),
    ],
)
async def test_a_direction_may_stand_apart_from_its_figure(signs_of, wording, right, wrong):
    assert await signs_of(read("bench.txt"), wording.format(right)) == {}
    found = await signs_of(read("bench.txt"), wording.format(wrong))
    assert found == {"74.3": ("untraced", "the source has +74.3, which is a rise")}


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([read("bank.csv")], "| Payee | Out |\n|---|---|\n| Grocer | 82.45 |\n| Rent | 950.00 |"),
        ([read("moves.txt")], "- East: up 412\n- West: down 187"),
        ([read("change.txt")], "East: ▲ 6.3%. West had 412 fewer than that."),
        ([read("growth.json")], "Moor grew by 4.15%, and Fen shrank by 1.35%."),
        ([VARIANCE], "Piers ended 635 over budget, and Buoys 85 under budget."),
        ([query("SELECT dept, budget - actual FROM 'plan.csv'")], "Buoys ended 85 under budget."),
        ([read("cash.csv")], "Wages were 3,465."),
        ([read("change.txt")], "East's change was 412 under the new manager."),
        ([read("lost.csv")], "The 250-unit drop was in May."),
        ([read("rents.csv")], "East is 312 under rent."),
        ([read("flows.csv")], "The outflow was $31.6k in June, against $27.3k in May."),
        ([read("shifts.csv")], "Only the baker cut costs, by 8,530."),
        ([read("bench.txt")], "It cuts the wait by 2.6."),
    ],
)
async def test_the_right_direction_gets_no_sign(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


@pytest.mark.parametrize("words", ["slipped another", "fell by a further", "dropped just"])
async def test_a_word_between_the_verb_and_its_figure_hides_no_direction(signs_of, words):
    signs = await signs_of(read("revenue.txt"), f"Revenue {words} 333.4.")
    assert signs["333.4"] == ("untraced", "the source has +333.4, which is a rise")


@pytest.mark.parametrize(
    "answer",
    [
        "Alder's revenue fell by €333.40.",
        "Alder **decreased** by **€333.40**.",
    ],
)
def test_a_fall_is_known_however_it_is_worded(answer):
    source = "shop,revenue_eur,change_eur\nAlder,8954.40,{}\nBirch,4139.58,-120.70\n"
    [fall] = runs.numbers(answer, runs.read("shops.csv", source.format("-333.40")))
    [rise] = runs.numbers(answer, runs.read("shops.csv", source.format("333.40")))
    assert (fall.status, fall.warnings) == ("traced", ())
    assert "which is a rise" in rise.warnings[0]


def test_the_largest_drop_needs_no_minus_sign():
    source = runs.read("shops.csv", "shop,change\nAlder,-333.40\nBirch,120.70\n")
    assert runs.untraced("Alder had the largest drop, at 333.40.", source) == []


def test_a_change_is_still_told_from_another_change():
    source = runs.read("shops.csv", "shop,revenue_growth,profit_growth\nAlder,12.4,3.8\n")
    assert runs.untraced("Alder's revenue grew 3.8%.", source) == ["3.8%"]


@pytest.mark.parametrize(("measure", "wrong"), [("price", ["111"]), ("rank", [])])
def test_a_rank_goes_up_as_its_number_goes_down(measure, wrong):
    source = runs.read("shops.csv", f"shop,old_{measure},new_{measure}\nAlder,148,37\n")
    assert runs.untraced("Alder began at 148 and is now at 37, up 111.", source) == wrong
