"""What is particular to one service."""

import json
import time
from email.utils import formatdate

import genai_prices
import pytest

from tallystick import Agent, UsageError
from tallystick.core.errors import ContextOverflow
from tallystick.core.model import Notice, Retrying
from tallystick.models.errors import classify, error_in_stream, retry_after
from tallystick.models.services import OLLAMA, PRESETS
from tallystick.runtime.models import make_model
from tallystick.settings import load_settings
from tests.doubles import anthropic
from tests.doubles.chat_services import THOUGHT, DeepSeekDouble, OllamaChatDouble
from tests.doubles.gemini import Raw
from tests.doubles.scripted import KEY, call, named_event
from tests.driving import Heard, run_goal

SUM = call("calculator", expression="6 * 7")


def replies(body):
    return [each for each in body["messages"] if each["role"] == "assistant"]


async def conversation(provider, folder, heard=None):
    provider.double.script(SUM, "First.", "Second.")
    first = await run_goal(folder, provider.model, heard=heard)
    second = await run_goal(folder, provider.model, parent=first.run_id, heard=heard)
    assert second.stopped.answer == "Second."
    return provider.double.requests[-1]


@pytest.mark.parametrize(
    ("name", "kind", "field"),
    [
        ("deepseek", None, "reasoning_content"),
        ("groq", None, "reasoning"),
        ("compatible", OllamaChatDouble, "reasoning"),
    ],
)
async def test_reasoning_goes_back_in_its_own_field_on_answers_too(
    start, folder, name, kind, field
):
    body = await conversation(start(name, kind), folder)
    assert [each[field] for each in replies(body)] == [THOUGHT, THOUGHT]


async def test_ollama_gets_its_thinking_back(start, folder):
    body = await conversation(start("ollama"), folder)
    assert [each["thinking"] for each in replies(body)] == ["Let me see."] * 2


async def test_a_server_that_refuses_its_own_reasoning_is_sent_none(start, folder):
    provider = start("groq")
    provider.double.reasoning_fields = frozenset()
    assert "reasoning" not in json.dumps(replies(await conversation(provider, folder)))


async def test_deepseek_under_another_name_teaches_what_it_needs(start, folder, monkeypatch):
    other = start("groq")
    other.double.script(SUM, "First.")
    first = await run_goal(folder, other.model)
    double = start("deepseek", DeepSeekDouble).double
    monkeypatch.setenv("OPENAI_BASE_URL", double.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    double.script("Second.")
    state = await run_goal(folder, "openai:deepseek-v4-flash", parent=first.run_id)
    assert (state.stopped.answer, len(double.refusals)) == ("Second.", 1)


async def test_openrouter_gives_the_real_cause_and_the_real_cost(start, folder):
    provider = start("openrouter")
    provider.double.script(SUM, provider.double.invalid("Unknown field x."))
    state = await run_goal(folder, provider.model)
    assert "Provider returned error: Unknown field x." in state.stopped.error_message
    assert state.usage.cost_usd == 0.25


async def test_claude_is_asked_to_cache_through_openrouter_too(start, folder):
    double = start("openrouter").double
    for model in double.models:
        double.script("Hello.")
        await run_goal(folder, f"openrouter:{model}")
    assert ["cache_control" in body for body in double.requests] == [False, True]


async def test_openai_carries_encrypted_reasoning_until_it_is_refused(start, folder):
    provider = start("openai")
    body = await conversation(provider, folder)
    assert sum("encrypted_content" in item for item in body["input"]) == 2
    assert [item["phase"] for item in body["input"] if "phase" in item] == ["final_answer"]
    provider.double.script(SUM, "Mine.", "Theirs.")
    first = await run_goal(folder, provider.model)
    provider.double.organisation = "another"
    assert (await run_goal(folder, provider.model, parent=first.run_id)).stopped.answer == "Theirs."


async def test_a_proxy_is_asked_for_a_chat_completion_only_once(start, folder):
    provider = start("openai")
    provider.double.script(SUM, SUM, "Done.")
    assert (await run_goal(folder, provider.model)).stopped.answer == "Done."
    assert provider.double.chat_requests == 1


@pytest.mark.parametrize("url", ["", "https://eu.api.openai.com/v1"])
def test_openai_itself_is_spoken_to_in_the_responses_api(url):
    settings = load_settings({"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": url})
    model = make_model("openai:gpt-6.1-sol", settings)
    assert (model.sees, model.context_tokens > 200_000) == (True, True)


@pytest.mark.parametrize("name", ["anthropic", "openai"])
async def test_cache_reads_and_writes_have_their_own_prices(start, folder, monkeypatch, name):
    monkeypatch.setenv("TALLY_OPENAI_API", "responses")
    provider = start(name)
    provider.double.script("Hello.")
    usage = (await run_goal(folder, provider.model)).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens) == (100, 50, 30)
    counts = genai_prices.Usage(
        input_tokens=100, cache_read_tokens=50, cache_write_tokens=30, output_tokens=10
    )
    theirs = genai_prices.calc_price(counts, provider.double.models[0], provider_id=name)
    assert usage.cost_usd == pytest.approx(float(theirs.total_price))


