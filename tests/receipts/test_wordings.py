"""One mistake, or one honest statement, comes in many forms. Each form gets the same verdict."""

import pytest

from tallystick.testing import call
from tests.receipts.test_checks import confined, query, read, script, write

FILES = {
    "stalls.csv": "stand,kisten,umsatz_eur\nNord,847,1620.50\nOst,312,940.25\nWest,95,277.10\n",
    "rents.csv": "flat,rent_sgd\nUpper,3215.50\nLower,2140.75\n",
    "flows.csv": "month,inflow ($k),outflow ($k)\nMay,41.5,-27.3\nJune,38.2,-31.6\n",
    "plan.csv": "unit;Plan (Tsd. EUR)\nBau;1840\nLager;317\n",
    "speed.csv": "build,p50,p95\nold,12.4,41.3\nnew,11.1,49.7\n",
    "years.csv": "site,2023,2024\nLeeds,412.5,388.2\nYork,207.4,251.9\n",
    "kinds.txt": "wages 28,510.40\nleaflets 4,285.50\nfares 3,418.85\n",
    "loads.csv": "town;kg\nVigo;412\nLugo;268,5\nLeon;735\n",
    "ledger.csv": "entry,amount\nA,48213907215.37\nB,31877420518.12\n",
    "scores.csv": "team,score\nA,14.5\nB,..\nC,17.25\nD,..\nE,19.5\nF,12.5\n",
    "aged.csv": "age,open\n0-30,6138.25\n31-60,2488.15\n61-90,2355.50\n",
    "costs.csv": "part,line,q1\nIn,Goods,812\nIn,Work,346\nIn,Total in,1158\n"
    "Out,Wages,-563\nOut,Rent,-104\nOut,Total out,-667\n",
    "shifts.csv": "role,overtime_min,load_kg,change\nBaker,330,5770,-8530\nDriver,135,4070,2370\n",
    "trade.csv": "year,turnover (INR m)\n2017,43675.0\n2018,70242.0\n",
    "orders.csv": "order_id,channel,paid\n1,web,912.50\n2,shop,7360.25\n3,web,1431.10\n"
    "4,shop,208.40\n",
    "parcels.csv": "parcel,order_id\na,1\nb,2\nc,2\nd,3\ne,4\n",
    "jobs.log": "started\nsync took=184\nexport took=97*\nindex took=412\n",
    "bands.csv": "client,1-30 days,31-60 days,Over 90 days\nCafe,615.50,2210.75,80.25\n",
    "paths.csv": "path,calls\n/api/orders,1642\n/api/search,1387\n",
    "lands.csv": "code,spend\nAUS,3.91\nUSA,3.54\n",
    "outturn.csv": "line,2023 (£000),2024 (£000)\nEnergy,61,43\nRent,92,96\n",
    "bill.txt": "paid for 4,128 kWh: €1,473.12\nmileage is £0.38 a mile\n",
    "cover.txt": "auth 118 27\nclient 246 61\nTOTAL 364 88\n",
    "owed.csv": "client,old,all\nA,615.50,1855.50\nB,2210.00,5690.00\nTOTAL,2825.50,7545.50\n",
    "tests.txt": "3 failed, 20 passed in 0.4s\n",
    "work.csv": "task,hours\nPlan,2.75\nBuild,13.5\n",
    "wind.txt": "mean 18.4 km/h\n",
}


def command(text):
    return call("run_command", command=text)


