"""What is done about a small model's habits, before and after it writes a step."""

import pytest

from tallystick.core.messages import Call, Reply, UserTurn
from tallystick.models.local.step import Step
from tallystick.steering.caveats import CAVEATS
from tallystick.steering.corrections import CORRECTIONS, keep_the_list
from tallystick.steering.listing import list_workspace
from tallystick.steering.next_steps import NEXT_STEPS
from tallystick.steering.objections import OBJECTIONS
from tallystick.steering.progress import WRITERS, Progress
from tallystick.steering.rules import Rules
from tallystick.workspace.paths import Workspace
from tests.local.conversations import TOOLS, did


def listing_of(folder):
    return list_workspace(Workspace(folder, folder / "state"))


def routine(progress):
    return Rules().first(NEXT_STEPS, progress)


def objection(step, progress):
    return Rules().first(OBJECTIONS, step, progress)


def caveat(answer, progress):
    return Rules().first(CAVEATS, answer, progress) or ""


def amended(step, progress):
    for rule in CORRECTIONS:
        step = rule(step, progress) or step
    return step


@pytest.fixture
def progress(sample):
    def of(goal, *turns, tools=TOOLS):
        return Progress.of([UserTurn(goal), *turns], set(tools), listing_of(sample))

    return of


def step(tool, **args):
    return Step("So.", Call(tool, args))


def answer(text):
    return Step("So.", answer=text)


def read(path, text="text"):
    return did("get_file_content", text, file_path=path)


def edit(path):
    return did("edit_file", changed=path, file_path=path, old="a", new="b")


def test_a_search_that_finds_nothing_is_widened_once(progress):
    first = did("search_files", "No matches found.", pattern=r"the\sGas Meter")
    wider = routine(progress("where?", *first)).call
    assert wider == Call("search_files", {"pattern": "(?i)gas|meter"})
    second = did("search_files", "No matches found.", **wider.args)
    assert routine(progress("where?", *first, *second)) is None


def test_code_that_is_to_be_repaired_is_checked_line_by_line(progress):
    assert "each line" in routine(progress("Fix it", *read("main.py"))).thought
    assert routine(progress("Fix it", *read("tests.py"))) is None


def test_a_rule_is_recorded_when_it_fires_and_can_be_left_out(progress):
    asked = progress("Work out 3 rooms at 80")
    rules = Rules()
    assert rules.first(NEXT_STEPS, asked) and rules.fired == ["start_at_the_calculator"]
    assert Rules({"start_at_the_calculator"}).first(NEXT_STEPS, asked) is None


def test_the_rules_apply_after_an_undo_but_not_to_a_summary(sample):
    def steer(turn):
        return routine(Progress.of([turn], set(TOOLS), listing_of(sample)))

    notice, goal = "[The last run was undone.]\n", "Work out 3 rooms at 80"
    assert steer(UserTurn(notice + goal, notice=notice)).only[0] == "calculator"
    assert steer(UserTurn(goal, is_summary=True)) is None


def test_a_repair_is_checked_by_what_failed_or_else_by_the_tests(progress):
    failed = did("run_python_file", exit_code=1, file_path="main.py", args=["1 +"])
    assert routine(progress("Fix it", *failed, *edit("main.py"))).call == failed[0].calls[0]
    assert routine(progress("Fix it", *edit("main.py"))).call.args == {"file_path": "tests.py"}
    assert routine(progress("Rename x to y", *edit("main.py"))) is None


def test_a_script_that_is_said_not_to_run_is_its_own_test(progress, sample):
    (sample / "tests.py").unlink()
    again = routine(progress("main.py crashes. Fix it", *edit("main.py")))
    assert again.call == Call("run_python_file", {"file_path": "main.py"})
    assert routine(progress("Fix the spelling in main.py", *edit("main.py"))) is None


def test_a_script_that_only_wants_its_arguments_is_not_repaired_again(progress):
    usage = did("run_python_file", "usage: main.py N", exit_code=2, file_path="main.py")
    assert routine(progress("Fix it", *edit("main.py"), *usage)) is None


def test_a_repair_that_still_fails_goes_on_but_not_for_ever(progress):
    attempt = edit("main.py") + did("run_python_file", exit_code=1, file_path="tests.py")
    assert not routine(progress("Fix it", *attempt)).may_answer
    assert routine(progress("Fix it", *attempt * 3)).forbidden_tools == set(TOOLS)


@pytest.mark.parametrize(
    ("goal", "path", "allowed"),
    [
        ("Run main.py", "main.py", False),
        ("Why is main.py slow? Don't change it", "main.py", False),
        ("What is in sum.txt?", "sum.txt", False),
        ("What is 6 times 7? Leave it for me in sum.txt", "sum.txt", True),
        ("Run tests.py and fix what fails", "main.py", True),
        ("Run tests.py, then tidy main.py", "main.py", True),
        ("Get rid of the comment", "main.py", True),
        ("Ändere main.py", "main.py", True),
    ],
)
def test_a_question_changes_no_file(progress, goal, path, allowed):
    editing = step("edit_file", file_path=path, old="a", new="b")
    assert (objection(editing, progress(goal)) is None) == allowed


def test_a_repair_leaves_the_tests_alone_unless_they_are_named(progress):
    editing = step("edit_file", file_path="tests.py", old="a", new="b")
    assert objection(editing, progress("Fix the failing tests")).forbidden_tools == WRITERS
    assert objection(editing, progress("Fix the typo in tests.py")) is None


