"""Which way of writing a number traces to which value."""

import pytest

from tests.receipts.runs import numbers, ran, read, untraced


def status(answer, output):
    (number,) = numbers(answer, ran("job.py", output))
    return number.status


@pytest.mark.parametrize(
    ("answer", "output"),
    [
        ("$16,288.95", "16288.946267"),
        ("16,289", "16288.946267"),
        ("16.3k", "16288.946267"),
        ("**16288.9**", "16288.946267"),
        ("_16,289_", "16288.946267"),
        ("`16288.95`", "16288.946267"),
        ("16.288,95 €", "16288.946267"),
        ("16 288,95", "16288.946267"),
        ("16\u202f288.95", "16288.946267"),
        ("CHF 16'288.95", "16288.946267"),
        (r"$\$16{,}288.95$", "16288.946267"),
        ("16288.9462...", "16288.946267"),
        ("about 16,300", "16288.946267"),
        ("over 16,000", "16288.946267"),
        ("Das sind 16.289 Euro", "16288.946267"),
        ("4.8 million", "4819061.5"),
        ("$4.82M", "4819061.5"),
        ("4,800,000", "4.8 million"),
        ("₹48,19,061.50", "4819061.5"),
        ("23.7%", "0.237"),
        ("23.7 percent", "23.7013"),
        ("0.237", "23.7%"),
        ("($1,250)", "-1250"),
        ("$(1,250)", "-1250"),
        ("-$1,250", "(1,250.00)"),
        ("$-1,250", "−1250"),
        ("a loss of $1,250", "-1250"),
        ("North ($1,250)", "1250"),
        ("- 1,250", "1250"),
        ("1.63e4", "16288.946267"),
        ("6.02 × 10^23", "6.02214076e+23"),
        ("6.02×10²³", "602214076000000000000000"),
        ("0.00012", "1.2E-4"),
        ("1,000", "999.6"),
        ("0.00", "0.0004"),
        ("2.68", "2.675"),
        ("2.67", "2.675"),
        ("2.3 seconds", "2317ms"),
        ("1.3 KB", "size=1342"),
        ("5m", "5"),
        ("0.00", "1.1e-17"),
        ("750 W", "0.75 kW"),
        ("45m2", "45"),
        ("1.84 GB", "1843.6MB"),
        ("R$ 1,5 milhão", "1504762"),
        ("| Time (s) |\n|---|\n| 2.3 |", "2317ms"),
        (r"$16.3\%$", "16.28%"),
        (r"$\$1.2 \text{ million}$", "1200000"),
        ("6 months", "Six months' notice"),
        ("| Spent |\n|---|\n| $1,250 |", "-1250"),
        ("▼ 5.2%", "-0.0523"),
        ("5.2 percentage points", "0.0523"),
        ("**Final**–$16,289", "16288.946267"),
        ("**Net:**-$1,250", "-1250"),
        ("16,3 тыс.", "16288.946267"),
        ("１６，２８９", "16288.946267"),
        ("16,289", "١٦٢٨٨٫٩٤"),
        ("-4.2%", "East\t(0.042)"),
        ("-1,250", "East;1250-"),
        ("$4.8 million", "Revenue, in thousands\nNorth 4,819"),
        ("| Share (%) |\n|---|\n| 23.7 |", "0.237"),
        ("| Sales ($M) |\n|---|\n| 4.82 |", "4819061.5"),
        ("9" * 500, "9" * 500),
    ],
)
def test_a_number_traces_at_the_precision_shown(answer, output):
    assert status(answer, output) == "traced"


@pytest.mark.parametrize(
    ("answer", "output"),
    [
        ("16,288.97", "16288.946267"),
        ("16,288.94", "16288.946267"),
        ("16,388.95", "16288.946267"),
        ("16,300", "16288.946267"),
        ("16.2k", "16288.946267"),
        ("1,628.89", "16288.946267"),
        ("over 17,000", "16288.946267"),
        ("about 100", "149"),
        ("1,250", "-1250"),
        ("-1,250", "1250"),
        ("Net: ($1,250)", "1250"),
        ("4.8 billion", "4819061.5"),
        ("2.37%", "0.237"),
        ("23.7%", "$23.70"),
        ("$23.70", "23.7%"),
        ("1,234", "1.234"),
        ("2317 seconds", "2317ms"),
        ("1267650600228229401496703205377", "1267650600228229401496703205376"),
        ("1e999999999", "1"),
        ("2,041", "INV-2041"),
        ("It grew 5.2% on lower costs", "-0.0523"),
        ("1,250", "East\t(1,250)"),
        ("1,250", "East;1250-"),
        ("$4.8 million", "Revenue\nNorth 4,819"),
        ("0.0 million", "40000"),
        ("a margin of error 421", "412"),
        ("It won 5 votes", "up 4.5%"),
        ("It won 14 votes", "on 14 March 2025"),
        ("It resulted in 1450 errors", "1540"),
        ("The exact figure is 6.35", "5.82"),
        ("Revenue for the year was 4217", "4127"),
        ("We sold, last month **4217**", "4127"),
        ("Lines of code: 4217", "4127"),
        ("6 weeks", "Six months' notice"),
        ("57 rows", 'File "a.py", line 57, in total'),
        ("`16485.16 USD`", "16288.946267"),
        ("```markdown\nTotal 16485.16\n```", "16288.946267"),
        ("| Invoice |\n|---|\n| $1,250 |", "1205"),
        ("$2,025", "2025-03-14"),
        ("44 units", "at 09:44:07"),
        ("4,471", "https://example.org/4471"),
    ],
)
def test_any_other_value_is_untraced(answer, output):
    assert status(answer, output) == "untraced"


