"""A formula that fits only by chance, or against the words, explains nothing."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import calculated, formula_of, ran, untraced
from tests.receipts.scripted import BY_FARM, FARMS, query, read

FILES = {
    "shops.csv": "shop,takings\n11,807.50\n12,875.25\n8,913.75\n20,44.10\n",
    "jobs.csv": "job,hours\nJob 3,1.25\nJob 3,2.25\nJob 4,6.75\n",
    "farms.csv": FARMS,
    "outturn.csv": "line,2023 (£000),2024 (£000)\nEnergy,61,43\nRent,92,96\n",
}
REGIONS = ran("a.py", "North 12450.75\nSouth 9830.20\nWest 7215.40")
LISTED = "- North: $12,450.75\n- South: $9,830.20\n- West: $7,215.40\n\n"


@pytest.mark.parametrize(
    ("right", "wrong", "template"),
    [
        ("$29,496.35", "$22,280.95", "The total is {}."),
        ("$29,496.35", "$17,045.60", "Total revenue is {}."),
        ("$9,832.12", "$11,140.48", LISTED + "Average: {}"),
        ("$29,496.35", "$22,280.95", LISTED + "The total is {}."),
    ],
)
def test_a_total_or_a_mean_may_not_leave_a_row_out(right, wrong, template):
    assert untraced(template.format(right), REGIONS) == []
    assert untraced(template.format(wrong), REGIONS) == [wrong]


def test_a_figure_per_order_is_divided_by_the_orders():
    call = ran("a.py", "orders 318\ncustomers 127\nrevenue 24871.35")
    template = "127 customers placed 318 orders worth $24,871.35. That is {} per order."
    assert formula_of("$78.21", template.format("$78.21"), call) == "$24,871.35 / 318"
    assert untraced(template.format("$195.84"), call) == ["$195.84"]


def test_a_result_does_not_explain_the_figure_that_it_assumed():
    call = calculated("275.40 * 12", "3304.8")
    assert untraced("That is $275.40 a month, or $3,304.80 a year.", call) == ["$275.40"]


def test_a_count_is_not_added_to_money():
    fares = runs.read("fares.txt", "fare $164, seats 3")
    assert untraced("The fare is $164, with 3 seats left. The other is $161.", fares) == ["$161"]


def test_a_fall_is_no_part_of_a_rise():
    source = runs.read("visits.txt", "last year 184300\nthis year 161900")
    answer = "Of 184,300 visits there are 22,400 fewer, a change of {}12.2%."
    assert untraced(answer.format("-"), source) == []
    assert untraced(answer.format("+"), source) == ["+12.2%"]


async def test_a_rows_number_is_no_operand(signs_of):
    answer = "Shop 8 and Shop 20 make up 40% of it."
    assert (await signs_of(query("FROM 'shops.csv'"), answer))["40%"][0] == "untraced"


async def test_the_number_in_a_label_is_no_source(signs_of):
    assert "3.00" in await signs_of(read("jobs.csv"), "| Job | Hours |\n|-|-|\n| Job 3 | 3.00 |")


@pytest.mark.parametrize(
    ("calls", "right", "wrong", "figure", "reason"),
    [
        (
            [BY_FARM],
            "Ash's 798 is 159% higher than Cedar's 308.",
            "Ash's 798 is 259% higher than Cedar's 308.",
            "259%",
            "",
        ),
        (
            [BY_FARM],
            "Cedar had income of 3,820.35 and a cost of 2,893.65, so a margin of 24.3%.",
            "Cedar had income of 3,820.35 and a cost of 2,893.65, so a margin of 32.0%.",
            "32.0%",
            "",
        ),
        (
            [BY_FARM],
            "From 798 to 576, it is down 222 (27.8%).",
            "From 798 to 576, it is down 222 (38.5%).",
            "38.5%",
            "",
        ),
    ],
)
async def test_a_percentage_must_be_of_the_base_that_its_words_name(
    signs_of, calls, right, wrong, figure, reason
):
    assert await signs_of(*calls, right, goal="Look.") == {}
    assert reason in (await signs_of(*calls, wrong, goal="Look."))[figure][1]


async def test_a_fall_is_a_share_of_where_it_began(signs_of):
    right = "Energy fell by £18,000 (29.5%), from £61,000 to £43,000."
    wrong = "Energy fell by £18,000 (41.9%), from £61,000 to £43,000."
    assert await signs_of(read("outturn.csv"), right) == {}
    status, _ = (await signs_of(read("outturn.csv"), wrong))["41.9%"]
    assert status == "untraced"
