"""What every client of a model's server does: stream a reply, and adapt a rejected request.

A wire format is a subclass, which encodes the request and reads the stream.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator
from typing import ClassVar, Generic, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from tallystick.core.errors import ModelError, TransientError
from tallystick.core.messages import Json, Reply, Turn, Usage
from tallystick.core.model import Declaration, Notify, Request, Retrying
from tallystick.models.builder import Builder
from tallystick.models.errors import Overflow, StaleReasoning, read_error, retry_after
from tallystick.models.http import Endpoint, read_body
from tallystick.models.services import Service
from tallystick.models.sse import read_events
from tallystick.models.truncation import request_limit

_MAX_MODELS_LISTED = 40
_Body = TypeVar("_Body")
_Builder = TypeVar("_Builder", bound=Builder)


class _Listed(msgspec.Struct):
    id: str


class _Listing(msgspec.Struct):
    data: list[_Listed]


class RemoteModel(ABC, Generic[_Builder]):
    """`window` is the server's context size. If not given, it is learnt from an overflow error."""

    service: Service
    builder_class: type[_Builder]
    sees = False
    assumed_window: ClassVar[int] = 128_000
    default_silence_seconds: ClassVar[float] = 120
    models_path: ClassVar[str] = "/models"

    def __init__(
        self,
        model_id: str,
        *,
        base_url: str,
        api_key: str | None = None,
        window: int | None = None,
        silence_seconds: float | None = None,
        service: Service | None = None,
    ) -> None:
        self.service = service or self.service
        self.name = f"{self.service.prefix}{model_id}"
        self._model_id = model_id
        self._window = window or self.assumed_window
        headers = self._headers(api_key)
        if "@" in urlsplit(base_url).netloc:  # Basic auth in the URL needs this header.
            headers.pop("Authorization", None)
        silence = silence_seconds or self.default_silence_seconds
        self._endpoint = Endpoint(base_url, headers, silence_seconds=silence)
        self._tools: tuple[Declaration, ...] = ()
        self._encoded_tools: Json = {}
        self._adaptations: set[str] = set()

    @property
    def context_tokens(self) -> int:
        return request_limit(self._window)

    @property
    def provider(self) -> str:
        """Tags this model's replies. Raw parts go back only to it, as others may reject them."""
        return self.name

    async def reply(self, request: Request, notify: Notify) -> Reply:
        wasted, has_dropped_reasoning = Usage(), False
        while True:
            tried, builder = set(self._adaptations), self._builder(notify)
            try:
                reply = await self._complete(request, builder, notify)
                return replace(reply, usage=wasted + reply.usage)
            except ModelError as error:
                wasted += builder.usage
                if isinstance(error, StaleReasoning) and not has_dropped_reasoning:
                    notify(Retrying(str(error), 1, 0.0))
                    self._drop_reasoning(request)
                    has_dropped_reasoning = True
                elif (adaptation := self._adaptation_for(error)) and adaptation not in tried:
                    self._adaptations.add(adaptation)
                else:
                    error.usage = wasted if wasted.input_tokens else None
                    if isinstance(error, Overflow):
                        self._window = min(self._window, error.window or self._window)
                    error.args = (f"{error} {await self._advice(error)}".rstrip(),)
                    raise

    async def close(self) -> None:
        await self._endpoint.close()

    @property
    @abstractmethod
    def _path(self) -> str:
        """Where a request is posted."""

    @abstractmethod
    def _declare_tools(self, tools: tuple[Declaration, ...]) -> list[Json]:
        """The value of the request's `tools` member."""

    @abstractmethod
    def _encode_turn(self, turn: Turn) -> bytes:
        """One or more JSON values, with commas between."""

    @abstractmethod
    def _encode_request(self, request: Request, tools: Json, turns: list[bytes]) -> bytes:
        """`tools` holds the request's `tools` member, or nothing if there are no tools."""

    def _builder(self, notify: Notify) -> _Builder:
        return self.builder_class(notify, self.provider)

    def _headers(self, api_key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def _read_stream(self, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        return read_events(chunks)

    def _read_error(self, status: int, body: bytes) -> ModelError:
        return read_error(status, body)

    def _adaptation_for(self, error: ModelError) -> str | None:
        """The name of a change to all later requests that would avoid this refusal, if any."""
        return None

    async def _complete(self, request: Request, builder: _Builder, notify: Notify) -> Reply:
        await self._stream(self._body(request), builder)
        return builder.finish()

    def _body(self, request: Request) -> bytes:
        if request.tools != self._tools:
            self._tools = request.tools
            declared = msgspec.json.encode(self._declare_tools(request.tools))
            self._encoded_tools = {"tools": msgspec.Raw(declared)} if request.tools else {}
        return self._encode_request(request, self._encoded_tools, self._turns(request))

    def _turns(self, request: Request) -> list[bytes]:
        wire_format = " ".join([self.provider, *sorted(self._adaptations)])
        return request.history.encoded(wire_format, self._encode_turn)

    def _drop_reasoning(self, request: Request) -> None:
        """Encodes past replies without their raw parts, for this request and all later ones."""
        cache = self._turns(request)
        for index, turn in enumerate(request.history.turns):
            if isinstance(turn, Reply):
                cache[index] = self._encode_turn(replace(turn, provider="", raw=""))

    async def _stream(self, body: bytes, builder: Builder) -> None:
        async with self._endpoint.request(self._path, body) as response:
            if response.status == 200:
                events = self._read_stream(response.content.iter_any())
                await self._endpoint.consume_events(events, builder.add)
                return
            error = self._read_error(response.status, await read_body(response))
            if isinstance(error, TransientError) and error.retry_after is None:
                error.retry_after = retry_after(response.headers)
            if response.status < 400 or response.status == 405:
                error = ModelError(error.code, f"{error} Check {self.service.url_variable}.")
            raise error

    async def _advice(self, error: ModelError) -> str:
        """What the user can do about the error, if anything."""
        if error.code == "invalid_api_key":
            return f"Check {self.service.key_variable}."
        if error.code != "model_not_found":
            return ""
        try:
            names = (await self._model_names())[:_MAX_MODELS_LISTED]
        except (ModelError, ValueError):
            ending = ", which usually ends in /v1" * (self.models_path == "/models")
            return f"Check the model's name, and {self.service.url_variable}{ending}."
        choices = ", ".join(self.service.prefix + name for name in names)
        return f"Choose one of these with -m: {choices}." if names else "It has no models."

    async def _model_names(self) -> list[str]:
        return [model.id for model in (await self._get(self.models_path, _Listing)).data]

    async def _get(self, path: str, kind: type[_Body], body: bytes | None = None) -> _Body:
        """Raises `ModelError`, or `ValueError` for a body of another shape."""
        async with self._endpoint.request(path, body) as response:
            data = await read_body(response)
            if response.status != 200:
                raise self._read_error(response.status, data)
        return msgspec.json.decode(data, type=kind)
