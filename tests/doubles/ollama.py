"""A double of Ollama's own API. tests/providers/test_real_ollama.py holds it to the real one."""

import json

from aiohttp import web

from tests.doubles.gemini import Raw
from tests.doubles.scripted import ScriptedDouble, fragments

TOO_LONG = "the input length exceeds the context length"


def error(status, message):
    return Raw([json.dumps({"error": message}).encode()], status)


class OllamaDouble(ScriptedDouble):
    models = ("qwen3:8b",)
    trained_window = 40_960

    @property
    def environment(self):
        return {"OLLAMA_HOST": self.url.removeprefix("http://")}

    def routes(self):
        return [
            web.post("/api/chat", self.complete),
            web.post("/api/show", self._show),
            web.get("/v1/models", self._list),
        ]

    async def _list(self, request):
        return web.json_response({"data": [{"id": name} for name in self.models]})

    async def _show(self, request):
        if refusal := self.refusal(request, await request.json()):
            return web.Response(body=refusal.pieces[0], status=refusal.status)
        info = {"general.architecture": "qwen3", "qwen3.context_length": self.trained_window}
        return web.json_response({"model_info": info})

    def refusal(self, request, body):
        return (
            None
            if body["model"] in self.models
            else error(404, f"model '{body['model']}' not found")
        )

    def invalid(self, message):
        return error(400, message)

    def overflow(self):
        return error(400, TOO_LONG)

    def check(self, body):
        for message in body["messages"]:
            assert isinstance(message.get("content", ""), str), "cannot unmarshal content"
            for each in message.get("tool_calls") or ():
                assert isinstance(each["function"]["arguments"], dict), "cannot unmarshal arguments"

    def pieces(self, parts, body):
        messages = [{"thinking": piece} for piece in fragments("Let me see.")]
        for at, part in enumerate(parts):
            if isinstance(part, str):
                messages += [{"content": piece} for piece in fragments(part)]
            else:
                function = {
                    "index": at,
                    "name": part["name"],
                    "arguments": json.loads(part["arguments"]),
                }
                id_ = f"call_o{len(self.requests)}x{at}"
                messages.append({"tool_calls": [{"id": id_, "function": function}]})
        blank = {"role": "assistant", "content": ""}
        lines = [{"message": blank | message, "done": False} for message in messages]
        counts = {"prompt_eval_count": 100, "eval_count": 10}
        lines.append({"message": blank, "done": True, "done_reason": "stop", **counts})
        return [json.dumps({"model": body["model"], **line}).encode() + b"\n" for line in lines]
