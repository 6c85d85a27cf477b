"""What counts as a source, and what is said about it."""

import subprocess
import sys

import pytest

from tallystick.core.files import Change
from tallystick.core.messages import Attachment, Call, Outcome
from tallystick.core.numbers import Source
from tallystick.receipts.repair import repair_feedback
from tallystick.receipts.trace import trace_run
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.receipts.runs import (
    A_FILE,
    calculated,
    edited,
    numbers,
    ran,
    read,
    run,
    untraced,
    used,
    wrote,
)

INTEREST = calculated("10000 * 1.05^10", "16288.9462677744140625")
GOAL = "Grow $10000 at 5% for ten years."
HITS = "1. A\n   URL: https://a.example\n   none\n2. B\n   URL: https://b.example\n   It is 4,217."
LISTING = used(
    "get_files_info",
    "- a.py: file_size=729 bytes, is_dir=False\n- b.py: file_size=815 bytes, is_dir=False\n"
    "- c.md: file_size=44 bytes, is_dir=False\n- pkg: file_size=4096 bytes, is_dir=True",
)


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


@pytest.mark.parametrize(
    "calls",
    [
        [calculated("4217", "4217")],
        [calculated("4217 + 0", "4217")],
        [calculated("round(4217.3)", "4217")],
        [calculated("4217", "4217"), calculated("4217 * 1", "4217")],
        [wrote("a.py", "print(4217)"), ran("a.py", "4217")],
        [wrote("a.py", "print(f'{4_216.98:,.0f}')"), ran("a.py", "4,217")],
        [wrote("a.py", "print('total\\n4,217')"), ran("a.py", "total\n4,217")],
        [wrote("lib.py", "N=[1,4217]"), ran("main.py", "4217")],
        [edited("a.py", "x = f()", "x = 4217"), ran("a.py", "4217")],
        [ran("echo.py", "4217", "4217")],
        [wrote("n.dat", "4217"), read("n.dat", "4217")],
        [wrote("n.dat", "4217"), used("search_files", "n.dat:1: 4217")],
        [wrote("n.dat", "4217"), wrote("a.py", "print(open('n.dat').read())"), ran("a.py", "4217")],
        [wrote("n.dat", "4217"), ran("theirs.py", "4217")],
        [wrote("n.dat", "4217"), read("n.dat", "4217"), calculated("4217 / 1", "4217")],
        [
            wrote("a.py", "open('o', 'w').write('4217')"),
            ran("a.py", "", changes=(Change("o", None, A_FILE),)),
            read("o", "4217"),
        ],
        [used("save", "Saved 4217.0", entry={"amounts": [4217]})],
        [used("web_search", 'No results for "sum 4217"', query="sum 4217")],
        [used("lookup", "Error: 4217 is unknown")],
    ],
)
def test_an_invention_cannot_be_laundered(calls):
    assert untraced("It is 4,217.", *calls) == ["4,217"]


@pytest.mark.parametrize(
    "calls",
    [
        [read("a.txt", "4217"), calculated("4217", "4217")],
        [calculated("4200 + 17.3", "4217.3"), calculated("round(4217.3)", "4217")],
        [wrote("a.py", "print(4217)"), wrote("a.py", "print(f())"), ran("a.py", "4217")],
        [wrote("n.dat", "4217"), wrote("a.py", "print(f())"), ran("a.py", "4217")],
        [edited("n.dat", "4217 old", "4217 new"), read("n.dat", "4217 new")],
        [wrote("n.dat", "more", append=True), read("n.dat", "4217 more")],
    ],
)
def test_a_real_finding_survives_the_model_having_written_it_too(calls):
    assert untraced("It is 4,217.", *calls) == []


def test_a_scripts_indexes_and_formats_do_not_hide_its_results():
    script = wrote("a.py", "print(f'{rows[3] / 2:.3f}', round(x, 3), len(rows))")
    assert untraced("The answer is 3.", script, ran("a.py", "3")) == []


def test_operands_with_no_source_are_assumptions_down_the_chain():
    calls = calculated("840 * 1.075", "903"), calculated("round(903 / 12, 2)", "75.25")
    (number,) = numbers("$75.25 a month", *calls, goal="Add tax to $840.")
    assert (number.status, number.assumptions) == ("traced", ("1.075",))
    assert numbers("$16,288.95", INTEREST, goal=GOAL)[0].assumptions == ()


