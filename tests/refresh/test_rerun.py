import asyncio
import random
from decimal import Decimal

import pytest

from tallystick import Agent
from tallystick.runtime.refresh import refresh as refreshing
from tallystick.testing import ScriptedModel, call
from tests.refresh.monthly import run

SALES = "region,last,now\nNorth,410.50,730.25\nSouth,380.10,512.40\nEast,200.75,150.60\n"
SAME_ORDER = SALES.replace("730.25", "801.35").replace("512.40", "533.90")
OVERTAKEN = SALES.replace("512.40", "912.40")
QUERY = call("query_tables", sql="SELECT * FROM 's.csv' ORDER BY now DESC")
TOTAL = call("query_tables", sql="SELECT sum(now) AS total FROM 's.csv'")
SUM = "import csv\nfrom decimal import Decimal\n"
SUM += "total = sum(Decimal(row['now']) for row in csv.DictReader(open('s.csv')))\n"


@pytest.fixture(autouse=True)
def sales(folder):
    (folder / "s.csv").write_text(SALES)


def refresh(folder, data=None, **options):
    if data is not None:
        (folder / "s.csv").write_text(data)
    with Agent(workspace=folder) as agent:
        return agent.refresh_sync(**options)


def script(code, path="job.py"):
    return call("write_file", file_path=path, content=code), call("run_python_file", file_path=path)


@pytest.mark.parametrize(
    ("sentence", "data", "is_doubted"),
    [
        ("North sold the most, at 730.25.", SAME_ORDER, False),
        ("North sold the most, at 730.25.", OVERTAKEN, True),
        ("East was the weakest.", OVERTAKEN, False),
        ("South rose from 380.10 to 512.40.", SAME_ORDER, False),
        ("South rose from 380.10 to 512.40.", SALES.replace("512.40", "312.40"), True),
        ("South rose.", SALES.replace("512.40", "312.40"), True),
        ("East fell.", SAME_ORDER, False),
        ("North had 730.25, more than South with 512.40.", OVERTAKEN, True),
        ("All three regions reported.", SAME_ORDER, False),
        ("All three regions reported.", SALES + "West,1.50,2.50\n", True),
        ("In May, North sold 730.25.", SAME_ORDER, True),
        ("North sold 730.25, against a target of 655.", SAME_ORDER, True),
        ("North sold 730.25. Prices exclude tax.", SAME_ORDER, False),
        ("East sold 150.60.", SALES.replace("East,200.75,150.60\n", ""), True),
    ],
)
def test_only_words_that_may_now_be_false_go_to_review(folder, sentence, data, is_doubted):
    run(folder, QUERY, sentence)
    assert bool(refresh(folder, data).review) == is_doubted


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$1,393.25", "$20,880.85"),
        ("1393.25", "20880.85"),
        ("1.4k", "20.9k"),
        ("1.393,25 €", "20.880,85 €"),
        ("about 1,393", "about 20,881"),
    ],
)
def test_a_number_keeps_its_format(folder, old, new):
    run(folder, TOTAL, f"The total is {old} so far.")
    result = refresh(folder, SALES.replace("730.25", "20217.85"))
    assert result.answer == f"The total is {new} so far."


def test_a_number_follows_its_rows_key(folder):
    run(folder, QUERY, "North: 730.25. South: 512.40.")
    assert refresh(folder, OVERTAKEN).answer == "North: 730.25. South: 912.40."


def test_a_script_is_run_again_with_the_swapped_file(folder):
    code = SUM + "print('total', total)\nopen('out.txt', 'w').write(f'{total}')\n"
    run(folder, *script(code), "The total is 1,393.25.")
    (folder / "t.csv").write_text(OVERTAKEN)
    planned = refresh(folder, swaps={"s.csv": "t.csv"}, dry_run=True)
    assert (folder / "out.txt").read_text() == "1393.25"
    result = refresh(folder, swaps={"s.csv": "t.csv"})
    assert planned.answer == result.answer == "The total is 1,793.25."
    assert (folder / "out.txt").read_text() == "1793.25" and result.review == []
    assert (folder / "s.csv").read_text() == SALES and (folder / "job.py").read_text() == code
    with Agent(workspace=folder) as agent:
        assert [each.status for each in agent.verify_sync().numbers] == ["holds"]


