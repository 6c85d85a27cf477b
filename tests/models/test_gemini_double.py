"""The double is held to an independent client, and shown to refuse what it should."""

import pytest
from google import genai
from google.genai import errors, types

from tests.doubles.gemini import KEY, call
from tests.doubles.gemini_rules import Refused, check_request, sign

FLASH = "gemini-3.8-flash"


@pytest.fixture
def client(gemini):
    with genai.Client(
        api_key=KEY, http_options={"base_url": gemini.url, "api_version": "v1beta"}
    ) as official:
        yield official


def test_the_official_client_completes_a_tool_loop(gemini, client):
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    gemini.script(call("add", a=2, b=3), "It is 5.")
    declared = types.FunctionDeclaration.from_callable_with_api_option(
        callable=add, use_json_schema=True
    )
    config = {"tools": [types.Tool(function_declarations=[declared])]}
    chat = client.chats.create(model=FLASH, config=config)
    [asked] = chat.send_message("Add 2 and 3.").function_calls
    result = types.FunctionResponse(id=asked.id, name="add", response={"output": add(**asked.args)})
    chunks = list(chat.send_message_stream(types.Part(function_response=result)))
    assert "".join(each.text or "" for each in chunks) == "It is 5."
    assert chunks[-1].usage_metadata.thoughts_token_count == 5
    assert gemini.refusals == []


def test_the_official_client_reads_its_errors_and_its_model_list(client):
    with pytest.raises(errors.ClientError) as raised:
        client.models.generate_content(model="gemini-2.0-flash", contents="Hi")
    assert raised.value.code == 404
    assert len(list(client.models.list())) == 4


def turn(role, *parts):
    return {"role": role, "parts": list(parts)}


HI = turn("user", {"text": "Hi"})
A, B = call("a"), call("b")
SIGNED = A | {"thoughtSignature": sign(A)}
TO_A, TO_B = ({"functionResponse": {"name": name, "response": {"output": ""}}} for name in "ab")
WITH_REF = {"functionResponse": {"name": "a", "response": {"output": {"$ref": "#/x"}}}}


def declaring(**fields):
    return {"contents": [HI], "tools": [{"functionDeclarations": [{"name": "a"} | fields]}]}


def test_a_sound_request_passes():
    check_request(
        declaring() | {"contents": [HI, turn("model", SIGNED, B), turn("user", TO_A, TO_B)]}
    )


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"contents": [HI], "extra": 1}, "Unknown name"),
        ({"contents": [turn("user")]}, "must not be empty"),
        ({"contents": [turn("user", {})]}, "oneof"),
        ({"contents": [HI, turn("model", SIGNED), turn("function", TO_A)]}, "valid role"),
        ({"contents": [HI, turn("model", {"text": "Hi"})]}, "ending with a model turn"),
        ({"contents": [turn("model", SIGNED), turn("user", TO_A)]}, "after a user turn"),
        ({"contents": [HI, turn("model", A), turn("user", TO_A)]}, "missing a thought_signature"),
        ({"contents": [HI, turn("model", SIGNED | B), turn("user", TO_B)]}, "Corrupted"),
        ({"contents": [HI, turn("model", SIGNED, B), turn("user", TO_A)]}, "number of function"),
        ({"contents": [HI, turn("model", SIGNED), turn("user", TO_A, {"text": "!"})]}, "ending"),
        ({"contents": [HI, turn("model", SIGNED), turn("user", WITH_REF)]}, "display_name"),
        ({"contents": [HI], "generationConfig": {"presencePenalty": 1}}, "Unknown name"),
        (declaring(name="1 a"), "Invalid function name"),
        (declaring(parameters={"type": "object", "additionalProperties": False}), "Unknown name"),
        (declaring(parametersJsonSchema={"type": "object", "items": {"$ref": "#/a"}}), "undefined"),
    ],
)
def test_an_unsound_request_is_refused(body, said):
    with pytest.raises(Refused, match=said):
        check_request(body)
