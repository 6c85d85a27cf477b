"""A number traces to a source that gives it in another unit, scale or form."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import numbers, untraced
from tests.receipts.scripted import BY_FARM, FARMS, confined, query, read, script

FILES = {
    "farms.csv": FARMS,
    "waits.csv": "desk,longest\nfront,00:02:17\n",
    "plan.csv": "unit;Plan (Tsd. EUR)\nBau;1840\nLager;317\n",
    "planets.csv": "planet,km\nMars,2.238577e+08\nVenus,1.082089e+08\n",
    "stays.csv": "pier,stay_seconds\nEast,2475\nWest,1105\n",
    "dock.txt": "The dock was 13.4 °C. Dues are 8.5% of 779.90, and the bill has 66.23.\n",
    "trade.csv": "year,turnover (INR m)\n2017,43675.0\n2018,70242.0\n",
    "shifts.csv": "role,overtime_min,load_kg,change\nBaker,330,5770,-8530\nDriver,135,4070,2370\n",
    "bill.txt": "paid for 4,128 kWh: €1,473.12\nmileage is £0.38 a mile\n",
    "wind.txt": "mean 18.4 km/h\n",
    "jobs.csv": "sector,2019,2020\nRetail,6271,7358\nMining,412,655\n",
    "plays.txt": "pop 2.731055e+07\nfolk 4.190734e+06\n",
}


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("took 5412 s", "90 minutes", "95 minutes"),
        ("timeout_ms: 30000", "30 seconds", "30 minutes"),
        ("a term of 72 months", "6 years", "7 years"),
        ("the spread is 45 bps", "0.45%", "4.5%"),
        ("each costs 38p", "£0.38", "£0.83"),
        ("199", "3 h 19 min", "3 h 18 min"),
        ("1750", "1.75 kg", "1.8 kg"),
        ("a loss of 1,250", "-1,250", "-1,520"),
        ("3.75", "3¾ cups", "3½ cups"),
        ("1.875", "1 7/8 inches", "1 5/8 inches"),
        ("It cost forty-two dollars", "$42", "$24"),
        ("Rs.21,08,900", "₹21,08,900", "₹21,80,900"),
        ("523,871", "around 525,000", "around 575,000"),
        ("-84.20", "You spent: a little on tea, and $84.20 on jam", "You got $84.20"),
    ],
)
def test_a_restated_number_traces_and_its_near_miss_does_not(source, right, wrong):
    seen = runs.read("notes.txt", source)
    assert {number.status for number in numbers(right, seen)} == {"traced"}
    assert untraced(wrong, seen)


def test_a_conversion_needs_the_sources_unit():
    assert untraced("90 minutes", runs.read("notes.txt", "5412 visitors")) == ["90"]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("retryDelayMs: 45000", "It waits 45 s.", "It waits 45 minutes."),
        ("| wait | 8000 | ms |", "It waits 8 s.", "It waits 80 s."),
        ("site,jan_kwh\nMill,138860", "It used 139 MWh.", "It used 139 GWh."),
        ("Sales of $315 to $340 million.", "It sees $315M–$340M.", "It sees $315B–$340M."),
        ("From $0.72 to $0.81.", "From 72 to 81 cents.", "From 27 to 81 cents."),
        ('{"total_cents": 31750}', "It is $317.50.", "It is $3,175."),
        ('{"note": "all in cents", "total": 31700}', "It is $317.", "It is $3,170."),
        ("revenue 5230 days 30", "It made $5,230.", "It made $5,320."),
    ],
)
def test_a_source_may_give_its_unit_in_other_ways(text, right, wrong):
    assert untraced(right, runs.read("data.txt", text)) == []
    assert len(untraced(wrong, runs.read("data.txt", text))) == 1


async def test_a_trillion_is_no_billion(signs_of):
    calls = [query("SELECT sum(tonnes) * 1e9 AS grains FROM 'farms.csv'")]
    right = "That is 1.68tn grains."
    wrong = "That is 1.68bn grains."
    assert await signs_of(*calls, right, goal="Look.") == {}
    assert "1.68bn" in await signs_of(*calls, wrong, goal="Look.")


async def test_a_length_of_time_may_be_written_as_a_clock_does(signs_of):
    assert await signs_of(read("waits.csv"), "The longest wait was 137 seconds.") == {}
    assert "173" in await signs_of(read("waits.csv"), "The longest wait was 173 seconds.")


async def test_the_request_may_give_the_scale_of_a_source(signs_of):
    answer = "Ash grew 79,800,000 and Birch 57,600,000."
    assert await signs_of(BY_FARM, answer, goal="Tonnes are in 100,000s.") == {}
    assert len(await signs_of(BY_FARM, answer, goal="Tonnes are in 10,000s.")) == 2


async def test_an_answer_may_declare_the_scale_that_it_read(signs_of):
    assert await signs_of(BY_FARM, "Ash grew 798,000. I read the figures as thousands.") == {}
    assert (await signs_of(BY_FARM, "Ash grew 798,000."))["798,000"][0] == "untraced"


@confined
async def test_a_sum_counts_in_the_thousands_of_its_file(signs_of):
    total = script("print(sum(int(e.split(';')[1]) for e in list(open('plan.csv'))[1:]))")
    assert await signs_of(read("plan.csv"), *total, "The plan is €2,157,000.") == {}
    assert await signs_of(read("plan.csv"), *total, "There are 2,157,000 staff.")


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([read("planets.csv")], "| Planet | Million km |\n|---|---|\n| Mars | 223.9 |"),
        ([query("FROM 'stays.csv'")], "| Pier | Stay (min) |\n|-|-|\n| East | 41 |\n| West | 18 |"),
        ([read("dock.txt")], "The dock was 13.4 °C (56.1 °F)."),
        ([read("trade.csv")], "In 2018 it was ₹70.2 billion."),
        (
            [read("shifts.csv")],
            "| Role | Overtime hours | Load (t) |\n|-|-|-|\n| Baker | 5.5 | 5.77 |\n"
            "| Driver | 2.25 | 4.07 |",
        ),
        (
            [read("bill.txt")],
            "Mileage is 38p. You paid €1,473.12 for 4,128 kWh, or 35.7 cents per kWh.",
        ),
        ([read("wind.txt")], "The mean is 18.4 km/h, or 5.1 m/s."),
        (
            [read("jobs.csv")],
            "The counts are in thousands. Retail went from 6,271 to 7,358, up 1,087,000.",
        ),
        ([read("plays.txt")], "| Kind | Plays, M |\n|-|-|\n| Pop | 27.31 |\n| Folk | 4.19 |"),
    ],
)
async def test_a_converted_figure_gets_no_sign(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}
