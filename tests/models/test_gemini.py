import base64
import random

import pytest

from tallystick.core.errors import ModelError
from tallystick.core.history import History
from tallystick.core.messages import (
    Attachment,
    Call,
    FinishedCall,
    Outcome,
    Reply,
    Results,
    Usage,
    UserTurn,
)
from tallystick.core.model import Request
from tallystick.models.gemini import GeminiModel
from tallystick.models.sse import read_events
from tests.doubles.gemini import KEY, GeminiDouble, Raw, chunk, error, event, over_quota, stream
from tests.driving import run_goal


async def test_one_event_may_be_megabytes_long(gemini, ask):
    text = "é" * 6_000_000
    gemini.script(stream(chunk({"text": text}, finish="STOP")))
    assert (await ask()).text == text


async def test_a_stream_reads_the_same_however_it_is_cut():
    data = (
        b": ping\r\n\r\nevent: x\r\ndata: a\r\ndata:b\r\n\r\ndata: c\n\ndata: d\r\r{\r\n1}\ndata: e"
    )
    chance = random.Random(1)

    async def pieces(cuts):
        for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
            yield data[start:end]

    for _ in range(300):
        cuts = sorted(chance.sample(range(1, len(data)), chance.randrange(40)))
        events = [each async for each in read_events(pieces(cuts))]
        assert events == [b"a\nb", b"c", b"d", b"e", b"{\n1}"]


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (Raw([event(chunk({"text": "Ha"})), 30]), "sent nothing for 1.5 seconds"),
        (Raw([b": keep-alive\n\n", 0.2] * 100), "sent nothing for 1.5 seconds"),
        (Raw([event(chunk({"text": "Ha"})), 0.01, None]), "connection to 127.0.0.1"),
        (Raw([b'data: {"candidates": [{"con']), "garbled"),
        (Raw([b'data: {"candidates": [{"content": {"parts": [{"text": 1}]}}]}']), "garbled"),
        (Raw([b"<html>Bad\n gateway</html>"], 502), "502: <html>Bad gateway"),
        (Raw([b'[{"error": {"code": 503, "message": "Busy"}}]'], 503), "503: Busy"),
        (error(429, "Resource exhausted"), "rate limit"),
    ],
)
async def test_a_passing_failure_is_retried_visibly(gemini, ask, live, failure, said):
    gemini.script(failure, "Whole.")
    assert (await ask()).text == "Whole."
    assert any(said in getattr(each, "message", "") for each in live)


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (error(401, "Key type refused"), "invalid_api_key"),
        (error(400, "User location is not supported", "FAILED_PRECONDITION"), "permission_denied"),
        (error(402, "Payment required"), "quota_exhausted"),
        (error(429, "Your prepayment credits are depleted."), "quota_exhausted"),
        (error(429, "Quota exceeded for metric: x, limit: 0, model: y"), "quota_exhausted"),
        (over_quota("Minute", "3600s"), "rate_limited"),
        (error(400, "This model only supports Interactions API"), "invalid_request"),
        (Raw([b""], 307), "invalid_request"),
    ],
)
async def test_a_lasting_failure_stops_at_once(gemini, ask, failure, code):
    gemini.script(failure)
    with pytest.raises(ModelError) as raised:
        await ask()
    assert (raised.value.code, len(gemini.requests)) == (code, 1)


@pytest.mark.parametrize(
    ("response", "detail"),
    [
        (stream({"promptFeedback": {"blockReason": "BLOCKLIST"}}), "prompt: BLOCKLIST"),
        (stream(chunk({"text": "It was"}), chunk(finish="RECITATION")), "RECITATION"),
    ],
)
async def test_a_blocked_reply_is_reported_and_not_retried(gemini, folder, response, detail):
    gemini.script(response)
    ending = (await run_goal(folder, "gemini-3.8-flash")).stopped
    assert (ending.status, ending.error, ending.answer) == ("failed", "blocked", None)
    assert detail in ending.error_message


