"""A double of OpenAI itself: its models reason, and so take tools only in the Responses API."""

import base64
import json
import re

from aiohttp import web

from tests.doubles.gemini import _send
from tests.doubles.openai import OpenAIDouble
from tests.doubles.scripted import error, fragments, named_event, sign

USAGE = {
    "input_tokens": 100,
    "input_tokens_details": {"cached_tokens": 50, "cache_write_tokens": 30},
    "output_tokens": 10,
    "output_tokens_details": {"reasoning_tokens": 4},
    "total_tokens": 110,
}
_OPTIONS = {"model", "input", "stream", "store", "include", "tools"}


class ResponsesDouble(OpenAIDouble):
    closing = 1
    models = ("gpt-6.1-sol",)
    organisation = "ours"
    incomplete = None
    chat_requests = 0

    def routes(self):
        return [
            web.post("/v1/responses", self.complete),
            web.post("/v1/chat/completions", self._refuse_tools),
            web.get("/v1/models", self.list_models),
        ]

    async def _refuse_tools(self, request):
        self.chat_requests += 1
        body = await request.json()
        message = (
            f"Function tools with reasoning_effort are not supported for {body['model']} in "
            "/v1/chat/completions. To use function tools, use /v1/responses."
        )
        return await _send(request, self.refusal(request, body) or self.invalid(message))

    def invalid(self, message):
        code = "invalid_encrypted_content" if "encrypted" in message else None
        return error(400, message, type="invalid_request_error", code=code)

    def overflow(self):
        message = "Your input exceeds the context window of this model."
        return error(400, message, type="invalid_request_error", code="context_length_exceeded")

    def check(self, body):
        assert body.keys() <= _OPTIONS, "Unknown parameter"
        assert body["stream"] is True and body["store"] is False, "this double stores nothing"
        for tool in body.get("tools", ()):
            assert tool["type"] == "function" and re.fullmatch(
                r"[\w-]{1,64}", tool["name"], re.ASCII
            )
            assert tool["parameters"]["type"] == "object" and tool["strict"] is False
        items, open_calls, reasoned = body["input"], [], set()
        for at, item in enumerate(items):
            kind, id_ = item.get("type", "message"), item.get("id", "")
            if kind == "reasoning":
                assert "encrypted_content" in item, f"Item with id '{id_}' not found."
                assert item["encrypted_content"] == sign(id_, self.organisation), (
                    f"The encrypted content for item {id_} could not be verified."
                )
                assert items[at + 1].get("id"), "provided without its required following item"
                reasoned.add(id_.removeprefix("rs_"))
            elif id_:
                assert re.split("[_x]", id_)[1] in reasoned, "without its required 'reasoning' item"
            if kind == "function_call":
                assert 0 < len(item["call_id"]) <= 64 and isinstance(
                    json.loads(item["arguments"]), dict
                )
                open_calls.append(item["call_id"])
            elif kind == "function_call_output":
                open_calls.remove(item["call_id"])
                _check_output(item["output"])
            elif kind == "message":
                assert item["role"] in ("developer", "user", "assistant") and item["content"]
        assert not open_calls, "No tool output found for function call"

    def pieces(self, parts, body):
        number = len(self.requests)
        reasoning = {"type": "reasoning", "id": f"rs_{number}", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", ()):
            reasoning["encrypted_content"] = sign(reasoning["id"], self.organisation)
        items = [reasoning, *(_item(part, f"{number}x{at}") for at, part in enumerate(parts))]
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"]}
        response |= {"output": [], "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        events = [{"type": "response.created", "response": response}]
        for index, item in enumerate(items):
            events += [each | {"output_index": index} for each in _item_events(item)]
        status = "incomplete" if self.incomplete else "completed"
        ending = {"status": status, "output": items, "usage": USAGE}
        ending["incomplete_details"] = self.incomplete and {"reason": self.incomplete}
        events.append({"type": f"response.{status}", "response": response | ending})
        return [named_event(each | {"sequence_number": n}) for n, each in enumerate(events)]


def _item(part, number):
    if isinstance(part, dict):
        ids = {"id": f"fc_{number}", "call_id": f"call_r{number}"}
        return {"type": "function_call", "status": "completed", **ids, **part}
    content = [{"type": "output_text", "text": part, "annotations": []}]
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    return message | {"status": "completed", "phase": "final_answer"}


def _item_events(item):
    own = {"item_id": item["id"]}
    if item["type"] == "message":
        own |= {"content_index": 0}
        (part,) = item["content"]
        yield {"type": "response.output_item.added", "item": item | {"content": []}}
        yield {"type": "response.content_part.added", "part": part | {"text": ""}, **own}
        for piece in fragments(part["text"]):
            yield {"type": "response.output_text.delta", "delta": piece, "logprobs": [], **own}
    elif item["type"] == "function_call":
        yield {"type": "response.output_item.added", "item": item | {"arguments": ""}}
        for piece in fragments(item["arguments"]):
            yield {"type": "response.function_call_arguments.delta", "delta": piece, **own}
    else:
        yield {"type": "response.output_item.added", "item": item | {"encrypted_content": None}}
    yield {"type": "response.output_item.done", "item": item}


def _check_output(output):
    for part in () if isinstance(output, str) else output:
        if part["type"] != "input_text":
            assert part["type"] == "input_image" or part["filename"]
            head, data = (part.get("image_url") or part["file_data"]).split(",")
            assert re.fullmatch(r"data:\w+/\w+;base64", head)
            assert b"damaged" not in base64.b64decode(data), (
                "The image data you provided is not valid."
            )
