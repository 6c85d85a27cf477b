"""Right figures that are put to a wrong use get a sign, and their right use gets none."""

import json
from contextlib import chdir, redirect_stdout
from io import StringIO

import pytest

from tallystick.core.function_tool import tool
from tallystick.receipts.extract.query_text import expression_of
from tallystick.testing import call
from tests.receipts.test_checks import confined, query, read, script

FILES = {
    "farms.csv": """farm,year,crop,buyer,tonnes,rain,income,cost,depth_cm
Ash,2023,oats,Ann,410,61.5,5210.40,3105.10,14.5
Ash,2024,rye,Bob,388,72.5,4980.15,3320.60,15.5
Birch,2023,oats,Ann,275,55.0,3412.75,2011.35,21.0
Birch,2024,oats,Cy,301,58.5,3890.20,2240.80,19.0
Cedar,2023,rye,Bob,122,80.5,1544.90,1210.45,11.5
Cedar,2024,rye,Ann,149,77.0,1873.35,1305.25,12.5
Cedar,2024,oats,Cy,37,66.0,402.10,377.95,13.0
""",
    "net.csv": "month,net\nMay,-412.35\nJune,187.20\nJuly,-95.10\n",
    "ages.csv": "band,rate\n18 - 29,41.7\n30 - 49,58.2\n50+,66.9\n",
    "fx.csv": "month,sek_per_eur,sek_per_usd\n2024-06,11.37,10.52\n",
    "till.txt": "cleared 8,412.60\nwaiting 355.25\nall takings 8,767.85\n",
    "vat.txt": "Goods 1,240.00\nDelivery 35.50\nof which VAT 212.58\n",
    "hours_w12.csv": "name,hours\nAnn,37.25\n",
    "hours_w13.csv": "name,hours\nAnn,41.75\n",
    "twice.csv": "id,day,paid\n1,02/05/2025,10.25\n2,13/05/2025,9.50\n2,13/05/2025,9.50\n"
    "3,21/05/2025,7.15\n",
    "waits.csv": "desk,longest\nfront,00:02:17\n",
    "shares.csv": "quarter,change_pct\nQ1,12.5\nQ2,31.4\nQ3,-8.2\n",
    "gaps.csv": "a,b,c,d,note,paid\n1,1,1,1,late,10.25\n2,1,1,1,,99.50\n3,1,1,1,,7.10\n",
}
DESCRIBED = call("describe_table", file_path="farms.csv")
BY_FARM = query(
    "SELECT farm, sum(tonnes) AS tonnes, sum(income) AS income, sum(cost) AS cost "
    "FROM 'farms.csv' GROUP BY 1 ORDER BY 1"
)
BY_YEAR = query("SELECT year, sum(tonnes) AS tonnes FROM 'farms.csv' GROUP BY 1 ORDER BY 1")
TOP = query("SELECT farm, sum(income) AS i FROM 'farms.csv' GROUP BY 1 ORDER BY 2 DESC LIMIT 2")
MEANS = query("SELECT farm, count(*), avg(rain) AS mean FROM 'farms.csv' GROUP BY 1 ORDER BY 1")
LEADERS = "1. Ash: 10,190.55\n2. Birch: 7,302.95\n\n"
TONNES = "| Farm | Tonnes |\n|---|---|\n| Ash | 798 |\n| Birch | 576 |\n| Cedar | 308 |\n\n"


def calculate(expression):
    return call("calculator", expression=expression)


def table(heading, *cells):
    rows = (
        f"| {farm} | {cell} |" for farm, cell in zip(("Ash", "Birch", "Cedar"), cells, strict=True)
    )
    return "\n".join([f"| Farm | {heading} |", "|---|---|", *rows])


