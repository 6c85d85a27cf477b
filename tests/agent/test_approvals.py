import pytest

from tallystick.core.errors import UsageError
from tallystick.core.events import ApprovalDecided
from tallystick.testing import ScriptedModel, call
from tests.driving import results, resume, run_goal


def write(name):
    return call("write_file", file_path=name, content="hello\n")


class Person:
    def __init__(self, **decision):
        self.asked = []
        self._decision = decision

    async def __call__(self, request):
        self.asked.append(request)
        return ApprovalDecided(request.call.id, **self._decision)


async def test_by_default_what_is_undoable_just_runs(folder):
    person = Person(allowed=False)
    await run_goal(folder, ScriptedModel(write("a"), "Done."), approver=person)
    assert (person.asked, (folder / "a").read_text()) == ([], "hello\n")


async def test_ask_shows_the_diff_or_the_script_but_not_reads(folder):
    (folder / "s.py").write_text("print('from the script')")
    person = Person(allowed=True)
    calls = [call("get_files_info"), write("a"), call("run_python_file", file_path="s.py")]
    await run_goal(folder, ScriptedModel(calls, "Done."), approver=person, ask=True)
    diff, script = (each.preview for each in person.asked)
    assert "+hello" in diff
    assert "print('from the script')" in script
    assert (folder / "a").exists()


async def test_a_denial_is_a_result_that_carries_the_reason(folder):
    person = Person(allowed=False, reason="Wrong name.")
    state = await run_goal(folder, ScriptedModel(write("a"), "Ok."), approver=person, ask=True)
    assert results(state) == [
        "Error: the user denied this call, so it was not run. Their reason: Wrong name."
    ]
    assert (state.status, list(folder.iterdir())) == ("completed", [])


async def test_always_holds_for_that_tool_through_the_conversation(folder):
    person = Person(allowed=True, always=True)
    edit = call("edit_file", file_path="a", old="hello", new="bye")
    model = ScriptedModel(write("a"), write("b"), "Done.", write("c"), edit, "Done.")
    first = await run_goal(folder, model, approver=person, ask=True)
    await run_goal(folder, model, approver=person, ask=True, parent=first.run_id)
    assert [each.call.name for each in person.asked] == ["write_file", "edit_file"]


async def test_with_nobody_to_answer_the_run_pauses_until_someone_does(folder):
    model = ScriptedModel(write("a"), "Done.")
    state = await run_goal(folder, model, ask=True)
    assert (state.status, state.stopped.error) == ("paused", "approval_required")
    # Leaving out `ask` later doesn't wave through a call that has been asked about.
    assert (await resume(state.run_id, model)).status == "paused"
    assert not (folder / "a").exists()
    with pytest.raises(UsageError, match="not waiting"):
        await resume(state.run_id, model, decision=ApprovalDecided("call_9", True))
    allowed = ApprovalDecided("call_1", True)
    assert (await resume(state.run_id, model, ask=True, decision=allowed)).status == "completed"
    assert (folder / "a").exists()


async def test_read_only_offers_no_tool_that_writes_and_refuses_one(folder):
    model = ScriptedModel([write("a"), call("file_write", path="b", content="")], "Can't.")
    state = await run_goal(folder, model, read_only=True)
    offered = {each.name for each in model.requests[0].tools}
    assert offered == {"get_files_info", "get_file_content", "search_files", "calculator"} | {
        "describe_table",
        "query_tables",
    }
    assert all("read-only" in text for text in results(state))
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "ran"),
    [({}, False), ({"no_sandbox": True}, True), ({"approver": Person(allowed=True)}, True)],
)
async def test_with_no_sandbox_a_script_needs_a_person_or_the_flag(
    folder, monkeypatch, options, ran
):
    monkeypatch.setenv("TALLY_SANDBOX", "none")
    (folder / "s.py").write_text("open('ran', 'w')")
    model = ScriptedModel(call("run_python_file", file_path="s.py"), "Done.")
    state = await run_goal(folder, model, **options)
    assert (folder / "ran").exists() == ran
    assert ("--no-sandbox" in results(state)[0]) != ran
