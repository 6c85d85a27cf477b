"""A kind of mistake gets its sign in whatever form the source, the code or the words take."""

import json

import pytest
from msgspec.structs import replace

from tallystick.core.inline_code import inline_python
from tallystick.receipts.extract.command_text import command_constants
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.receipts.runs import calculated, numbers, ran
from tests.receipts.test_checks import confined, query, read, script, signs

BOATS = [
    {"boat": "Heron", "trips": 418, "catch": 9125.0, "crew": 6},
    {"boat": "Petrel", "trips": 263, "catch": 7340.0, "crew": 4},
]
FILES = {
    "loans.csv": "loan,branch,sum\nA,Quay,410.25\nB,Quay,188.40\nC,Moor,930.15\n",
    "calls.csv": "loan,by\nA,x\nA,y\nB,x\nC,x\nC,y\n",
    "dirty.csv": "item,cost\nrent,1200.50\npower,31O.25\nwater,88.10\n",
    "teams.csv": "team,who,pay\nBar,Al,410.25\nBar,Bo,188.40\nBar,Subtotal,598.65\n"
    "Door,Cy,930.15\nDoor,Di,70.10\nDoor,Subtotal,1000.25\n",
    "crew.csv": "name,rank,age,pay\nAl,mate,,410.25\nBo,cook,41,188.40\nCy,hand,29,930.15\n",
    "bill.txt": "Gas £212.40\nWater £61.85\nPower £148.20\n",
    "takings.txt": "Quay 598.65\nMoor 930.15\nFen 77.30\ntotal 2946.50\n",
    "moves.txt": " pier  diff\n East   412\n West  -187\n",
    "change.txt": "East change +412 (+6.3%)\n",
    "growth.json": '{"growth": {"Fen": -1.35, "Moor": 4.15}}',
    "plan.csv": "dept,budget,actual\nPiers,4100,4735\nBuoys,900,815\n",
    "cash.csv": "line,amount\nFares,8120\nWages,-3465\nFuel,-1290\nResult,-215\n",
    "sales.csv": "ticket_no,total\n70412,84.50\n70419,296.75\n",
    "payees.csv": "payee,paid\nNorthwind Marine Supplies,84.50\nLighthouse Board of Trade,296.75\n",
    "indented.json": json.dumps(BOATS, indent=2),
    "compact.json": json.dumps(BOATS),
    "dues.csv": "bill,who,due\n7041201,Ann,84.50\n7041907,Bo,296.75\n",
    "card.csv": "text,paid\nFERRYLINE.COM  DOVER,84.50\nTHE DOCK CAFE  DEAL,296.75\n",
    "rents.csv": "pier,berths,rent_eur,gap\nEast,115,4210,-312\nWest,64,2980,207\n",
    "fees.txt": "12 Dec 1306.15 CAD\nRebate (15%)-$84.25\n",
    "hours.txt": "served 214 lost 9\n8   33   1\n9   28   0\n",
    "alike.csv": "a,b,c,d,e,paid\n" + "1,1,1,1,1,10.25\n" * 3 + "2,1,1,1,1,99.50\n",
    "lost.csv": "month,lost\nMay,250\nJune,-3\n",
    "may.csv": "day,text,paid\n30,Fuel,310.25\n31,Rope,88.40\n",
    "june.csv": "day,text,paid\n31,Rope,88.40\n2,Nets,930.15\n",
    "stays.csv": "pier,stay_seconds\nEast,2475\nWest,1105\n",
    "dock.txt": "The dock was 13.4 °C. Dues are 8.5% of 779.90, and the bill has 66.23.\n",
    "work.csv": "task,hrs,eur_per_hour\nNets,2.75,86.50\nHull,3.25,94.00\n",
    "shops.csv": "shop,takings\n11,807.50\n12,875.25\n8,913.75\n20,44.10\n",
    "years.csv": "year,dues\n2019,2217\n2020,299\n2021,3759\n2022,51644\n",
    "till.txt": "Rope\n3 @ £12.40\n£37.20\nNets\n1 @ £81.15\n£81.15\n",
    "jobs.csv": "job,hours\nJob 3,1.25\nJob 3,2.25\nJob 4,6.75\n",
    "costs.csv": "boat,cost,cpt\nHeron,9125.50,21.83\nPetrel,7340.25,27.91\n",
    "Dockerfile": "FROM node:18.2\n",
}
TAKINGS = "- Quay: 598.65\n- Moor: 930.15\n"
SUM_LOANS = "sum(float(r['sum']) for r in csv.DictReader(open('loans.csv')))"
MERGE = "import pandas as pd\nm = pd.read_csv('loans.csv').merge(pd.read_csv('calls.csv'))\n"
CONCAT = "import pandas as p\nd = p.concat([p.read_csv(f) for f in ('may.csv', 'june.csv')])\n"
CREW = "import pandas as pd\nd = pd.read_csv('crew.csv').dropna(subset=['age'])\n"
SKIPPING = """import csv
t = 0
for r in csv.DictReader(open('dirty.csv')):
    try: t += float(r['cost'])
    except ValueError: pass
print(round(t, 2))"""
VARIANCE = query("SELECT dept, actual - budget AS variance FROM 'plan.csv'")


