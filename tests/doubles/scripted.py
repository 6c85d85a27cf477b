"""What the doubles of the models' services share: a script, and a record of what they were sent.

A scripted response is an answer's text, a `call(…)`, a list of those, a `Cut` or a `Raw` response.
"""

import hashlib
import json
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from tests.doubles.gemini import Raw, _send
from tests.doubles.loopback import LoopbackServer

KEY = "sk-double-key-0123456789"


@dataclass
class Cut:
    """The stream of this response ends cleanly, but before it has said why."""

    response: object


def call(name, /, **args):
    return {"name": name, "arguments": json.dumps(args)}


def error(status, message, **fields):
    return Raw([json.dumps({"error": {"message": message, **fields}}).encode()], status)


def named_event(payload):
    return f"event: {payload['type']}\ndata: {json.dumps(payload)}\n\n".encode()


def fragments(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def sign(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


class ScriptedDouble(LoopbackServer):
    """A subclass has `check`, which asserts what the service demands, and `pieces` of a stream.

    The last `closing` pieces are those that end a reply.
    """

    closing = 1

    def __init__(self):
        self.requests = []
        self.refusals = []
        self._script = deque()

    def script(self, *responses):
        self._script.extend(responses)

    def refusal(self, request, body):
        """For a wrong key or model."""
        raise NotImplementedError

    def invalid(self, message):
        return error(400, message, type="invalid_request_error")

    async def complete(self, request):
        body = await request.json()
        self.requests.append(body)
        response = self.refusal(request, body) or self._checked(body)
        if isinstance(response, web.Response):
            return response
        if isinstance(response, Cut):
            response = Raw(self.pieces(_parts(response.response), body)[: -self.closing])
        elif not isinstance(response, Raw):
            response = Raw(self.pieces(_parts(response), body))
        return await _send(request, response)

    def _checked(self, body):
        try:
            self.check(body)
        except (AssertionError, KeyError, ValueError) as refused:
            self.refusals.append(str(refused))
            return self.invalid(str(refused))
        return self._script.popleft() if self._script else error(400, "The script has ended.")


def _parts(response):
    return response if isinstance(response, list) else [response]
