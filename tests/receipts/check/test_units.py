"""A figure that is given in another currency, unit or measure is contradicted."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import untraced, wrote
from tests.receipts.scripted import FARMS, query, read

FILES = {
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "rents.csv": "flat,rent_sgd\nUpper,3215.50\nLower,2140.75\n",
    "work.csv": "task,hours\nPlan,2.75\nBuild,13.5\n",
    "farms.csv": FARMS,
    "waits.csv": "desk,wait\nA,1200\nB,1380\n",
    "fuel.csv": "item,amount,currency\nfuel,63.89,EUR\n",
    "owed.csv": "firm,amount,currency\nMill,6315.40,CAD\nDairy,940.25,USD\n",
    "fees.txt": "12 Dec 1306.15 CAD\nRebate (15%)-$84.25\n",
}
REGIONS = read("regions.csv")


async def test_euros_are_no_dollars(signs_of):
    status, words = (await signs_of(REGIONS, "North took $120.50."))["$120.50"]
    assert status == "untraced"
    assert "eur" in words.lower()


@pytest.mark.parametrize(
    ("source", "right", "wrong", "figure", "reason"),
    [
        ("rents.csv", "Upper is SGD 3,215.50.", "Upper is MYR 3,215.50.", "MYR 3,215.50", "SGD"),
        ("work.csv", "Build took 13.5 hours.", "Build took 13.5 days.", "13.5", 'in "hours"'),
    ],
)
async def test_only_the_wrong_unit_gets_a_sign(signs_of, source, right, wrong, figure, reason):
    assert await signs_of(read(source), right) == {}
    status, said = (await signs_of(read(source), wrong))[figure]
    assert status == "untraced"
    assert reason in said


async def test_a_result_keeps_the_unit_of_its_column(signs_of):
    calls = [query("SELECT round(avg(depth_cm), 1) AS usual FROM 'farms.csv'")]
    right = "It is 15.3 cm deep."
    wrong = "It is 15.3 inches deep."
    assert await signs_of(*calls, right, goal="Look.") == {}
    assert '"cm"' in (await signs_of(*calls, wrong, goal="Look."))["15.3"][1]


async def test_a_currency_may_be_two_words(signs_of):
    found = await signs_of(read("fuel.csv"), "The fuel came to 63.89 US dollars.")
    assert found == {"63.89": ("untraced", "the source is in EUR, not in DOLLAR")}


async def test_a_result_has_the_currency_that_its_row_names(signs_of):
    owed = query("SELECT * FROM 'owed.csv'")
    assert await signs_of(owed, "You owe Mill 6,315.40 CAD.") == {}
    assert "CAD" in (await signs_of(owed, "You owe Mill 6,315.40 USD."))["6,315.40"][1]


async def test_a_sum_keeps_the_currency_of_its_terms(signs_of, folder):
    (folder / "fees.csv").write_text("item,fee_eur\nfiling,41.35\nfiling,72.80\nstamp,9.10\n")
    assert await signs_of(read("fees.csv"), "Filing cost €114.15.") == {}
    status, words = (await signs_of(read("fees.csv"), "Filing cost £114.15."))["£114.15"]
    assert (status, "is in EUR" in words) == ("untraced", True)


def test_a_currency_on_the_next_line_is_not_a_figures_own():
    source = runs.read("sums.csv", "currency,usd\nGBP,846.87\nEUR,507.89\n")
    copy = wrote("out.csv", "currency,usd\nGBP,846.87\nEUR,507.89\n")
    assert untraced("Saved.", source, copy) == []


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("The bonus is 14%.", "It must be repaid within 14 months."),
        ("Add 35 g of salt.", "Bake it for 35 minutes."),
        ("Refunds take 7 business days.", "The fee is $7."),
        ("Use at most 30% ethanol.", "It holds 1.3 litres."),
    ],
)
def test_a_figure_of_another_measure_is_no_source(text, answer):
    assert len(untraced(answer, runs.read("terms.txt", text))) == 1


def test_a_price_per_person_is_no_percentage():
    assert untraced("Dinner is $38 pp.", runs.read("menu.txt", "Dinner costs $38 a head.")) == []


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("fees.txt", "On 12 December it was CA$1,306.15, with a rebate of −$84.25."),
        ("rents.csv", "Upper pays the chauffeur 3,215.50, and Lower weighs 2,140.75."),
    ],
)
async def test_the_right_unit_gets_no_sign(signs_of, source, answer):
    assert await signs_of(read(source), answer) == {}


async def test_seconds_are_no_min(signs_of, folder):
    (folder / "stays.csv").write_text("place,stay_sec\nPark,2461\nZoo,1176\n")
    signs = await signs_of(read("stays.csv"), "People stay 2,461 min at the park.")
    assert signs["2,461"] == ("untraced", 'the source gives it in "sec", not in "min"')
    assert await signs_of(read("stays.csv"), "Stays: 1,176 min, 2,461 max.") == {}


@pytest.mark.parametrize(
    ("goal", "flagged"),
    [
        ("We have 3 spare ferry tickets.", ["$3"]),
        ("It takes 3 to 4 working days.", ["$3"]),
        ("The fare is 3 dollars.", []),
        ("The fare is 3 for adults.", []),
    ],
)
def test_a_count_of_things_is_no_source_for_money(goal, flagged):
    assert untraced("The fare is $3.", goal=goal) == flagged


async def test_a_house_number_is_no_source_for_money(signs_of, folder):
    (folder / "user.json").write_text('{"street": "218 Harbour Lane", "fare": 281}')
    assert list(await signs_of(read("user.json"), "You paid $218.")) == ["$218"]


def verdicts(answer, text):
    return [each.status for each in runs.numbers(answer, runs.read("shops.csv", text))]


def test_the_scale_of_a_heading_must_be_that_of_the_source():
    source = "shop,sales_thousands\nAlder,4367.5\nBirch,2211.4\n"
    table = "| Shop | Sales ($ {}) |\n|-|-|\n| Alder | {} |"
    assert verdicts(table.format("thousand", "4,367.5"), source) == ["traced"]
    assert verdicts(table.format("million", "4.37"), source) == ["traced"]
    assert verdicts(table.format("million", "4,367.5"), source) == ["untraced"]


@pytest.mark.parametrize(
    ("expression", "figure", "right", "wrong"),
    [
        ("avg(wait)", "1,290", "seconds", "minutes"),
        ("avg(wait) / 60", "21.5", "minutes", "seconds"),
    ],
)
async def test_a_duration_keeps_the_unit_that_the_request_gives(
    signs_of, expression, figure, right, wrong
):
    call, goal = query(f"SELECT {expression} AS usual FROM 'waits.csv'"), "Waits are in seconds."
    assert await signs_of(call, f"It takes {figure} {right}.", goal=goal) == {}
    assert right in (await signs_of(call, f"It takes {figure} {wrong}.", goal=goal))[figure][1]


async def test_a_percentage_in_the_code_converts_no_unit(signs_of):
    call = query("SELECT max(wait) AS gust, 100 * count(*) AS pct FROM 'waits.csv'")
    goal = "The gauge gives knots."
    assert await signs_of(call, "It reached 1,380 knots.", goal=goal) == {}
    assert "knots" in (await signs_of(call, "It reached 1,380 km/h.", goal=goal))["1,380"][1]


def test_a_key_may_be_the_currency():
    sums = runs.ran("a.py", "spent {'EUR': 450.3, 'CHF': 1475.6}")
    assert untraced("You spent €450.30 and €1,475.60.", sums) == ["€1,475.60"]


async def test_one_column_is_not_both_in_thousands_and_in_ones(signs_of):
    call, goal = read("regions.csv"), "Units are in thousands."
    assert await signs_of(call, "North sold 847,000 crates, South 312,000 crates.", goal=goal) == {}
    found = await signs_of(call, "North sold 847,000 crates, South 312 crates.", goal=goal)
    assert found == {"312": ("traced", "847 in the same column is given as 847,000")}