def test_an_assumption_that_the_answer_states_is_untraced():
    call = calculated("840 * 1.075", "903")
    assert untraced("$903 at 7.5%", call, goal="Add tax to $840.") == ["7.5%"]


def test_a_long_chain_of_calculations_is_followed():
    calls = [calculated(f"{n} + 1", str(n + 1)) for n in range(5000, 6100)]
    assert numbers("6,100", *calls)[0].assumptions == ("5000",)


def test_a_coarse_match_among_many_candidates_is_weak():
    table = read("t.csv", "\n".join(f"{n * 1.37:.2f}" for n in range(1, 120)))
    assert [n.weak for n in numbers("$58 and $57.54", table)] == [True, False]
    assert not numbers("$58", read("t.csv", "57.54\n"))[0].weak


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


@pytest.mark.parametrize(
    ("answer", "flagged"),
    [
        ("There are 3 files and 1 folder, 4 entries in all, 2 of them Python.", []),
        ("There are 7 files.", ["7"]),
        ("Rounded to 2 decimal places, in 5 steps.", []),
        ("It takes 3 days and costs $3.", ["3", "$3"]),
        ("The answer is 7.", ["7"]),
        ("P × (1 + r) × 100%", []),
        ("With n = 1 and π ≈ 3.14159, not π ≈ 3.41", ["3.41"]),
        ("| Total | 100.0% |", []),
    ],
)
def test_only_counts_that_the_run_shows_need_no_source(answer, flagged):
    assert untraced(answer, LISTING) == flagged


def test_passed_tests_may_be_counted_from_a_summary():
    output = ran("t.py", "Ran 9 tests\nFAILED (failures=2)")
    assert untraced("7 tests passed; 6 tests passed", output) == ["6"]
    assert untraced("All 3 tests passed", ran("t.py", "Ran 9 tests\nOK")) == ["3"]


def test_a_threshold_in_the_models_script_is_no_finding():
    calls = wrote("a.py", "print(sum(v > 500 for v in x))"), ran("a.py", "611")
    assert untraced("611 are above $500, and average $500", *calls) == ["$500"]


def test_prose_that_the_run_wrote_is_traced_and_code_is_not():
    calls = INTEREST, wrote("report.md", "It comes to 16485.16."), wrote("a.py", "n = 4217")
    (number,) = numbers("Saved.", *calls)
    assert (number.text, number.where, number.status) == ("16485.16", "report.md", "untraced")
    assert number.start is None


@pytest.mark.parametrize(
    ("later", "flagged"),
    [
        ([wrote("r.md", "Total 16,288.95")], []),
        ([edited("r.md", "16485.16", "16288.95")], []),
        ([edited("r.md", "Old 77.7\nTotal 16485.16", "Old 77.7\nTotal 16288.95")], []),
        ([wrote("r.md", "Fee 12.50", append=True)], ["16485.16", "12.50"]),
        ([edited("r.md", "Old 77.7", "Old 77.7, new 88.8")], ["16485.16", "88.8"]),
        ([ran("rm.py", "", changes=(Change("r.md", A_FILE, None),))], []),
    ],
)
def test_only_new_text_that_still_stands_is_traced(later, flagged):
    assert (
        untraced("Done.", INTEREST, wrote("r.md", "Total 16485.16", append=True), *later) == flagged
    )


def test_feedback_names_each_untraced_number_and_where_it_is():
    found = numbers("$16,288.95, or 4,217, yes 4,217", INTEREST, wrote("report.md", "16485.16"))
    feedback = repair_feedback(found)
    assert "- in your answer: 4,217\n- in report.md: 16485.16\n" in feedback
    assert "Write report.md again" in feedback
    assert repair_feedback(found[:1]) is None
    assert "and 28 more" in repair_feedback(numbers(" ".join(f"${n}.50," for n in range(40))))


def test_tracing_changes_nothing_in_the_state():
    state = run(INTEREST, goal=GOAL)
    assert trace_run(state, "16,289") == trace_run(state, "16,289")
    assert (state.said, state.earlier, len(state.calls)) == ([GOAL], [], 1)


def test_an_answer_with_no_digits_loads_no_tracer_and_none_loads_the_calculator():
    code = (
        "import sys\n"
        "from tests.receipts.runs import numbers\n"
        "numbers('Hello.'); print('tallystick.receipts.tracer' in sys.modules)\n"
        "numbers('It is 4,217.'); print('flint' in sys.modules)"
    )
    root = __file__.rpartition("tests")[0]
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert done.stdout.split() == ["False", "False"]


