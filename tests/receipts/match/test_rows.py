"""A source's line is read as labels and figures, though a label may hold digits."""

import pytest

from tests.receipts.runs import ran, untraced
from tests.receipts.scripted import query, read

FILES = {
    "hours.txt": "served 214 lost 9\n8   33   1\n9   28   0\n",
    "shops.csv": "shop,takings\n11,807.50\n12,875.25\n8,913.75\n20,44.10\n",
}


def test_a_year_that_opens_a_printed_line_is_its_label():
    call = ran("a.py", "2017: close 14156.40 ann_vol 0.9537\n2018: close 3742.70 ann_vol 0.8106")
    answer = "| Year | Volatility |\n|---|---|\n| 2017 | 95.4% |\n| 2018 | 81.1% |"
    assert untraced(answer, call) == []


async def test_a_figure_in_a_label_shifts_no_column(signs_of, folder):
    text = "band      size  won\nunder 18   113   61\n18-39      438  168\n40-59      137   54\n"
    (folder / "bands.txt").write_text(text)
    rows = "| Age | Size |\n|---|---|\n| Young | 113 |\n| Adult | 438 |\n| Older | 137 |"
    assert await signs_of(read("bands.txt"), rows) == {}


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([read("hours.txt")], "| Hour | Served |\n|---|---|\n| 08:00 | 33 |"),
        ([query("FROM 'shops.csv'")], "Shop 12 took 875.25."),
    ],
)
async def test_a_label_with_digits_is_no_figure(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}
