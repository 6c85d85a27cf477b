"""A figure is doubted if its script mistook the form or the order of a file's dates."""

import pytest

from tests.receipts.scripted import confined, script

FILES = {
    "twice.csv": "id,day,paid\n1,02/05/2025,10.25\n2,13/05/2025,9.50\n2,13/05/2025,9.50\n"
    "3,21/05/2025,7.15\n",
}


@confined
async def test_dates_that_pandas_reads_in_two_ways_are_named(signs_of_sum):
    sound = "t.drop_duplicates().paid[pandas.to_datetime(t.day, dayfirst=True).dt.month == 5]"
    faulty = "t.drop_duplicates().paid[pandas.to_datetime(t.day, format='mixed').dt.month == 5]"
    assert await signs_of_sum("twice.csv", sound) == {}
    found = await signs_of_sum("twice.csv", faulty)
    assert ["took the day first in some dates" in words for _, words in found.values()] == [True]


@confined
@pytest.mark.parametrize(
    ("dates", "ordering", "is_doubted"),
    [
        (("03", "02", "01"), "", True),
        (("03", "02", "01"), ".sort_values('day')", False),
        (("03", "02", "01"), "[::-1]", False),
        (("01", "02", "03"), "", False),
    ],
)
async def test_first_and_last_rows_of_a_file_that_runs_newest_first(
    signs_of, folder, dates, ordering, is_doubted
):
    rows = (
        f"2025-04-{day},{price}" for day, price in zip(dates, (41.25, 38.5, 17.75), strict=True)
    )
    (folder / "prices.csv").write_text("\n".join(["day,price", *rows]))
    code = f"import pandas\np = pandas.read_csv('prices.csv'){ordering}.price\n"
    found = await signs_of(*script(code + "print(abs(p.iloc[-1] - p.iloc[0]))"), "It moved 23.5.")
    assert ["runs newest first" in words for _, words in found.values()] == [True] * is_doubted
