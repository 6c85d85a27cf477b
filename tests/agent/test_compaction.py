import itertools

from tallystick.core.errors import ContextOverflow
from tallystick.core.events import HistoryCompacted
from tallystick.core.function_tool import tool
from tallystick.core.messages import Reply, Results, UserTurn
from tallystick.core.shortening import estimate_tokens
from tallystick.testing import ScriptedModel, call
from tests.driving import Heard, results, resume, run_goal

GOAL = "Read every page, and remember the word marmalade."


@tool("read")
def page(n: int, size: int) -> str:
    return f"page {n} ".ljust(size, ".")


def pages(count, size):
    return [call("page", n=n, size=size) for n in range(count)]


def check_shape(request, limit):
    turns = request.history.turns
    assert sum(map(estimate_tokens, turns)) <= limit
    assert isinstance(turns[0], UserTurn)
    assert any(GOAL in turn.text for turn in turns if isinstance(turn, UserTurn))
    for reply, after in zip(turns[1::2], turns[2::2], strict=True):
        assert isinstance(reply, Reply)
        answered = after.finished if isinstance(after, Results) else ()
        assert tuple(done.call for done in answered) == reply.calls


async def test_old_results_are_shortened_first_and_the_journal_keeps_them(folder):
    model, heard = ScriptedModel(*pages(6, 3000), "Done.", context_tokens=6000), Heard()
    state = await run_goal(folder, model, GOAL, tools=[page], heard=heard)
    assert [each.summary for each in heard.of(HistoryCompacted)] == [None]
    sent = [len(turn.finished[0].outcome.text) for turn in model.requests[-1].history.turns[2::2]]
    assert (sent[0] <= 200, sent[-1]) == (True, 3000)
    assert list(map(len, results(state))) == [3000] * 6


async def test_a_long_run_with_long_reads_fits_a_small_context(folder):
    note = call("write_file", file_path="kept.py", content="")
    model = ScriptedModel(note, *pages(38, 10_000), "Done.", context_tokens=5000)
    heard = Heard()
    state = await run_goal(folder, model, GOAL, tools=[page], heard=heard)
    assert (state.status, state.steps) == ("completed", 40)
    for request in model.requests:
        check_shape(request, 5000)
    last = model.requests[-1].history.turns
    assert "kept.py (created)" in last[0].text
    assert len(last[-1].finished[0].outcome.text) == 10_000


async def test_between_compactions_each_request_extends_the_one_before(folder):
    model, heard = ScriptedModel(*pages(150, 300), "Done.", context_tokens=6000), Heard()
    await run_goal(folder, model, GOAL, tools=[page], heard=heard, max_steps=200)
    histories = [each.history.turns for each in model.requests]
    rewritten = sum(new[: len(old)] != old for old, new in itertools.pairwise(histories))
    assert 0 < rewritten <= len(heard.of(HistoryCompacted)) < 20


async def test_one_result_larger_than_the_context_is_cut(folder):
    model = ScriptedModel(*pages(1, 90_000), "Done.", context_tokens=5000)
    await run_goal(folder, model, GOAL, tools=[page])
    check_shape(model.requests[-1], 5000)


async def test_an_overflow_error_compacts_and_asks_again(folder):
    model = ScriptedModel(*pages(4, 3000), ContextOverflow("Too long."), "Done.")
    state = await run_goal(folder, model, GOAL, tools=[page])
    before, after = (sum(map(estimate_tokens, each.history.turns)) for each in model.requests[-2:])
    assert (state.status, after < 0.6 * before) == ("completed", True)


async def test_an_overflow_that_nothing_mends_ends_the_run(folder):
    model = ScriptedModel(*pages(9, 3000), *[ContextOverflow("Too long.")] * 50)
    state = await run_goal(folder, model, GOAL, tools=[page])
    assert (state.status, state.stopped.error) == ("failed", "context_overflow")


async def test_a_compacted_conversation_reloads_as_it_was_and_goes_on(folder):
    model = ScriptedModel("Hello.", *pages(60, 300), "Done.", context_tokens=2000)
    first = await run_goal(folder, model, "My name is Quill.")
    state = await run_goal(folder, model, GOAL, tools=[page], parent=first.run_id, max_steps=60)
    again = await resume(state.run_id, model, tools=[page], max_steps=60)
    assert again.history.turns == state.history.turns
    assert "My name is Quill." in state.history.turns[0].text


async def test_a_call_larger_than_the_context_is_summarised(folder):
    write = call("write_file", file_path="long.txt", content="word " * 4000)
    model = ScriptedModel(write, "Done.", context_tokens=3000)
    assert (await run_goal(folder, model, GOAL)).status == "completed"
    check_shape(model.requests[-1], 3000)
    assert "long.txt (created)" in model.requests[-1].history.turns[0].text
