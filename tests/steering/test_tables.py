"""A goal about tables: which ones the model is shown, and what follows each query."""

import threading

import pytest

from tallystick.core.messages import Usage
from tallystick.core.redaction import Redactor
from tallystick.models.local.writer import Written
from tallystick.steering.listing import list_workspace
from tallystick.steering.model import SteeredModel
from tallystick.steering.tables.relevance import relevant_tables
from tallystick.workspace.paths import Workspace
from tests.driving import run_goal
from tests.tables.folder import Tables

KEY = "sk-canary-0123456789"
TOTAL = """ SELECT SUM("Units") AS units FROM 'orders.csv';"""
BY_TOWN = """ SELECT "Town", SUM("Units") FROM 'orders.csv' GROUP BY "Town";"""


class Writes:
    """Stands for the embedded model, and goes on from each prompt with the next of these texts."""

    name, context_tokens, sees = "local", 10_000, False

    def __init__(self, *texts):
        self.texts = list(texts)
        self.prompts = []

    async def write(self, prompt, notify):
        self.prompts.append(prompt)
        return Written(self.texts.pop(0), False, Usage(1, 1, 0, 0.0))

    def saw(self, at):
        return "\n".join(message.text for message in self.prompts[at].messages)


@pytest.fixture
def shop(folder, home):
    tables = Tables(folder, home)
    tables.write("orders.csv", f"Town,Product,Units\nYork,Bun,4\nHull,{KEY},17\nYork,Tart,9\n")
    tables.write("prices.csv", "Product,Price\nBun,1.20\nTart,3.75\n")
    tables.write("bank/01.csv", "Day,Paid\n2026-01-01,5\n").write(
        "bank/02.csv", "Day,Paid\n2026-02-01,7\n"
    )
    tables.write("settings.json", '{"port": 80, "units": "kg"}').write("notes.txt", "Oven\n")
    rows = [["Name", "Hours"], ["Ana", 5]]
    return tables.workbook("staff.xlsx", Spring=rows, Autumn=rows)


@pytest.fixture
def ask(shop, home):
    async def run(goal, *texts, **options):
        model = Writes(*texts)
        state = await run_goal(
            shop.folder, SteeredModel(model, home, Redactor([KEY])), goal, **options
        )
        assert model.texts == []
        return state, model

    return run


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        ("How many units went to York?", ["orders.csv"]),
        ("What is the revenue by town, as units times price?", ["orders.csv", "prices.csv"]),
        ("How much was paid?", ["bank/*.csv"]),
        ("How much was paid in 02.csv?", ["bank/02.csv"]),
        ("Total the hours for autumn", ["staff.xlsx#Autumn"]),
    ],
)
def test_the_tables_that_share_words_with_the_goal_are_chosen(shop, home, goal, names):
    workspace, stop = Workspace(shop.folder, home), threading.Event()
    found = relevant_tables(goal, list_workspace(workspace), workspace, stop)
    assert [table.name for table in found.tables] == names


async def test_a_plain_question_takes_two_replies(ask):
    state, model = await ask("How many units were sold?", TOTAL, " 30 units.")
    assert (state.steps, state.stopped.answer) == (2, "30 units.")
    assert [number.source.kind for number in state.stopped.numbers] == ["query"]
    assert """Table 'orders.csv': "Town" text ('York', 'Hull')""" in model.saw(0)
    assert model.saw(1).endswith("Result: units = 30")
    assert KEY not in model.saw(0)


async def test_a_query_that_fails_or_misses_is_written_again(ask):
    missing = TOTAL.replace(";", """ WHERE "Town" = 'york';""")
    _, model = await ask("How many units for York?", missing, TOTAL, " 30")
    assert 'has no value "york". It has "York"' in model.saw(1)
    _, model = await ask("How many units?", TOTAL.replace("Units", "Town"), TOTAL, " 30")
    assert "These columns hold text" in model.saw(1)


async def test_a_query_that_fails_twice_is_owned_up_to(ask):
    state, _ = await ask("How many units?", *[TOTAL.replace("Units", "Town")] * 2)
    assert state.stopped.answer.startswith("I could not write a query")


async def test_a_query_that_twice_finds_no_value_is_owned_up_to(ask):
    state, _ = await ask("How many units?", *[TOTAL.replace(";", ' WHERE "Units" < 0;')] * 2)
    assert state.stopped.answer.startswith("My query found no rows")


async def test_a_query_that_dropped_columns_gets_them_back(ask):
    sql = (
        """ WITH t AS (SELECT "Units" * 2 AS d FROM 'orders.csv') SELECT SUM(d + "Units") FROM t"""
    )
    state, _ = await ask("How many units, tripled?", sql, " 90")
    assert "keep_the_other_columns" in state.transcript[3].steering
    assert [number.status for number in state.stopped.numbers] == ["traced"]


async def test_a_query_is_not_mended_in_the_same_way_twice(ask):
    sql = """ WITH t AS (SELECT "Units" * 2 AS d FROM 'orders.csv') SELECT r FROM t"""
    state, _ = await ask("How many units?", sql)
    assert len(state.calls) == 2 and state.stopped.answer.startswith("I could not write")


