"""A result says which of its operands were assumed, and which were retyped."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import calculated, numbers, ran, untraced, wrote
from tests.receipts.scripted import BY_FARM, FARMS, calculate, confined, query, read, script, shell

FILES = {
    "farms.csv": FARMS,
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "orders.csv": "id,shop,total\n1,Leeds,1100.25\n2,York,820.10\n3,Hull,408.25\n",
    "loans.csv": "loan,branch,sum\nA,Quay,410.25\nB,Quay,188.40\nC,Moor,930.15\n",
    "bill.txt": "Gas £212.40\nWater £61.85\nPower £148.20\n",
    "dues.csv": "bill,who,due\n7041201,Ann,84.50\n7041907,Bo,296.75\n",
}
INTEREST = calculated("10000 * 1.05^10", "16288.9462677744140625")
GOAL = "Grow $10000 at 5% for ten years."
TONNES = "| Farm | Tonnes |\n|---|---|\n| Ash | 798 |\n| Birch | 576 |\n| Cedar | 308 |\n\n"
CONVERT = """import csv
RATE = 0.9237
print(round(sum(float(row["total"]) for row in csv.DictReader(open("orders.csv"))) * RATE, 2))
"""
REGIONS = read("regions.csv")
SUM_LOANS = "sum(float(r['sum']) for r in csv.DictReader(open('loans.csv')))"


def test_operands_with_no_source_are_assumptions_down_the_chain():
    calls = calculated("840 * 1.075", "903"), calculated("round(903 / 12, 2)", "75.25")
    (number,) = numbers("$75.25 a month", *calls, goal="Add tax to $840.")
    assert (number.status, number.assumptions) == ("traced", ("1.075",))
    assert numbers("$16,288.95", INTEREST, goal=GOAL)[0].assumptions == ()


def test_an_assumption_that_the_answer_states_is_untraced():
    call = calculated("840 * 1.075", "903")
    assert untraced("$903 at 7.5%", call, goal="Add tax to $840.") == ["7.5%"]


def test_an_assumption_that_the_answer_declares_must_be_one_that_was_used():
    used = calculated("1200 * 37.5", "45000")
    assert not untraced("Assuming 37.5 hours, it is 45,000.", used, goal="Price 1200 an hour")
    assert untraced("Assuming 38.5 hours, it is 45,000.", used, goal="Price 1200") == ["38.5"]


def test_a_long_chain_of_calculations_is_followed():
    calls = [calculated(f"{n} + 1", str(n + 1)) for n in range(5000, 6100)]
    assert numbers("6,100", *calls)[0].assumptions == ("5000",)


def test_a_rate_that_the_request_gives_in_words_is_no_assumption():
    overtime = calculated("41.25 * 1.5", "61.875")
    [number] = numbers("61.88", overtime, goal="Pay time and a half on 41.25.")
    assert (number.status, number.assumptions) == ("traced", ())


def test_a_price_in_cents_is_no_assumption():
    tariff = runs.read("tariff.txt", "The rate is 23.4p a unit. You used 410 kWh.")
    for rate, product, assumed in (("0.234", "95.94", ()), ("0.243", "99.63", ("0.243",))):
        found = numbers(f"It costs £{product}.", tariff, calculated(f"410*{rate}", product))
        assert (found[0].status, found[0].assumptions) == ("traced", assumed)


async def test_an_operand_that_the_answer_derives_is_no_assumption(signs_of):
    calls = BY_FARM, calculate("1682 / 12")
    assert await signs_of(*calls, TONNES + "The total of 1,682 is 140.17 a month.") == {}
    assert "assumes 1682" in (await signs_of(*calls, "It is 140.17 a month."))["140.17"][1]


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (script(CONVERT), "2,150.93", "assumes 0.9237"),
        ([REGIONS, *script("print(sum([120.50, 340.25, 77.10]))")], "537.85", "retyped"),
        (script("print(sum([4100.5, 117.25]))"), "4,217.75", "assumes 4100.5, 117.25"),
    ],
)
async def test_what_a_script_assumed_or_retyped_is_a_doubt(signs_of, calls, figure, reason):
    status, words = (await signs_of(*calls, f"The total is {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (shell(f'python -c "import csv; print({SUM_LOANS} * 0.875)"'), "1,337.70", "assumes 0.875"),
        (shell("awk -F, '{s+=$3} END {print s*0.875}' loans.csv"), "1,337.7", "assumes 0.875"),
        (
            script(f"import csv\ndef net(x, k=0.875): return x * k\nprint(net({SUM_LOANS}))"),
            "1,337.70",
            "assumes 0.875",
        ),
        (
            script(
                "import io, pandas as pd\n"
                "print(pd.read_csv(io.StringIO('a,n\\nx,4117\\ny,2250')).n.sum())"
            ),
            "6,367",
            "assumes 4117, 2250",
        ),
        ([read("bill.txt"), *script("print(212.40 + 61.85)")], "274.25", "retyped from bill.txt"),
    ],
)
async def test_an_operand_is_found_in_any_form_of_code(signs_of, calls, figure, reason):
    status, words = (await signs_of(*calls, f"It comes to {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
async def test_a_count_of_rows_as_a_divisor_is_no_assumption(signs_of):
    calls = shell("awk -F, '{s+=$3} END {print s/3}' loans.csv")
    assert await signs_of(*calls, "It is 509.6.") == {}


async def test_a_query_on_retyped_figures_is_doubted(signs_of):
    calls = [read("dues.csv"), query("SELECT sum(x) FROM (VALUES (84.50), (296.75)) t(x)")]
    reason = "the query works on figures retyped from dues.csv"
    assert reason in (await signs_of(*calls, "They owe 381.25."))["381.25"][1]


def test_figures_that_are_retyped_as_keywords_are_doubted():
    source = runs.read("sales.csv", "month,new\nJan,9850\nFeb,11230\nMar,10410\n")
    code = wrote("a.py", "q = dict(new=[9850, 11230, 10140])\nprint(sum(q['new']))")
    found = numbers("It was 31,220.", source, code, ran("a.py", "31220"))
    assert found[0].assumptions == ("10140",)


@confined
async def test_a_factor_on_the_data_of_a_comparison_is_assumed(signs_of):
    code = (
        "import csv\nrows = list(csv.DictReader(open('orders.csv')))\n"
        "print(sum({} for r in rows) * 100)"
    )
    scaled = script(code.format("float(r['total']) * 1.27 > 1000"))
    assert await signs_of(*scaled, "It is 200.") == {"200": ("traced", "assumes 1.27")}
    assert await signs_of(*script(code.format("float(r['total']) > 777")), "It is 200.") == {}


@confined
@pytest.mark.parametrize("shown", [read("marks.csv"), *shell("cat marks.csv")])
async def test_small_figures_are_retyped_too(signs_of, folder, shown):
    (folder / "marks.csv").write_text("test,mark\na,9\nb,5\nc,7\nd,11\ne,6\n")
    signs = await signs_of(shown, *script("print(sum([9, 5, 7, 11, 6]))"), "She has 38 marks.")
    assert "retyped from marks.csv" in signs["38"][1]


@confined
async def test_a_figure_may_be_typed_in_full_where_its_source_has_a_scale(signs_of, folder):
    (folder / "homes.csv").write_text("band,value\nLow,114.3\nHigh,331.7\n")
    code = "open('out.csv', 'w').write('band,value\\nLow,114300\\nHigh,313700\\n')"
    signs = await signs_of(read("homes.csv"), *script(code), "Done.", goal="They are thousands.")
    assert list(signs) == ["313700"]
