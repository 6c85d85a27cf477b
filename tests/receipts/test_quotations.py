"""Figures from documents and from JSON, where no row or column says what they are."""

import json

import pytest

from tests.receipts.runs import calculated, numbers, ran, read, untraced, wrote

PLANS = read(
    "plans.md",
    "# Hosting\n## Basic\n$6 a month. 20 GB storage. Replies within 48 hours.\n"
    "## Studio\n$19 a month. 150 GB storage. Replies within 12 hours.\n",
)
BIDS = read("bids.txt", "We had bids from Alder ($41,300), Birchall ($38,750) and Corby ($44,900).")
PUMPS = read(
    "pumps.txt",
    "Model P20: 400 W. The tank holds 1.2 litres.\nModel P45: 900 W. The tank holds 2.5 litres.\n",
)
CONFIG = read(
    "limits.yaml",
    "test:\n  budget: $40\n  retryDelayMs: 3000\nlive:\n  budget: $900\n  retryDelayMs: 45000\n",
)
ROUTES = read(
    "routes.json",
    json.dumps(
        {
            "upload": {"errors": {"rate": 0.031}, "ms": {"p95": 540}, "aim": {"p95_ms": 700}},
            "login": {"errors": {"rate": 0.004}, "ms": {"p95": 180}, "aim": {"p95_ms": 300}},
        }
    ),
)
BUILDS = read("builds.json", '{"old": {"size": 2716, "ok": 5}, "new": {"size": 2953, "ok": 5}}')


@pytest.mark.parametrize(
    ("source", "answer", "warning"),
    [
        (PLANS, "On Studio you get 20 GB.", 'for "Basic"; for "Studio" it has 150'),
        (PLANS, "## Studio\n\n- Space: 20 GB", 'for "Studio" it has 150'),
        (PUMPS, "Fill the model P45 with 1.2 litres.", 'for "Model P45" it has 2.5'),
        (BIDS, "Birchall got the job at $44,900.", 'for "Birchall" it has 38,750'),
        (BIDS, "The dearest are Alder ($44,900), Corby ($41,300).", "the source gives it for"),
        (CONFIG, "| | Test | Live |\n|-|-|-|\n| Cap | $900 | $40 |", 'for "test" it has 40'),
        (ROUTES, "Upload is slow, with 0.4% failing, and login has 3.1%.", "it has 0.031"),
    ],
)
def test_a_figure_of_another_section_or_record_is_contradicted(source, answer, warning):
    first = numbers(answer, source)[0]
    assert first.status == "untraced"
    assert warning in first.warnings[0]


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (PLANS, "On Studio you get 150 GB."),
        (PLANS, "It has 150 GB, where the cheaper plan has 20 GB."),
        (PLANS, "Basic is enough for you. It has 20 GB."),
        (PLANS, "The small one has room for 20 GB."),
        (BIDS, "Birchall beat the next offer of $41,300 with $38,750."),
        (BIDS, "Alder ($41,300), Corby ($44,900)."),
        (ROUTES, "Upload is slow, with 3.1% failing, and login has 0.4%."),
        (ROUTES, "Login is fine, at 180 ms."),
        (read("a.txt", "Allow 6 weeks. 30% is due on signing."), "It is done in 6 weeks."),
        (PLANS, "You can have 150 GB."),
        (PLANS, "Studio raises storage from 20 GB to 150 GB over Basic."),
        (PLANS, "It is cheaper than Studio at $6."),
        (read("a.txt", "It has 16G of memory."), "It has 16 GB."),
    ],
)
def test_a_reworded_quotation_is_no_fault(source, answer):
    assert untraced(answer, source) == []


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("The bonus is 14%.", "It must be repaid within 14 months."),
        ("Add 35 g of salt.", "Bake it for 35 minutes."),
        ("Refunds take 7 business days.", "The fee is $7."),
        ("Use at most 30% ethanol.", "It holds 1.3 litres."),
    ],
)
def test_a_figure_of_another_measure_is_no_source(text, answer):
    assert len(untraced(answer, read("terms.txt", text))) == 1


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
    assert untraced(right, read("data.txt", text)) == []
    assert len(untraced(wrong, read("data.txt", text))) == 1