@pytest.mark.parametrize(
    ("calls", "right", "wrong", "figure", "reason"),
    [
        (
            [BY_FARM],
            "Ash grew 798 and Birch 576. So Ash grew 222 more than Birch.",
            "Ash grew 798 and Birch 576. So Birch grew 222 more than Ash.",
            "222",
            "the other way round",
        ),
        (
            [BY_YEAR],
            "It was 807 in 2023 and 875 in 2024, and so rose by 68.",
            "It was 807 in 2023 and 875 in 2024, and so fell by 68.",
            "68",
            "is a rise",
        ),
        (
            [read("net.csv")],
            "It fell by 412.35 in May and rose by 187.20 in June.",
            "It fell by 412.35 in May and by 187.20 in June.",
            "187.20",
            "which is a rise",
        ),
        (
            [BY_FARM],
            "Ash's 798 is 159% higher than Cedar's 308.",
            "Ash's 798 is 259% higher than Cedar's 308.",
            "259%",
            "",
        ),
        (
            [BY_FARM],
            "Cedar had income of 3,820.35 and a cost of 2,893.65, so a margin of 24.3%.",
            "Cedar had income of 3,820.35 and a cost of 2,893.65, so a margin of 32.0%.",
            "32.0%",
            "",
        ),
        (
            [BY_FARM],
            "From 798 to 576, it is down 222 (27.8%).",
            "From 798 to 576, it is down 222 (38.5%).",
            "38.5%",
            "",
        ),
        (
            [query("SELECT farm, avg(rain) v FROM 'farms.csv' GROUP BY 1")],
            "Mean rain:\n\n- Birch: 56.75",
            "Median rain:\n\n- Birch: 56.75",
            "56.75",
            "no median",
        ),
        (
            [query("SELECT sum(tonnes) * 1e9 AS grains FROM 'farms.csv'")],
            "That is 1.68tn grains.",
            "That is 1.68bn grains.",
            "1.68bn",
            "",
        ),
        (
            [read("ages.csv")],
            "- 18 - 29: 41.7\n- 30 - 49: 58.2",
            "- 18 - 29: 58.2\n- 30 - 49: 41.7",
            "58.2",
            "30 - 49",
        ),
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
        (
            [BY_FARM, calculate("798 + 576 + 9")],
            "Both: 798 + 576 = 1,374.",
            "Both: 798 + 576 = 1,383.",
            "1,383",
            "come to 1,374",
        ),
        (
            [query("SELECT round(avg(depth_cm), 1) AS usual FROM 'farms.csv'")],
            "It is 15.3 cm deep.",
            "It is 15.3 inches deep.",
            "15.3",
            '"cm"',
        ),
        (
            [query("SELECT corr(rain, tonnes) AS link FROM 'farms.csv'")],
            "The correlation is -0.41.",
            "Rain explains -41% of the variance.",
            "-41%",
            "its square",
        ),
        (
            [calculate("798 * 2.5"), calculate("576 * 2.5"), BY_FARM],
            "Pay Ash 1,995 and Birch 1,440.\n\n- Ash: 1,995\n- Birch: 1,440",
            "Pay Ash 1,440 and Birch 1,995.\n\n- Ash: 1,995\n- Birch: 1,440",
            "1,440",
            "",
        ),
    ],
)
async def test_the_words_must_fit_the_figures(signs_of, calls, right, wrong, figure, reason):
    goal = "Look into it. We pay 2.5 a tonne, for 798 and 576, and have 9 more."
    goal = goal if calls[0].name == "calculator" or calls[-1].name == "calculator" else "Look."
    assert await signs_of(*calls, right, goal=goal) == {}
    assert reason in (await signs_of(*calls, wrong, goal=goal))[figure][1]


@pytest.mark.parametrize(
    ("expression", "figure", "reason"),
    [
        ("5000 / 11.37", "€439.75", None),
        ("5000 * 11.37", "€56,850", "the price of one EUR"),
        ("5000 / 10.52", "€475.29", "between SEK and USD"),
        ("5000 / 11.37", "439.75 SEK", "a price in SEK"),
    ],
)
async def test_a_rate_goes_one_way(signs_of, expression, figure, reason):
    found = await signs_of(read("fx.csv"), calculate(expression), figure, goal="Convert 5000.")
    assert [reason in words for _, words in found.values()] == [True] * bool(reason)


