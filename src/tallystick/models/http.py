"""A service reached over HTTP: one pool of connections, whose failures raise typed errors."""

import asyncio
import ssl
import sys
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from io import BytesIO
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore

from tallystick.core.errors import ModelError, TransientError

CONNECT_SECONDS = 30
_MAX_BODY_BYTES = 32 * 2**20


@cache
def system_trust() -> ssl.SSLContext:
    """Trusts what the operating system does, and so a firm's own certificates too.

    Python from python.org on macOS has no certificates of its own. On Linux, Python's store is the
    system's, and truststore would read all of it again for each connection.
    """
    if sys.platform == "linux":
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Endpoint:
    def __init__(self, base_url: str, headers: dict[str, str], *, silence_seconds: float) -> None:
        self.base_url = base_url.rstrip("/")
        self._headers = {"Content-Type": "application/json", **headers}
        self._silence = silence_seconds
        self._session: aiohttp.ClientSession | None = None
        address = urlsplit(base_url)
        self._host = address.netloc.rpartition("@")[2]
        # aiohttp's own `trust_env` would look this up again, in a thread, for every request.
        proxy = getproxies().get(address.scheme)
        self._proxy = None if not proxy or proxy_bypass(self._host) else proxy
        self._has_tls = address.scheme == "https" or self._proxy is not None

    @asynccontextmanager
    async def request(
        self, path: str, body: bytes | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """POST `body`, or GET without one. A redirect is not followed: it would carry the key."""
        self._session = self._session or aiohttp.ClientSession(
            headers=self._headers,
            connector=aiohttp.TCPConnector(limit=0, ssl=system_trust() if self._has_tls else True),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=self._silence),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        method = "GET" if body is None else "POST"
        # aiohttp warns of a large body given as bytes.
        data = BytesIO(body) if body and len(body) > 2**20 else body
        try:
            async with self._session.request(
                method, self.base_url + path, data=data, proxy=self._proxy, allow_redirects=False
            ) as response:
                yield response
        except aiohttp.SocketTimeoutError as error:
            raise self._timeout_error() from error
        except (aiohttp.ClientSSLError, aiohttp.InvalidURL, aiohttp.ClientHttpProxyError) as error:
            raise ModelError("connection_failed", self._describe(error)) from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TransientError("connection_failed", self._describe(error)) from error

    async def consume_events(
        self, events: AsyncIterable[bytes], on_event: Callable[[bytes], None]
    ) -> None:
        """Times out between events, as keep-alives would reset the socket's timeout for ever."""
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(self._silence) as limit:
                renewed = loop.time()
                async for data in events:
                    on_event(data)
                    # Events come in bursts, and a new timer for each costs more than reading it.
                    if loop.time() - renewed > self._silence / 100:
                        renewed = loop.time()
                        limit.reschedule(renewed + self._silence)
        except TimeoutError as error:
            raise self._timeout_error() from error

    def _timeout_error(self) -> TransientError:
        return TransientError(
            "timeout", f"{self._host} sent nothing for {self._silence:g} seconds."
        )

    def _describe(self, error: Exception) -> str:
        # The other errors quote a URL, and a proxy's may hold a password.
        if isinstance(error, aiohttp.ClientResponseError):
            cause = error.message
        elif isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = f"this system doesn't trust its certificate ({error.certificate_error})."
        elif isinstance(error, aiohttp.ClientPayloadError):
            cause = "the reply was cut off."
        else:
            cause = "its URL or proxy is wrong" if isinstance(error, ValueError) else str(error)
        return f"The connection to {self._host} failed: {cause or type(error).__name__}"

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    """The whole body, up to a cap, so that an endless one can't fill the memory."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            break
    return bytes(body)