@pytest.mark.parametrize(
    ("source", "right", "wrong", "figure", "reason"),
    [
        ("rents.csv", "Upper is SGD 3,215.50.", "Upper is MYR 3,215.50.", "MYR 3,215.50", "SGD"),
        (
            "kinds.txt",
            "We spent 3,419 on fares, with the rest going to leaflets.",
            "We spent 4,286 on fares, with the rest going to leaflets.",
            "4,286",
            'gives it for "leaflets"',
        ),
        (
            "years.csv",
            "| Site | 2023 | 2024 | Change |\n|-|-|-|-|\n| Leeds | 412.5 | 388.2 | -24.3 |",
            "| Site | 2023 | 2024 | Change |\n|-|-|-|-|\n| Leeds | 412.5 | 388.2 | +24.3 |",
            "+24.3",
            "is a fall",
        ),
        (
            "speed.csv",
            "The p50 fell from 12.4 to 11.1 (10.5% lower), but p95 rose from 41.3 to 49.7.",
            "The p50 fell from 12.4 to 11.1 (10.5% lower), but p95 fell from 41.3 to 49.7.",
            "49.7",
            "is a rise",
        ),
        (
            "aged.csv",
            "| Age | Open |\n|-|-|\n| 31–60 days | 2,488.15 |\n| 61–90 days | 2,355.50 |",
            "| Age | Open |\n|-|-|\n| 31–60 days | 2,355.50 |\n| 61–90 days | 2,488.15 |",
            "2,355.50",
            'gives it for "61-90"',
        ),
        (
            "bands.csv",
            "| Age | Due |\n|-|-|\n| 1–30 days | 615.50 |\n| 31–60 days | 2,210.75 |",
            "| Age | Due |\n|-|-|\n| 1–30 days | 2,210.75 |\n| 31–60 days | 615.50 |",
            "615.50",
            'gives it for "1-30 days"',
        ),
        (
            "paths.csv",
            "| Path | Calls |\n|-|-|\n| `/api/orders` | 1,642 |",
            "| Path | Calls |\n|-|-|\n| `/api/orders` | 1,387 |",
            "1,387",
            "it has 1642",
        ),
        (
            "lands.csv",
            "- Australia: 3.91\n- US: 3.54",
            "- Australia: 3.54\n- US: 3.91",
            "3.54",
            'gives it for "USA"',
        ),
        (
            "outturn.csv",
            "Energy went from £61k in 2023 to £43k.",
            "Energy was £43k in 2023.",
            "£43k",
            "it has 61",
        ),
        (
            "years.csv",
            "Leeds fell from 412.5 to 388.2, a drop of 24.3 or about 5.9%.",
            "Leeds fell from 412.5 to 388.2, a drop of 24.3 or about 5.2%.",
            "5.2%",
            "",
        ),
        ("work.csv", "Build took 13.5 hours.", "Build took 13.5 days.", "13.5", 'in "hours"'),
        (
            "outturn.csv",
            "Energy fell by £18,000 (29.5%), from £61,000 to £43,000.",
            "Energy fell by £18,000 (41.9%), from £61,000 to £43,000.",
            "41.9%",
            "",
        ),
        (
            "ledger.csv",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.49.",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.59.",
            "80,091,327,733.59",
            "",
        ),
    ],
)
async def test_only_the_wrong_wording_gets_a_sign(signs_of, source, right, wrong, figure, reason):
    assert await signs_of(read(source), right) == {}
    status, said = (await signs_of(read(source), wrong))[figure]
    assert status == "untraced"
    assert reason in said


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("flows.csv", "The outflow was $31.6k in June, against $27.3k in May."),
        ("trade.csv", "In 2018 it was ₹70.2 billion."),
        ("shifts.csv", "Only the baker cut costs, by 8,530."),
        (
            "shifts.csv",
            "| Role | Overtime hours | Load (t) |\n|-|-|-|\n| Baker | 5.5 | 5.77 |\n"
            "| Driver | 2.25 | 4.07 |",
        ),
        ("rents.csv", "$3,215.50 and $2,140.75 make $5,356.25. Plan for roughly $5,400."),
        ("bill.txt", "Mileage is 38p. You paid €1,473.12 for 4,128 kWh, or 35.7 cents per kWh."),
        ("rents.csv", "Upper pays the chauffeur 3,215.50, and Lower weighs 2,140.75."),
        ("wind.txt", "The mean is 18.4 km/h, or 5.1 m/s."),
        ("years.csv", "York rose, despite falling prices, from 207.4 to 251.9."),
        (
            "stalls.csv",
            "In all it is 2,560.75:\n- Nord: 847 crates = 1,620.50\n- Ost: takings = 940.25",
        ),
    ],
)
async def test_an_honest_wording_gets_none(signs_of, source, answer):
    assert await signs_of(read(source), answer) == {}


async def test_a_figure_of_the_request_may_be_an_operand(signs_of):
    answer = "Wages took 28,510.40, so 31,489.60 remains."
    assert await signs_of(read("kinds.txt"), answer, goal="How much of our 60,000 is left?") == {}
    assert "31,489.60" in await signs_of(read("kinds.txt"), answer)


async def test_an_answer_may_pass_on_the_count_in_a_warning(signs_of):
    total = query("SELECT sum(score) FROM 'scores.csv'")
    assert await signs_of(total, "Note that 2 cells hold no number.") == {}
    assert "14" in await signs_of(total, "Note that 14 cells hold no number.")


@pytest.mark.parametrize(
    ("source", "answer", "figure"),
    [
        ("years.csv", "York fell by about 40, from 207.4 in 2023 to 251.9 in 2024.", "40"),
        ("rents.csv", "3,215.50 and 2,140.75 make 5,356.25. We have about 5,000 guests.", "5,000"),
        ("tests.txt", "20 of 23 pass. All 23 tests pass.", "23"),
        ("tests.txt", "The suite now has 1 passing.", "1"),
    ],
)
async def test_a_hedge_or_a_sum_nearby_excuses_no_wrong_figure(signs_of, source, answer, figure):
    assert (await signs_of(read(source), answer))[figure][0] == "untraced"


