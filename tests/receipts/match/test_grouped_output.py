"""What pandas prints has its labels and headings, though it leaves keys out and packs names."""

import pandas as pd
import pytest

from tallystick.receipts.match.grid import Cell, Grid

SALES = pd.DataFrame(
    {
        "order year": [2024, 2024, 2025, 2025],
        "month": [1, 2, 1, 2],
        "shop": ["Quay", "Moor", "Quay", "Moor"],
        "net sales": [410.25, 188.5, 930.75, 70.25],
        "gross sales": [492.25, 226.5, 1116.75, 84.25],
    }
)
AMOUNTS = ["net sales", "gross sales"]


def last_row(printed):
    grid = Grid.of([(printed, None)])
    row = grid.row(len(grid.lines) - 1)
    cells = (Cell(grid, row, column) for column in range(len(row.figures)))
    return row.name, {cell.heading: cell.text for cell in cells}


@pytest.mark.parametrize(
    ("keys", "label"),
    [
        (["order year", "shop"], "2025 Quay"),
        (["order year", "month"], "2025 2"),
        (["shop", "order year", "month"], "Quay 2025 1"),
    ],
)
def test_a_row_has_the_keys_of_the_rows_above_it(keys, label):
    table = SALES.groupby(keys)[AMOUNTS].sum()
    name, cells = last_row(table.to_string())
    assert name == (label,)
    assert cells == {each: str(table[each].iloc[-1]) for each in AMOUNTS}


def test_headings_that_one_space_parts_are_told_by_where_they_end():
    table = SALES.astype(str).set_index("shop").rename_axis("shop name")[AMOUNTS]
    assert last_row(table.to_string())[1] == {"net sales": "70.25", "gross sales": "84.25"}


def test_names_that_are_aligned_to_the_right_are_no_keys():
    table = pd.DataFrame({"state": ["New York", "Ohio"], "sales": [410.25, 188.5]})
    assert last_row(table.to_string(index=False))[0] == ("Ohio",)