async def test_a_calculations_fraction_is_a_source_for_a_fraction_alone(folder):
    model = ScriptedModel(call("calculator", expression="3/4 + 1/6"), "11/12, not 11/13 or 12.")
    state = await run_goal(folder, model, "Add them.", numbers="flag")
    assert [n.text for n in state.stopped.numbers if not n.source] == ["13", "12"]


def test_the_rows_of_a_first_page_are_not_the_rows_of_the_file():
    rows = "name\n" + "oak\n" * 40
    assert untraced("It has 40 rows.", read("a.csv", rows)) == []
    assert untraced("It has 40 rows.", read("a.csv", rows, reached_end=False)) == ["40"]


def test_a_setting_that_the_model_chose_is_no_finding():
    edit = edited("app.toml", "wait = 30", "wait = 60")
    assert untraced("I raised the wait to 60. I set it to 90.", edit) == ["90"]
    calls = wrote("a.py", "print(4217)"), ran("a.py", "4217")
    assert untraced("Sales increased to 4,217.", *calls) == ["4,217"]


def test_the_first_terms_of_a_series_are_part_of_its_result():
    calls = wrote("a.py", "a, b = 0, 1\nprint(*series(a, b))"), ran("a.py", "0 1 1 2 3")
    assert untraced("0, 1, 1, 2, 3", *calls) == []


def test_a_script_with_a_first_page_pasted_in_gets_the_warning_too():
    first = read("s.csv", "a\n120.5\n310\n", reached_end=False)
    pasted = wrote("a.py", "print(sum([120.5, 310]))"), ran("a.py", "430.5")
    assert numbers("430.5", first, *pasted)[0].warnings == (
        "a.py works on figures retyped from s.csv",
        "only part of s.csv was read",
    )
    opened = wrote("a.py", "print(sum(x for x in load('s.csv') if x < 310))"), ran("a.py", "430.5")
    assert numbers("430.5", first, *opened)[0].warnings == ()


def test_a_tables_header_and_total_are_not_its_records():
    table = read("a.csv", "ref,paid\n" + "".join(f"P{n},{n}00.5\n" for n in range(20)))
    assert untraced("20 payments in 21 lines, not 21 payments", table) == ["21"]
    output = ran("a.py", "name paid\nAda 120.5\nBo 88.25\nCy 40.75\ntotal 249.5")
    assert untraced("Of the 3 customers, the other 2 paid less.", output, goal="For 2024") == []


def test_a_period_that_the_model_asked_for_is_no_finding():
    stats = used("stats", "closed: 88", days=14)
    assert untraced("88 in the last 14 days, each after 14 days", stats) == ["14"]


def test_a_tally_must_be_of_something_that_the_sentence_names():
    states = ran("a.py", "paid unpaid unpaid paid paid paid unpaid paid")
    assert untraced("3 bills are unpaid.", states, goal="For 2024") == []
    assert untraced("It allows 3 retries.", states, goal="For 2024") == ["3"]
    assert untraced("4 are low.", used("low", '["a", "b", "c", "d"]'), goal="For 2024") == []


@pytest.mark.parametrize(
    ("code", "flagged"),
    [
        ("open('r.md', 'w').write('Total: 16485.16')", ["16485.16"]),
        ("text = '# Report'\ntext += f'{n:8.2f} of 16485.16'\npath.write_text(text)", ["16485.16"]),
        ("print('Total: ' + '16485.16', file=out)", ["16485.16"]),
        ("out.writelines(['Total: 16,288.95', '=' * 40])", []),
        ("print('took 55.5 s'); out.write('%8.2f' % total)", []),
        ("out.write('16485.16'", []),
    ],
)
def test_the_fixed_text_that_a_script_writes_as_prose_is_traced(code, flagged):
    made = ran("a.py", "", changes=(Change("r.md", None, A_FILE),))
    calls = INTEREST, wrote("a.py", code), made
    assert untraced("Saved.", *calls) == flagged
    assert untraced("Saved.", *calls, wrote("r.md", "Total: 16,288.95")) == []


def test_no_repair_is_asked_for_what_may_stand_in_an_attachment():
    pdf = Attachment("application/pdf", b"%PDF")
    state = run((Call("get_file_content", {}), Outcome("Attached.", attachments=(pdf,)), "read"))
    found = trace_run(state, "$4,217 is due.")
    assert repair_feedback(found, state.calls) is None
    assert "$4,217" in repair_feedback(found, run(INTEREST).calls)
