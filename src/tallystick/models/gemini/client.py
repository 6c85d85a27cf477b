"""One exchange with Gemini, with the repairs that only this provider needs."""

from urllib.parse import quote, urlencode

import msgspec

from tallystick.core.errors import ModelError
from tallystick.core.messages import Reply, Usage
from tallystick.core.model import Declaration, Notify, Request, Retrying
from tallystick.models.gemini.errors import BadSignature, read_error
from tallystick.models.gemini.request import encode_request, encode_tools, forget_signatures
from tallystick.models.gemini.response import ReplyBuilder
from tallystick.models.http import Endpoint, read_body

MAX_CONTINUATIONS = 8
_MAX_MODEL_PAGES = 5


class _Listed(msgspec.Struct, rename="camel"):
    name: str
    supported_generation_methods: tuple[str, ...] = ()


class _Listing(msgspec.Struct, rename="camel"):
    models: tuple[_Listed, ...] = ()
    next_page_token: str = ""


class GeminiModel:
    context_tokens = 1_048_576
    sees = True

    def __init__(
        self, name: str, *, api_key: str, base_url: str, silence_seconds: float = 120
    ) -> None:
        self.name = name
        self._path = f"/v1beta/models/{quote(name, safe='')}:streamGenerateContent?alt=sse"
        self._endpoint = Endpoint(
            base_url, {"x-goog-api-key": api_key}, silence_seconds=silence_seconds
        )
        self._tools: tuple[Declaration, ...] = ()
        self._encoded_tools = b""

    async def reply(self, request: Request, notify: Notify) -> Reply:
        try:
            return await self._generate(request, ReplyBuilder(notify, Usage()))
        except BadSignature as error:
            notify(Retrying(str(error), 1, 0.0))
            forget_signatures(request)
            return await self._generate(request, ReplyBuilder(notify, error.usage or Usage()))
        except ModelError as error:
            if error.code != "model_not_found":
                raise
            raise ModelError(error.code, f"{error}{await self._other_models()}") from error

    async def _generate(self, request: Request, builder: ReplyBuilder) -> Reply:
        if request.tools != self._tools:
            self._tools, self._encoded_tools = request.tools, encode_tools(request.tools)
        tools = self._encoded_tools
        try:
            for _ in range(1 + MAX_CONTINUATIONS):
                await self._stream(encode_request(request, tools, builder.continuation), builder)
                if not builder.continuation:
                    break
            return builder.finish()
        except ModelError as error:
            error.usage = builder.usage if builder.usage.input_tokens else None
            raise

    async def _stream(self, body: bytes, builder: ReplyBuilder) -> None:
        builder.begin_response()
        async with self._endpoint.request(self._path, body) as response:
            if response.status != 200:
                raise read_error(response.status, await read_body(response))
            async for data in self._endpoint.events(response):
                builder.add(data)

    async def _other_models(self) -> str:
        """A sentence to add to the error, or nothing if the list can't be had either."""
        names: list[str] = []
        query = {"pageSize": "1000"}
        try:
            for _ in range(_MAX_MODEL_PAGES):
                async with self._endpoint.request(f"/v1beta/models?{urlencode(query)}") as response:
                    page = msgspec.json.decode(await read_body(response), type=_Listing)
                names += [
                    model.name.removeprefix("models/")
                    for model in page.models
                    if "generateContent" in model.supported_generation_methods
                ]
                if not page.next_page_token:
                    break
                query["pageToken"] = page.next_page_token
        except (ModelError, ValueError):
            return ""
        return f" Choose one of these with -m: {', '.join(names)}." if names else ""

    async def close(self) -> None:
        await self._endpoint.close()
