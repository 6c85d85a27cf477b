"""One exchange with Gemini, with the repairs that only this provider needs."""

import re
from urllib.parse import quote, urlencode

import msgspec

from tallystick.core.errors import ModelError
from tallystick.core.messages import Json, Reply, Turn
from tallystick.core.model import Declaration, Notify, Request
from tallystick.models.gemini import request as wire
from tallystick.models.gemini.errors import read_error
from tallystick.models.gemini.response import ReplyBuilder
from tallystick.models.remote import RemoteModel
from tallystick.models.services import GEMINI
from tallystick.models.wire import declare_tool

MAX_CONTINUATIONS = 8
_MAX_MODEL_PAGES = 5
_NESTS_NO_MEDIA = re.compile(r"gemini-[12]\.|gemma-")
_REFUSES_NESTED_MEDIA = re.compile(r"(?i)multimodal function response|function_response\.parts")
_MEDIA_BESIDE = "media beside"


class _Listed(msgspec.Struct, rename="camel"):
    name: str
    supported_generation_methods: tuple[str, ...] = ()


class _Listing(msgspec.Struct, rename="camel"):
    models: tuple[_Listed, ...] = ()
    next_page_token: str = ""


class GeminiModel(RemoteModel[ReplyBuilder]):
    service = GEMINI
    builder_class = ReplyBuilder
    sees = True
    context_tokens = 1_048_576
    provider = wire.PROVIDER
    models_path = "/v1beta/models"

    @property
    def _path(self) -> str:
        return f"{self.models_path}/{quote(self.name, safe='')}:streamGenerateContent?alt=sse"

    def _headers(self, api_key: str | None) -> dict[str, str]:
        return {"x-goog-api-key": api_key or ""}

    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        declared = [declare_tool(tool, "parametersJsonSchema") for tool in tools]
        return [{"functionDeclarations": declared}]

    def _encode_turn(self, turn: Turn) -> bytes:
        is_beside = _MEDIA_BESIDE in self._adaptations or _NESTS_NO_MEDIA.match(self.name)
        return wire.encode_turn(turn, nests_media=not is_beside)

    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        return wire.encode_request(request, tools, turns)

    def _read_error(self, status: int, body: bytes) -> ModelError:
        return read_error(status, body)

    def _adaptation_for(self, error: ModelError) -> str | None:
        """A name such as `gemini-flash-latest` doesn't say which kind of model it is."""
        return _MEDIA_BESIDE if _REFUSES_NESTED_MEDIA.search(str(error)) else None

    async def _complete(self, request: Request, builder: ReplyBuilder, notify: Notify) -> Reply:
        body = self._body(request)
        await self._stream(body, builder)
        for _ in range(MAX_CONTINUATIONS):
            if not (token := builder.continuation):
                break
            builder.begin_response()
            await self._stream(wire.continued(body, token), builder)
        return builder.finish()

    async def _model_names(self) -> list[str]:
        names: list[str] = []
        query = {"pageSize": "1000"}
        for _ in range(_MAX_MODEL_PAGES):
            page = await self._get(f"{self.models_path}?{urlencode(query)}", _Listing)
            names += [
                model.name.removeprefix("models/")
                for model in page.models
                if "generateContent" in model.supported_generation_methods
            ]
            if not page.next_page_token:
                break
            query["pageToken"] = page.next_page_token
        return names