def test_a_swap_works_by_keyword_and_from_a_class_as_in_older_pathlib(folder):
    code = "import os\nclass Files:\n    read = open\nos.stat(path='s.csv')\n"
    code += SUM.replace("open(", "Files().read(") + "print('total', total)\n"
    run(folder, *script(code), "The total is 1,393.25.")
    (folder / "t.csv").write_text(OVERTAKEN)
    assert refresh(folder, swaps={"s.csv": "t.csv"}).answer == "The total is 1,793.25."


def test_a_script_that_fails_takes_back_the_calls_before_it(folder):
    save = call("save_table", sql="SELECT region FROM 's.csv'", file_path="names.csv")
    run(folder, save, *script(SUM + "print(total)"), "It is 1393.25.")
    before = (folder / "names.csv").read_bytes()
    result = refresh(folder, SALES + "West,1,n/a\n")
    assert (result.status, result.error) == ("failed", "refresh_failed")
    assert "job.py" in result.error_message and "InvalidOperation" in result.error_message
    assert (folder / "names.csv").read_bytes() == before
    assert refresh(folder, OVERTAKEN).answer == "It is 1793.25."


def test_scripts_that_shared_a_name_are_each_run_again(folder):
    first, second = script(SUM + "print(total)"), script(SUM + "print(total * 2)")
    run(folder, *first, *second, "It is 1393.25, and doubled 2786.50.")
    assert refresh(folder, OVERTAKEN).answer == "It is 1793.25, and doubled 3586.50."
    assert (folder / "job.py").read_text().endswith("print(total * 2)")


@pytest.mark.parametrize(
    "unsafe",
    [
        [call("write_file", file_path="log.md", content="Total 1393.25\n", append=True)],
        script(SUM + "open('log.md', 'a').write(f'Total {total}')"),
        [
            call("get_file_content", file_path="app.py"),
            call("edit_file", file_path="app.py", old="0", new="1393.25"),
        ],
    ],
)
def test_an_append_or_an_edit_of_code_is_listed_and_not_repeated(folder, unsafe):
    (folder / "log.md").write_text("# Log\n")
    (folder / "app.py").write_text("LIMIT = 0\n")
    run(folder, TOTAL, *unsafe, "It is 1393.25.")
    before = [(folder / name).read_text() for name in ("log.md", "app.py")]
    result = refresh(folder, OVERTAKEN)
    assert result.answer == "It is 1793.25."
    assert [each for each in result.review if "not repeated" in each.reason]
    assert [(folder / name).read_text() for name in ("log.md", "app.py")] == before


def test_an_external_call_is_not_repeated(folder):
    sent = []

    def send(text: str) -> str:
        """Send a message."""
        sent.append(text)
        return "Sent."

    run(folder, TOTAL, call("send", text="1393.25"), "It is 1393.25.", tools=[send])
    result = refresh(folder, OVERTAKEN)
    assert sent == ["1393.25"] and "external call" in result.review[0].reason


def test_only_the_runs_part_of_a_users_report_is_updated(folder):
    notes = folder / "notes.md"
    notes.write_bytes(b"Last year: 1200.50\r\nThis year: TODO\r\n")
    look = call("get_file_content", file_path="notes.md")
    edit = call("edit_file", file_path="notes.md", old="TODO", new="$1,393.25")
    run(folder, look, TOTAL, edit, "Done.")
    refresh(folder, OVERTAKEN)
    assert notes.read_bytes() == b"Last year: 1200.50\r\nThis year: $1,793.25\r\n"