async def test_anthropic_gets_its_thinking_back_and_two_cache_marks(start, folder):
    body = await conversation(start("anthropic"), folder)
    assert [each["content"][0]["type"] for each in replies(body)] == ["thinking"] * 2
    assert ["cache_control" in each for each in (body, *body["system"])] == [True, True, False]


async def test_anthropics_thinking_is_left_out_once_the_prompt_has_changed(start, folder):
    provider = start("anthropic")
    provider.double.script(SUM, "First.", SUM, "Second.")
    first = await run_goal(folder, provider.model)
    state = await run_goal(folder, provider.model, parent=first.run_id, read_only=True)
    assert (state.stopped.answer, len(provider.double.refusals)) == ("Second.", 1)
    kinds = [each["content"][0]["type"] for each in replies(provider.double.requests[-1])]
    assert kinds == ["tool_use", "text", "thinking"]


@pytest.mark.parametrize(
    ("response", "code", "requests"),
    [
        (anthropic.error(529, "overloaded_error", "Overloaded"), "model_unavailable", 5),
        (
            Raw([named_event(anthropic.fault("overloaded_error", "Overloaded"))]),
            "model_unavailable",
            5,
        ),
        (Raw([named_event(anthropic.fault("rate_limit_error", "Slow"))]), "rate_limited", 5),
        (
            anthropic.error(400, "invalid_request_error", "Your credit balance is too low."),
            "quota_exhausted",
            1,
        ),
        (anthropic.error(403, "permission_error", "No."), "permission_denied", 1),
        (" ", "empty_reply", 2),
        ({"name": "calculator", "arguments": '{"expression": '}, "malformed_reply", 3),
    ],
)
async def test_anthropics_failures_have_their_codes(start, folder, response, code, requests):
    provider = start("anthropic")
    provider.double.script(*[response] * 9)
    state = await run_goal(folder, provider.model)
    assert (state.stopped.error, len(provider.double.requests)) == (code, requests)
    assert provider.double.refusals == []


async def test_a_lower_cap_on_anthropics_output_is_learnt(start, folder):
    provider = start("anthropic")
    provider.double.script(provider.double.invalid("max_tokens: 32000 > 8192, the maximum"), "Hi.")
    assert (await run_goal(folder, provider.model)).stopped.answer == "Hi."
    assert [body["max_tokens"] for body in provider.double.requests] == [32_000, 8_192]


@pytest.mark.parametrize(
    ("name", "setting", "value", "code"),
    [
        ("anthropic", "stop_reason", "max_tokens", "output_truncated"),
        ("anthropic", "stop_reason", "refusal", "blocked"),
        ("openai", "incomplete", "max_output_tokens", "output_truncated"),
        ("openai", "incomplete", "content_filter", "blocked"),
    ],
)
async def test_the_calls_of_an_unfinished_reply_are_not_run(
    start, folder, name, setting, value, code
):
    provider = start(name)
    setattr(provider.double, setting, value)
    provider.double.script(["Half", SUM])
    state = await run_goal(folder, provider.model)
    assert (state.stopped.error, state.calls) == (code, [])


@pytest.mark.parametrize(
    ("trained", "set_to", "asked"),
    [(40_960, "", 32_768), (8_192, "", 8_192), (131_072, "65536", 65_536)],
)
async def test_ollamas_window_is_set_and_nothing_is_dropped(
    start, folder, monkeypatch, trained, set_to, asked
):
    monkeypatch.setenv("TALLY_CONTEXT_TOKENS", set_to)
    provider = start("ollama")
    provider.double.trained_window = trained
    provider.double.script("Hello.")
    state = await run_goal(folder, provider.model, heard=(heard := Heard()))
    body = provider.double.requests[0]
    assert (body["options"], body["truncate"], body["shift"]) == ({"num_ctx": asked}, False, False)
    assert (state.usage.cost_usd, heard.of(Notice)) == (0, [])


