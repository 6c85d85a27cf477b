"""The formula that is found for a number which the answer works out itself."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import formula_of, numbers, ran, run, untraced
from tests.receipts.scripted import calculate, query, read

FILES = {
    "orders.csv": "id,shop,total\n1,Leeds,1100.25\n2,York,820.10\n3,Hull,408.25\n",
    "kinds.txt": "wages 28,510.40\nleaflets 4,285.50\nfares 3,418.85\n",
    "takings.txt": "Quay 598.65\nMoor 930.15\nFen 77.30\ntotal 2946.50\n",
    "bill.txt": "Gas £212.40\nWater £61.85\nPower £148.20\n",
    "rents.csv": "flat,rent_sgd\nUpper,3215.50\nLower,2140.75\n",
    "rates.txt": "before 5.4%\nafter 8.3%\n",
    "years.csv": "site,2023,2024\nLeeds,412.5,388.2\nYork,207.4,251.9\n",
    "ledger.csv": "entry,amount\nA,48213907215.37\nB,31877420518.12\n",
}
BY_SHOP = query("SELECT shop, total FROM 'orders.csv'")
TAKINGS = "- Quay: 598.65\n- Moor: 930.15\n"


async def test_a_derived_number_shows_its_formula(perform):
    state = await perform(BY_SHOP, "Leeds took 1,100.25 and York 820.10, together 1,920.35.")
    source = state.stopped.numbers[-1].source
    assert (source.kind, source.detail) == ("derived", "1,100.25 + 820.10")


def test_a_remainder_is_the_first_row_less_the_others():
    goal = "I have 2500, and pay 840.50 for rent and 312.25 for food."
    answer = "- Budget: $2,500\n- Rent: $840.50\n- Food: $312.25\n- Remaining: $1,347.25"
    assert formula_of("$1,347.25", answer, goal=goal) == "$2,500 - ($840.50 + $312.25)"


def test_each_subtotal_of_a_long_table_adds_up_its_own_section():
    amounts = [round(100 + at * 37.13 % 800, 2) for at in range(80)]
    rows = [f"| item | {each:.2f} |" for each in amounts]
    for at in range(80, 0, -4):
        rows.insert(at, f"| Total | {sum(amounts[at - 4 : at]):.2f} |")
    answer = "| Item | Amount |\n|---|---|\n" + "\n".join(rows)
    assert untraced(answer, ran("a.py", "\n".join(f"{each:.2f}" for each in amounts))) == []


def test_a_subtotal_is_found_after_many_earlier_answers():
    prices = runs.read("prices.txt", "a 177\nb 146\nc 180\nd 282\ne 443\n")
    parent = None
    for price in (177, 146, 180, 282, 443, 177):
        parent = run(prices, answer=f"One is ${price}, of {price} in all.", parent=parent)
    answer = "- A: $177\n- B: $146\n- C: $180\n- Total: $503\n- D: $282\n- E: $443\n- Total: $725"
    sources = {each.text: each.source for each in numbers(answer, parent=parent)}
    assert sources["$503"].detail == "$177 + $146 + $180"


def test_no_change_is_the_difference_of_equal_figures():
    answer = "| Land | 2012 | 2013 | Change |\n|---|---|---|---|\n| Korea | 2.35 | 2.35 | 0.00 |"
    call = runs.read("spend.csv", "land,y2012,y2013\nKorea,2.35,2.35\n")
    assert formula_of("0.00", answer, call) == "2.35 - 2.35"


async def test_a_figure_of_the_request_may_be_an_operand(signs_of):
    answer = "Wages took 28,510.40, so 31,489.60 remains."
    assert await signs_of(read("kinds.txt"), answer, goal="How much of our 60,000 is left?") == {}
    assert "31,489.60" in await signs_of(read("kinds.txt"), answer)


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([BY_SHOP], "Leeds took 1,100.25 and York 820.10, which is 280.15 less."),
        ([BY_SHOP], "Leeds took 1,100.25, 34.2% more than York's 820.10."),
        (
            [read("takings.txt")],
            TAKINGS + "- Fen: 77.30\n\nOf the year's 2,946.50, Quay and Fen leave 2,270.55.",
        ),
        (
            [read("bill.txt"), calculate("148.20 + 61.85 * 12")],
            "That is £890.40, of which £742.20 is for a supply.",
        ),
        ([read("rents.csv")], "$3,215.50 and $2,140.75 make $5,356.25. Plan for roughly $5,400."),
        ([read("rates.txt")], "The rate went from 5.4% to 8.3% (+2.9)."),
    ],
)
async def test_plain_arithmetic_gets_no_sign(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


async def test_a_slip_in_a_sum_is_untraced(signs_of):
    answer = "Leeds has 1,100.25 and York 820.10, together 1,930.35."
    status, _ = (await signs_of(BY_SHOP, answer))["1,930.35"]
    assert status == "untraced"


@pytest.mark.parametrize(
    ("source", "right", "wrong", "figure", "reason"),
    [
        (
            "years.csv",
            "Leeds fell from 412.5 to 388.2, a drop of 24.3 or about 5.9%.",
            "Leeds fell from 412.5 to 388.2, a drop of 24.3 or about 5.2%.",
            "5.2%",
            "",
        ),
        (
            "ledger.csv",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.49.",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.59.",
            "80,091,327,733.59",
            "",
        ),
    ],
)
async def test_a_near_miss_has_no_formula(signs_of, source, right, wrong, figure, reason):
    assert await signs_of(read(source), right) == {}
    status, said = (await signs_of(read(source), wrong))[figure]
    assert status == "untraced"
    assert reason in said


async def test_a_sum_nearby_excuses_no_round_figure(signs_of):
    answer = "3,215.50 and 2,140.75 make 5,356.25. We have about 5,000 guests."
    assert (await signs_of(read("rents.csv"), answer))["5,000"][0] == "untraced"


def test_a_chain_whose_steps_share_their_operands_is_walked_once():
    """Walking every path through these 40 years would never end."""
    lines, balance = [], 10_000.0
    for year in range(1, 41):
        interest = round(balance * 0.05, 2)
        balance += interest
        lines.append(f"- Year {year}: 5% interest ${interest:,.2f}, balance ${balance:,.2f}")
    answer = "Starting with $10,000 at 5%:\n\n" + "\n".join(lines)
    assert untraced(answer, goal="Invest $10,000 at 5%.") == []


def test_figures_too_large_to_add_are_no_crash():
    assert untraced("The total is 100.", ran("a.py", "A 1e308\nB 1e308")) == ["100"]


def test_the_search_for_arithmetic_gives_up_on_a_text_full_of_inventions():
    honest = "Quay took 598.65 and Moor 930.15, together 1,528.80."
    invented = "".join(f"Item {chr(65 + n % 26)} cost {7000 + n * 13}.17.\n\n" for n in range(100))
    source = ran("a.py", "Quay 598.65\nMoor 930.15")
    assert numbers(honest, source)[-1].status == "traced"
    assert numbers(invented + honest, source)[-1].status == "untraced"
