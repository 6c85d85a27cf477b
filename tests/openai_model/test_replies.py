import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tallystick.core.errors import ContextOverflow, ModelError
from tallystick.core.messages import Usage
from tallystick.core.model import Notice, Retrying, TextDelta
from tallystick.models.openai.thinking import ThinkTagSplitter
from tests.doubles.gemini import Raw
from tests.doubles.openai import call, call_delta, delta, event, stream

ONE, TWO = '{"expression": "1"}', '{"expression": "2"}'
BOTH = [("calculator", {"expression": "1"}), ("calculator", {"expression": "2"})]
TEXT_CALL = '{"name": "calculator", "arguments": {"expression": "2+2"}}'


def whole(index, id, arguments):
    return call_delta(index, id, name="calculator", arguments=arguments)


def shown(live):
    return "".join(each.text for each in live if isinstance(each, TextDelta))


async def test_text_streams_and_usage_comes_last(openai, ask, live):
    openai.usage = openai.usage | {"prompt_tokens_details": {"cached_tokens": 40}}
    openai.script("Grüße,\u2028 world")
    reply = await ask(tools=())
    assert reply.text == shown(live) == "Grüße,\u2028 world"
    assert (reply.usage, reply.context_tokens) == (Usage(100, 10, 40), 100)


@pytest.mark.parametrize(
    "chunks",
    [
        pytest.param([whole(0, "a", ONE), whole(1, "b", TWO)], id="whole"),
        pytest.param([whole(0, "a", ONE), whole(0, "b", TWO)], id="one index"),
        pytest.param([whole(0, "a", ONE), whole(1, "a", TWO)], id="one id"),
        pytest.param([whole(0, None, ONE), whole(1, "", TWO)], id="no ids"),
        pytest.param([whole(None, None, ONE), whole(None, None, TWO)], id="no ids or indexes"),
        pytest.param([whole(0, "a", json.loads(ONE)), whole(1, "b", json.dumps(TWO))], id="forms"),
        pytest.param(
            [whole(0, "a", ONE[:5]), whole(1, "b", TWO), call_delta(0, arguments=ONE[5:])],
            id="interleaved",
        ),
        pytest.param(
            [whole(0, "a", "{}"), call_delta(0, arguments=ONE), whole(1, "b", TWO)], id="stand-in"
        ),
        pytest.param(
            [whole(0, "a", ONE), whole(1, "b", TWO), call_delta(2, arguments="")], id="blank"
        ),
        pytest.param(
            [whole(0, "a", ONE[:5]), whole(0, "a", ONE[5:]), whole(1, "b", TWO)], id="name repeated"
        ),
    ],
)
@pytest.mark.parametrize("finish", ["tool_calls", "stop", "STOP"])
async def test_calls_are_gathered_however_they_arrive(openai, ask, chunks, finish):
    openai.script(stream(*chunks, delta(finish)))
    calls = (await ask()).calls
    assert [(each.name, each.args) for each in calls] == BOTH
    assert len({each.provider_id for each in calls} - {None, ""}) == 2


@pytest.mark.parametrize("arguments", ["", " ", "null", None, {}])
async def test_a_call_may_have_no_arguments(openai, ask, arguments):
    openai.script(stream(whole(0, "a", arguments), delta("tool_calls")))
    assert [each.args for each in (await ask()).calls] == [{}]


async def test_a_server_may_ignore_the_request_to_stream(openai, ask):
    calls = [{"function": {"name": "calculator", "arguments": each}} for each in (ONE, TWO)]
    message = {"content": [{"type": "text", "text": "Sums."}], "tool_calls": calls}
    body = {"choices": [{"message": message, "finish_reason": "tool_calls"}]}
    openai.script(Raw([json.dumps(body, indent=2).encode()]))
    reply = await ask()
    assert (reply.text, [(each.name, each.args) for each in reply.calls]) == ("Sums.", BOTH)


@pytest.mark.parametrize(
    "response",
    [
        stream(delta(reasoning_content="Hm."), delta("stop", content="Yes.")),
        stream(delta(reasoning="Hm."), delta("stop", content="Yes.")),
        "\n<think>\nHm.\n</think>\n\nYes.",
        "Hm.\n</think>\n\nYes.",
        "Hm.</think>Yes.",
    ],
)
async def test_reasoning_is_not_the_answer(openai, ask, response):
    openai.script(response)
    reply = await ask()
    assert (reply.thought, reply.text) == ("Hm.", "Yes.")


@pytest.mark.parametrize(
    ("text", "thought", "answer"),
    [
        ("<think>a < b</think> Use <think> and </think>.", "a < b", "Use <think> and </think>."),
        ("<thin> is no tag", "", "<thin> is no tag"),
        ("<think>never closed", "never closed", ""),
        ("<think></think>x", "", "x"),
        ("End with `</think>` or </think>.", "", "End with `</think>` or </think>."),
    ],
)
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(cuts=st.lists(st.integers(0, 45)))
def test_a_think_block_is_hidden_wherever_the_stream_is_cut(text, thought, answer, cuts):
    content, ends = ThinkTagSplitter(), sorted({0, *cuts, 99})
    seen = "".join(content.add(text[a:b]) for a, b in pairwise(ends))
    assert (seen, content.parts()) == (answer, (thought, answer))


async def test_calls_cut_by_the_length_limit_are_not_run(openai, ask):
    openai.script(stream(whole(0, "a", ONE), whole(1, "b", TWO[:7]), delta("length")))
    reply = await ask()
    assert (reply.finish, reply.calls) == ("truncated", ())


