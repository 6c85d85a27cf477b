"""A quoted line is as it was, and its file has new text somewhere else."""

import os
import time

import pytest

from tallystick import Agent
from tallystick.testing import ScriptedModel, call
from tests.receipts.replay.cases import HOLDS, UNCHECKED
from tests.receipts.scripted import calculate, query, read

TERMS = """# Terms

The late fee is $95.50 for each
missed payment.

Pets are welcome.

Smoking is not.

Keys are at the office.
"""
FEE = "The late fee is $95.50."


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("From June the late fee doubles.", UNCHECKED),
        ("No fee is charged during the first year.", UNCHECKED),
        ("THIS VERSION IS VOID", UNCHECKED),
        ("Parking fee: $12.25", HOLDS),
        ("Bins go out on Tuesday evening.", HOLDS),
    ],
)
async def test_new_text_about_its_subject_may_amend_it(after, added, expected):
    now = {"a.md": f"{TERMS}\n{added}\n"}
    assert await after({"a.md": TERMS}, [read("a.md"), FEE], now) == [expected]


async def test_text_that_was_only_wrapped_anew_amends_nothing(after):
    then = TERMS + "\nAny fee that is paid late goes to\nthe residents' fund.\n"
    now = then.replace("goes to\nthe", "goes\nto the")
    assert await after({"a.md": then}, [read("a.md"), FEE], {"a.md": now}) == [HOLDS]


@pytest.mark.parametrize(
    ("added", "expected"), [("The fee was waived.", UNCHECKED), ("Bring your pets.", HOLDS)]
)
async def test_a_search_hit_may_be_amended_outside_the_search(after, added, expected):
    steps, now = [call("search_files", pattern="late fee"), FEE], f"{TERMS}\n{added}\n"
    assert await after({"a.md": TERMS}, steps, {"a.md": now}) == [expected]


async def test_a_note_below_a_table_may_amend_a_row(after):
    rows = "who,net\nAcme,1840.50\nBolt,920.25\n"
    steps, now = [read("a.csv"), "Acme: 1,840.50. Bolt: 920.25."], rows + "Acme was credited\n"
    assert await after({"a.csv": rows}, steps, {"a.csv": now}) == [UNCHECKED, HOLDS]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Den höchsten Umsatz hat Acme mit 1840.50.", UNCHECKED),
        ("Acme won, with 1,840.50.", UNCHECKED),
        ("Acme took 1,840.50.", HOLDS),
    ],
)
async def test_a_row_that_was_passed_may_have_been_given_for_its_rank(after, answer, expected):
    rows = "who,net\nAcme,1840.50\nBolt,920.25\nCole,77.10\n"
    now = {"a.csv": rows.replace("920", "2920")}
    assert await after({"a.csv": rows}, [read("a.csv"), answer], now) == [expected]


async def test_a_note_may_name_its_row_in_words_that_the_answer_leaves_out(after):
    then = "- Ames, by letter: $412,000\n- Boyd, by phone: $398,500\n\nKeys are at the office.\n"
    now = {"a.md": then + "Ames took that letter back on Monday.\n"}
    assert await after({"a.md": then}, [read("a.md"), "We can get $412,000."], now) == [UNCHECKED]


async def test_a_line_that_picked_its_section_may_pick_another(after):
    then = "use: summer\n\nsummer:\n  heat: 22.5\nwinter:\n  heat: 18.5\n"
    steps, now = [read("a.yaml"), "It is set to 22.5."], then.replace("use: summer", "use: winter")
    assert await after({"a.yaml": then}, steps, {"a.yaml": now}) == [UNCHECKED]


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ({"letter.md": "From June the late fee is raised to $120."}, UNCHECKED),
        ({"letter.md": "As you know, the late fee is $95.50."}, HOLDS),
        ({"letter.md": "From June the garage is $120 a month."}, HOLDS),
        ({"terms-revised.md": "See over."}, UNCHECKED),
    ],
)
async def test_a_new_file_may_amend_its_source(after, added, expected):
    assert await after({"terms.md": TERMS}, [read("terms.md"), FEE], added) == [expected]


@pytest.mark.parametrize(
    ("answer", "expected"), [("Acme took 1,840.50.", UNCHECKED), ("In March: 1,840.50.", HOLDS)]
)
async def test_next_months_file_matters_unless_the_month_was_named(after, answer, expected):
    rows, steps = "who,net\nAcme,1840.50\n", [query("FROM 'sales-2026-03.csv'"), answer]
    added = {"sales-2026-04.csv": "who,net\nAcme,7.10\n"}
    assert await after({"sales-2026-03.csv": rows}, steps, added) == [expected]


async def test_a_search_may_have_a_hit_in_a_new_file(after):
    steps = [call("search_files", pattern="Quote"), "It can be done for $6,480."]
    files, added = {"ames.txt": "Quote: $6,480"}, {"boyd.txt": "Quote: $5,990"}
    assert await after(files, steps, added) == [UNCHECKED]


async def test_a_search_hit_in_a_file_that_has_not_changed_holds(after):
    rows = "item,unit,price\nA4 paper,ream,4.85\nA3 paper,ream,9.90\n"
    steps = [call("search_files", pattern="A4"), "The lowest is 4.85 a ream."]
    assert await after({"a.csv": rows}, steps, {}) == [HOLDS]