@pytest.mark.parametrize(
    ("goal", "right", "wrong", "answer", "reason"),
    [
        (
            "What was the harvest in 2024?",
            ("sum(tonnes) FROM 'farms.csv' WHERE year = 2024", "875"),
            ("sum(tonnes) FROM 'farms.csv'", "1,682"),
            "In 2024 it was {}.",
            "it has 2023 too",
        ),
        (
            "What was the income?",
            ("sum(income) AS v FROM 'farms.csv'", "21,313.85"),
            ("sum(cost) AS v FROM 'farms.csv'", "13,571.50"),
            "The income was {}.",
            'from "cost"',
        ),
    ],
)
async def test_a_query_must_take_what_was_asked_for(signs_of, goal, right, wrong, answer, reason):
    async def run(sql, figure):
        return await signs_of(DESCRIBED, query(f"SELECT {sql}"), answer.format(figure), goal=goal)

    assert await run(*right) == {}
    assert reason in (await run(*wrong))[wrong[1]][1]


async def test_counts_of_different_ones_do_not_add_up(signs_of, folder):
    visits = (f"{'Ely' if n % 2 else 'Rye'},c{n // 2}\n" for n in range(251))
    (folder / "visits.csv").write_text("shop,guest\n" + "".join(visits) * 2)

    async def run(count):
        sql = f"SELECT shop, {count} AS n FROM 'visits.csv' GROUP BY 1"
        return await signs_of(query(sql), "Rye had 126 and Ely 125, so 251 in total.")

    assert await run("count(*) FILTER (_row < 253)") == {}
    assert "one may be in several rows" in (await run("count(DISTINCT guest)"))["251"][1]


async def test_a_file_of_a_series_must_be_the_one_asked_for(signs_of):
    calls = call("get_files_info"), query("SELECT hours FROM 'hours_w12.csv'")
    assert await signs_of(*calls, "Ann did 37.25.", goal="Her hours in week 12?") == {}
    found = await signs_of(*calls, "Ann did 37.25.", goal="Her hours in week 13?")
    assert "hours_w13.csv" in found["37.25"][1]


async def test_a_cell_from_another_column_than_its_neighbours_is_doubted(signs_of):
    found = await signs_of(BY_FARM, table("Umsatz", "10,190.55", "4,252.15", "3,820.35"))
    assert list(found) == ["4,252.15"] and "7302.95" in found["4,252.15"][1]


@confined
async def test_output_is_doubted_once_its_script_has_changed(signs_of):
    code = "print(sum(len(line) for line in open('farms.csv') if {!r} in line) / 4)"
    (_, run), (rewrite, _) = script(code.format("oats")), script(code.format("rye"))
    answer = f"It is {sum(len(e) for e in FILES['farms.csv'].splitlines(True) if 'oats' in e) / 4}."
    assert await signs_of(*script(code.format("oats")), answer) == {}
    found = await signs_of(call("get_file_content", file_path="a.py"), run, rewrite, answer)
    assert ["was not run again" in words for _, words in found.values()] == [True]


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("- Train RE204\n  - Fare: $61", []),
        ("- Train RE117\n  - Fare: $61", ["$61"]),
        ("RE117 is $48 and RE204 $61.", []),
    ],
)
async def test_a_figure_belongs_to_its_own_record(signs_of, answer, wrong):
    @tool("read")
    def trains() -> str:
        """The timetable."""
        return json.dumps([{"id": "RE117", "price": 48}, {"id": "RE204", "price": 61}])

    assert list(await signs_of(call("trains"), answer, tools=[trains])) == wrong


class TestFiguresThatTheAnswerLeavesOut:
    @pytest.mark.parametrize(
        "answer",
        [
            table("Kept", "37%", "42%", "24%"),
            table("Left over", "3,764.85", "3,050.80", "926.70"),
            "They spent 13,571.50.",
            "In all, 7,742.35 was left.",
            TONNES + "Ash grew 2.6 times as much as the smallest.",
            TONNES.rstrip() + "\n| Total | 1,682 |\n\nThe hill farm has 47% of the total.",
            TONNES + "Birch's costs were 58.2% of its income.",
            "| Farm | Tonnes, at 2 a bag |\n|---|---|\n| Ash | 798 |\n| Birch | 576 |\n"
            "| Cedar | 308 |\n| Total | 1,682 |",
        ],
    )
    async def test_they_may_be_worked_with(self, signs_of, answer):
        assert await signs_of(BY_FARM, answer, goal="It is 2 a bag.") == {}

    async def test_a_slip_stands_out_from_its_column(self, signs_of):
        found = await signs_of(BY_FARM, table("Left over", "3,764.85", "3,500.80", "926.70"))
        assert list(found) == ["3,500.80"]

    async def test_the_request_may_give_their_scale(self, signs_of):
        answer = "Ash grew 79,800,000 and Birch 57,600,000."
        assert await signs_of(BY_FARM, answer, goal="Tonnes are in 100,000s.") == {}
        assert len(await signs_of(BY_FARM, answer, goal="Tonnes are in 10,000s.")) == 2

    async def test_an_operand_that_the_answer_derives_is_no_assumption(self, signs_of):
        calls = BY_FARM, calculate("1682 / 12")
        assert await signs_of(*calls, TONNES + "The total of 1,682 is 140.17 a month.") == {}
        assert "assumes 1682" in (await signs_of(*calls, "It is 140.17 a month."))["140.17"][1]


