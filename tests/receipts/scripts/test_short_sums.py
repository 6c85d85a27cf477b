"""A sum that lacks the amounts which are not plain numbers gets a sign, however they were lost."""

import pytest

from tallystick.tables.parsing_hazards import short_sums
from tallystick.workspace.paths import Workspace
from tests.receipts.scripted import confined, script, shell

pytestmark = confined

FILES = {
    "gifts.csv": 'donor,way,amount\nAnn,web,120.50\nBo,web,"1,340.25"\nCy,post,$77.10\n'
    "Di,post,410.35\nEd,web,233.80\nFa,hall,61.45\nGu,hall,58.20\n",
    "bills.csv": "item,amount\nrent,1200.50\npower,310.25,late\nwater,88.10\nphone,45.35\n",
    "shifts.csv": "name,hours\nAnn,38.5\nBo,37h\nCy,46\n",
    "till.csv": 'day,cash\nMon,812.25\nTue,594.50\nWeek,"1,406.75"\n',
    "hits.jsonl": '{"kb": 412}\n{"kb": "655"}\n{"kb": 238}\n',
    "hours.csv": "name,hours\nAnn,37.5\nBo,32\nCy,21.5\n",
    "rates.csv": "name,rate,status\nAnn,22.40,now\nBo,18.00,old\nBo,19.25,now\nCy,17.80,now\n",
}
GIFTS = "import csv, re\nrows = list(csv.DictReader(open('gifts.csv')))\n"
PLAIN = "[float(r['amount']) for r in rows if re.fullmatch('[0-9.]+', r['amount']){}]"


@pytest.mark.parametrize(
    ("calls", "figure"),
    [
        (script(f"{GIFTS}print(sum({PLAIN.format('')}))"), "884.30"),
        (script(GIFTS + "print(sum(" + PLAIN.format(" and r['way'] == 'web'") + "))"), "354.30"),
        (shell("awk -F, 'NR > 1 {t += $3} END {print t}' gifts.csv"), "884.30"),
    ],
)
async def test_a_sum_without_the_unparsed_cells_is_a_doubt(signs_of, calls, figure):
    assert (
        'such as "1,340.25" are skipped' in (await signs_of(*calls, f"It is {figure}."))[figure][1]
    )


async def test_a_group_with_only_plain_cells_and_a_full_sum_are_clean(signs_of):
    hall = GIFTS + "print(sum(" + PLAIN.format(" and r['way'] == 'hall'") + "))"
    whole = GIFTS + "print(sum(float(re.sub('[$,]', '', r['amount'])) for r in rows))"
    calls = *script(hall), *script(whole, "b.py")
    assert await signs_of(*calls, "The hall gave 119.65, and everyone 2,301.65.") == {}


async def test_a_row_of_too_many_cells_is_missed(signs_of):
    code = "import pandas\nprint(pandas.read_csv('bills.csv', on_bad_lines='skip').amount.sum())"
    assert "more cells" in (await signs_of(*script(code), "It is 1,333.95."))["1,333.95"][1]


async def test_a_test_for_the_type_skips_an_amount_that_is_text(signs_of):
    code = (
        "import json\nsizes = [json.loads(e)['kb'] for e in open('hits.jsonl')]\n"
        "print(sum(e for e in sizes if isinstance(e, int)))"
    )
    assert "false for '655'" in (await signs_of(*script(code), "It is 650."))["650"][1]


async def test_a_join_that_pays_someone_at_two_rates_is_a_doubt(signs_of):
    code = (
        "import csv\nhours, rates = (list(csv.reader(open(e)))[1:] for e in ('hours.csv', "
        "'rates.csv'))\nprint(sum(float(h[1]) * float(r[1]) for h in hours for r in rates "
        "if h[0] == r[0]{}))"
    )
    assert await signs_of(*script(code.format(" and r[2] == 'now'")), "It is 1,838.70.") == {}
    found = await signs_of(*script(code.format(""), "b.py"), "It is 2,414.70.")
    assert 'at several "rate"' in found["2,414.70"][1]


async def test_a_unit_after_a_figure_and_a_skipped_total_lose_nothing(signs_of):
    hours = shell("awk -F, '{t += $2} END {print t}' shifts.csv")
    cash = shell("awk -F, '{t += $2} END {print t}' till.csv")
    assert await signs_of(*hours, *cash, "They worked 121.5, and took 1,406.75.") == {}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_file_gives_the_same_short_sums_in_any_encoding(folder, home, encoding):
    text = "payee;amount\nAnn;120.50\nBob;£77.10\nZoe;410.35\n"
    (folder / "a.csv").write_text(text, encoding=encoding)
    assert [each.value for each in short_sums("a.csv", Workspace(folder, home))] == ["530.85"]


@pytest.mark.parametrize("above", ["", "sep=;\n", "Gifts;;\nBy day\n\n"])
def test_titles_and_dotted_dates_change_no_short_sum(folder, home, above):
    rows = "day;who;amount\n02.03.26;Ann;120.50\n03.03.26;Bob;$77.10\n04.03.26;Zoe;410.35\n"
    (folder / "a.csv").write_text(above + rows)
    assert [each.value for each in short_sums("a.csv", Workspace(folder, home))] == ["530.85"]
