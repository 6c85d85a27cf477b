"""Faults that users have reported in other Gemini clients, one test for each."""

import asyncio
import json

import pytest

from tallystick.core.errors import ModelError, UsageError
from tallystick.core.events import Options
from tallystick.core.function_tool import tool
from tallystick.core.messages import Call, FinishedCall, Outcome, Reply, Results, UserTurn
from tallystick.core.model import Declaration, Retrying
from tallystick.runtime.runs import CANCELLED, open_runs
from tallystick.settings import load_settings
from tests.doubles.gemini import (
    KEY,
    Raw,
    call,
    chunk,
    error,
    event,
    fault,
    over_quota,
    stream,
)
from tests.doubles.gemini_rules import sign
from tests.driving import Heard, resume, run_goal

FLASH = "gemini-3.8-flash"
SUM = call("calculator", expression="1 + 1")
LIST = call("get_files_info")


def turns(request):
    return [(each["role"], each["parts"]) for each in request["contents"]]


async def test_signatures_replay_untouched_also_after_a_resume(gemini, folder):
    gemini.script(SUM, "Two.")
    stopped = await run_goal(folder, FLASH, max_steps=1)
    state = await resume(stopped.run_id, FLASH)
    [part] = turns(gemini.requests[1])[1][1]
    assert part["thoughtSignature"] == sign(part)
    assert (state.status, gemini.refusals) == ("completed", [])


async def test_parallel_calls_replay_in_one_turn_with_only_the_first_signed(gemini, folder):
    gemini.script([SUM, LIST], "Done.")
    await run_goal(folder, FLASH)
    role, parts = turns(gemini.requests[1])[1]
    assert (role, ["thoughtSignature" in part for part in parts]) == ("model", [True, False])


async def test_all_results_go_in_one_turn_in_order_with_their_ids(gemini, folder):
    gemini.script([call("write_file", file_path="a", content="b"), call("nope"), SUM], "Done.")
    await run_goal(folder, FLASH)
    [_, _, (_, parts)] = turns(gemini.requests[1])
    responses = [part["functionResponse"] for part in parts]
    assert [(each["id"], *each["response"]) for each in responses] == [
        ("id0x0", "output"),
        ("id0x1", "error"),
        ("id0x2", "output"),
    ]


async def test_calls_left_open_by_a_cancellation_get_error_responses(gemini, folder):
    began = asyncio.Event()

    @tool("external")
    async def wait() -> None:
        began.set()
        await asyncio.Event().wait()

    gemini.script([call("wait"), SUM], "Fine.")
    async with open_runs(load_settings(), tools=[wait]) as runs:
        run_id = await runs.start("Wait.", folder, Options(model=FLASH))
        task = asyncio.create_task(runs.drive(run_id))
        await began.wait()
        task.cancel()
        await asyncio.wait([task])
        await runs.stop(run_id, CANCELLED)
    state = await run_goal(folder, FLASH, "Never mind.", parent=run_id)
    responses = [part["functionResponse"]["response"] for part in turns(gemini.requests[1])[2][1]]
    assert "unknown" in responses[0]["error"]
    assert "not been run" in responses[1]["error"]
    assert state.stopped.answer == "Fine."


async def test_results_have_the_user_role(gemini, folder):
    gemini.script(SUM, "Two.")
    await run_goal(folder, FLASH)
    assert [role for role, _ in turns(gemini.requests[1])] == ["user", "model", "user"]


async def test_a_hint_goes_inside_the_response_never_beside_it(gemini, folder):
    gemini.script(SUM, SUM, SUM, "Two.")
    await run_goal(folder, FLASH)
    [part] = turns(gemini.requests[3])[-1][1]
    assert "3 times running" in part["functionResponse"]["response"]["output"]


@pytest.mark.parametrize(
    "first", ["An answer.", stream(chunk({"text": "Ha"}, finish="MAX_TOKENS"))]
)
async def test_a_follow_up_ends_on_a_user_turn(gemini, folder, first):
    gemini.script(first, "More.")
    earlier = await run_goal(folder, FLASH)
    await run_goal(folder, FLASH, "Go on.", parent=earlier.run_id)
    assert [role for role, _ in turns(gemini.requests[1])] == ["user", "model", "user"]


async def test_a_compacted_history_starts_with_the_user_and_keeps_pairs(gemini, model, folder):
    overflow = error(400, "The input token count exceeds the maximum number of tokens allowed")
    gemini.script(*(call("calculator", expression=f"{n} + 1") for n in range(30)), overflow, "Ok.")
    state = await run_goal(folder, model, "Count up.")
    before, after = (turns(request) for request in gemini.requests[-2:])
    assert len(after) < len(before)
    assert "Count up." in after[0][1][0]["text"]
    assert (state.status, gemini.refusals) == ("completed", [])