@confined
@pytest.mark.parametrize(
    ("file", "sound", "faulty", "reason"),
    [
        ("gaps.csv", "t.dropna(subset=['paid']).paid", "t.dropna().paid", "left out 2 of 3 rows"),
        ("farms.csv", "t.income", "t.merge(t[['farm']], on='farm').income", "7 became 17"),
        ("twice.csv", "t.drop_duplicates().paid", "t.paid", "1 exact repeat of a row"),
        (
            "twice.csv",
            "t.drop_duplicates().paid[pandas.to_datetime(t.day, dayfirst=True).dt.month == 5]",
            "t.drop_duplicates().paid[pandas.to_datetime(t.day, format='mixed').dt.month == 5]",
            "took the day first in some dates",
        ),
        (
            "bad.csv",
            "pandas.to_numeric(t.paid.str.replace(',', ''), errors='coerce')",
            "pandas.to_numeric(t.paid, errors='coerce')",
            "left out a value",
        ),
    ],
)
async def test_rows_that_pandas_drops_or_repeats_are_named(
    signs_of, folder, file, sound, faulty, reason
):
    (folder / "bad.csv").write_text('name,paid\nAnn,12.25\nBob,"1,200.50"\nCy,31.10\n')

    async def run(column):
        code = f"import pandas\nt = pandas.read_csv('{file}')\nprint(round({column}.sum(), 2))"
        with chdir(folder), redirect_stdout(StringIO()) as printed:
            exec(code, {})
        return await signs_of(*script(code), f"It comes to {printed.getvalue().strip()}.")

    assert await run(sound) == {}
    assert [reason in words for _, words in (await run(faulty)).values()] == [True]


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