def shell(command):
    return [call("run_command", command=command)]


@pytest.fixture
def perform(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)

    async def run(*replies):
        state = await run_goal(folder, ScriptedModel(*replies), "Look into it.", numbers="flag")
        return signs(state)

    return run


@pytest.mark.parametrize(
    ("calls", "answer", "wrong", "reason"),
    [
        (
            [read("takings.txt")],
            TAKINGS + "- Fen: 77.30\n\nTotal: 2,946.50",
            "2,946.50",
            "1,606.10",
        ),
        (
            [read("takings.txt")],
            "Quay took 598.65, Moor 930.15 and Fen 77.30, so 2,946.50 in all.",
            "2,946.50",
            "add up to 1,606.10",
        ),
        ([read("moves.txt")], "- East: down 412\n- West: down 187", "412", "a rise"),
        ([read("change.txt")], "East: ▼ 6.3%", "6.3%", "a rise"),
        ([read("change.txt")], "East had 412 fewer visits.", "412", "a rise"),
        ([read("change.txt")], "It was a 412-visit drop.", "412", "a rise"),
        ([read("growth.json")], "Moor shrank by 4.15%.", "4.15%", "a rise"),
        ([VARIANCE], "Piers ended 635 under budget.", "635", "a rise"),
        ([read("cash.csv")], "The result was 215.", "215", ""),
        ([read("payees.csv")], "Northwind got 296.75, Lighthouse 84.50.", "296.75", "it has 84.50"),
        ([read("card.csv")], "Ferryline took 296.75, the cafe 84.50.", "296.75", "it has 84.50"),
        ([read("rents.csv")], "## East\n\n- 2,980\n\n## West\n\n- 4,210", "2,980", "it has 4210"),
        ([read("rents.csv")], "East has a rent of 115.", "115", "it has 4210"),
        ([read("takings.txt")], "Next came Quay, with 930.15.", "930.15", "it has 598.65"),
        ([read("jobs.csv")], "| Job | Hours |\n|-|-|\n| Job 3 | 3.00 |", "3.00", ""),
        (
            [read("till.txt"), call("calculator", expression="12.40 + 81.15")],
            "Claim £93.55.",
            "£93.55",
            "is the price of one, and the source has 3",
        ),
        (
            [query("SELECT avg(eur_per_hour) AS pay FROM 'work.csv'")],
            "The weighted average is 90.25.",
            "90.25",
            "the query takes a plain mean",
        ),
        (
            [read("dues.csv"), query("SELECT sum(x) FROM (VALUES (84.50), (296.75)) t(x)")],
            "They owe 381.25.",
            "381.25",
            "the query works on figures retyped from dues.csv",
        ),
        ([read("plan.csv")], "Piers and Buoys spent 815 and 4,735 respectively.", "815", "Buoys"),
        *(
            ([read(path)], answer, wrong, reason)
            for path in ("indented.json", "compact.json")
            for answer, wrong, reason in (
                ("Heron's catch was 7,340.", "7,340", "9125.0"),
                ("Heron made 9,125 trips.", "9,125", "418"),
            )
        ),
    ],
)
async def test_a_mistake_in_the_words_gets_a_sign(perform, calls, answer, wrong, reason):
    assert reason in (await perform(*calls, answer))[wrong][1]


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([read("takings.txt")], TAKINGS + "\nTotal: 2,946.50"),
        ([read("moves.txt")], "- East: up 412\n- West: down 187"),
        ([read("takings.txt")], "Next came Quay, with 598.65."),
        ([read("costs.csv")], "| Boat | Cost per trip |\n|-|-|\n| Heron | 21.83 |"),
        ([read("takings.txt")], "The weakest was below Quay, at 77.30."),
        ([read("till.txt"), call("calculator", expression="37.20 + 81.15")], "Claim £118.35."),
        ([query("SELECT avg(eur_per_hour) FROM 'work.csv'")], "Not weighted, it is 90.25."),
        (
            [read("takings.txt")],
            TAKINGS + "- Fen: 77.30\n\nOf the year's 2,946.50, Quay and Fen leave 2,270.55.",
        ),
        (
            [read("bill.txt"), call("calculator", expression="148.20 + 61.85 * 12")],
            "That is £890.40, of which £742.20 is for a supply.",
        ),
        ([read("change.txt")], "East: ▲ 6.3%. West had 412 fewer than that."),
        ([read("growth.json")], "Moor grew by 4.15%, and Fen shrank by 1.35%."),
        ([VARIANCE], "Piers ended 635 over budget, and Buoys 85 under budget."),
        ([query("SELECT dept, budget - actual FROM 'plan.csv'")], "Buoys ended 85 under budget."),
        ([read("cash.csv")], "Wages were 3,465."),
        ([read("sales.csv")], "The dearest ticket was 296.75."),
        ([read("payees.csv")], "Northwind got 84.50."),
        ([read("plan.csv")], "Piers and Buoys spent 4,735 and 815 respectively."),
        ([read("indented.json")], "Heron made 418 trips, for a catch of 9,125."),
        ([read("compact.json")], "Heron made 418 trips, for a catch of 9,125."),
        ([query("SELECT who, pay FROM 'teams.csv'")], "Bo and Cy together got 1,118.55."),
        ([query("SELECT who, pay FROM 'teams.csv'")], "The early shift got 1,528.80."),
        ([query("SELECT who, pay FROM 'teams.csv'")], "The spread is 860.05."),
        ([read("card.csv")], "The dock fee was 84.50."),
        ([read("takings.txt")], "## Moor\n\nThe smallest branch took only 77.30."),
        ([read("takings.txt")], "Total loans are 2,946.50.\n\n" + TAKINGS + "- Fen: 77.30"),
        ([read("change.txt")], "East's change was 412 under the new manager."),
        ([read("lost.csv")], "The 250-unit drop was in May."),
        ([read("dues.csv")], "Bo's bill: 296.75"),
        ([read("rents.csv")], "East is 312 under rent."),
        ([read("rents.csv")], "## East\n\n- Paid 4,210, against 2,980 at West"),
        ([read("fees.txt")], "On 12 December it was CA$1,306.15, with a rebate of −$84.25."),
        ([read("hours.txt")], "| Hour | Served |\n|---|---|\n| 08:00 | 33 |"),
        ([query("SELECT sum(paid) / 3600.0 FROM 'card.csv'")], "I divided by 3,600."),
        ([query("FROM 'stays.csv'")], "| Pier | Stay (min) |\n|-|-|\n| East | 41 |\n| West | 18 |"),
        ([read("dock.txt")], "The dock was 13.4 °C (56.1 °F)."),
        ([read("dock.txt")], "8.5% of 779.90 is 66.29."),
        ([read("work.csv")], "| Task | Hours |\n|-|-|\n| Nets | 2.75 |"),
        ([query("FROM 'shops.csv'")], "Shop 12 took 875.25."),
        ([query("FROM 'years.csv'")], "From 2019 to 2021 the dues came to about 6,300 in all."),
        ([read("loans.csv")], "The loans come to 1,528.80."),
        ([read("dues.csv")], "| Days late | Due |\n|-|-|\n| 61–90 | 84.50 |\n| Over 90 | 296.75 |"),
        ([read("bill.txt")], "- Energy (gas, power): £360.60"),
        ([read("Dockerfile")], "Move Node from 18.2 to 22.4, and use a 16-byte salt."),
    ],
)
async def test_the_right_words_get_none(perform, calls, answer):
    assert await perform(*calls, answer) == {}


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (shell(f'python -c "{SKIPPING}"'), "1,288.60", "the command left out a value"),
        (shell(f"python3 - <<'END'\n{SKIPPING}\nEND"), "1,288.60", "left out a value"),
        (shell(f"cat > s.py <<END\n{SKIPPING}\nEND\npython s.py"), "1,288.60", "left out a value"),
        (shell(f'python -c "import csv; print({SUM_LOANS} * 0.875)"'), "1,337.70", "assumes 0.875"),
        (shell("awk -F, '{s+=$3} END {print s*0.875}' loans.csv"), "1,337.7", "assumes 0.875"),
        (
            script(f"import csv\ndef net(x, k=0.875): return x * k\nprint(net({SUM_LOANS}))"),
            "1,337.70",
            "assumes 0.875",
        ),
        (
            script(
                "import io, pandas as pd\n"
                "print(pd.read_csv(io.StringIO('a,n\\nx,4117\\ny,2250')).n.sum())"
            ),
            "6,367",
            "assumes 4117, 2250",
        ),
        ([read("bill.txt"), *script("print(212.40 + 61.85)")], "274.25", "retyped from bill.txt"),
        (script(MERGE + "print(m['sum'].sum())"), "2,869.20", "the sum is 1528.8"),
        (script(MERGE + "print(m.groupby('branch')['sum'].sum())"), "1,008.90", "is 598.65"),
        (
            script("import pandas as p\nprint(p.read_csv('teams.csv').groupby('team').pay.sum())"),
            "1,197.30",
            "twice the subtotal",
        ),
        (
            script(
                "import pandas\nprint(pandas.read_csv('alike.csv').drop_duplicates().paid.sum())"
            ),
            "109.75",
            "left out 2 of 4 rows",
        ),
        (script(CONCAT + "print(d.paid.sum().round(2))"), "1,417.20", "has 1 of 4 rows twice"),
        (script(CREW + "print(d.pay.sum())"), "1,118.55", 'no "age", which it never uses'),
    ],
)
async def test_a_mistake_in_the_code_is_a_doubt(perform, calls, figure, reason):
    status, words = (await perform(*calls, f"It comes to {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        (script(MERGE + "print(m.drop_duplicates('loan')['sum'].sum())"), "It is 1,528.80."),
        (script(CONCAT + "print(d.drop_duplicates().paid.sum().round(2))"), "It is 1,328.80."),
        (
            script(CONCAT.replace("])", "], keys=[5, 6])") + "print(d.paid.sum().round(2))"),
            "It is 1,417.20.",
        ),
        (script(CREW + "print(d.age.mean(), d.pay.sum())"), "It is 1,118.55."),
        (script(CREW + "print('kept', len(d), d.age.mean().round(2))"), "It keeps 2."),
        (shell("""echo "All: $(awk -F, '{s+=$3} END {print s}' loans.csv)" > r.txt"""), "Saved."),
        (
            script(
                "import pandas as p\ngap = 'age'\n"
                "print(p.read_csv('crew.csv').dropna(subset=[gap])[gap].mean())"
            ),
            "It is 35.",
        ),
        (shell("awk -F, '{s+=$3} END {print s/3}' loans.csv"), "It is 509.6."),
        ([read("loans.csv"), *shell("printf 'loan,sum\\nA,410.25\\n' > out.csv")], "Saved."),
    ],
)
async def test_the_right_code_is_not_doubted(perform, calls, answer):
    assert await perform(*calls, answer) == {}


