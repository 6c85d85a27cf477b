import asyncio
import sqlite3

import pytest

from tallystick.core.errors import ModelError, UsageError
from tallystick.core.function_tool import tool
from tallystick.core.journal import Entry
from tallystick.core.messages import Reply, UserTurn
from tallystick.testing import ScriptedModel, call
from tests.driving import Heard, results, resume, run_goal

SUM = call("calculate", expression="1 + 1")


async def test_a_run_is_these_events_in_this_order(folder):
    heard = Heard()
    state = await run_goal(folder, ScriptedModel(SUM, "It is 2."), heard=heard)
    assert [type(each).__name__ for each in heard] == [
        "RunStarted",
        "ModelReplied",
        "ToolStarted",
        "ToolFinished",
        "TextDelta",
        "ModelReplied",
        "RunStopped",
    ]
    assert (state.status, state.stopped.answer, results(state)) == ("completed", "It is 2.", ["2"])


async def test_each_event_is_stored_before_it_is_shown(folder, home):
    seen = []

    def look(state, item):
        if isinstance(item, Entry):
            other = sqlite3.connect(home / "journal.sqlite")
            seen.append((item.seq, other.execute("SELECT max(seq) FROM events").fetchone()[0]))
            other.close()

    await run_goal(folder, ScriptedModel(SUM, "Two."), heard=look)
    assert seen == [(n, n) for n in range(1, 7)]


async def test_the_step_cap_ends_a_run_as_partial_and_a_higher_one_resumes_it(folder):
    model = ScriptedModel(call("write_file", file_path="a.py", content=""), SUM, "Done.")
    state = await run_goal(folder, model, max_steps=2)
    ending = state.stopped
    assert (ending.status, ending.error, ending.answer) == (
        "partial",
        "max_iterations_reached",
        None,
    )
    assert ending.error_message == (
        "Maximum iterations (2) reached. Done so far: write_file, calculate; created a.py."
    )
    assert (await resume(state.run_id, model, max_steps=2)).status == "partial"
    assert (await resume(state.run_id, model, max_steps=3)).stopped.answer == "Done."


async def test_a_repeated_call_gets_a_hint_at_three_and_ends_the_run_at_five(folder):
    model = ScriptedModel(*[SUM] * 9)
    state = await run_goal(folder, model)
    last_results = [each.history.turns[-1].finished[0].outcome.text for each in model.requests[1:]]
    assert ["times running" in text for text in last_results] == [False, False, True, True]
    assert (state.stopped.error, results(state)) == ("loop_detected", ["2"] * 5)
    assert (await resume(state.run_id, ScriptedModel("Sorry."))).status == "completed"


async def test_a_repeated_call_whose_result_changes_is_no_loop(folder):
    counter = iter(range(99))

    @tool("read")
    def poll() -> int:
        return next(counter)

    state = await run_goal(folder, ScriptedModel(*[call("poll")] * 7, "Done."), tools=[poll])
    assert state.status == "completed"


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (call("rm_rf"), "Error: unknown tool 'rm_rf'. Available tools: get_files_info"),
        (call("get_file_content"), "missing required field `file_path`"),
        (call("get_files_info", directory=["a"]), "Expected `str`, got `array`"),
        (call("get_files_info", folder="a"), "It takes: directory (optional)."),
        (call("write_file", file_path=None, content=""), "Error: wrong arguments for write_file"),
        (call("explode"), "Error: explode failed: KeyError: 'fuse'"),
    ],
)
async def test_a_bad_call_becomes_an_error_result_for_the_model(folder, bad, said):
    @tool("external")
    def explode() -> None:
        raise KeyError("fuse")

    model = ScriptedModel(bad, "Sorry.")
    state = await run_goal(folder, model, tools=[explode])
    [done] = model.requests[1].history.turns[-1].finished
    assert said in done.outcome.text
    assert (done.outcome.is_error, state.status) == (True, "completed")


