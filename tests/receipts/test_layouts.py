"""The same figures get the same verdicts, however the answer lays them out."""

import pytest

from tests.receipts.runs import numbers, ran, read

SHOPS = read(
    "shops.csv",
    "shop,orders,revenue\nAlder,25,8954.40\nBirch,61,4139.58\nCedar,37,8047.72\nDamson,48,4510.01\n",
)
NAMES = ("Alder", "Birch", "Cedar", "Damson")
ORDERS = (25, 61, 37, 48)
AMOUNTS = ("$8,954.40", "$4,139.58", "$8,047.72", "$4,510.01")
TOTAL, DOUBLED = "$25,651.71", "$51,303.42"
HEADINGS = "| Shop | Revenue |\n|---|--:|\n"

# Each is the pattern of one row, and that of the whole answer.
LAYOUTS = {
    "bullets": ("- {name}: {amount}\n", "{rows}- Total: {total}"),
    "a count in the label": ("- {name} ({orders} orders): {amount}\n", "{rows}- Total: {total}"),
    "a count first": ("- {name}: {orders} orders, {amount}\n", "{rows}- Total: {total}"),
    "the amount first": ("- {amount} from {name}\n", "{rows}- {total} in total"),
    "the total first": ("- {name}: {amount}\n", "- **Total:** {total}\n{rows}"),
    "under the total": ("  - {name}: {amount}\n", "- Total: {total}\n{rows}"),
    "under a heading item": ("  - {name}: {amount}\n", "- Shops\n{rows}- Total: {total}"),
    "a total in words": ("1. {name} — {amount}\n", "{rows}\nIn total, {total}."),
    "a block quote": ("> - {name}: {amount}\n", "{rows}> - Total: {total}"),
    "no bullets": ("{name}: {amount}\n", "{rows}Total: {total}"),
    "blank lines": ("**{name}:** {amount}\n\n", "{rows}**Total:** {total}"),
    "equals signs": ("{name} = {amount}\n", "{rows}Total = {total}"),
    "dots": ("{name} ...... {amount}\n", "{rows}Total ...... {total}"),
    "spaces": ("{name:10}{amount}\n", "{rows}Total     {total}"),
    "tabs": ("{name}\t{amount}\n", "{rows}Total\t{total}"),
    "nested fields": (
        "- **{name}**\n  - Orders: {orders}\n  - Revenue: {amount}\n",
        "{rows}\nTotal revenue: {total}",
    ),
    "a table": ("| {name} | {amount} |\n", HEADINGS + "{rows}| Total | {total} |"),
    "a table, total first": ("| {name} | {amount} |\n", HEADINGS + "| Total | {total} |\n{rows}"),
    "one sentence": ("{name} {amount}, ", "Revenue was {total} in total: {rows}and no more."),
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def answer(layout, amounts=AMOUNTS, total=TOTAL):
    row, whole = layout
    cells = zip(NAMES, ORDERS, amounts, strict=False)
    rows = "".join(row.format(name=n, orders=o, amount=a) for n, o, a in cells)
    return whole.format(rows=rows, total=total)


def with_a_sign(text, *calls):
    found = numbers(text, SHOPS, *calls)
    return [each.text for each in found if each.status == "untraced" or each.warnings]


@each_layout
def test_a_right_total_passes(layout):
    assert with_a_sign(answer(layout)) == []


@each_layout
def test_a_wrong_total_gets_a_sign_though_a_script_gave_it(layout):
    script = ran("total.py", "total 51303.42")
    assert with_a_sign(answer(layout, total=DOUBLED), script) == [DOUBLED]


@each_layout
def test_the_figure_of_another_row_gets_a_sign(layout):
    amounts = (AMOUNTS[3], *AMOUNTS[1:3])
    assert with_a_sign(answer(layout, amounts, total="unknown")) == [AMOUNTS[3]]


@pytest.mark.parametrize("heading", ["### {name}", "**{name}**", "{name}:"])
@pytest.mark.parametrize("bullet", ["- ", ""])
def test_fields_are_about_the_heading_above_them(heading, bullet):
    layout = (f"{heading}\n{bullet}Orders: {{orders}}\n{bullet}Revenue: {{amount}}\n\n", "{rows}")
    assert with_a_sign(answer(layout)) == []
    assert with_a_sign(answer(layout, (AMOUNTS[3], AMOUNTS[1]))) == [AMOUNTS[3]]


def test_a_heading_does_not_name_an_item_that_says_more_than_its_column():
    assert with_a_sign("### Alder\n- Orders: 25\n- Runner-up: $8,047.72") == []


@pytest.mark.parametrize(
    "text",
    [
        "- Card 1: $8,954.40\n- Card 2: $4,139.58\n- Total of cards: $13,093.98\n"
        "- Voucher 1: $8,047.72\n- Voucher 2: $4,510.01\n- Total of vouchers: $12,557.73",
        "- Alder: $8,954.40\n- Birch: $4,139.58\n- Total cost: $7,112.30\n- Cedar: $8,047.72",
        "**East**\nAlder: $8,954.40\nBirch: $4,139.58\n\n"
        "**West**\nCedar: $8,047.72\nDamson: $4,510.01\n\n**Grand total:** $25,651.71",
        "- Total cost: $7,112.30\n- Revenue:\n  - Alder: $8,954.40\n  - Birch: $4,139.58\n"
        "  - Cedar: $8,047.72\n  - Damson: $4,510.01",
        "- Alder: 10 at $895.44, $8,954.40\n- Birch: $4,139.58\n- Total: $13,093.98",
        "- Alder: $8,954.40\n- Birch: $4,139.58\n- All other shops: $7,112.30",
        "- Pens: 10 × $895.44 = $8,954.40\n- Pads: 2 × $2,069.79 = $4,139.58\n"
        "- Shipping: $4,510.01\n- Total: $17,603.99",
    ],
)
def test_a_total_is_compared_only_with_its_own_rows(text):
    costs = ran(
        "costs.py", "total cost 7112.30\npaid 13093.98\nprices 895.44 and 2069.79 for 10 and 2"
    )
    assert with_a_sign(text, costs) == []


def test_a_total_is_checked_among_other_totals():
    text = answer(("- {name}: {amount}\n", "{rows}\nTotal revenue: {total}\nTotal orders: 171"))
    assert with_a_sign(text) == []
    wrong = text.replace(TOTAL, DOUBLED)
    assert with_a_sign(wrong, ran("total.py", "total 51303.42")) == [DOUBLED]


def test_a_lone_total_may_be_of_either_plain_column():
    rows = "- Alder: 25 orders, 8,954.40\n- Birch: 61 orders, 4,139.58\n- Total: "
    assert with_a_sign(rows + "13,093.98") == with_a_sign(rows + "86 orders") == []


def test_numbers_in_labels_are_checked_unless_they_count_up_from_one():
    assert with_a_sign("- Table for 2: $8,954.40\n- Table for 6: $4,139.58") == ["2", "6"]


PRINTED = {
    "pandas, with its index": (
        "    shop  orders  revenue\n0  Alder      25  8954.40\n1  Birch      61  4139.58"
    ),
    "a dict of dicts": (
        "{'Alder': {'orders': 25, 'revenue': 8954.4}, 'Birch': {'orders': 61, 'revenue': 4139.58}}"
    ),
    "indented blocks": (
        "Alder\n  Orders: 25\n  Revenue: 8954.40\nBirch\n  Orders: 61\n  Revenue: 4139.58"
    ),
    "a field for the name": (
        "Shop: Alder\nOrders: 25\nRevenue: 8954.40\n---\nShop: Birch\nOrders: 61\nRevenue: 4139.58"
    ),
}


@pytest.mark.parametrize("output", PRINTED.values(), ids=PRINTED)
def test_a_row_is_known_however_a_script_prints_it(output):
    [right] = numbers("Birch had revenue of $4,139.58.", ran("shops.py", output))
    [wrong] = numbers("Alder had revenue of $4,139.58.", ran("shops.py", output))
    assert (right.status, right.warnings) == ("traced", ())
    assert wrong.status == "untraced"
    assert "Birch" in wrong.warnings[0]


@pytest.mark.parametrize(
    ("output", "text"),
    [
        (
            "Overall\nAverage salary: 68420.50\n\nEngineering\nAverage salary: 91250.75",
            "Engineering pays well above the company's average salary of $68,420.50.",
        ),
        (PRINTED["pandas, with its index"], "One led. It beat Birch with revenue of $8,954.40."),
        (
            "{'order': {'subtotal': 148.5, 'total': 161.45}, 'shipping': {'total': 12.95}}",
            "Including shipping you pay $161.45.",
        ),
    ],
)
def test_another_row_may_be_named_beside_a_right_figure(output, text):
    assert [each.status for each in numbers(text, ran("shops.py", output))] == ["traced"]
