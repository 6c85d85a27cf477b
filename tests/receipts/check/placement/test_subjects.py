"""A row, a year or a direction that is named once in a sentence goes for its figure."""

import re

import pytest

from tests.receipts.scripted import read

FILES = {
    "depots.csv": "depot,orders,sales_2023_eur,sales_2024_eur,load_kg,wait_min\n"
    "Leeds,1284,58210.40,64935.75,8412.5,12.4\nYork,947,47385.10,41270.55,6135.2,17.8\n"
    "Hull,613,29140.85,30518.20,3977.9,9.6\nDerby,358,18764.30,14392.65,2246.3,21.3\n",
    "months.csv": "month,sales\n2024-01,41275.50\n2024-02,38140.25\n2024-03,47960.80\n"
    "2024-04,44215.35\n2024-05,52870.10\n2024-06,49335.65\n",
    "stock.csv": "kind,at_cost,at_retail\nTyres,1908.25,3929.10\nChains,1209.60,2154.90\n",
}
DEPOTS = [
    "York came second, with {947|613} orders.",
    "York is second. It handled {947|613} orders.",
    "York (Northern) handled {947|613} orders.",
    "Sales for 2024:\n- Leeds: {€64,936|€58,210}\n- York: {€41,271|€47,385}",
    "York went from {€47,385|€41,271} in 2023 to {€41,271|€47,385} in 2024.",
    "Sales {fell|rose} in York (12.9%).",
    "York took €6,115 {less|more} than in 2023.",
    "York: {-|+}12.9%",
    "Sales in 2024 ({EUR|USD}):\n- Leeds: 64,936\n- York: 41,271",
    "Leeds took 64,936 {euros|pounds} in 2024.",
    "Leeds shipped 8,412.5 {kg|litres}.",
    "Leeds shipped {8,413|1,284} kg.",
    "York's customers waited 17.8 {minutes|hours}.",
]
MONTHS = [
    "In March, the shop took {47,961|44,215}.",
    "Sales {fell|rose} to 44,215 in April.",
    "May and June together took {102,206|97,085}.",
]
STOCK = ["At retail, chains are 2,154.90. Tyres have {1,908.25|3,929.10} on the shelf at cost."]


@pytest.mark.parametrize(
    ("source", "wording"),
    [
        (source, each)
        for source, wordings in zip(FILES, (DEPOTS, MONTHS, STOCK), strict=True)
        for each in wordings
    ],
)
async def test_only_the_second_wording_gets_a_sign(signs_of, source, wording):
    right, wrong = (re.sub(r"\{(.*?)\|(.*?)\}", side, wording) for side in (r"\1", r"\2"))
    assert await signs_of(read(source), right) == {}
    assert await signs_of(read(source), wrong)


@pytest.mark.parametrize(
    "answer",
    [
        "York is second, behind the flagship with its 1,284 orders.",
        "York had 947 orders, and the port 613 orders.",
        "Sales rose in Leeds, but York's fell by €6,115.",
        "Contractors in Leeds added 11.6%.",
    ],
)
async def test_a_sentence_may_go_on_to_another_row(signs_of, answer):
    assert await signs_of(read("depots.csv"), answer) == {}
