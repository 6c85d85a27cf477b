import pytest
from aiohttp import web

from tallystick.core.errors import ContextOverflow, ModelError
from tests.doubles.gemini import Raw
from tests.doubles.openai import delta, error, stream


@pytest.mark.parametrize(
    ("response", "code", "words", "requests"),
    [
        (error(429, "Out.", code="insufficient_quota"), "quota_exhausted", "Out.", 1),
        (error(402, "Add credit."), "quota_exhausted", "Add credit.", 1),
        (error(429, "Slow down."), "rate_limited", "Slow down.", 5),
        (error(503, "Loading model"), "model_unavailable", "Loading model", 5),
        (Raw([b"<h1>Bad\n gateway \xff</h1>"], 502), "model_unavailable", "Bad gateway", 5),
        (error(401, "No."), "invalid_api_key", "OPENAI_API_KEY", 1),
        (error(403, "Not here."), "permission_denied", "Not here.", 1),
        (error(404, "No such model."), "model_not_found", "openai:qwen3:8b, openai:other", 1),
        (error(500, "tools param requires --jinja flag"), "invalid_request", "--jinja", 1),
        (error(400, "x requires --enable-auto-tool-choice"), "invalid_request", "is off", 1),
        (error(500, "error parsing tool call: raw='{'"), "malformed_reply", "parsing", 3),
        (Raw([b'[{"error": {"message": "Odd."}}]'], 400), "invalid_request", ": Odd.", 1),
        (Raw([b'{"detail": "Odd."}'], 422), "invalid_request", ": Odd.", 1),
        (Raw([], 308), "invalid_request", "OPENAI_BASE_URL", 1),
        (stream({"error": {"type": "invalid_request_error"}}), "invalid_request", "400", 1),
        (stream(delta("odd", content="Half")), "model_error", "odd", 1),
        (stream(delta("stop")), "empty_reply", "empty", 2),
    ],
)
async def test_a_failure_has_its_code_and_only_some_are_retried(
    openai, ask, response, code, words, requests
):
    openai.script(*[response] * 9)
    with pytest.raises(ModelError) as raised:
        await ask()
    assert (raised.value.code, len(openai.requests)) == (code, requests)
    assert words in str(raised.value)


async def test_retry_after_is_honoured_unless_it_is_too_long(openai, ask, live):
    openai.script(*(web.Response(status=429, headers={"Retry-After": s}) for s in ("0.2", "3600")))
    with pytest.raises(ModelError, match="429"):
        await ask()
    assert [round(each.delay, 1) for each in live] == [0.2]


@pytest.mark.parametrize(
    "response",
    [
        error(400, "Too long.", type="exceed_context_size_error", n_ctx=6_000),
        error(400, "This model's maximum context length is 6000 tokens. You asked for 7000."),
    ],
)
async def test_an_overflow_teaches_the_size_of_the_context(openai, ask, model, response):
    openai.script(response)
    with pytest.raises(ContextOverflow):
        await ask()
    assert model.context_tokens == 5_000


async def test_a_server_that_refuses_stream_options_is_asked_without(openai, ask):
    openai.script(error(400, "Unrecognized request argument: stream_options"), "One.", "Two.")
    assert [(await ask()).text, (await ask()).text] == ["One.", "Two."]
    assert ["stream_options" in each for each in openai.requests] == [True, False, False]
