"""Figures that one sentence ties together must be of one row, however the rows are labelled."""

import pytest

from tests.receipts.scripted import query, read

FILES = {
    "tours.csv": "size,booked,came_pct\nxs,295,58.3\nxl,49,12.7\nsolo,547,31.4\n",
    "buoys.csv": "buoy,mean_m,top_m\nKX204,2.35,11.8\nKX317,1.95,13.4\nKX520,1.15,7.6\n",
    "ages.csv": "age,pct\n15 - 24,71.3\n25 - 44,76.8\n45 - 64,82.5\n",
    "aid.csv": "code,school,college\nDEU,3.15,1.25\nCHE,3.55,1.35\nGBR,4.85,1.85\n",
    "crew.csv": "deck,sailed,stayed\nUpper,136,83\nLower,119,372\n",
}


@pytest.mark.parametrize(
    ("source", "wording", "right", "wrong"),
    [
        ("tours.csv", "In small groups, {} of the 295 guests came.", "58.3%", "12.7%"),
        ("buoys.csv", "- Roughest: KX204. Swell of 2.35, peaking at {}.", "11.8", "13.4"),
        ("ages.csv", "It is {} of those aged 25–44.", "76.8%", "82.5%"),
        ("aid.csv", "Switzerland gives schools {}.", "3.55", "3.15"),
        ("aid.csv", "The UK gives schools {}.", "4.85", "3.55"),
        ("aid.csv", "| Land | Non-college |\n|-|-|\n| Germany | {} |", "3.15", "4.85"),
    ],
)
async def test_only_another_rows_figure_gets_a_sign(signs_of, source, wording, right, wrong):
    assert await signs_of(read(source), wording.format(right)) == {}
    assert wrong in await signs_of(read(source), wording.format(wrong))


async def test_an_item_may_compare_its_row_with_another(signs_of):
    answer = "- Roughest: KX204. Swell of 2.35, with peaks below the record of 13.4."
    assert await signs_of(read("buoys.csv"), answer) == {}


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT *, sailed + stayed AS both_ FROM 'crew.csv'", "Upper sailed or not: 219."),
        (
            "SELECT deck, sailed + stayed AS hours, stayed AS idle FROM 'crew.csv'",
            "| Deck | Hours at anchor |\n|-|-|\n| Upper | 83 |\n| Lower | 372 |",
        ),
    ],
)
async def test_a_column_may_be_named_for_the_sake_of_its_sum_or_its_part(signs_of, sql, answer):
    assert await signs_of(query(sql), answer) == {}
