"""The commas between a table's cells are told from those inside a number."""

import pytest

from tests.receipts.runs import ran, read, untraced


@pytest.mark.parametrize(
    "source",
    [
        read("stock.csv", "120,450\n"),
        read("stock.txt", "site,in,out\nLeeds,120,450\n"),
        read("stock.json", '{"moved":[120,450]}'),
        ran("job.py", "in,out\n120,450"),
    ],
)
def test_commas_in_a_table_separate_its_cells(source):
    assert untraced("120 in, 450 out, 120,450 in all", source) == ["120,450"]


@pytest.mark.parametrize(
    "table",
    [
        'item,cost\n"Desk, oak","1,234.50"\n',
        "item;cost\nDesk;1.234,50\nLamp;20,00\n",
        "item;cost\nDesk;1234,5\n",
        "item\tcost\nDesk\t1,234.50\n",
        "Costs for May\n\nitem;cost\nDesk;1 234,50 €\n",
        'oak",12\nDesk,"$1,234.50"\n',
    ],
)
def test_a_cell_keeps_its_own_separators(table):
    assert untraced("1,234.50, not 234.50", read("costs.csv", table)) == ["234.50"]
