"""Each double is held to its service's own SDK, which must finish a tool loop on it. Our requests
are held to the SDK's types too. tests/models/test_gemini_double.py does the same for Gemini.
"""

import json

import pytest
from pydantic import TypeAdapter

from tests.doubles.scripted import KEY, call
from tests.driving import run_goal
from tests.providers.conftest import PNG

SUM = call("calculator", expression="6 * 7")
ARGS = json.loads(SUM["arguments"])
GOAL = {"role": "user", "content": "What is 6 times 7?"}
FUNCTION = {"name": "calculator", "parameters": {"type": "object", "properties": {}}}
STRICT = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}


def test_anthropics_sdk_finishes_a_tool_loop(start):
    import anthropic

    double = start("anthropic").double
    double.script(SUM, "42.", double.overflow())
    client = anthropic.Anthropic(base_url=double.url, **STRICT)
    tools = [{"name": "calculator", "input_schema": FUNCTION["parameters"]}]

    def ask(*messages):
        options = {"model": double.models[0], "max_tokens": 1000, "tools": tools}
        with client.messages.stream(messages=messages, **options) as stream:
            return stream.get_final_message()

    first = ask(GOAL)
    thinking, use = first.content
    assert (thinking.type, use.input, first.usage.cache_creation_input_tokens) == (
        "thinking",
        ARGS,
        30,
    )
    result = {"type": "tool_result", "tool_use_id": use.id, "content": "42"}
    second = ask(
        GOAL, {"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}
    )
    assert (second.content[1].text, second.stop_reason) == ("42.", "end_turn")
    with pytest.raises(anthropic.BadRequestError, match="prompt is too long"):
        ask(GOAL)


def test_openais_sdk_finishes_a_tool_loop_in_the_responses_api(start):
    import openai

    double = start("openai").double
    double.script(SUM, "42.")
    client = openai.OpenAI(base_url=f"{double.url}/v1", **STRICT)
    options = {
        "model": double.models[0],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    tools = [{"type": "function", "strict": False, **FUNCTION}]

    def ask(*items):
        with client.responses.stream(input=list(items), tools=tools, **options) as stream:
            return stream.get_final_response()

    reasoning, use = ask(GOAL).output
    assert json.loads(use.arguments) == ARGS
    result = {"type": "function_call_output", "call_id": use.call_id, "output": "42"}
    second = ask(GOAL, reasoning, use, result)
    assert (second.output_text, second.usage.input_tokens_details.cache_write_tokens) == ("42.", 30)


def _chat_client(name, double):
    """DeepSeek has no SDK, and names OpenAI's as its own."""
    if name == "groq":
        from groq import Groq

        return Groq(base_url=double.url, **STRICT).chat.completions.create
    if name == "openrouter":
        from openrouter import OpenRouter

        client = OpenRouter(api_key=KEY, server_url=double.url + double.root)
        return lambda **options: client.chat.send(**options)
    from openai import OpenAI

    return OpenAI(base_url=double.url + double.root, **STRICT).chat.completions.create


@pytest.mark.parametrize("name", ["compatible", "deepseek", "groq", "openrouter"])
def test_a_chat_services_sdk_reads_its_calls_and_answers(start, name):
    double = start(name).double
    double.script(SUM, "It is 42.")
    create = _chat_client(name, double)
    options = {"model": double.models[0], "messages": [GOAL], "stream": True}
    options["tools"] = [{"type": "function", "function": FUNCTION}]
    first, second = (
        [choice.delta for chunk in create(**options) for choice in chunk.choices] for _ in range(2)
    )
    pieces = [use.function.arguments for delta in first for use in delta.tool_calls or ()]
    assert json.loads("".join(pieces)) == ARGS
    assert "".join(delta.content or "" for delta in second) == "It is 42."


def test_ollamas_sdk_finishes_a_tool_loop(start):
    import ollama

    double = start("ollama").double
    double.script(SUM, "42.", double.overflow())
    client = ollama.Client(double.url)

    def ask(*messages):
        return [each.message for each in client.chat(double.models[0], messages, stream=True)]

    (message,) = (each for each in ask(GOAL) if each.tool_calls)
    assert message.tool_calls[0].function.arguments == ARGS
    assert (
        "".join(m.content for m in ask(GOAL, message, {"role": "tool", "content": "42"})) == "42."
    )
    with pytest.raises(ollama.ResponseError, match="exceeds the context length"):
        ask(GOAL)


def _request_type(name):
    if name == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Kind
    elif name == "openai":
        from openai.types.responses.response_create_params import (
            ResponseCreateParamsStreaming as Kind,
        )
    elif name == "groq":
        from groq.types.chat.completion_create_params import CompletionCreateParams as Kind
    elif name == "openrouter":
        from openrouter.components import ChatRequest as Kind
    else:
        from ollama._types import ChatRequest as Kind
    return Kind


def _read_out(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {key: _read_out(each) for key, each in value.items()}
    is_list = isinstance(value, list) or type(value).__name__ == "ValidatorIterator"
    return list(map(_read_out, value)) if is_list else value


@pytest.mark.parametrize("name", ["anthropic", "openai", "groq", "openrouter", "ollama"])
async def test_our_requests_are_of_the_sdks_types(start, folder, monkeypatch, name):
    monkeypatch.setenv("TALLY_OPENAI_API", "responses")
    (folder / "a.png").write_bytes(PNG)
    (folder / "a.pdf").write_bytes(b"%PDF-1.7\n\0")
    reads = [call("get_file_content", file_path=each) for each in ("a.png", "a.pdf", "gone")]
    parent = None
    for provider in (start("gemini"), start(name)):
        provider.double.script(["Looking.", SUM, *reads], "Seen.", "Again.")
        for _ in range(2):
            parent = (await run_goal(folder, provider.model, parent=parent)).run_id
    body, adapter = provider.double.requests[-1], TypeAdapter(_request_type(name))
    assert _read_out(adapter.validate_python(body))
    turns = "input" if name == "openai" else "messages"
    with pytest.raises(ValueError):
        _read_out(adapter.validate_python(body | {turns: [5]}))