async def test_plain_columns_beside_aggregates_are_dropped(ask):
    sql = """ SELECT "Town" AS t, ROUND(AVG("Units"), 1) AS mean FROM 'orders.csv'"""
    state, _ = await ask("What is the mean of the units?", sql, " 10")
    assert state.calls[1].call.args["sql"] == sql.replace('"Town" AS t, ', "").strip()
    assert [number.status for number in state.stopped.numbers] == ["traced"]


async def test_a_column_beside_a_highest_value_says_whose_that_is(ask):
    sql = """ SELECT "Town", MAX("Units") AS most FROM 'orders.csv'"""
    state, _ = await ask("Which town had the most units in one order?", sql, " That one.")
    mended = state.calls[1]
    assert mended.call.args["sql"] == sql.replace('"Town"', 'ARG_MAX("Town", "Units")').strip()
    assert not mended.outcome.is_error


async def test_two_values_of_one_column_become_two_groups(ask):
    sql = (
        """ SELECT SUM("Units") AS york, SUM("Units") AS hull FROM 'orders.csv' """
        """WHERE "Town" = 'York' AND "Town" = 'Hull'"""
    )
    _, model = await ask("How many units in York against Hull?", sql, " York 13, Hull 17")
    assert "Town = York, sum(Units) = 13" in model.saw(1).replace('"', "")


async def test_a_whole_column_is_not_taken_for_the_figure(ask, shop):
    shop.write("tips.csv", "Tip\n" + "".join(f"{n}\n" for n in range(20, 40)))
    column, total = " SELECT Tip FROM 'tips.csv'", " SELECT SUM(Tip) FROM 'tips.csv'"
    state, model = await ask("What is the total in tips.csv?", column, total, " 590")
    assert "this is a whole column" in model.saw(1)
    assert 'start: " " figure' in model.prompts[1].grammar
    assert [number.status for number in state.stopped.numbers] == ["traced"]


async def test_durations_are_added_up_as_seconds(ask, shop):
    shop.write("calls.csv", "Wait\n00:01:10\n00:00:35\n")
    state, _ = await ask(
        "Total wait in calls.csv?", """ SELECT SUM("Wait") FROM 'calls.csv'""", " 105"
    )
    assert state.calls[1].call.args == {"sql": """SELECT SUM(EPOCH("Wait")) FROM 'calls.csv'"""}
    assert [number.status for number in state.stopped.numbers] == ["traced"]


async def test_a_word_among_dates_is_shown_if_the_goal_names_it(ask, shop):
    shop.write("due.csv", "Due,Sum\nOverdue,1\n" + "2026-01-01,2\n" * 9)
    count = """ SELECT COUNT(*) FROM 'due.csv' WHERE "Due" IS NULL"""
    _, model = await ask("How many in due.csv are overdue?", count, " 1")
    assert "(IS NULL means 'Overdue')" in model.saw(0)


async def test_a_number_that_no_query_gave_is_asked_for_by_another(ask):
    half = TOTAL.replace(") AS", ") / 2 AS")
    state, _ = await ask("What is half the total of units?", TOTAL, " 15 units", half, " 15 units")
    assert [number.status for number in state.stopped.numbers] == ["traced"]


@pytest.mark.parametrize(
    ("goal", "tool", "path"),
    [
        ("Draw a pie chart of units by town", "make_chart", "chart.png"),
        ("Save the total units by town to towns.xlsx", "save_table", "towns.xlsx"),
    ],
)
async def test_a_result_is_saved_or_drawn_without_being_retyped(ask, shop, goal, tool, path):
    state, _ = await ask(goal, BY_TOWN, " Hull leads.")
    assert [done.call.name for done in state.calls] == ["query_tables", tool]
    assert (shop.folder / path).is_file() and path in state.stopped.answer


@pytest.mark.parametrize("goal", ["What is 15% of 2847?", "Which port is in settings.json?", "hi"])
async def test_other_goals_get_no_query(ask, goal):
    texts = [" So.\nAnswer: No."] * (2 if "port" in goal else 1)
    texts[1:] = ["Answer: No."] * len(texts[1:])
    state, model = await ask(goal, *texts)
    assert state.calls == [] and "Table '" not in model.saw(0)


async def test_the_model_may_choose_a_query_itself(ask):
    state, _ = await ask("Absatz insgesamt", " So.\nAction: query_tables {}", TOTAL, " 30")
    assert state.calls[0].call.args == {"sql": TOTAL.strip(" ;")}


async def test_no_cleaning(ask):
    sql = """ SELECT SUM(REPLACE("Units", ',', '')) FROM 'orders.csv';"""
    state, _ = await ask("What is the total of units in orders.csv?", sql, "30")
    assert state.calls[-1].call.args == {"sql": """SELECT SUM("Units") FROM 'orders.csv'"""}


async def test_say_no_such_column(ask):
    state, model = await ask('What is the mean of the "Weight" column in orders.csv?')
    assert state.stopped.answer == (
        "I find no column `Weight` in `orders.csv`. I see `Town`, `Product`, `Units`."
    )
    assert (model.prompts, state.calls) == ([], [])
    state, _ = await ask('What is the sum of the "units" column in orders.csv?', TOTAL, "30")
    assert [done.call.name for done in state.calls] == ["query_tables"]