@pytest.mark.parametrize(
    "answer",
    [
        "On 2025-03-14 at 09:30:15, or 14/03/2025, or 14.03.2025.",
        "Due March 14, 2025, 14 March, or on 3/14, at 5 pm.",
        "In 2019, FY2024, Q3 and the 2023-24 season.",
        "Python 3.11, v2.5, version 14 and 1.22.3.",
        "17. First\n18) Second\n### 19. Third\n## 2.1 Fourth",
        "INV-2041, #5521, order 88, id: 4417, 9f3c2e1 and 00731.",
        "550e8400-e29b-41d4-a716-446655440000",
        "See report_2024.csv, 17.txt, data/2023/q4.json and main.py:42.",
        "https://example.org/4471?page=12, [this](docs/33) and sam99@example.org [14]",
        "`x = 4217` and\n```python\nprint(4217)\n```",
        "Line 42, lines 50-61, the 21st entry, port 8443 on 192.168.100.200.",
        "A 64-bit build from the 1990s gave a 404 error.",
        "| Month | Name |\n|---|---|\n| 17 | Oak |",
        "Le 3 février, el 15 de marzo, 2024年3月15日, Jan '24, 14.30 Uhr, 5–7 pm.",
        "/tmp/run/42/out, ./data/17/, localhost:8080, example.com/a/4471, commit 4217abc.",
        "Figure 2.1, step 14 and the top 25 are at 42 Main St, on 555-0163.",
        "In 1897, Scenario 2, per 100,000, with a 95% CI and p < 0.05.",
        "| Room | Floor, m^2 |\n|---|---|\n| 1 | oak |\n| 2 | ash |",
        "Call +44 20 7946 0381 or (202) 555-0142.",
        "| ID | Name |\n|---|---|\n| 4417 | Oak |",
    ],
)
def test_names_dates_and_code_are_not_quantities(answer):
    assert numbers(answer, ran("job.py", "done")) == ()


@pytest.mark.parametrize(
    "answer",
    [
        "**1984**",
        "It rose by 1984.",
        "The total is 1984.",
        "It has 1984 rows.",
        "I kept 1984 unique contacts.",
        "Rows after: 1984",
    ],
)
def test_an_amount_that_looks_like_a_year_is_checked(answer):
    assert untraced(answer, ran("job.py", "1974")) == ["1984"]
    assert [n.status for n in numbers(answer, ran("job.py", "1984"))] == ["traced"]


def test_a_year_that_the_run_saw_is_no_amount():
    assert numbers("Here are 2024 sales figures.", read("sales_2024.csv", "none")) == ()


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


def test_text_and_offsets_are_as_written():
    answer = "Née 🙂 **$4.8 million**, net: ($1,250), 23.7 %."
    found = numbers(answer)
    assert [n.text for n in found] == ["$4.8 million", "($1,250)", "23.7 %"]
    assert [answer[n.start : n.end] for n in found] == [n.text for n in found]


def test_both_ends_of_a_range_are_positive():
    assert untraced("It takes 35-48 days, or $35–$48.", ran("job.py", "35 48")) == []


@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```"])
def test_the_numbers_of_typed_output_are_traced(frame):
    answer = frame.format('{"id": 7731, "sizes":[120,450], "note": "was\\n88.5", "total": 571}')
    found = numbers(answer, ran("job.py", "120 450 88.5 570"), output_schema={})
    assert [(n.text, n.status) for n in found] == [
        ("120", "traced"),
        ("450", "traced"),
        ("88.5", "traced"),
        ("571", "untraced"),
    ]


@pytest.mark.parametrize("answer", ["$4.2–4.8 million", "between 4.2 and 4.8 million", "12-15%"])
def test_a_range_shares_its_scale(answer):
    assert untraced(answer, ran("job.py", "4200000\n4800000\n0.12\n0.15")) == []
    assert len(untraced(answer, ran("job.py", "4300000\n4800000\n0.13\n0.15"))) == 1


def test_a_sum_in_backticks_is_not_code():
    assert untraced("`120 * 3 = 380`", ran("job.py", "120 3 360")) == ["380"]


def test_typed_output_is_read_by_its_keys_and_its_schema():
    answer = (
        '{"share_pct": 5.2, "confidence": 0.8, "by_store": {"17": 88.5}, "level": 20,'
        ' "names": ["a", "b"], "name_count": 2, "row_count": 31}'
    )
    schema = {"properties": {"level": {"enum": [10, 20]}}}
    assert untraced(answer, ran("job.py", "0.052 88.5"), output_schema=schema) == ["31"]