def test_a_price_in_cents_is_no_assumption():
    tariff = read("tariff.txt", "The rate is 23.4p a unit. You used 410 kWh.")
    for rate, product, assumed in (("0.234", "95.94", ()), ("0.243", "99.63", ("0.243",))):
        found = numbers(f"It costs £{product}.", tariff, calculated(f"410*{rate}", product))
        assert (found[0].status, found[0].assumptions) == ("traced", assumed)


def test_whole_percentages_and_prices_are_found_among_many_fields():
    deals = [
        {
            "firm": name,
            "fee": 900 + at,
            "likely": 35 + at,
            "off_pct": 14 + at,
            "extras": 52 + at,
        }
        for at, name in enumerate(["Ash", "Beech", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"])
    ]
    source = read("deals.json", ",\n".join(map(json.dumps, deals)).join("[]"))
    assert untraced("Cedar is 37% likely. They want 16% off, and bags add $54.", source) == []


def test_a_change_may_start_from_a_field_that_the_answer_leaves_out():
    found = numbers("The build grew by 237 to 2,953.", BUILDS)
    assert found[0].source.detail == "2,953 - 2716"
    assert untraced("The build fell by 237 to 2,953.", BUILDS) == ["237"]
    assert untraced("The build grew by 273 to 2,953.", BUILDS) == ["273"]


def test_a_count_is_not_added_to_money():
    fares = read("fares.txt", "fare $164, seats 3")
    assert untraced("The fare is $164, with 3 seats left. The other is $161.", fares) == ["$161"]


def test_a_multiple_is_not_contradicted_by_a_count_that_equals_it():
    table = ran("a.py", "path  errors  ms\ncart  3  62.0\nfind  10  168.0\npay  2  513.5")
    assert untraced("Pay takes 513.5 ms. That is about 3× find (168 ms).", table) == []


def test_a_currency_on_the_next_line_is_not_a_figures_own():
    source = read("sums.csv", "currency,usd\nGBP,846.87\nEUR,507.89\n")
    copy = wrote("out.csv", "currency,usd\nGBP,846.87\nEUR,507.89\n")
    assert untraced("Saved.", source, copy) == []


def test_figures_that_are_retyped_as_keywords_are_doubted():
    source = read("sales.csv", "month,new\nJan,9850\nFeb,11230\nMar,10410\n")
    code = wrote("a.py", "q = dict(new=[9850, 11230, 10140])\nprint(sum(q['new']))")
    found = numbers("It was 31,220.", source, code, ran("a.py", "31220"))
    assert found[0].assumptions == ("10140",)


def test_a_key_that_is_a_unit_names_its_field():
    source = read("pay.json", '{"name": "Ines", "hours": 38, "pay": 912}')
    assert untraced("Ines worked 912 hours.", source) == ["912"]


def test_a_number_too_large_for_a_range_is_only_untraced():
    assert untraced("From 1e9999999 to 5 million.") == ["1e9999999", "5 million"]


def test_a_fall_is_no_part_of_a_rise():
    source = read("visits.txt", "last year 184300\nthis year 161900")
    answer = "Of 184,300 visits there are 22,400 fewer, a change of {}12.2%."
    assert untraced(answer.format("-"), source) == []
    assert untraced(answer.format("+"), source) == ["+12.2%"]


def test_a_price_per_person_is_no_percentage():
    assert untraced("Dinner is $38 pp.", read("menu.txt", "Dinner costs $38 a head.")) == []


def test_a_unit_price_above_its_amount_is_no_term_of_the_total():
    source = read("prices.txt", "A desk is $215 a month.\nCleaning is $140.")
    table = "| Item | Cost |\n|-|-|\n| A desk | $215 |\n| 6 desks | $1,290 |\n| Cleaning | $140 |\n"
    for total, flagged in (("$1,430", []), ("$1,530", ["$1,530"])):
        assert untraced(f"{table}| Total | {total} |", source, goal="We need 6.") == flagged