async def test_what_ollama_would_drop_behind_openai_is_shortened_by_us(start, folder, monkeypatch):
    (folder / "big.txt").write_text("words " * 1_600)
    reads = [call("get_file_content", file_path="big.txt", offset=n) for n in range(3)]
    roomy = start("groq")
    roomy.double.script(*reads, "First.")
    first = await run_goal(folder, roomy.model, "Remember the goal.")
    provider = start("compatible", OllamaChatDouble)
    provider.double.script("From half of it.", "From all of it.")
    state = await run_goal(folder, provider.model, parent=first.run_id, heard=(heard := Heard()))
    assert state.stopped.answer == "From all of it."
    assert "Remember the goal." in json.dumps(provider.double.requests[-1])
    assert any("-m ollama:qwen3:8b" in each.message for each in heard.of(Notice))
    assert heard.of(Retrying)


@pytest.mark.parametrize(
    ("status", "message", "window"),
    [
        (400, "the input length exceeds the context length", None),
        (500, "no user query found in messages", None),
        (400, "prompt too long; exceeded max context length by 918 tokens", None),
        (400, "Please reduce the length of the messages or completion.", None),
        (413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 9000", 6000),
        (
            400,
            "The decoder prompt (length 9) is longer than the maximum model length of 8192.",
            8192,
        ),
        (
            400,
            "The model's context length is only 8192 tokens, so the maximum input length is 8192.",
            8192,
        ),
        (
            400,
            "The input (300000 tokens) is longer than the model's context length (262144 tokens).",
            262144,
        ),
        (
            400,
            "Input length 265330 exceeds the maximum allowed input length of 262144 tokens.",
            262144,
        ),
        (400, "input length and `max_tokens` exceed context limit: 188240 + 32000 > 200000", None),
    ],
)
def test_an_overflow_is_known_in_each_servers_words(status, message, window):
    error = classify(status, {"error": {"message": message}})
    assert isinstance(error, ContextOverflow) and error.window == window


def test_an_error_in_a_stream_is_read_by_its_kind():
    kinds = ["server_error", "rate_limit_exceeded", "invalid_image", "context_length_exceeded"]
    codes = [error_in_stream({"code": kind, "message": "No."}).code for kind in kinds]
    assert codes == ["model_unavailable", "rate_limited", "invalid_request", "context_overflow"]


def test_a_wait_may_be_in_seconds_or_milliseconds_or_be_a_date():
    assert retry_after({"Retry-After": "7", "Retry-After-Ms": "6500"}) == 6.5
    assert 58 < retry_after({"Retry-After": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert [retry_after({"Retry-After": each}) for each in ("", "soon", "-1")] == [None] * 3


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box.lan", "http://box.lan:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
        ("https://box.lan", "https://box.lan"),
    ],
)
def test_ollamas_host_is_read_as_ollama_reads_it(host, url):
    assert OLLAMA.complete_url(host) == url


@pytest.mark.parametrize("service", PRESETS, ids=lambda each: each.prefix)
def test_a_key_alone_chooses_no_service_and_doctor_says_how_to(service, tally, folder):
    env = {service.key_variable: KEY, service.url_variable: "not a URL"}
    assert load_settings(env).model == "local"
    shown = tally("doctor", env=env).stdout
    assert f"-m {service.prefix}{service.example}" in shown and KEY not in shown
    (folder / ".env").write_text(f"{service.url_variable}=http://127.0.0.1:9\n")
    settings = load_settings({}, folder)
    assert settings.presets == {} and service.url_variable in settings.notices[0]


def test_a_missing_key_is_named_before_any_request(folder):
    with (
        Agent(workspace=folder, model="groq:x") as agent,
        pytest.raises(UsageError, match="GROQ_API_KEY"),
    ):
        agent.run_sync("Hello")


def test_a_word_that_stands_in_for_a_key_is_not_hidden():
    secrets = load_settings({"OLLAMA_API_KEY": "not-needed", "GROQ_API_KEY": KEY}).secrets
    assert (KEY in secrets, "not-needed" in secrets) == (True, False)
