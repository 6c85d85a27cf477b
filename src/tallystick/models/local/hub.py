"""Downloading from the Hugging Face hub, with Range requests to resume after an interruption.

The hub's own client starts a file again after an interruption, and can't be cancelled.
"""

import asyncio
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from tallystick.core.errors import ModelError
from tallystick.models.http import system_trust

_REFUSALS = frozenset({401, 403, 404, 410, 451})
_ATTEMPTS_WITHOUT_PROGRESS = 3
_SHA256 = re.compile(r"[0-9a-f]{64}")
_HASHED_AT_ONCE = 2**24


class Refused(ModelError):
    def __init__(self, url: str, status: int) -> None:
        advice = " Check HF_TOKEN." if status == 401 else ""
        super().__init__("model_unavailable", f"The hub answered {status} for {url}.{advice}")


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """A large file's `etag` is its SHA-256."""

    name: str
    url: str
    size: int
    etag: str

    def draft_in(self, folder: Path) -> Path:
        """The partial download's path. It names the version, so that versions are never mixed."""
        return folder / f"{self.name}.{hashlib.sha256(self.etag.encode()).hexdigest()[:12]}.part"

    def bytes_in(self, folder: Path) -> int:
        found = (path for path in (folder / self.name, self.draft_in(folder)) if path.exists())
        return next((path.stat().st_size for path in found), 0)


def endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def connect() -> aiohttp.ClientSession:
    """aiohttp leaves the token out when a redirect leads to another host."""
    token = os.environ.get("HF_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ModelError("model_unavailable", "HF_TOKEN holds a character that can't be sent.")
    return aiohttp.ClientSession(
        headers={"Accept-Encoding": "identity"}
        | ({"Authorization": f"Bearer {token}"} if token else {}),
        timeout=aiohttp.ClientTimeout(sock_connect=30, sock_read=120),
        read_bufsize=2**20,
        connector=aiohttp.TCPConnector(ssl=system_trust()),
        trust_env=True,
        # The store's signature covers its URL exactly as the hub wrote it.
        requote_redirect_url=False,
    )


async def look_up(
    session: aiohttp.ClientSession, repository: str, name: str, revision: str = "main"
) -> RemoteFile:
    url = f"{endpoint()}/{repository}/resolve/{revision}/{name}"
    async with session.head(url, allow_redirects=True) as response:
        _raise_for_status(response, url)
        # The hub redirects to a store, whose own ETag is not the content's hash.
        linked = [hop.headers.get("X-Linked-ETag") for hop in (*response.history, response)]
        etag = next(filter(None, linked), response.headers.get("ETag", ""))
        if not response.content_length:
            raise ModelError("model_unavailable", f"The hub gave no size for {url}.")
        return RemoteFile(name, url, response.content_length, etag.strip('"'))


async def download(
    session: aiohttp.ClientSession, file: RemoteFile, folder: Path, report: Callable[[int], None]
) -> None:
    """Download the file into `folder` and check it. `report` gets the bytes received so far."""
    if (folder / file.name).exists():
        return
    draft = file.draft_in(folder)
    draft.touch()
    failures = 0
    while (had := draft.stat().st_size) < file.size:
        try:
            await _append(session, file, draft, had, report)
        except (aiohttp.ClientError, TimeoutError):
            failures = 0 if draft.stat().st_size > had else failures + 1
            if failures == _ATTEMPTS_WITHOUT_PROGRESS:
                raise
            await asyncio.sleep(failures / 2)
    if had > file.size or (_SHA256.fullmatch(file.etag) and await _sha256(draft) != file.etag):
        draft.unlink()
        raise ModelError("model_unavailable", f"{file.name} arrived damaged. Try again.")
    draft.replace(folder / file.name)


async def _append(
    session: aiohttp.ClientSession,
    file: RemoteFile,
    draft: Path,
    had: int,
    report: Callable[[int], None],
) -> None:
    async with session.get(file.url, headers={"Range": f"bytes={had}-"} if had else {}) as response:
        _raise_for_status(response, file.url)
        with draft.open("ab" if response.status == 206 else "wb") as stream:
            async for chunk in response.content.iter_any():
                stream.write(chunk)
                report(stream.tell())
            if stream.tell() < file.size:
                raise aiohttp.ClientPayloadError("the file ended early")


def _raise_for_status(response: aiohttp.ClientResponse, url: str) -> None:
    if response.status in _REFUSALS:
        raise Refused(url, response.status)
    response.raise_for_status()


async def _sha256(path: Path) -> str:
    """Hashes the file in pieces, so that cancelling need not wait for gigabytes."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while piece := await asyncio.to_thread(stream.read, _HASHED_AT_ONCE):
            await asyncio.to_thread(digest.update, piece)
    return digest.hexdigest()