def test_looking_at_the_data_and_at_the_report_changes_nothing(folder):
    looks = [call("get_files_info"), call("get_file_content", file_path="s.csv")]
    write = call(
        "write_file", file_path="r.md", content="# Now by region\n\nNorth: 730.25 of 1393.25"
    )
    check = call("get_file_content", file_path="r.md")
    run(folder, *looks, QUERY, TOTAL, write, check, "North has 730.25 of 1393.25.")
    result = refresh(folder, SAME_ORDER)
    assert (result.answer, result.review) == ("North has 801.35 of 1485.85.", [])
    assert (folder / "r.md").read_text().endswith("North: 801.35 of 1485.85")


def test_typed_output_stays_valid(folder):
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}

    with Agent(workspace=folder, model=ScriptedModel(TOTAL, '{"total": 1393.25}')) as agent:
        agent.run_sync("Total?", output_schema=schema)
    assert refresh(folder, OVERTAKEN).output == {"total": 1793.25}


def test_a_refresh_that_died_is_taken_back_by_the_next(folder, monkeypatch):
    saves = [call("save_table", sql="FROM 's.csv'", file_path=f"{n}.csv") for n in "ab"]
    first = run(folder, *saves, "Saved.")
    before, take = (folder / "a.csv").read_text(), refreshing.Rerun._take

    async def die_at_the_second(self, original):
        if original.position:
            raise RuntimeError("died")
        await take(self, original)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(refreshing.Rerun, "_take", die_at_the_second)
        patch.setattr(refreshing.Refresher, "abandon", lambda *_: asyncio.sleep(0))
        refresh(folder, OVERTAKEN)
    assert (folder / "a.csv").read_text() != before
    result = refresh(folder, SALES)
    assert (result.refreshed_from, result.changes) == (first.run_id, [])
    assert (folder / "a.csv").read_text() == before


def random_table(rng):
    rows = [
        (
            rng.choice(["tea", "jam", "rye", "oat"]),
            rng.choice(["web", "shop"]),
            rng.randint(1000, 99999),
        )
        for _ in range(120)
    ]
    return [(item, channel, Decimal(cents) / 100) for item, channel, cents in rows]


