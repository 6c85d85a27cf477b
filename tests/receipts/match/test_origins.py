"""What counts as a source, and what a source that was seen in part passes on."""

import pytest

from tallystick.core.numbers import Source
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.receipts.runs import calculated, numbers, ran, read, run, untraced, used, wrote
from tests.receipts.scripted import query

FILES = {
    "scores.csv": "team,score\nA,14.5\nB,..\nC,17.25\nD,..\nE,19.5\nF,12.5\n",
    "send.py": "TIMEOUT = 1500\n",
}
HITS = "1. A\n   URL: https://a.example\n   none\n2. B\n   URL: https://b.example\n   It is 4,217."
GOAL = "Grow $10000 at 5% for ten years."
INTEREST = calculated("10000 * 1.05^10", "16288.9462677744140625")


@pytest.mark.parametrize(
    ("call", "source"),
    [
        (calculated("4200 + 17", "4217"), Source("calculation", 0, "4200 + 17", "4217")),
        (read("a.txt", "x\nsum 4217\ny"), Source("file", 0, "a.txt", "sum 4217", "a.txt#L2")),
        (ran("a.py", "sum 4217", exit_code=1), Source("script", 0, "a.py", "sum 4217", "line 1")),
        (
            used("search_files", "a.txt:9: sum 4217"),
            Source("file", 0, "a.txt", "sum 4217", "a.txt#L9"),
        ),
        (
            used("web_search", HITS, query="q"),
            Source("web", 0, "https://b.example", "It is 4,217."),
        ),
        (used("web_fetch", "4217", url="https://c"), Source("web", 0, "https://c", "4217")),
        (used("stock", '{"n":4217}', "external"), Source("tool", 0, "stock", '{"n":4217}')),
    ],
)
def test_each_kind_of_result_is_a_source(call, source):
    assert [number.source for number in numbers("It is 4,217.", call)] == [source]


def test_the_users_figures_are_a_source_in_words_and_as_rates():
    found = numbers("$10,000 × 1.05 each year for 10 years, at 0.05", goal=GOAL)
    assert [(n.source.kind, n.source.step) for n in found] == [("goal", None)] * 4
    assert untraced("36 and 25 and 300", goal="three dozen, twenty-five, three hundred") == []


def test_earlier_turns_and_calls_are_sources_but_earlier_answers_are_not():
    parent = run(INTEREST, goal=GOAL, answer="About $16,485.16")
    found = numbers("$10,000 became $16,288.95, not $16,485.16", parent=parent)
    assert [n.source and (n.source.kind, n.source.step) for n in found] == [
        ("goal", None),
        ("calculation", None),
        None,
    ]


async def test_a_calculations_fraction_is_a_source_for_a_fraction_alone(folder):
    model = ScriptedModel(call("calculator", expression="3/4 + 1/6"), "11/12, not 11/13 or 12.")
    state = await run_goal(folder, model, "Add them.", numbers="flag")
    assert [n.text for n in state.stopped.numbers if not n.source] == ["13", "12"]


async def test_an_answer_may_pass_on_the_count_in_a_warning(signs_of):
    total = query("SELECT sum(score) FROM 'scores.csv'")
    assert await signs_of(total, "Note that 2 cells hold no number.") == {}
    assert "14" in await signs_of(total, "Note that 14 cells hold no number.")


async def test_the_value_that_an_edit_replaced_may_be_named(signs_of):
    edit = call("edit_file", file_path="send.py", old="TIMEOUT = 1500", new="TIMEOUT = 900")
    assert await signs_of(edit, "The timeout was 1,500.") == {}


def test_a_total_of_a_file_read_in_part_gets_a_warning():
    first = read("s.csv", "a\n120.5\n310\n", reached_end=False)
    rest = read("s.csv", "b\n", start=12, end=14)
    total = calculated("120.5 + 310", "430.5"), calculated("430.5 / 2", "215.25")
    found = numbers("430.5, 215.25 and 310", first, *total)
    assert [n.warnings for n in found] == [("only part of s.csv was read",)] * 2 + [()]
    assert numbers("430.5", first, rest, *total)[0].warnings == ()


def test_a_total_of_a_shortened_output_gets_a_warning():
    calls = ran("a.py", "120.5 310", truncated=True), calculated("120.5 + 310", "430.5")
    assert numbers("430.5", *calls)[0].warnings == ("the output of a.py was cut short",)


def test_a_script_with_a_first_page_pasted_in_gets_the_warning_too():
    first = read("s.csv", "a\n120.5\n310\n", reached_end=False)
    pasted = wrote("a.py", "print(sum([120.5, 310]))"), ran("a.py", "430.5")
    assert numbers("430.5", first, *pasted)[0].warnings == (
        "a.py works on figures retyped from s.csv",
        "only part of s.csv was read",
    )
    opened = wrote("a.py", "print(sum(x for x in load('s.csv') if x < 310))"), ran("a.py", "430.5")
    assert numbers("430.5", first, *opened)[0].warnings == ()