class TestFiguresThatStandTogether:
    async def test_a_sum_keeps_the_currency_of_its_terms(self, signs_of, folder):
        (folder / "fees.csv").write_text("item,fee_eur\nfiling,41.35\nfiling,72.80\nstamp,9.10\n")
        assert await signs_of(read("fees.csv"), "Filing cost €114.15.") == {}
        status, words = (await signs_of(read("fees.csv"), "Filing cost £114.15."))["£114.15"]
        assert (status, "is in EUR" in words) == ("untraced", True)

    async def test_a_total_of_signed_rows_keeps_its_sign(self, signs_of):
        rows = "| Month | Net |\n|---|---|\n| May | -412.35 |\n| June | 187.20 |\n| Total | {} |"
        assert await signs_of(read("net.csv"), rows.format("-225.15")) == {}
        assert (await signs_of(read("net.csv"), rows.format("225.15")))["225.15"][0] == "untraced"

    async def test_the_shares_of_one_list_have_one_whole(self, signs_of):
        shares = "- Ash: 798 (47.4%)\n- Birch: 576 (34.2%)\n- Cedar: 308 ({})"
        assert await signs_of(BY_FARM, shares.format("18.3%")) == {}
        _, words = (await signs_of(BY_FARM, shares.format("38.6%")))["38.6%"]
        assert "a share of 798, and the others in its column of 1,682" in words

    async def test_the_cells_of_one_column_have_one_scale(self, signs_of):
        goal = "Some columns are in thousands, and some in tens of thousands."
        right, wrong = (table("Tonnes", "798,000", "576,000", n) for n in ("308,000", "3,080,000"))
        assert await signs_of(BY_FARM, right, goal=goal) == {}
        assert "× 10,000" in (await signs_of(BY_FARM, wrong, goal=goal))["3,080,000"][1]

    async def test_the_cells_of_one_row_are_from_one_row(self, signs_of):
        rows = "| Holding | Crop | Takings | Outlay |\n|---|---|---|---|\n"
        rows += "| Home | 798 | {} | 6,425.70 |"
        assert await signs_of(BY_FARM, rows.format("10,190.55")) == {}
        _, words = (await signs_of(BY_FARM, rows.format("7,302.95")))["7,302.95"]
        assert 'from the row "Birch", and the others in its row from "Ash"' in words

    async def test_a_subtotal_is_known_by_its_figure(self, signs_of, folder):
        (folder / "bill.txt").write_text(
            "a 120.50\nb 79.50\nc 200.00\nd 38.00\ne 238.00\nf 283.00\n"
        )
        rows = "| Line | Sum |\n|---|---|\n| Oak | 120.50 |\n| Elm | 79.50 |\n| Net | 200.00 |\n"
        rows += "| VAT | 38.00 |\n| Total | {} |"
        assert await signs_of(read("bill.txt"), rows.format("238.00")) == {}
        assert "283.00" in await signs_of(read("bill.txt"), rows.format("283.00"))

    async def test_a_figure_in_a_label_shifts_no_column(self, signs_of, folder):
        text = (
            "band      size  won\nunder 18   113   61\n18-39      438  168\n40-59      137   54\n"
        )
        (folder / "bands.txt").write_text(text)
        rows = "| Age | Size |\n|---|---|\n| Young | 113 |\n| Adult | 438 |\n| Older | 137 |"
        assert await signs_of(read("bands.txt"), rows) == {}

    async def test_changes_in_percent_do_not_add_up(self, signs_of):
        rows = "| Quarter | Change |\n|---|---|\n| Q1 | 12.5% |\n| Q2 | 31.4% |\n| Q3 | -8.2% |"
        found = await signs_of(read("shares.csv"), f"{rows}\n\nIn total that is 35.7%.")
        assert "which compound" in found["35.7%"][1]

    async def test_a_length_of_time_may_be_written_as_a_clock_does(self, signs_of):
        assert await signs_of(read("waits.csv"), "The longest wait was 137 seconds.") == {}
        assert "173" in await signs_of(read("waits.csv"), "The longest wait was 173 seconds.")

    async def test_an_answer_may_declare_the_scale_that_it_read(self, signs_of):
        assert await signs_of(BY_FARM, "Ash grew 798,000. I read the figures as thousands.") == {}
        assert (await signs_of(BY_FARM, "Ash grew 798,000."))["798,000"][0] == "untraced"


@pytest.mark.parametrize(
    ("sql", "expression"),
    [
        ("SELECT farm, count(DISTINCT buyer) AS n FROM t", "count(DISTINCT buyer)"),
        ("SELECT farm, count(DISTINCT buyer) n FROM t", "count(DISTINCT buyer)"),
        ('SELECT round(avg(a), 2) "n", b FROM t', "round(avg(a), 2)"),
        ("SELECT n, b FROM (SELECT 1) n", "n"),
    ],
)
def test_a_column_is_followed_to_its_expression_with_or_without_as(sql, expression):
    assert expression_of(sql, "n") == expression


@confined
@pytest.mark.parametrize(
    ("column", "is_doubted"), [("UnitPrice", False), ("preis", False), ("generated", True)]
)
async def test_a_merge_is_meant_to_repeat_a_price(signs_of, folder, column, is_doubted):
    (folder / "goods.csv").write_text(f"item,{column}\nrope,112.25\nnet,431.10\nhook,27.40\n")
    (folder / "sold.csv").write_text("item,paid\nrope,1.5\nrope,2.5\nnet,3.5\nhook,4.5\n")
    code = (
        "import pandas as p\nboth = p.read_csv('sold.csv').merge(p.read_csv('goods.csv'))\n"
        f"print(f'{{both.{column}.sum():.2f}}')"
    )
    assert bool(await signs_of(*script(code), "It comes to 683.00.")) == is_doubted