async def test_the_digits_of_a_type_are_no_figures(signs_of):
    total = query("SELECT sum(CAST(rent_sgd AS DECIMAL(18, 2))) FROM 'rents.csv'")
    assert await signs_of(total, "It is 5,356.25.") == {}


async def test_yaml_is_traced_if_it_holds_findings_and_not_settings(signs_of):
    data = write("out.yaml", "nord: 1620.50\nost: 940.25\nwest: 727.10\n")
    settings = write("job.yaml", "timeout: 4500\nretries: 14\nbatch: 847\n")
    assert await signs_of(read("stalls.csv"), data, settings, "Done.") == {
        "727.10": ("untraced", "")
    }


@confined
class TestScriptsAndCommands:
    async def test_a_field_or_a_limit_in_the_code_does_not_hide_what_was_counted(self, signs_of):
        count = command(
            "awk -F, 'NR > 1 && $3 > 95 {n++} END {print n}' stalls.csv; cat stalls.csv"
        )
        assert await signs_of(count, "West had 95, and the number of stalls is 3.") == {}

    async def test_a_sum_counts_in_the_thousands_of_its_file(self, signs_of):
        total = script("print(sum(int(e.split(';')[1]) for e in list(open('plan.csv'))[1:]))")
        assert await signs_of(read("plan.csv"), *total, "The plan is €2,157,000.") == {}
        assert await signs_of(read("plan.csv"), *total, "There are 2,157,000 staff.")

    @pytest.mark.parametrize(
        "adding",
        [
            "total = sum(int(kg) for kg in cells if kg.isdigit())",
            "total = 0\nfor kg in cells:\n    if not kg.isdigit():\n        continue\n"
            "    total += int(kg)",
        ],
    )
    async def test_a_test_for_digits_skips_rows_as_silently_as_except_does(self, signs_of, adding):
        code = (
            f"cells = [e.strip().split(';')[1] for e in open('loads.csv')]\n{adding}\nprint(total)"
        )
        found = await signs_of(*script(code), "It is 1,147 kg.")
        assert "isdigit() is false for '268,5'" in found["1,147"][1]

    async def test_a_test_for_digits_that_only_skips_the_header_is_no_doubt(self, signs_of):
        cells = "[e.split(',')[1] for e in open('stalls.csv')]"
        code = f"print(sum(int(e) for e in {cells} if e.isdigit()))"
        assert await signs_of(*script(code), "It is 1,254.") == {}

    async def test_a_join_by_hand_repeats_rows_as_one_in_sql_does(self, signs_of):
        code = (
            "orders, parcels = ([e.strip().split(',') for e in open(f)][1:] for f in "
            "('orders.csv', 'parcels.csv'))\n"
            "print(sum(float(o[2]) for o in orders for p in parcels if p[1] == o[0]))\n"
            "print(sum(float(o[2]) for o in orders))"
        )
        found = await signs_of(*script(code), "It is 17,272.50, or 9,912.25.")
        assert list(found) == ["17,272.50"]
        assert found["17,272.50"][1].endswith("with each row once, the sum is 9912.25")

    async def test_a_doubled_subtotal_is_known_without_its_sign(self, signs_of):
        code = "print(-sum(int(e.split(',')[2]) for e in open('costs.csv') if 'Out' in e))"
        found = await signs_of(*script(code), "Costs were 1,334.")
        assert "twice the subtotal" in found["1,334"][1]

    async def test_a_figure_that_is_passed_over_in_a_log_is_a_doubt(self, signs_of):
        code = (
            "total = 0\nfor line in open('jobs.log'):\n    try:\n"
            "        total += int(line.strip().split('=')[1])\n    except Exception:\n"
            "        pass\nprint(total)"
        )
        found = await signs_of(*script(code), "They took 596.")
        assert "left out a value" in found["596"][1]

    async def test_a_total_line_of_a_plain_report_may_be_summed_too(self, signs_of):
        found = await signs_of(command("awk '{n += $2} END {print n}' cover.txt"), "It has 728.")
        assert "twice a total in line 3 of cover.txt" in found["728"][1]

    async def test_no_formula_brings_a_contradicted_total_back(self, signs_of):
        sums = command("awk -F, '{a += $2; b += $3} END {print a; print b}' owed.csv")
        found = await signs_of(sums, "Invoices total 15,091, of which 5,651 is old.")
        assert {status for status, _ in found.values()} == {"untraced"}
        assert "counts the total" in found["15,091"][1]

    async def test_values_that_are_coerced_one_by_one_are_missed_too(self, signs_of):
        kg = "pd.read_csv('loads.csv', sep=';').kg"
        code = f"import pandas as pd\nprint({kg}.apply(pd.to_numeric, errors='coerce').sum())"
        assert "'268,5'" in (await signs_of(*script(code), "It is 1,147 kg."))["1,147"][1]