async def test_a_continuation_is_followed_and_its_usage_added(gemini, ask):
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 3}
    first = chunk({"text": "One, "}, finish="CONTINUATION", continuationToken="dG9r", usage=usage)
    gemini.script(stream(first), stream(chunk({"text": "two."}, finish="STOP", usage=usage)))
    reply = await ask()
    assert (reply.text, reply.usage.output_tokens, reply.context_tokens) == ("One, two.", 6, 10)
    assert gemini.requests[1] == gemini.requests[0] | {"continuationToken": "dG9r"}


@pytest.mark.parametrize(("token", "requests"), [({}, 1), ({"continuationToken": "dG9r"}, 9)])
async def test_a_continuation_with_no_token_or_no_end_is_truncated(gemini, ask, token, requests):
    gemini.respond = lambda _: stream(chunk({"text": "on "}, finish="CONTINUATION", **token))
    assert ((await ask()).finish, len(gemini.requests)) == ("truncated", requests)


async def test_a_missing_signature_finish_is_repaired_once(gemini, ask):
    gemini.script(*[stream(chunk(finish="MISSING_THOUGHT_SIGNATURE"))] * 3)
    with pytest.raises(ModelError, match="thought signature"):
        await ask()
    assert len(gemini.requests) == 2


async def test_an_attachment_travels_inside_its_response(gemini, ask):
    read = Call("get_file_content", {})
    outcome = Outcome("An image.", attachments=(Attachment("image/png", b"\x89PNG"),))
    gemini.script("A cat.")
    await ask(UserTurn("Hi"), Reply(calls=(read,)), Results((FinishedCall(read, outcome),)))
    [part] = gemini.requests[0]["contents"][2]["parts"]
    data = base64.b64encode(b"\x89PNG").decode()
    assert part["functionResponse"]["parts"] == [
        {"inlineData": {"mimeType": "image/png", "data": data}}
    ]


async def test_a_proxy_named_in_the_environment_is_used(gemini, monkeypatch):
    with GeminiDouble(lambda _: "By proxy.") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "elsewhere")
        model = GeminiModel("gemini-3.8-flash", api_key=KEY, base_url=gemini.url)
        reply = await model.reply(Request("Hi", (), History([UserTurn("Hi")])), print)
        await model.close()
    assert (reply.text, gemini.requests) == ("By proxy.", [])


COUNTS = {"promptTokenCount": 7, "candidatesTokenCount": 2}
WHOLE = event(chunk({"text": "Hi"}, finish="STOP", usage=COUNTS))


@pytest.mark.parametrize(
    "pieces",
    [
        [b"\xef\xbb\xbf", WHOLE],
        [WHOLE, b"data: [DONE]\n\n"],
        [WHOLE, event({"usageMetadata": {"trafficType": "ON_DEMAND"}})],
        [
            event(
                chunk({"text": "Hi", "thought": None}, usage=COUNTS | {"thoughtsTokenCount": None})
            ),
            event({"candidates": [{"content": {"parts": None}, "finishReason": "STOP"}]}),
            event({"candidates": None}),
        ],
    ],
    ids=["byte order mark", "done", "usage without counts", "nulls"],
)
async def test_a_stream_as_gateways_send_it_reads_the_same(gemini, ask, pieces):
    gemini.script(Raw(pieces))
    reply = await ask()
    assert (reply.raw, reply.usage) == ('[{"text":"Hi"}]', Usage(7, 2))


async def test_a_quota_error_of_an_odd_shape_is_waited_out(gemini, ask):
    gemini.script(error(429, "Slow.", details=[{"violations": ["a"]}, {"violations": None}]), "Hi")
    assert (await ask()).text == "Hi"


async def test_an_attempt_refused_for_its_signatures_is_paid_for(gemini, ask):
    gemini.script(stream(chunk(finish="MISSING_THOUGHT_SIGNATURE", usage=COUNTS)), Raw([WHOLE]))
    assert (await ask()).usage == Usage(14, 4)
