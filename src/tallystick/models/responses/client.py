"""Encoding a request for OpenAI's Responses API. No sampling or reasoning setting is sent."""

from msgspec.json import encode

from tallystick.core.errors import ModelError
from tallystick.core.messages import Attachment, Call, FinishedCall, Json, Reply, Turn, UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.remote import RemoteModel
from tallystick.models.responses.response import ReplyBuilder
from tallystick.models.services import OPENAI
from tallystick.models.wire import NO_REPLY, data_url, declare_tool, encode_items, join_request

_NO_REASONING = "no reasoning"
_MAX_ID_CHARS = 64


class ResponsesModel(RemoteModel[ReplyBuilder]):
    service = OPENAI
    builder_class = ReplyBuilder
    sees = True
    # Some models accept longer requests, but at twice the price.
    assumed_window = 272_000
    # Nothing is streamed while the model reasons.
    default_silence_seconds = 600
    _path = "/responses"

    @property
    def provider(self) -> str:
        return f"responses:{self._model_id}"

    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        """In strict mode, the default, the model fills in every optional argument on each call."""
        return [
            {"type": "function", **declare_tool(tool, "parameters"), "strict": False}
            for tool in tools
        ]

    def _encode_turn(self, turn: Turn) -> bytes:
        if isinstance(turn, UserTurn):
            return encode({"role": "user", "content": turn.text})
        if not isinstance(turn, Reply):
            return encode_items(list(map(_output, turn.finished)))
        if turn.provider == self.provider:
            return turn.raw.encode()[1:-1]
        text = [{"role": "assistant", "content": turn.text or NO_REPLY}]
        return encode_items(
            (text if turn.text or not turn.calls else []) + list(map(_call, turn.calls))
        )

    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        options: Json = {"model": self._model_id, "stream": True, "store": False}
        if _NO_REASONING not in self._adaptations:
            options["include"] = ["reasoning.encrypted_content"]
        # Some models read `instructions` after the input, where they would never be cached.
        system = encode({"role": "developer", "content": request.full_system})
        return join_request(options | tools, "input", [system, *turns])

    def _adaptation_for(self, error: ModelError) -> str | None:
        return _NO_REASONING if "Encrypted content is not supported" in str(error) else None


def _call_id(call: Call) -> str:
    """Another provider's id may be too long."""
    return (
        call.provider_id if call.provider_id and len(call.provider_id) <= _MAX_ID_CHARS else call.id
    )


def _call(call: Call) -> Json:
    arguments = encode(call.args).decode()
    return {
        "type": "function_call",
        "call_id": _call_id(call),
        "name": call.name,
        "arguments": arguments,
    }


def _output(done: FinishedCall) -> Json:
    output: str | list[Json] = done.outcome.text
    if done.outcome.attachments:
        output = [{"type": "input_text", "text": output}, *map(_media, done.outcome.attachments)]
    return {"type": "function_call_output", "call_id": _call_id(done.call), "output": output}


def _media(attachment: Attachment) -> Json:
    if attachment.mime_type.startswith("image/"):
        return {"type": "input_image", "image_url": data_url(attachment)}
    return {"type": "input_file", "filename": "attached.pdf", "file_data": data_url(attachment)}