async def test_a_cut_call_that_is_left_in_the_text_is_not_the_answer(openai, ask):
    openai.script(stream(delta("length", content=f"<tool_call>{TEXT_CALL[:30]}")))
    reply = await ask()
    assert (reply.finish, reply.text) == ("truncated", "")


async def test_an_error_line_in_the_stream_is_read(openai, ask):
    error = b'{"code": 400, "message": "Too long", "type": "exceed_context_size_error"}'
    openai.script(Raw([b"error: %s\n\ndata: [DONE]\n\n" % error]))
    with pytest.raises(ContextOverflow):
        await ask()


@pytest.mark.parametrize("chunk", [delta("content_filter"), delta("stop", refusal="I can't.")])
async def test_a_refusal_is_a_blocked_reply(openai, ask, chunk):
    openai.script(stream(chunk))
    assert (await ask()).finish == "blocked"


@pytest.mark.parametrize(
    "broken",
    [
        Raw([event(delta(content="Half an"))]),
        Raw([event(delta(content="Half an")), None]),
        Raw([event(whole(0, "a", ONE))]),
        Raw([b"data: {not json\n\n"]),
        stream(delta(content="Half an"), {"error": {"message": "Upstream died", "code": 502}}),
        stream({"error": "The runner has stopped"}),
        stream(delta(content="Half an"), {"object": "error", "message": "Died", "code": 500}),
        stream(delta(content="Half an"), {"choices": [{"error": {"code": 502}}]}),
        stream(delta("error", content="Half an")),
        stream(delta("abort", content="Half an")),
        stream(delta("stop", content=" ")),
        stream(delta("tool_calls", content="Let me see.")),
        {"name": "calculator", "arguments": '{"expression": "1'},
        {"name": "calculator", "arguments": "[1]"},
        {"name": "", "arguments": "{}"},
    ],
)
async def test_a_broken_reply_is_discarded_and_asked_for_again(openai, ask, live, broken):
    openai.script(broken, "Whole.")
    reply = await ask()
    assert (reply.text, reply.calls) == ("Whole.", ())
    assert sum(isinstance(each, Retrying) for each in live) == 1
    assert len(openai.requests[1]["messages"]) == 2


@pytest.mark.parametrize(
    "text",
    [
        TEXT_CALL,
        f"[{TEXT_CALL}]",
        f"```json\n{TEXT_CALL}\n```",
        f"I will work it out:\n```json\n{TEXT_CALL}\n```",
        f"<tool_call>\n{TEXT_CALL}\n</tool_call>",
        f"First <tool_call>{TEXT_CALL}</tool_call> and then I will answer.",
        f"[TOOL_CALLS][{TEXT_CALL}]",
        TEXT_CALL.replace("arguments", "parameters"),
        TEXT_CALL.replace("calculator", "calculate"),
        "<function=calculator><parameter=expression>2+2</parameter></function>",
        '[calculator(expression="2+2")]',
        '<|tool_call_start|>[calculator(expression="2+2")]<|tool_call_end|>',
        '<invoke name="calculator"><parameter name="expression">2+2</parameter></invoke>',
        "<seed:tool_call>\n<call>calculator</call></seed:tool_call>",
        "```xml\n<tool_call>calculator\n<arg_key>expression</arg_key></tool_call>\n```",
        '```tool_code\nprint(default_api.calculator(expression="2+2"))\n```',
    ],
)
async def test_a_call_in_plain_text_is_neither_run_nor_the_answer(openai, ask, text):
    openai.script(text, text, text)
    with pytest.raises(ModelError, match="tool call as plain text") as raised:
        await ask()
    assert (raised.value.code, raised.value.usage.input_tokens) == ("malformed_reply", 300)
    assert "plain text" in openai.requests[1]["messages"][0]["content"]


async def test_a_model_that_is_told_of_its_plain_text_call_can_make_a_real_one(openai, ask):
    openai.script(TEXT_CALL, call("calculator", expression="2+2"))
    assert (await ask()).calls[0].args == {"expression": "2+2"}


@pytest.mark.parametrize(
    ("text", "requests"),
    [
        ('{"name": "Ada", "age": 36}', 1),
        ('{"name": "calculator", "files": 4}', 1),
        ("Qwen wraps a call in `<tool_call>{…}</tool_call>` tags.", 1),
        ("Put <tool>hammer</tool> in the <tools> element, with no <tool_call> tag.", 1),
        ("calculator (the package) has two modules (see pkg/)", 1),
        (f"It looks like this:\n```json\n{TEXT_CALL}\n```\nThat is all.", 2),
    ],
)
async def test_an_answer_may_speak_of_calls(openai, ask, text, requests):
    openai.script(text, text)
    assert ((await ask()).text, len(openai.requests)) == (text, requests)


async def test_typed_output_may_have_a_name_and_arguments(openai, ask):
    openai.script('{"name": "add", "arguments": ["a", "b"]}')
    assert "add" in (await ask(output_schema={"type": "object"})).text


@pytest.mark.parametrize(("counted", "notices"), [(4_096, 1), (25_000, 0)])
async def test_a_request_that_the_server_cut_in_silence_is_reported_once(
    openai, ask, live, counted, notices
):
    openai.usage = {"prompt_tokens": counted, "completion_tokens": 1}
    openai.script("One.", "Two.")
    for _ in range(2):
        await ask("some words " * 10_000)
    assert sum(isinstance(each, Notice) for each in live) == notices
