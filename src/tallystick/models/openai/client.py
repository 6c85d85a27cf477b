"""One exchange with an OpenAI-compatible server, and what is learnt of the server on the way."""

from urllib.parse import urlsplit

import msgspec

from tallystick.core.errors import ModelError
from tallystick.core.messages import Reply
from tallystick.core.model import Declaration, Notice, Notify, Request
from tallystick.models.http import Endpoint, read_body
from tallystick.models.openai.errors import Overflow, read_error
from tallystick.models.openai.request import encode_request, encode_tools, provider_of
from tallystick.models.openai.response import ReplyBuilder
from tallystick.models.openai.text_calls import without_text_call

ASSUMED_WINDOW = 128_000

_MOST_BYTES_PER_TOKEN = 8
"""Prose takes about 4, so a request counted at more than this was not read whole."""
_SMALLEST_CUT_REQUEST = 1_000
_MOST_MODELS_LISTED = 40


class _Listed(msgspec.Struct):
    id: str


class _Listing(msgspec.Struct):
    data: list[_Listed]


class OpenAIModel:
    """`window` is the server's context size. Without it, an overflow error teaches it."""

    sees = False

    def __init__(
        self,
        model_id: str,
        *,
        base_url: str,
        api_key: str | None = None,
        window: int | None = None,
        silence_seconds: float = 120,
    ) -> None:
        self.name = provider_of(model_id)
        self._model_id = model_id
        self._window = window or ASSUMED_WINDOW
        # A user and password in the URL take the same header.
        has_bearer = api_key and "@" not in urlsplit(base_url).netloc
        headers = {"Authorization": f"Bearer {api_key}"} if has_bearer else {}
        self._endpoint = Endpoint(base_url, headers, silence_seconds=silence_seconds)
        self._asks_usage = True
        self._warned_of_cut = False
        self._tools: tuple[Declaration, ...] = ()
        self._encoded_tools = b""

    @property
    def context_tokens(self) -> int:
        return self._window - self._window // 6

    async def reply(self, request: Request, notify: Notify) -> Reply:
        asked_usage = self._asks_usage
        try:
            return await self._complete(request, notify)
        except Overflow as error:
            self._window = min(self._window, error.window or self._window)
            raise
        except ModelError as error:
            if error.code == "model_not_found":
                raise ModelError(error.code, f"{error} {await self._advice()}") from error
            if not (asked_usage and "stream_options" in str(error)):
                raise
        self._asks_usage = False
        return await self.reply(request, notify)

    async def _complete(self, request: Request, notify: Notify) -> Reply:
        if request.tools != self._tools:
            self._tools, self._encoded_tools = request.tools, encode_tools(request.tools)
        tools = self._encoded_tools
        body = encode_request(request, self._model_id, tools, ask_usage=self._asks_usage)
        builder = ReplyBuilder(notify)
        try:
            async with self._endpoint.request("/chat/completions", body) as response:
                if response.status != 200:
                    wait = response.headers.get("Retry-After", "")
                    raise read_error(response.status, await read_body(response), wait)
                async for data in self._endpoint.events(response):
                    builder.add(data)
            self._warn_of_cut(len(body), builder.usage.input_tokens, notify)
            return without_text_call(builder.finish(self.name), request)
        except ModelError as error:
            error.usage = builder.usage if builder.usage.input_tokens else None
            raise

    def _warn_of_cut(self, size: int, counted: int, notify: Notify) -> None:
        """Ollama drops what doesn't fit its context, and only the token count shows it."""
        is_cut = _SMALLEST_CUT_REQUEST <= counted < size / _MOST_BYTES_PER_TOKEN
        if is_cut and not self._warned_of_cut:
            self._warned_of_cut = True
            notify(
                Notice(
                    f"The server read only {counted:,} tokens of a request of about "
                    f"{size // 4:,}, so the model may have missed part of it. Raise the server's "
                    "context size (OLLAMA_CONTEXT_LENGTH), and set TALLY_CONTEXT_TOKENS to match."
                )
            )

    async def _advice(self) -> str:
        try:
            async with self._endpoint.request("/models") as response:
                listing = msgspec.json.decode(await read_body(response), type=_Listing)
        except (ModelError, ValueError):
            return "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1."
        names = [f"openai:{model.id}" for model in listing.data[:_MOST_MODELS_LISTED]]
        return f"Choose one of these with -m: {', '.join(names)}." if names else "It has no models."

    async def close(self) -> None:
        await self._endpoint.close()