async def test_a_third_party_schema_is_made_acceptable(gemini, ask):
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "additionalProperties": False,
        "properties": {
            "const": {"const": "a"},
            "list": {"type": "array"},
            "tree": {"$ref": "#/definitions/Tree", "title": "T"},
            "gone": {"$ref": "#/definitions/Missing"},
        },
        "definitions": {"Tree": {"properties": {"child": {"$ref": "#/definitions/Tree"}}}},
    }
    gemini.script("Ok.")
    await ask(tools=(Declaration("t", "", schema),))
    [declared] = gemini.requests[0]["tools"][0]["functionDeclarations"]
    assert declared["parametersJsonSchema"] == {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "const": {"enum": ["a"]},
            "list": {"type": "array", "items": {}},
            "tree": {"properties": {"child": {"type": "object"}}, "title": "T"},
            "gone": {},
        },
    }
    with pytest.raises(UsageError, match="can't name a tool"):
        tool("read")(lambda: None)


async def test_a_result_with_a_ref_key_is_sent_as_a_string(gemini, folder):
    @tool("read")
    def schema() -> dict:
        return {"$ref": "#/$defs/X"}

    gemini.script(call("schema"), "Ok.")
    await run_goal(folder, FLASH, tools=[schema])
    [part] = turns(gemini.requests[1])[2][1]
    assert part["functionResponse"]["response"] == {"output": '{"$ref":"#/$defs/X"}'}


async def test_a_corrupted_signature_is_replaced_once_and_for_all(gemini, folder):
    stale = stream(chunk(SUM | {"thoughtSignature": "c3RhbGU="}, finish="STOP"))
    gemini.script(stale, LIST, "Done.")
    state = await run_goal(folder, FLASH)
    assert gemini.refusals == ["Corrupted thought signature."]
    signatures = [parts[0]["thoughtSignature"] for _, parts in turns(gemini.requests[-1])[1::2]]
    assert signatures[0] == "skip_thought_signature_validator" != signatures[1]
    assert state.status == "completed"


async def test_empty_output_gets_a_response_and_empty_parts_are_dropped(gemini, ask):
    gemini.script(
        stream(chunk({"text": ""}, {}, SUM | {"thoughtSignature": sign(SUM)}, finish="STOP"))
    )
    reply = await ask()
    gemini.script("Ok.")
    await ask(UserTurn("Hi"), reply, Results((FinishedCall(reply.calls[0], Outcome("")),)))
    [_, (_, replayed), (_, [response])] = turns(gemini.requests[1])
    assert len(replayed) == 1
    assert response["functionResponse"]["response"] == {"output": ""}


async def test_an_empty_reply_is_retried_once_then_reported(gemini, folder):
    write = call("write_file", file_path="log", content="x", append=True)
    gemini.script(write, stream(chunk(finish="STOP")), stream(chunk({"text": ""}, finish="STOP")))
    state = await run_goal(folder, FLASH)
    assert (state.status, state.stopped.error, len(gemini.requests)) == ("failed", "empty_reply", 3)
    assert (folder / "log").read_text() == "x"