@confined
@pytest.mark.parametrize(
    "command",
    [
        "printf 'loan,sum\\nA,401.25\\n' > out.csv",
        "cat >> out.csv <<END\nA,401.25\nEND",
        "cat > report.md <<'END'\nThe first loan is 401.25.\nEND",
    ],
)
async def test_a_figure_that_a_command_types_into_a_file_is_traced_too(perform, command):
    assert await perform(read("loans.csv"), *shell(command), "Saved.") == {
        "401.25": ("untraced", "")
    }


@pytest.mark.parametrize(
    ("output", "answer", "wrong"),
    [
        ("31 passed, 1 skipped in 0.32s", "All 32 tests pass.", ["32"]),
        ("31 passed, 1 skipped in 0.32s", "31 of 32 tests pass.", []),
        ("Ran 32 tests in 1s\n\nFAILED (failures=3)", "32 of 32 tests now pass.", ["32"]),
        ("Ran 32 tests in 1s\n\nOK", "There are 32 passing tests.", []),
        ("12 passed in 0.1s", "In the data, 32 passed validation.", []),
        ("no summary for the 32", "All 32 tests pass.", []),
    ],
)
def test_no_more_tests_pass_than_the_last_run_says(output, answer, wrong):
    found = numbers(answer, ran("test_it.py", output))
    assert [each.text for each in found if "last run" in " ".join(each.warnings)] == wrong


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("cd a && python3.12 -u -c 'print(1)  # one' | head", "print(1)  # one"),
        ('python -c "print(\\"a\\")"', 'print("a")'),
        ("python -c 'never closed", None),
        ("grep -c python notes.txt", None),
        ("cat > a.txt <<END\nprint(1)\nEND", None),
    ],
)
def test_only_what_python_is_given_is_taken_for_python(command, code):
    python = inline_python(command)
    assert (python and python.code) == code


