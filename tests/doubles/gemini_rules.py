"""What the Gemini API refuses with a 400, by its discovery document and public bug reports."""

import base64
import hashlib
import json
import re
from functools import cache

DUMMY_SIGNATURE = b"skip_thought_signature_validator"

FIELDS = {
    "GenerateContentRequest": "cachedContent contents generationConfig model safetySettings "
    "serviceTier store systemInstruction toolConfig tools continuationToken",
    "Content": "parts role",
    "Part": "functionCall functionResponse inlineData text thought thoughtSignature",
    "FunctionCall": "args id name",
    "FunctionResponse": "id name parts response",
    "FunctionResponsePart": "inlineData",
    "Blob": "data mimeType",
    "Tool": "functionDeclarations",
    "FunctionDeclaration": "description name parameters parametersJsonSchema response "
    "responseJsonSchema",
    "ToolConfig": "functionCallingConfig",
    "GenerationConfig": "candidateCount maxOutputTokens responseJsonSchema responseMimeType "
    "responseModalities seed stopSequences temperature thinkingConfig topK topP",
    "ThinkingConfig": "includeThoughts thinkingBudget thinkingLevel",
}
MEDIA = {"image/png", "image/jpeg", "image/webp", "application/pdf", "text/plain"}


class Refused(Exception):
    pass


def sign(part):
    """Tied to the part's content, so that one moved to another part is found out.

    A call's id is optional, and some clients leave it out of the history.
    """
    call = part.get("functionCall", {})
    content = json.dumps([call.get("name"), call.get("args"), part.get("text")], sort_keys=True)
    return base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()


def check_request(body, *, nests_media=True):
    body = _object("GenerateContentRequest", body)
    for node in _nodes(body.get("contents")):
        is_nested = "parts" in node.get("functionResponse", ())
        _require(
            nests_media or not is_nested,
            "Multimodal function responses are not supported for this model.",
        )
        if "inlineData" in node:
            data = base64.urlsafe_b64decode(node["inlineData"]["data"])
            _require(b"damaged" not in data, "Request contains an invalid argument.")
    if "systemInstruction" in body:
        _parts(_object("Content", body["systemInstruction"]))
    declared = [
        _declaration(each)
        for tool in body.get("tools", [])
        for each in _object("Tool", tool).get("functionDeclarations", [])
    ]
    _require(len(set(declared)) == len(declared), "Duplicate function declaration found")
    calling = _object("ToolConfig", body.get("toolConfig", {}))
    _require(declared or not calling, "Function calling config is set without declarations")
    config = _object("GenerationConfig", body.get("generationConfig", {}))
    thinking = _object("ThinkingConfig", config.get("thinkingConfig", {}))
    _require(thinking.get("thinkingLevel") != "MINIMAL", "Thinking level is not supported")
    _contents([_object("Content", each) for each in body.get("contents", [])])


def _require(condition, message):
    if not condition:
        raise Refused(message)


def _object(kind, value):
    """The service takes each name in snake case too."""
    _require(isinstance(value, dict), f"Invalid value for {kind}")
    return {_field(kind, name): item for name, item in value.items()}


@cache
def _field(kind, name):
    camel = re.sub("_(.)", lambda found: found[1].upper(), name)
    _require(camel in FIELDS[kind].split(), f'Unknown name "{name}": Cannot find field.')
    return camel


def _declaration(value):
    fields = _object("FunctionDeclaration", value)
    name = fields.get("name", "")
    _require(re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", name, re.ASCII), "Invalid function name.")
    _require(not {"parameters", "parametersJsonSchema"} <= fields.keys(), "Two sets of parameters")
    for node in _nodes(fields.get("parameters")):
        for key in ("$schema", "additionalProperties", "const", "exclusiveMinimum"):
            _require(key not in node, f'Unknown name "{key}" in parameters')
        _require(str(node.get("type")).lower() != "array" or "items" in node, "items: missing")
    if schema := fields.get("parametersJsonSchema"):
        _require(schema.get("type") == "object", "parametersJsonSchema must be an object")
        for node in _nodes(schema):
            if isinstance(reference := node.get("$ref"), str):
                known = reference.removeprefix("#/$defs/") in schema.get("$defs", {})
                _require(known, f"reference to undefined schema: {reference}")
                _require(node.keys() <= {"$ref", "description", "default"}, "$ref has siblings")
    return name


def _nodes(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)


def _parts(content):
    parts = [_object("Part", part) for part in content.get("parts", [])]
    _require(parts, "contents.parts must not be empty.")
    for part in parts:
        data = part.keys() - {"thought", "thoughtSignature"}
        _require(len(data) == 1, "required oneof field 'data' must have one initialized field")
    _require(parts != [{"text": ""}], "Unable to submit request because it must have a text")
    return parts


def _contents(contents):
    roles = [content.get("role", "user") for content in contents]
    _require(roles, "contents is not specified")
    _require(set(roles) <= {"user", "model"}, "Please use a valid role: user, model.")
    _require(roles[0] == "user", "A function call turn must come after a user turn.")
    _require(roles[-1] == "user", "Requests ending with a model turn are not supported.")
    calls = []
    for role, content in zip(roles, contents, strict=True):
        parts = _parts(content)
        responses = [_response(p["functionResponse"]) for p in parts if "functionResponse" in p]
        _require(
            responses == calls,
            "Please ensure that the number of function response parts is equal to the number of "
            "function call parts of the function call turn.",
        )
        _require(
            len(responses) in (0, len(parts)),
            "Requests ending with a model turn are not supported.",
        )
        calls = _calls(parts) if role == "model" else []


def _calls(parts):
    for part in parts:
        if signature := part.get("thoughtSignature"):
            # The official client re-encodes bytes in base64's URL alphabet.
            standard = signature.translate(str.maketrans("-_", "+/"))
            dummies = (DUMMY_SIGNATURE.decode(), base64.b64encode(DUMMY_SIGNATURE).decode())
            _require(standard == sign(part) or signature in dummies, "Corrupted thought signature.")
    calling = [part for part in parts if "functionCall" in part]
    _require(
        not calling or "thoughtSignature" in calling[0],
        "Function call is missing a thought_signature in functionCall parts.",
    )
    calls = [_object("FunctionCall", part["functionCall"]) for part in calling]
    return [(call["name"], call.get("id")) for call in calls]


def _response(value):
    fields = _object("FunctionResponse", value)
    _require(isinstance(fields.get("response"), dict), "response must be an object")
    _require(
        not any("$ref" in node for node in _nodes(fields["response"])),
        "The referenced name in function_response.response does not match to a display_name",
    )
    for part in fields.get("parts", []):
        blob = _object("Blob", _object("FunctionResponsePart", part)["inlineData"])
        _require(blob["mimeType"] in MEDIA, "Unsupported MIME type")
        base64.urlsafe_b64decode(blob["data"])
    return fields["name"], fields.get("id")