def steps_on(rows, seed):
    """What a model would do and write, given these rows. The seed chooses the analysis."""
    rng = random.Random(seed)
    name, function = rng.choice([("sum", sum), ("max", max), ("min", min)])
    keys, least = (
        rng.choice([["item"], ["channel"], ["item", "channel"]]),
        rng.choice([0, 150, 300]),
    )
    columns, order = ", ".join(keys), rng.choice(["value DESC", "value", "1"])
    sql = f"SELECT {columns}, {name}(price) AS value FROM 's.csv' WHERE price > {least} "
    sql += f"GROUP BY {columns} ORDER BY {order}, {columns}"
    groups = {}
    for item, channel, price in sorted(rows):
        if price > least:
            key = " ".join({"item": item, "channel": channel}[each] for each in keys)
            groups.setdefault(key, []).append(price)
    values = {key: function(groups[key]) for key in sorted(groups)}
    a, b = rng.sample(list(values), 2)
    form = rng.choice(["${:,.2f}", "{:.2f}", "EUR {:,.2f}"]).format
    report = "".join(f"- {key}: {form(value)}\n" for key, value in values.items())
    return [
        call("query_tables", sql=sql),
        call("calculator", expression=f"{values[a]:.2f} + {values[b]:.2f}"),
        call("save_table", sql=sql, file_path="out.csv"),
        call("write_file", file_path="report.md", content=report),
        f"Together {a} and {b} make {form(values[a] + values[b])}.",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_a_refresh_equals_a_fresh_run_of_the_same_steps(folder, tmp_path_factory, seed):
    rng, fresh = random.Random(seed), tmp_path_factory.mktemp("fresh")
    then, now = random_table(rng), random_table(rng)
    texts = [
        "item,channel,price\n" + "".join(f"{i},{c},{p:.2f}\n" for i, c, p in t) for t in (then, now)
    ]
    (folder / "s.csv").write_text(texts[0])
    (fresh / "s.csv").write_text(texts[1])
    run(folder, *steps_on(then, seed))
    result = refresh(folder, texts[1])
    assert (result.answer, result.review) == (run(fresh, *steps_on(now, seed)).answer, [])
    for name in ("out.csv", "report.md"):
        assert (folder / name).read_text() == (fresh / name).read_text()


def test_a_warning_that_only_names_the_swapped_file_is_not_new(folder):
    for name in ("s.csv", "t.csv"):
        (folder / name).write_text(SALES + "West,1.50,unknown\n" + SALES.partition("\n")[2])
    result = run(folder, TOTAL, "The total is 2,786.50.")
    assert "s.csv" in result.numbers[0].warnings[0]
    assert refresh(folder, swaps={"s.csv": "t.csv"}).review == []


def test_a_rank_that_only_the_goal_names_is_reviewed_and_then_not_said_to_hold(folder):
    with Agent(workspace=folder, model=ScriptedModel(QUERY, "North, with 730.25.")) as agent:
        agent.run_sync("Who sold the most?")
        refreshed = refresh(folder, OVERTAKEN)
        assert [each.text for each in refreshed.review] == ["North, with 730.25."]
        assert [each.status for each in agent.verify_sync(refreshed).numbers] == ["unchecked"]


def test_a_figure_is_not_taken_from_whatever_row_now_has_its_place(folder):
    run(folder, call("query_tables", sql="SELECT now FROM 's.csv' WHERE _row = 3"), "S: 512.40.")
    refreshed = refresh(folder, SALES.replace("South", "Isles,1.50,2.50\nSouth"))
    assert (refreshed.answer, len(refreshed.review)) == ("S: 512.40.", 1)


def test_a_range_of_rows_is_updated_only_while_it_has_the_rows_that_are_named(folder):
    sql = "SELECT sum(now) FROM 's.csv' WHERE _row <= 3"
    run(folder, call("query_tables", sql=sql), "North and South: 1,242.65.")
    corrected = refresh(folder, SALES.replace("512.40", "522.40"))
    assert (corrected.answer, len(corrected.review)) == ("North and South: 1,252.65.", 0)
    shifted = refresh(folder, SALES.replace("South", "Isles,1.50,2.50\nSouth"))
    assert (shifted.answer, len(shifted.review)) == ("North and South: 1,252.65.", 1)


def test_a_figure_in_euros_is_not_updated_from_a_file_in_dollars(folder):
    (folder / "s.csv").write_text(SALES.replace("last", "last_eur"))
    (folder / "t.csv").write_text(SAME_ORDER.replace("last", "last_usd"))
    run(folder, *script(f"{SUM}print(total)"), "In all €1,393.25.")
    refreshed = refresh(folder, swaps={"s.csv": "t.csv"})
    assert refreshed.answer == "In all €1,393.25."
    assert "another currency" in refreshed.review[0].reason


@pytest.mark.parametrize("payee", ["Dollar Tree", "401(k)", "Hotel deposit €50"])
@pytest.mark.parametrize("steps", [(QUERY,), script(f"{SUM}print(open('s.csv').read())")])
def test_a_payee_that_comes_or_goes_is_no_change_of_currency(folder, payee, steps):
    with_payee = SALES.replace("East", payee)
    for then, now in ((with_payee, SAME_ORDER), (SALES, with_payee.replace("730.25", "801.35"))):
        (folder / "s.csv").write_text(then)
        run(folder, *steps, "North took 730.25.")
        refreshed = refresh(folder, now)
        assert (refreshed.answer, list(refreshed.review)) == ("North took 801.35.", [])