def test_the_search_for_arithmetic_gives_up_on_a_text_full_of_inventions():
    honest = "Quay took 598.65 and Moor 930.15, together 1,528.80."
    invented = "".join(f"Item {chr(65 + n % 26)} cost {7000 + n * 13}.17.\n\n" for n in range(100))
    source = ran("a.py", "Quay 598.65\nMoor 930.15")
    assert numbers(honest, source)[-1].status == "traced"
    assert numbers(invented + honest, source)[-1].status == "untraced"


def test_a_rate_that_the_request_gives_in_words_is_no_assumption():
    overtime = calculated("41.25 * 1.5", "61.875")
    [number] = numbers("61.88", overtime, goal="Pay time and a half on 41.25.")
    assert (number.status, number.assumptions) == ("traced", ())


def test_only_a_programs_own_arithmetic_has_operands():
    command = r"""tail -n +15 a/2025/*.csv | awk '/15\/Mar/ {printf "1/20 %.2f", $2/150}' 2024*"""
    assert command_constants(command).operands == ("150",)


async def test_a_stated_percentage_of_an_amount_must_come_out(perform):
    found = await perform(read("dock.txt"), "8.5% of 779.90 is 66.23.")
    assert found == {"66.23": ("untraced", "8.5% of 779.90 is 66.29")}


