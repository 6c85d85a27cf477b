"""Real responses, recorded by other projects, served again over HTTP."""

import json

import pytest

from tallystick.core.errors import ModelError
from tallystick.core.history import History
from tallystick.core.messages import UserTurn
from tallystick.core.model import Request, TextDelta
from tallystick.models.gemini import GeminiModel
from tests.conftest import ROOT
from tests.doubles.gemini import KEY, Raw
from tests.doubles.gemini_rules import FIELDS

DATA = ROOT.parent / "shared/data/gemini"
INDEX = json.loads((DATA / "index.json").read_text()) if DATA.exists() else []

pytestmark = pytest.mark.skipif(not INDEX, reason="the recordings are not here")

FINISHES = {"STOP": "stop", "MAX_TOKENS": "truncated", "SAFETY": "blocked", None: "blocked"}
CODES = {
    400: "invalid_api_key",
    404: "model_not_found",
    429: "rate_limited",
    499: "model_unavailable",
}


@pytest.mark.parametrize("entry", INDEX, ids=[entry["file"] for entry in INDEX])
async def test_a_recording_parses_as_its_index_says(gemini, entry):
    expected, deltas = entry["expected"], []
    gemini.script(Raw([(DATA / entry["file"]).read_bytes()], entry["http_status"]))
    model = GeminiModel("gemini-3.8-flash", api_key=KEY, base_url=gemini.url)
    try:
        reply = await model.reply(Request("Hi", (), History([UserTurn("Hi")])), deltas.append)
    except ModelError as error:
        reply = error
    await model.close()

    assert "".join(each.text for each in deltas if isinstance(each, TextDelta)) == expected["text"]
    if usage := expected["usage"]:
        assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cached_tokens) == (
            usage["prompt"],
            usage["candidates"] + usage["thoughts"],
            usage["cached"],
        )
    if expected["error"]:
        assert reply.code == CODES[expected["error"]["code"]]
        assert getattr(reply, "retry_after", None) == expected["error"].get("retry_delay_s")
    elif expected["finish_reason"] == "MALFORMED_FUNCTION_CALL":
        assert reply.code == "malformed_reply"
    else:
        assert (reply.text, reply.finish) == (expected["text"], FINISHES[expected["finish_reason"]])
        assert bool(reply.thought) == expected["has_thought_text"]
        assert reply.model == (expected["model_version"] or "")
        assert reply.raw.count('"thoughtSignature"') == expected["signature_count"]
        assert [(each.name, each.args, each.provider_id) for each in reply.calls] == [
            (each["name"], each["args"], each["id"]) for each in expected["calls"]
        ]


def test_the_double_accepts_only_fields_in_googles_discovery_document():
    schemas = json.loads((DATA / "discovery-v1beta.json").read_text())["schemas"]
    unknown = {
        name
        for kind, names in FIELDS.items()
        for name in names.split()
        if name not in schemas[kind]["properties"]
    }
    assert unknown == {
        "continuationToken"
    }  # Newer than the document; the official client sends it.