async def test_reads_run_together_and_writes_in_order_between_them(folder):
    both = asyncio.Barrier(2)

    @tool("read")
    async def meet() -> str:
        await asyncio.wait_for(both.wait(), 20)
        return "met"

    def add(text):
        return call("write_file", file_path="log", content=text, append=True)

    read = call("file_read", path="log")
    model = ScriptedModel([call("meet"), call("meet"), add("a"), read, add("b"), read], "Done.")
    found = results(await run_goal(folder, model, tools=[meet]))
    assert (found[:2], found[3], found[5]) == (["met", "met"], "a", "ab")


async def test_enabled_tools_take_aliases_and_switch_the_rest_off(folder):
    model = ScriptedModel([SUM, call("get_files_info")], "Done.")
    state = await run_goal(folder, model, enabled_tools=("calculate", "no_such_tool"))
    assert [each.name for each in model.requests[0].tools] == ["calculator"]
    assert results(state) == [
        "2",
        "Error: unknown tool 'get_files_info'. Available tools: calculator.",
    ]


async def test_two_tools_cannot_share_a_name(folder):
    @tool("read")
    def calculator() -> None: ...

    with pytest.raises(UsageError, match="two tools are named calculator"):
        await run_goal(folder, ScriptedModel(), tools=[calculator])


async def test_a_model_failure_keeps_the_steps_and_can_be_resumed(folder):
    model = ScriptedModel(SUM, ModelError("model_unavailable", "Down."), "Two.")
    state = await run_goal(folder, model)
    assert (state.status, state.stopped.error_message, results(state)) == ("failed", "Down.", ["2"])
    assert (await resume(state.run_id, model)).stopped.answer == "Two."


async def test_a_truncated_answer_is_partial_and_a_resume_asks_again(folder):
    model = ScriptedModel(Reply("The answer i", finish="truncated"), "Whole.")
    state = await run_goal(folder, model)
    assert (state.status, state.stopped.answer) == ("partial", "The answer i")
    assert (await resume(state.run_id, model)).stopped.answer == "Whole."
    assert model.requests[1].history.turns == [UserTurn("Do it.")]


async def test_a_follow_up_sees_the_conversation_as_it_stood(folder):
    model = ScriptedModel(SUM, call("nope"), "Late.", "Still.")
    first = await run_goal(folder, model, "First.", max_steps=1)
    second = await run_goal(folder, model, "Second.", parent=first.run_id, max_steps=1)
    await resume(first.run_id, model)
    await resume(second.run_id, model)
    texts = [getattr(turn, "text", None) for turn in model.requests[-1].history.turns]
    assert texts == ["First.", "", None, "(I stopped before finishing.)", "Second.", "", None]


async def test_keys_reach_neither_the_model_nor_the_journal(folder, home, monkeypatch):
    key = "sk-very-secret-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    (folder / "notes.txt").write_text(f"key={key}")
    (folder / "AGENTS.md").write_text(f"Use {key}")
    model = ScriptedModel(call("file_read", path="notes.txt"), "Done.")
    state = await run_goal(folder, model, f"My key is {key} \udcff")
    assert results(state) == ["key=[key hidden]"]
    assert key not in repr((model.requests[1].history.turns, model.requests[1].full_system))
    assert not [path for path in home.glob("journal*") if key.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("goal", "said"), [(" \n", "empty"), ("a" * 1_000_001, "in a file")], ids="ab"
)
async def test_a_goal_out_of_bounds_is_refused(folder, goal, said):
    with pytest.raises(UsageError, match=said):
        await run_goal(folder, ScriptedModel(), goal)


async def test_a_follow_up_sees_the_answer_that_was_cut_off(folder):
    model = ScriptedModel(Reply("Once upon a", finish="truncated"), "time.")
    first = await run_goal(folder, model)
    await run_goal(folder, model, "Go on.", parent=first.run_id)
    assert model.requests[-1].history.turns[1].text.startswith("Once upon a")


async def test_an_answer_stands_when_its_repair_is_cut_off(folder):
    model = ScriptedModel("It is 4,217.50.", Reply("It", finish="truncated"))
    ending = (await run_goal(folder, model)).stopped
    assert (ending.answer, ending.numbers[0].status) == ("It is 4,217.50.", "untraced")