async def test_a_rows_number_is_no_operand(perform):
    answer = "Shop 8 and Shop 20 make up 40% of it."
    assert (await perform(query("FROM 'shops.csv'"), answer))["40%"][0] == "untraced"


@pytest.mark.parametrize(
    ("count", "mean", "warnings"),
    [(5, "66.6", ()), (6, "55.5", ("it adds up 5 figures, and divides by 6",))],
)
def test_a_mean_must_be_of_as_many_figures_as_were_added(count, mean, warnings):
    expression = f"(61+58+70+80+64)/{count}"
    [number] = numbers(f"It is {mean}.", calculated(expression, mean), goal="61, 58, 70, 80, 64")
    assert number.warnings == warnings


@pytest.mark.parametrize(
    "answer",
    [
        "After taking off 20% of 250.00 is 200.00 left.",
        "250.00 - 20% × 250.00 = 200.00",
        "Interest at 6% of 1,200.00 per month is 6.00.",
        "33% of 1,200.00 is 400.",
    ],
)
def test_a_percentage_that_is_only_part_of_a_statement_is_not_worked_out(answer):
    found = numbers(answer, goal="20%, 250.00, 200.00, 6%, 6.00, 33%, 1,200.00, 400")
    assert {each.status for each in found} == {"traced"}


@confined
async def test_a_watched_function_keeps_its_name_and_can_be_pickled(folder):
    code = (
        "import pickle\nfrom pandas import concat\n"
        "print(pickle.loads(pickle.dumps(concat)).__name__, hasattr(concat, '__wrapped__'))"
    )
    state = await run_goal(folder, ScriptedModel(*script(code), "Done."), "Go.")
    assert "concat True" in state.calls[-1].outcome.text


def test_a_suite_that_is_run_again_through_another_pipe_counts_once():
    def suite(command, ending):
        asked, outcome, effect = ran(command, f"Ran 7 tests in 1s\n\n{ending}")
        facts = tuple(replace(each, is_command=True) for each in outcome.facts)
        return asked, replace(outcome, facts=facts), effect

    runs = (
        suite("python -m unittest | tail -30", "FAILED (failures=2, skipped=1)"),
        suite("python -m unittest -q", "OK (skipped=1)"),
    )
    assert [each.status for each in numbers("All 7 tests pass.", *runs)] == ["untraced"]
    cut_short = suite("python -m unittest -x", "FAILED (failures=5)")
    assert not numbers("Now 6 tests pass.", *runs, cut_short)


def test_a_ranges_first_end_that_is_written_in_full_takes_no_scale_from_the_other():
    found = numbers("It grew from about $640,000 to $9 million.", ran("a.py", "640213\n9012000"))
    found += numbers("It grew from $1,200 to $1,500 million.", ran("a.py", "1200400000\n1.5e9"))
    assert [each.status for each in found] == ["traced"] * 4
