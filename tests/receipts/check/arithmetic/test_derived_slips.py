"""Arithmetic that is right in itself, but doesn't give what it is said to, gets a sign."""

import pytest

from tests.receipts.scripted import FARMS, query, read

FILES = {
    "farms.csv": FARMS,
    "films.csv": "film,takings\nTide,4120.50\nReef,2875.25\nGale,1390.10\n",
    "genres.csv": "film,genre\nTide,drama\nTide,comedy\nReef,drama\nGale,comedy\n",
    "till.txt": "cleared 8,412.60\nwaiting 355.25\nall takings 8,767.85\n",
    "vat.txt": "Goods 1,240.00\nDelivery 35.50\nof which VAT 212.58\n",
    "shares.csv": "quarter,change_pct\nQ1,12.5\nQ2,31.4\nQ3,-8.2\n",
}
TOP = query("SELECT farm, sum(income) AS i FROM 'farms.csv' GROUP BY 1 ORDER BY 2 DESC LIMIT 2")
MEANS = query("SELECT farm, count(*), avg(rain) AS mean FROM 'farms.csv' GROUP BY 1 ORDER BY 1")
LEADERS = "1. Ash: 10,190.55\n2. Birch: 7,302.95\n\n"


@pytest.mark.parametrize(
    ("calls", "right", "wrong", "figure", "reason"),
    [
        (
            [TOP],
            LEADERS + "Together they took 17,493.50.",
            LEADERS + "The county's total is 17,493.50.",
            "17,493.50",
            "LIMIT",
        ),
        (
            [read("till.txt")],
            "Cleared 8,412.60 and waiting 355.25 make 8,767.85.",
            "All takings of 8,767.85 and the waiting 355.25 make 9,123.10.",
            "9,123.10",
            "already includes 355.25",
        ),
        (
            [read("vat.txt")],
            "Goods 1,240.00 and delivery 35.50 total 1,275.50.",
            "Goods 1,240.00, delivery 35.50 and VAT 212.58 total 1,488.08.",
            "1,488.08",
            "of which",
        ),
        (
            [MEANS],
            "Ash had 67.0, Birch 56.75 and Cedar 74.5.",
            "Ash had 67.0, Birch 56.75 and Cedar 74.5, an average of 66.08.",
            "66.08",
            "groups of different sizes",
        ),
    ],
)
async def test_a_sum_or_a_mean_must_be_what_it_is_called(
    signs_of, calls, right, wrong, figure, reason
):
    assert await signs_of(*calls, right, goal="Look.") == {}
    assert reason in (await signs_of(*calls, wrong, goal="Look."))[figure][1]


async def test_counts_of_different_ones_do_not_add_up(signs_of, folder):
    visits = (f"{'Ely' if n % 2 else 'Rye'},c{n // 2}\n" for n in range(251))
    (folder / "visits.csv").write_text("shop,guest\n" + "".join(visits) * 2)

    async def run(count):
        sql = f"SELECT shop, {count} AS n FROM 'visits.csv' GROUP BY 1"
        return await signs_of(query(sql), "Rye had 126 and Ely 125, so 251 in total.")

    assert await run("count(*) FILTER (_row < 253)") == {}
    assert "one may be in several rows" in (await run("count(DISTINCT guest)"))["251"][1]


async def test_changes_in_percent_do_not_add_up(signs_of):
    rows = "| Quarter | Change |\n|---|---|\n| Q1 | 12.5% |\n| Q2 | 31.4% |\n| Q3 | -8.2% |"
    found = await signs_of(read("shares.csv"), f"{rows}\n\nIn total that is 35.7%.")
    assert "which compound" in found["35.7%"][1]


async def test_groups_that_share_a_row_are_right_alone_and_wrong_together(signs_of):
    call = query(
        "SELECT genre, sum(takings) FROM 'films.csv' JOIN 'genres.csv' USING (film) GROUP BY 1"
    )
    found = await signs_of(call, "Drama took 6,995.75 and comedy 5,510.60, together 12,506.35.")
    assert list(found) == ["12,506.35"]
    assert "into several groups" in found["12,506.35"][1]
