"""A figure is doubted if its script passed over values that it couldn't read."""

import pytest

from tests.receipts.scripted import confined, script, shell, write

FILES = {
    "bad.csv": 'name,paid\nAnn,12.25\nBob,"1,200.50"\nCy,31.10\n',
    "dirty.csv": "item,cost\nrent,1200.50\npower,31O.25\nwater,88.10\n",
    "loads.csv": "town;kg\nVigo;412\nLugo;268,5\nLeon;735\n",
    "stalls.csv": "stand,kisten,umsatz_eur\nNord,847,1620.50\nOst,312,940.25\nWest,95,277.10\n",
    "jobs.log": "started\nsync took=184\nexport took=97*\nindex took=412\n",
    "wind.csv": "day,knots\n1,14.52\n2,\n3,17.25\n4,9.81\n5,12.44\n",
}
SUM = """import csv
total = 0
for row in csv.DictReader(open("{}")):
{}
print("total", round(total, 2))
"""
ADD = '    total += float(row["cost"])'
ADD_OR_PASS = f"    try:\n    {ADD}\n    except ValueError:\n        pass"
SKIPPING = """import csv
t = 0
for r in csv.DictReader(open('dirty.csv')):
    try: t += float(r['cost'])
    except ValueError: pass
print(round(t, 2))"""


@confined
async def test_a_value_that_a_script_skips_is_a_doubt(signs_of):
    calls = script(SUM.format("dirty.csv", ADD_OR_PASS))
    status, words = (await signs_of(*calls, "The total is 1,288.60."))["1,288.60"]
    assert status == "traced"
    assert "left out a value" in words


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (shell(f'python -c "{SKIPPING}"'), "1,288.60", "the command left out a value"),
        (shell(f"python3 - <<'END'\n{SKIPPING}\nEND"), "1,288.60", "left out a value"),
        (shell(f"cat > s.py <<END\n{SKIPPING}\nEND\npython s.py"), "1,288.60", "left out a value"),
    ],
)
async def test_a_value_that_a_command_skips_is_a_doubt(signs_of, calls, figure, reason):
    status, words = (await signs_of(*calls, f"It comes to {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
@pytest.mark.parametrize(
    "adding",
    [
        "total = sum(int(kg) for kg in cells if kg.isdigit())",
        "total = 0\nfor kg in cells:\n    if not kg.isdigit():\n        continue\n"
        "    total += int(kg)",
    ],
)
async def test_a_test_for_digits_skips_rows_as_silently_as_except_does(signs_of, adding):
    code = f"cells = [e.strip().split(';')[1] for e in open('loads.csv')]\n{adding}\nprint(total)"
    found = await signs_of(*script(code), "It is 1,147 kg.")
    assert "isdigit() is false for '268,5'" in found["1,147"][1]


@confined
async def test_a_test_for_digits_that_only_skips_the_header_is_no_doubt(signs_of):
    cells = "[e.split(',')[1] for e in open('stalls.csv')]"
    code = f"print(sum(int(e) for e in {cells} if e.isdigit()))"
    assert await signs_of(*script(code), "It is 1,254.") == {}


@confined
async def test_a_figure_that_is_passed_over_in_a_log_is_a_doubt(signs_of):
    code = (
        "total = 0\nfor line in open('jobs.log'):\n    try:\n"
        "        total += int(line.strip().split('=')[1])\n    except Exception:\n"
        "        pass\nprint(total)"
    )
    found = await signs_of(*script(code), "They took 596.")
    assert "left out a value" in found["596"][1]


@confined
async def test_values_that_are_coerced_one_by_one_are_missed_too(signs_of):
    kg = "pd.read_csv('loads.csv', sep=';').kg"
    code = f"import pandas as pd\nprint({kg}.apply(pd.to_numeric, errors='coerce').sum())"
    assert "'268,5'" in (await signs_of(*script(code), "It is 1,147 kg."))["1,147"][1]


@confined
async def test_a_value_that_pandas_coerces_is_named(signs_of_sum):
    sound = "pandas.to_numeric(t.paid.str.replace(',', ''), errors='coerce')"
    assert await signs_of_sum("bad.csv", sound) == {}
    found = await signs_of_sum("bad.csv", "pandas.to_numeric(t.paid, errors='coerce')")
    assert ["left out a value" in words for _, words in found.values()] == [True]


@confined
async def test_a_module_whose_name_ends_as_the_scripts_does_is_not_taken_for_it(signs_of):
    module = write("load_data.py", "try:\n    float('x')\nexcept ValueError:\n    pass\n")
    code = "try:\n    size = float(len(open('wind.csv').read()))\nexcept ValueError:\n    pass\n"
    code += "import load_data\nprint(size / 8)"
    assert await signs_of(module, *script(code, "data.py"), "It is 5.5.") == {}


@confined
@pytest.mark.parametrize(
    ("statements", "is_doubted"),
    [
        ("toll += float(r['toll']); km += float(r['km'])", True),
        ("km += float(r['km']) * float(r['toll'])", False),
    ],
)
async def test_a_gap_in_one_cell_may_lose_the_rest_of_its_row(
    signs_of, folder, statements, is_doubted
):
    (folder / "trips.csv").write_text("km,toll\n142,1\n88,\n216,1\n")
    code = (
        "import csv\nkm = toll = 0\nfor r in csv.DictReader(open('trips.csv')):\n"
        f"    try: {statements}\n    except ValueError: pass\nprint(km)"
    )
    assert bool(await signs_of(*script(code), "It comes to 358.")) == is_doubted