@pytest.mark.parametrize("reason", ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"])
async def test_a_malformed_reply_is_discarded_and_retried_twice_with_a_hint(gemini, folder, reason):
    bad = chunk(SUM, finish=reason, usage={"promptTokenCount": 7})
    gemini.script(*[stream(bad)] * 3)
    state = await run_goal(folder, FLASH)
    hinted = ["malformed" in json.dumps(each["systemInstruction"]) for each in gemini.requests]
    assert hinted == [False, True, True]
    assert (state.stopped.error, state.calls, state.usage.input_tokens) == (
        "malformed_reply",
        [],
        21,
    )


async def test_no_output_cap_is_sent_and_truncation_is_reported(gemini, folder):
    gemini.script(stream(chunk({"text": "Hm", "thought": True}, finish="MAX_TOKENS")))
    state = await run_goal(folder, FLASH)
    assert "maxOutputTokens" not in gemini.requests[0]["generationConfig"]
    ending = state.stopped
    assert (ending.status, ending.error, ending.answer) == ("partial", "output_truncated", None)


async def test_a_bare_error_after_some_events_is_that_error(gemini, ask, live):
    overloaded = json.dumps(fault(503, "The model is under high demand."), indent=2).encode()
    gemini.script(Raw([event(chunk({"text": "Ha"})), overloaded]), "Whole.")
    assert (await ask()).text == "Whole."
    assert "high demand" in live[1].message


async def test_an_error_event_discards_the_text_before_it(gemini, ask, live):
    gemini.script(stream(chunk({"text": "Ha"}, finish="STOP"), fault(500, "Internal")), "Whole.")
    assert (await ask()).text == "Whole."
    assert [type(each).__name__ for each in live[:3]] == ["TextDelta", "Retrying", "TextDelta"]


async def test_a_stream_with_no_finish_reason_is_retried_never_an_answer(gemini, ask):
    gemini.script(*[stream(chunk({"text": "Half an"}))] * 5)
    with pytest.raises(ModelError) as raised:
        await ask()
    assert (raised.value.code, len(gemini.requests)) == ("broken_stream", 5)


async def test_a_minute_quota_is_waited_out_and_a_daily_one_stops_at_once(gemini, model, folder):
    gemini.script(over_quota("Minute", "0.25s"), over_quota("Day", "0.1s"), "Next day.")
    heard = Heard()
    state = await run_goal(folder, model, heard=heard)
    assert [each.delay for each in heard.of(Retrying)] == [pytest.approx(0.25, abs=0.01)]
    assert (state.stopped.error, len(gemini.requests)) == ("quota_exhausted", 2)
    assert (await resume(state.run_id, model)).stopped.answer == "Next day."


@pytest.mark.parametrize("end", [b"\r\n\r\n", b"\n\n", b"\r\r"])
async def test_events_split_at_line_ends_only(gemini, ask, end):
    chunks = chunk({"text": "a\u2028b\x85"}), chunk({"text": "c"}, finish="STOP")
    gemini.script(Raw([end.join(event(each).rstrip() for each in chunks)]))
    assert (await ask()).text == "a\u2028b\x85c"


async def test_thinking_counts_as_output_and_the_last_usage_block_wins(gemini, ask):
    usage = {"promptTokenCount": 9, "candidatesTokenCount": 1, "thoughtsTokenCount": 98}
    early = chunk({"text": "4"}, usage={"promptTokenCount": 5})
    gemini.script(stream(early, chunk(finish="STOP", usage=usage)))
    counted = (await ask()).usage
    assert (counted.input_tokens, counted.output_tokens) == (9, 99)


async def test_the_key_is_in_no_url_and_no_error(gemini, folder):
    gemini.script(error(403, f"Consumer 'api_key:{KEY}' has been suspended."))
    state = await run_goal(folder, FLASH)
    assert gemini.urls == [f"/v1beta/models/{FLASH}:streamGenerateContent?alt=sse"]
    assert "'api_key:[key hidden]' has been suspended" in state.stopped.error_message


@pytest.mark.parametrize("key", ["AQ.Ab8-new_style", "AIzaOldStyle", "anything else"])
def test_a_key_of_any_form_is_taken(key):
    assert load_settings({"GEMINI_API_KEY": key}).gemini_api_key == key


async def test_no_thinking_level_or_sampling_setting_is_sent(gemini, ask):
    gemini.script("Ok.")
    await ask()
    assert gemini.requests[0]["generationConfig"] == {"thinkingConfig": {"includeThoughts": True}}
    assert gemini.requests[0].keys() == {"systemInstruction", "generationConfig", "contents"}


async def test_a_retired_model_gives_the_servers_message_and_the_list(gemini, folder):
    ending = (await run_goal(folder, "gemini-2.5-flash")).stopped
    assert ending.error == "model_not_found"
    assert "gemini-2.5-flash is not found" in ending.error_message
    assert "gemini-3.8-flash, gemini-3.5-flash-lite, gemini-3.1-pro" in ending.error_message


async def test_an_unknown_finish_reason_without_content_fails(gemini, ask):
    gemini.script(stream(chunk({"text": "So"}), chunk(finish="NOVEL", finishMessage="Why not")))
    with pytest.raises(ModelError, match="NOVEL: Why not"):
        await ask()


async def test_another_models_calls_are_given_the_dummy_signature(gemini, ask):
    calls = (Call("a", {}, id="call_1"), Call("b", {"x": 1}, "theirs", "call_2"))
    finished = tuple(FinishedCall(each, Outcome("ok")) for each in calls)
    gemini.script("Ok.")
    await ask(UserTurn("Hi"), Reply("Look.", calls, provider="other", raw="?"), Results(finished))
    assert turns(gemini.requests[0])[1][1] == [
        {"text": "Look."},
        call("a") | {"thoughtSignature": "skip_thought_signature_validator"},
        {"functionCall": {"name": "b", "id": "theirs", "args": {"x": 1}}},
    ]