def test_what_is_replaced_or_copied_is_read_first(progress):
    reading = Call("get_file_content", {"file_path": "lorem.txt"})
    for path in ("lorem.txt", "new.txt"):
        writing = step("write_file", file_path=path, append=False, content="x")
        assert amended(writing, progress("Shorten lorem.txt")).call == reading
        assert amended(writing, progress("Shorten lorem.txt", *read("lorem.txt"))) == writing


@pytest.mark.parametrize(
    ("held", "written"),
    [(b"a", "\nb\n"), (b"a\n", "b\n"), (b"a\r\n", "b\n"), (b"", "b\n"), (b"a\0\n\0", "b\n")],
)
def test_an_appended_line_starts_a_line(progress, sample, held, written):
    (sample / "log.txt").write_bytes(held)
    appending = step("write_file", file_path="log.txt", append=True, content="b\n")
    assert amended(appending, progress("Add b")).call.args["content"] == written


@pytest.mark.parametrize(
    ("goal", "new", "edit"),
    [
        ("Add Oslo to trips.md", "* Oslo", ("* Rome\n* Lima", "* Rome\n* Lima\n* Oslo")),
        ("Add Oslo instead of Rome", "* Oslo", ("* Rome", "* Oslo")),
        ("Add the year to Rome", "* Rome 2031", ("* Rome", "* Rome 2031")),
    ],
)
def test_an_added_item_replaces_no_other(progress, goal, new, edit):
    text = "* Rome\n* Lima\n\nMore to come.\n"
    editing = step("edit_file", file_path="trips.md", old="* Rome", new=new)
    args = (keep_the_list(editing, progress(goal, *read("trips.md", text))) or editing).call.args
    assert (args["old"], args["new"]) == edit


@pytest.mark.parametrize(("path", "is_kept"), [("doors.txt", True), ("doors.py", False)])
def test_an_added_line_replaces_no_other_outside_code(progress, path, is_kept):
    text = "front = 41\nback = 72\n"
    editing = step("edit_file", file_path=path, old="front = 41", new="shed = 41")
    corrected = keep_the_list(editing, progress("Add the shed's code, 41", *read(path, text)))
    assert (corrected and corrected.call.args["new"]) == (f"{text}shed = 41" if is_kept else None)


def test_the_loops_feedback_is_not_a_new_goal(progress):
    feedback = [Reply("5"), UserTurn("Write n.txt again.", is_feedback=True)]
    assert progress("Count them", *read("lorem.txt"), *feedback).goal == "Count them"


def test_an_answer_about_a_file_needs_a_look_at_it(progress):
    assert "lorem.txt" in objection(answer("Latin."), progress("What is in lorem.txt?")).thought


def test_a_sum_done_in_the_head_goes_to_the_calculator(progress):
    assert objection(answer("408"), progress("What is 17 times 24?")).only[0] == "calculator"
    assert objection(answer("24"), progress("Which is more, 17 or 24?")) is None


def test_an_edit_that_would_miss_is_held_to_the_files_own_lines(progress):
    seen = progress("Fix main.py", *read("main.py", "if a:\r\n    b = 1\r\n    pass\r\npass\r\n"))
    for missing in (
        step("edit_file", file_path="main.py", old="b=1", new="b=2"),
        step("write_file", file_path="main.py", append=False, content="b = 2"),
    ):
        assert objection(missing, seen).only[1]["old"] == {"enum": ["if a:", "b = 1"]}
    assert (
        objection(step("edit_file", file_path="main.py", old=":\n    b", new=":\n    c"), seen)
        is None
    )


def test_a_question_that_goes_round_in_circles_is_answered(progress):
    again = step("get_file_content", file_path="main.py")
    steer = objection(again, progress("Who wrote it?", *read("main.py"), *read("lorem.txt")))
    assert steer.forbidden_tools == set(TOOLS)


def test_an_answer_that_the_record_belies_gets_a_note(progress):
    for exit_code in (0, 1):
        tried = did("run_python_file", exit_code=exit_code, file_path="tests.py")
        note = caveat("I fixed it.", progress("Fix it", *edit("main.py"), *tried))
        assert ("failed" in note) == bool(exit_code)


def test_arithmetic_on_the_goals_own_figures_starts_at_the_calculator(progress):
    assert routine(progress("Work out 3 rooms at 80, and save it to n.txt")).only[0] == "calculator"
    assert routine(progress("Compute 3 + 4 with main.py")) is None


def test_a_goal_that_asks_for_the_tests_runs_the_whole_suite(sample):
    (sample / "test_main.py").write_text("def test_it():\n    assert 1 + 1 == 2\n")

    def next_call(*turns):
        turns = [UserTurn("Run the tests"), *turns]
        return routine(Progress.of(turns, {*TOOLS, "run_command"}, listing_of(sample))).call

    first = next_call()
    assert first.args["command"].startswith("python -m pytest")
    missing = did("run_command", "python: No module named pytest", **first.args)
    assert next_call(*missing).args["command"].startswith("pytest")


def test_the_model_is_not_shown_tallysticks_own_folder(sample):
    (sample / "state").mkdir()
    (sample / "state/journal.sqlite").touch()
    assert not any(path.startswith("state") for path in listing_of(sample).files)


def test_a_file_that_was_read_whole_is_known_whatever_it_says(progress):
    assert progress("Fix a.py", *read("a.py", "f(offset=0)")).text_of("a.py") == "f(offset=0)"
