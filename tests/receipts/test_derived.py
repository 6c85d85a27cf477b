"""The formula that is found for a number which the answer works out itself."""

import pytest

from tests.receipts.runs import calculated, numbers, ran, read, untraced, wrote

REGIONS = ran("a.py", "North 12450.75\nSouth 9830.20\nWest 7215.40")
LISTED = "- North: $12,450.75\n- South: $9,830.20\n- West: $7,215.40\n\n"


def formula_of(text, answer, *calls, **details):
    number = [each for each in numbers(answer, *calls, **details) if each.text == text][-1]
    return number.source and number.source.detail


def test_a_rate_is_pooled_over_the_rows_that_share_a_label():
    rows = "class,sex,total,survived\n" + "\n".join(
        ["1,female,94,91", "1,male,122,45", "2,female,76,70", "2,male,108,17"]
    )
    answer = "In first class 91 of 94 women lived. Overall, 94.7% of women survived."
    found = formula_of("94.7%", answer, ran("a.py", rows.replace(",", "\t")))
    assert found == "(91 + 70) / (94 + 76) × 100"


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


def test_a_figure_per_order_is_divided_by_the_orders():
    call = ran("a.py", "orders 318\ncustomers 127\nrevenue 24871.35")
    template = "127 customers placed 318 orders worth $24,871.35. That is {} per order."
    assert formula_of("$78.21", template.format("$78.21"), call) == "$24,871.35 / 318"
    assert untraced(template.format("$195.84"), call) == ["$195.84"]


def test_equal_figures_in_a_column_each_have_their_own_formula():
    answer = "| Month | Users | Change |\n|---|---|---|\n| Jan | 1,100 | |\n" + "\n".join(
        ["| Feb | 1,255 | +155 |", "| Mar | 1,410 | +155 |"]
    )
    call = read("users.csv", "month,users\nJan,1100\nFeb,1255\nMar,1410\n")
    assert formula_of("+155", answer, call) == "1,410 - 1,255"


def test_a_row_may_not_be_worked_out_unlike_the_rest_of_its_column():
    rows = [("North", 410, 455), ("South", 520, 498), ("East", 330, 391), ("West", 380, 472)]
    call = read("q.csv", "area,old,new\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    changes = ("11.0%", "-4.2%", "18.5%", "{}")
    table = "| Area | Old | New | Δ | Δ% |\n|---|---|---|---|---|\n" + "".join(
        f"| {area} | {old} | {new} | {new - old} | {change} |\n"
        for (area, old, new), change in zip(rows, changes, strict=True)
    )
    assert untraced(table.format("24.2%"), call) == []
    assert untraced(table.format("19.5%"), call) == ["19.5%"]


def test_a_result_does_not_explain_the_figure_that_it_assumed():
    call = calculated("275.40 * 12", "3304.8")
    assert untraced("That is $275.40 a month, or $3,304.80 a year.", call) == ["$275.40"]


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


@pytest.mark.parametrize(
    "goal",
    [
        "North 120.50, South 340.25. Sum it up.",
        "Sum it up:\nregion,total\nNorth,120.50\nSouth,340.25",
        "Sum it up:\n- North: 120.50\n- South: 340.25",
    ],
)
def test_the_requests_own_figures_keep_their_labels(goal):
    assert untraced("North sold 120.50 and South 340.25.", goal=goal) == []
    assert untraced("North sold 340.25 and South 120.50.", goal=goal) == ["340.25", "120.50"]


def test_a_sum_in_brackets_must_give_the_figure_before_it():
    call = read("fares.txt", "out 100\nback 99\nbusiness 159\n")
    assert formula_of("$199", "It is $199 ($100 + $99).", call) == "$100 + $99"
    (wrong, *_) = numbers("It is $159 ($100 + $99).", call)
    assert wrong.warnings == ("the terms after it come to 199",)


@pytest.mark.parametrize(
    ("expression", "warnings"),
    [
        ("(errors ** 2).mean()", ("it is called a root mean square, but fit.py takes no root",)),
        ("(errors ** 2).mean() ** 0.5", ()),
    ],
)
def test_a_root_mean_square_needs_a_root(expression, warnings):
    calls = wrote("fit.py", f"print('RMSE', {expression})"), ran("fit.py", "RMSE 5.123")
    assert [each.warnings for each in numbers("The RMSE is 5.12.", *calls)] == [warnings]


def test_no_change_is_the_difference_of_equal_figures():
    answer = "| Land | 2012 | 2013 | Change |\n|---|---|---|---|\n| Korea | 2.35 | 2.35 | 0.00 |"
    call = read("spend.csv", "land,y2012,y2013\nKorea,2.35,2.35\n")
    assert formula_of("0.00", answer, call) == "2.35 - 2.35"


def test_a_year_that_opens_a_printed_line_is_its_label():
    call = ran("a.py", "2017: close 14156.40 ann_vol 0.9537\n2018: close 3742.70 ann_vol 0.8106")
    answer = "| Year | Volatility |\n|---|---|\n| 2017 | 95.4% |\n| 2018 | 81.1% |"
    assert untraced(answer, call) == []
