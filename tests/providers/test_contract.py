"""What holds for every provider, each against a double that refuses what its service refuses."""

import json

import pytest

from tallystick.core.events import HistoryCompacted
from tallystick.core.model import Retrying, TextDelta
from tests.doubles.gemini import Raw
from tests.doubles.scripted import Cut, call
from tests.driving import Heard, results, resume, run_goal
from tests.providers.conftest import PNG, PROVIDERS, rate_limit

SUM = call("calculator", expression="6 * 7")


def sent(double, at=-1):
    return json.dumps(double.requests[at], ensure_ascii=False)


def test_the_command_runs_a_tool_loop(provider, tally, folder):
    provider.double.script(["Working.", SUM], call("get_files_info"), "It is 42. Ünï 🙂")
    done = tally("-m", provider.model, "--json", "What is 6 times 7?")
    result = json.loads(done.stdout)
    assert (result["answer"], provider.double.refusals) == ("It is 42. Ünï 🙂", [])
    assert [number["status"] for number in result["numbers"]] == ["traced"]
    assert result["usage"]["input_tokens"] == 300


async def test_parallel_calls_each_get_their_result(provider, folder):
    (folder / "a.txt").write_text("alpha")
    (folder / "empty.txt").write_text("")
    reads = [call("get_file_content", file_path=name) for name in ("a.txt", "gone", "empty.txt")]
    provider.double.script([SUM, *reads], "Done.")
    state = await run_goal(folder, provider.model, heard=(heard := Heard()))
    assert (state.stopped.answer, provider.double.refusals) == ("Done.", [])
    assert [done.outcome.is_error for done in state.calls] == [False, False, True, False]
    assert all(json.dumps(text)[1:-1] in sent(provider.double) for text in results(state))
    assert "".join(each.text for each in heard.of(TextDelta)) == "Done."


async def test_a_resume_and_a_follow_up_send_what_one_process_would_have(provider, folder):
    provider.double.script(SUM, call("get_files_info"), "First.", "Second.")
    state = await run_goal(folder, provider.model, max_steps=1)
    assert state.stopped.error == "max_iterations_reached"
    state = await resume(state.run_id, provider.model, max_steps=5)
    state = await run_goal(folder, provider.model, "Again.", parent=state.run_id)
    assert (state.stopped.answer, provider.double.refusals) == ("Second.", [])
    turns = [b.get("contents") or b.get("input") or b["messages"] for b in provider.double.requests]
    assert all(turns[-1][: len(each)] == each for each in turns)


@pytest.mark.parametrize("broken", [Cut("Half an ans"), Raw([0.01, None])])
async def test_a_cut_stream_is_asked_for_again(provider, folder, broken):
    provider.double.script(broken, "Whole.")
    state = await run_goal(folder, provider.model, heard=(heard := Heard()))
    assert (state.stopped.answer, len(heard.of(Retrying))) == ("Whole.", 1)
    assert "Half" not in sent(provider.double)


async def test_an_overflow_shortens_the_history(provider, folder):
    (folder / "big.txt").write_text("words " * 1_500)
    read = call("get_file_content", file_path="big.txt")
    provider.double.script(read, SUM, provider.double.overflow(), SUM, "Read.")
    state = await run_goal(folder, provider.model, "Read big.txt", heard=(heard := Heard()))
    assert state.stopped.answer == "Read." and heard.of(HistoryCompacted)
    assert len(sent(provider.double)) < len(sent(provider.double, 2)) - 4_000
    assert "Read big.txt" in sent(provider.double)


async def test_a_rate_limit_is_waited_out_as_asked_unless_that_is_too_long(provider, folder):
    provider.double.script(rate_limit("0.2"), SUM, rate_limit("3600"), "Done.")
    state = await run_goal(folder, provider.model, heard=(heard := Heard()))
    assert [round(each.delay, 1) for each in heard.of(Retrying)] == [0.2]
    assert state.stopped.error == "rate_limited"
    assert (await resume(state.run_id, provider.model)).stopped.answer == "Done."


async def test_an_unknown_model_is_answered_with_the_known_ones(provider, folder):
    state = await run_goal(folder, f"{provider.model}-typo")
    assert state.stopped.error == "model_not_found"
    assert f"with -m: {provider.model}" in state.stopped.error_message


@pytest.mark.parametrize("name", [name for name in PROVIDERS if name != "ollama"])
async def test_a_wrong_key_is_named_by_its_variable(start, folder, monkeypatch, name):
    provider = start(name)
    (variable,) = (each for each in provider.double.environment if each.endswith("_KEY"))
    monkeypatch.setenv(variable, "sk-wrong-0123456789")
    stopped = (await run_goal(folder, provider.model)).stopped
    assert (stopped.error, variable in stopped.error_message) == ("invalid_api_key", True)


async def test_a_key_in_a_file_never_reaches_the_model(provider, folder, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "0123456789abcdef.ollama")
    keys = [v for name, v in provider.double.environment.items() if name.endswith("_KEY")]
    keys.append("0123456789abcdef.ollama")
    (folder / "keys.txt").write_text(" ".join(keys))
    provider.double.script(call("get_file_content", file_path="keys.txt"), "Read.")
    await run_goal(folder, provider.model)
    assert [key for key in keys if key in sent(provider.double)] == []


async def test_one_conversation_passes_through_every_provider_twice(start, folder):
    (folder / "a.png").write_bytes(PNG)
    parent = None
    for name in [*PROVIDERS] * 2:
        provider = start(name)
        provider.double.script([SUM, call("get_file_content", file_path="a.png")], f"By {name}.")
        state = await run_goal(folder, provider.model, f"Ask {name}.", parent=parent)
        assert (state.stopped.error_message, state.stopped.answer) == (None, f"By {name}.")
        assert provider.double.refusals == []
        parent = state.run_id
    assert all(sent(provider.double).count(f"Ask {name}.") == 2 for name in PROVIDERS)