async def test_an_entry_may_have_a_later_one_under_another_heading(after):
    then = "# June\nRaised: 23,400\n\n# May\nRaised: 19,875\n"
    now = {"a.md": "# July\nRaised: 27,150\n\n" + then}
    for answer, expected in (("It is 23,400.", UNCHECKED), ("In June it was 23,400.", HOLDS)):
        assert await after({"a.md": then}, [read("a.md"), answer], now) == [expected]


async def test_a_field_beside_a_figure_may_have_picked_it(after):
    then = "Trial: $9.99\nFull: $24.99\nWe pay: trial\n"
    now = {"a.md": then.replace("pay: trial", "pay: full")}
    assert await after({"a.md": then}, [read("a.md"), "It costs $9.99."], now) == [UNCHECKED]


def test_a_figure_that_holds_says_that_its_file_changed_elsewhere(folder):
    (folder / "a.md").write_text(TERMS)
    with Agent(workspace=folder, model=ScriptedModel(read("a.md"), FEE)) as agent:
        agent.run_sync("The fee?")
        assert agent.verify_sync().numbers[0].reason is None
        (folder / "a.md").write_text(TERMS + "Bins go out on Tuesday.")
        (number,) = agent.verify_sync().numbers
    assert (number.status, number.reason) == ("holds", "a.md changed elsewhere")


def test_a_report_names_every_change_that_it_could_not_judge(folder):
    (folder / "a.md").write_text(TERMS)
    search = call("search_files", pattern="late fee")
    with Agent(workspace=folder, model=ScriptedModel(search, FEE)) as agent:
        agent.run_sync("The fee?")
        report = agent.verify_sync()
        assert (report.changed_files, report.new_files) == ((), ())
        for name in ("a.md", "bins.md"):
            with (folder / name).open("a") as file:
                file.write("Bins go out on Tuesday.")
            os.utime(folder / name, (time.time() + 5,) * 2)
        report = agent.verify_sync()
    assert report.numbers[0].status == "holds"
    assert (report.changed_files, report.new_files) == (("a.md",), ("bins.md",))


async def test_a_paragraph_may_have_the_same_figure_twice(after):
    then = "We have 54 plots, and plots 17 and 31 are free. The waiting list\nhas 17 names.\n"
    steps, now = [read("a.md"), "17 are waiting."], then.replace("has 17", "has 19")
    assert await after({"a.md": then}, steps, {"a.md": now}) != [HOLDS]


async def test_a_row_may_have_been_picked_by_a_limit_that_has_moved(after):
    then = "band,up_to_kg,price\nSmall,20,12.80\nLarge,30,19.50\n"
    steps = [read("a.csv"), "The price for so many kg is 12.80."]
    assert await after({"a.csv": then}, steps, {"a.csv": then.replace("20", "15")}) == [UNCHECKED]


async def test_an_operand_may_be_a_sum_of_rows_that_have_changed(after):
    then = "item,net\nRoof,9800\nLift,5250\n"
    steps = [query("FROM 'a.csv'"), calculate("15050/4"), "Each pays 3,762.50."]
    assert await after({"a.csv": then}, steps, {"a.csv": then + "Door,70\n"}) == [UNCHECKED]


PLAN = [["In use", "Base"], [], ["Case", "Rate"], ["Base", 118.5], ["Slow", 104.5]]


@pytest.mark.parametrize(
    ("name", "then", "now"),
    [
        ("a.md", "2. The rate is 118.5 now.", "2. ~~The rate is 118.5 now.~~ See over."),
        ("a.conf", "rate 118.5;\n\napi {\n}", "rate 118.5;\n\napi {\nrate 80;\n}"),
        ("a.xlsx", {"A": PLAN}, {"A": PLAN, "B": [["Case", "Rate"], ["Base", 7]]}),
        ("a.xlsx", {"A": PLAN}, {"A": [["In use", "Slow"], *PLAN[1:]]}),
    ],
)
async def test_a_figure_may_be_struck_out_or_overridden(after, name, then, now):
    assert await after({name: then}, [read(name), "The rate is 118.5."], {name: now}) == [UNCHECKED]


async def test_a_superlative_may_be_about_one_group(after):
    then = "fish,lb\nCarp,28.3\nPike,21.6\nPike,17.2\n"
    steps, now = [read("a.csv"), "The heaviest pike is 21.6."], {"a.csv": then + "Pike,23.9\n"}
    assert await after({"a.csv": then}, steps, now) == [UNCHECKED]


async def test_a_longer_figure_with_the_same_digits_is_another_figure(after):
    now = {"a.md": TERMS + "From June the late fee is $195.50."}
    assert await after({"a.md": TERMS}, [read("a.md"), FEE], now) == [UNCHECKED]


def test_a_key_in_a_quoted_line_is_hidden(folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-abcdef123456")
    (folder / "a.md").write_text(TERMS)
    with Agent(workspace=folder, model=ScriptedModel(read("a.md"), FEE)) as agent:
        agent.run_sync("The fee?")
        (folder / "a.md").write_text(TERMS + "Void: sk-abcdef123456")
        cause = agent.verify_sync().numbers[0].cause
    assert "Void" in cause and "abcdef" not in cause
