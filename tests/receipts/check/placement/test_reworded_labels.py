"""A figure under its own label gets no sign, however the answer words that label."""

import pytest

from tests.receipts.runs import ran, untraced
from tests.receipts.scripted import read

FILES = {
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "takings.txt": "Quay 598.65\nMoor 930.15\nFen 77.30\ntotal 2946.50\n",
    "costs.csv": "boat,cost,cpt\nHeron,9125.50,21.83\nPetrel,7340.25,27.91\n",
    "sales.csv": "ticket_no,total\n70412,84.50\n70419,296.75\n",
    "payees.csv": "payee,paid\nNorthwind Marine Supplies,84.50\nLighthouse Board of Trade,296.75\n",
    "plan.csv": "dept,budget,actual\nPiers,4100,4735\nBuoys,900,815\n",
    "card.csv": "text,paid\nFERRYLINE.COM  DOVER,84.50\nTHE DOCK CAFE  DEAL,296.75\n",
    "dues.csv": "bill,who,due\n7041201,Ann,84.50\n7041907,Bo,296.75\n",
    "rents.csv": "pier,berths,rent_eur,gap\nEast,115,4210,-312\nWest,64,2980,207\n",
    "work.csv": "task,hrs,eur_per_hour\nNets,2.75,86.50\nHull,3.25,94.00\n",
    "yard.csv": "wood,planks,value\nElm,418,12907\nFir,263,4381\n",
    "prices.csv": "high,close,sold,rate\n129.55,114.13,136,0.6296\n",
}
REGIONS = read("regions.csv")


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([REGIONS], "The northern region took €120.50."),
        ([read("takings.txt")], "Next came Quay, with 598.65."),
        ([read("costs.csv")], "| Boat | Cost per trip |\n|-|-|\n| Heron | 21.83 |"),
        ([read("takings.txt")], "The weakest was below Quay, at 77.30."),
        ([read("sales.csv")], "The dearest ticket was 296.75."),
        ([read("payees.csv")], "Northwind got 84.50."),
        ([read("plan.csv")], "Piers and Buoys spent 4,735 and 815 respectively."),
        ([read("card.csv")], "The dock fee was 84.50."),
        ([read("takings.txt")], "## Moor\n\nThe smallest branch took only 77.30."),
        ([read("dues.csv")], "Bo's bill: 296.75"),
        ([read("rents.csv")], "## East\n\n- Paid 4,210, against 2,980 at West"),
        ([read("work.csv")], "| Task | Hours |\n|-|-|\n| Nets | 2.75 |"),
        ([read("yard.csv")], "The highest value for Elm is 418."),
        ([read("prices.csv")], "It closed at 114.13, and 63% sold."),
    ],
)
async def test_a_figure_under_its_own_label_gets_no_sign(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


def test_a_multiple_is_not_contradicted_by_a_count_that_equals_it():
    table = ran("a.py", "path  errors  ms\ncart  3  62.0\nfind  10  168.0\npay  2  513.5")
    assert untraced("Pay takes 513.5 ms. That is about 3× find (168 ms).", table) == []


def test_a_word_between_two_figures_may_belong_to_the_first():
    printed = ran("a.py", "Tools: 4 charges, 163.99\nPaint: 3 charges, 72.15")
    assert untraced("| Kind | Tools |\n|-|-|\n| Spent | 163.99 |", printed) == []


def test_a_range_of_times_holds_no_quantity():
    assert untraced("Open 08:00-12:00 and 13:00-16:30.") == []
