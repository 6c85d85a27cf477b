"""Whole runs, and conversations that move between kinds of model."""

import json
from dataclasses import dataclass
from typing import Literal

import pytest

from tallystick import Agent, UsageError
from tallystick.core.model import Notice
from tests.doubles import gemini as google
from tests.doubles.openai import KEY, call, delta, error, stream
from tests.driving import Heard, results, run_goal
from tests.local import tiny

MODEL = "openai:qwen3:8b"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@dataclass
class Verdict:
    ok: Literal["yes"]


def test_the_command_runs_a_goal(openai, tally, folder):
    (folder / "a.txt").write_text("alpha")
    calls = [call("get_file_content", file_path="a.txt"), call("calculator", expression="6*7")]
    openai.script(["Looking.", *calls], "It is 42.")
    done = tally("-m", MODEL, "--json", "What is 6 times 7?")
    result = json.loads(done.stdout)
    assert (done.returncode, result["answer"], openai.refusals) == (0, "It is 42.", [])
    assert result["usage"] == {"input_tokens": 200, "output_tokens": 20, "cost_usd": None}
    read = openai.requests[1]["messages"][3]
    assert read == {"role": "tool", "tool_call_id": "c1x0", "content": "alpha"}


@pytest.mark.parametrize(("name", "words"), [("openai:x", "OPENAI_BASE_URL"), ("openai:", "name")])
def test_what_is_missing_is_named_before_any_request(folder, name, words):
    with Agent(workspace=folder, model=name) as agent, pytest.raises(UsageError, match=words):
        agent.run_sync("Hello")


async def test_a_base_url_without_its_version_is_pointed_out(openai, folder, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", openai.url)
    assert "ends in /v1" in (await run_goal(folder, MODEL)).stopped.error_message


async def test_a_key_that_a_server_quotes_is_hidden(openai, folder):
    openai.script(error(401, f"Incorrect API key provided: {KEY}"))
    assert KEY not in (await run_goal(folder, MODEL)).stopped.error_message


async def test_an_unknown_price_is_said(openai, folder):
    openai.script("Hello.")
    await run_goal(folder, MODEL, heard=(heard := Heard()))
    assert "no known price" in heard.of(Notice)[0].message


async def test_an_overflow_shortens_the_history(openai, folder):
    (folder / "big.txt").write_text("words " * 1_500)
    overflow = error(400, "Too long.", type="exceed_context_size_error", n_ctx=4_096)
    openai.script(call("get_file_content", file_path="big.txt"), overflow, "Read.")
    assert (await run_goal(folder, MODEL)).stopped.answer == "Read."
    before, after = (len(each["messages"][-1]["content"]) for each in openai.requests[1:])
    assert after < before


async def test_reasoning_and_signatures_go_back_to_their_own_model_alone(openai, folder):
    signed = {"id": "a", "function": call("get_files_info"), "extra_content": {"signature": "s"}}
    openai.script(stream(delta("stop", reasoning_content="Hm.", tool_calls=[signed])), "A.", "B.")
    first = await run_goal(folder, MODEL)
    await run_goal(folder, "openai:other", parent=first.run_id)
    own, foreign = (each["messages"][2] for each in openai.requests[1:])
    assert own.pop("reasoning_content") == "Hm."
    assert own["tool_calls"][0].pop("extra_content") == {"signature": "s"}
    assert (own, openai.refusals) == (foreign, [])


@pytest.mark.parametrize(
    ("name", "data", "mime_type", "refusal"),
    [
        ("a.png", PNG, "image/png", "this model can't see"),
        ("a.pdf", b"%PDF-1.7\n\0", "application/pdf", "is damaged"),
    ],
)
async def test_only_a_model_that_sees_is_handed_a_file(
    gemini, openai, folder, name, data, mime_type, refusal
):
    (folder / name).write_bytes(data)
    gemini.script(google.call("get_file_content", file_path=name), "Seen.")
    openai.script(call("get_file_content", file_path=name), "Not seen.")
    first = await run_goal(folder, "gemini-3.8-flash")
    second = await run_goal(folder, MODEL, parent=first.run_id)
    response = gemini.requests[1]["contents"][-1]["parts"][0]["functionResponse"]
    assert response["parts"][0]["inlineData"]["mimeType"] == mime_type
    assert "attachment is left out" in openai.requests[0]["messages"][3]["content"]
    assert refusal in results(second)[0]
    assert gemini.refusals == openai.refusals == []


def test_a_conversation_moves_between_all_three_kinds_with_typed_output(
    gemini, openai, folder, tmp_path
):
    script = tiny.chain(" I know.\n", "Answer: ", '{"ok": "yes"}')
    local = f"local:{tiny.build(tmp_path / 'model', script)}"
    for _ in range(2):
        gemini.script(google.call("get_files_info"), "Yes", '{"ok": "yes"}')
        openai.script(call("get_files_info"), '{"ok": 1}', '```json\n{"ok": "yes"}\n```')
    result = None
    for model in ("gemini-3.8-flash", MODEL, local, MODEL, "gemini-3.8-flash"):
        with Agent(workspace=folder, model=model) as agent:
            result = agent.run_sync("Is all well?", continue_run=result, output_type=Verdict)
        assert (result.error_message, result.output) == (None, Verdict("yes"))
    assert gemini.refusals == openai.refusals == []
    assert json.dumps(gemini.requests[-1]).count("Is all well?") == 5
