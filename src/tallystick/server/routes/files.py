"""Listing, downloading and uploading files, under the same confinement as the tools."""

import asyncio
import errno
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.convertors import PathConvertor, register_url_convertor

from tallystick.core.cancellation import in_thread
from tallystick.server.limits import MAX_LISTED_FILES
from tallystick.server.openapi import BYTES, DOWNLOAD, gives, refuses
from tallystick.server.replies import File, Listing, reply
from tallystick.server.routes.context import Caller, TheService
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.names import split
from tallystick.workspace.paths import OutsideWorkspace, PathRefused, Workspace
from tallystick.workspace.quota import ENTRY_BYTES, size_of

router = APIRouter(tags=["files"], responses=refuses(400, 403, 404, 422))

_CHUNK_BYTES = 256 * 2**10
_STATUSES = {
    errno.EACCES: 403,
    errno.EPERM: 403,
    errno.EROFS: 403,
    errno.ENOSPC: 507,
    errno.EDQUOT: 507,
    errno.ENAMETOOLONG: 400,
    errno.EILSEQ: 400,
    errno.EINVAL: 400,
}


class _AnyText(PathConvertor):
    """Starlette's `path` stops at a line end, which would take `a.txt%0A` for `a.txt`."""

    regex = "(?s:.*)"


register_url_convertor("any_text", _AnyText())


async def _workspace(service: TheService, user: Caller) -> Workspace:
    return Workspace(user.workspace, service.settings.home)


OwnWorkspace = Annotated[Workspace, Depends(_workspace)]


@router.get("/agent/workspace", responses=gives(Listing, "The files."))
async def list_files(
    workspace: OwnWorkspace,
    directory: Annotated[
        str, Query(description="One folder's entries. Left out, all of the workspace.")
    ] = "",
) -> Response:
    with _explained(404, "Folder not found"):
        folder = workspace.resolve(directory or ".", "list")
        return reply(await asyncio.to_thread(_listing, workspace, folder, deep=not directory))


@router.get("/agent/workspace/{path:any_text}", responses=DOWNLOAD)
async def download_file(path: str, workspace: OwnWorkspace) -> Response:
    with _explained(404, "File not found"):
        file = workspace.open(workspace.resolve(path))
    return attachment(file, path)


def attachment(file: BinaryIO, path: str) -> Response:
    size = os.fstat(file.fileno()).st_size
    headers = {"Content-Length": str(size), "Content-Disposition": _disposition(split(path)[1])}
    return StreamingResponse(_chunks(file, size), 200, headers, "application/octet-stream")


@router.put(
    "/agent/workspace/{path:any_text}",
    responses=gives(File, "The file was replaced.")
    | gives(File, "The file was created.", 201)
    | refuses(408, 409, 412, 413, 415, 503, 507),
    openapi_extra={"requestBody": {"content": BYTES}},
)
async def upload_file(
    path: str, request: Request, service: TheService, user: Caller, workspace: OwnWorkspace
) -> Response:
    """The body is the file's bytes. It lands whole or not at all, and never during a script.

    With `If-None-Match: *`, a file that is there by then is not replaced.
    """
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, "send the file's bytes as the body (curl -T FILE), not a form")
    home = service.settings.home
    with _explained(409, None), SpooledTemporaryFile(_CHUNK_BYTES, dir=str(home)) as received:
        _target(workspace, path)
        # The workspace is locked only for the copy, however slowly the client sends.
        async for chunk in request.stream():
            received.write(chunk)
        async with WorkspaceLedger(home, user.workspace).exclusive():
            if request.headers.get("if-none-match") == "*" and _target(workspace, path)[1]:
                raise HTTPException(412, "There is such a file already")
            file, is_new = await in_thread(
                partial(_store, workspace, path, received, service.runs.quota)
            )
    return reply(file, 201 if is_new else 200)


@contextmanager
def _explained(otherwise: int, message: str | None) -> Iterator[None]:
    try:
        yield
    except OutsideWorkspace:
        raise HTTPException(400, "Invalid file path") from None
    except PathRefused as refusal:
        raise HTTPException(400, f"Invalid file path: {refusal.reason}") from None
    except OSError as error:
        status = _STATUSES.get(error.errno or 0, otherwise)
        cause = f"The path can't be used: {error.strerror}"
        raise HTTPException(status, (status == otherwise and message) or cause) from None


def _listing(workspace: Workspace, top: str, *, deep: bool) -> Listing:
    """Shallow entries come first, so that those are what a truncated listing holds."""
    with workspace.folder(top):
        pass  # This raises for a missing folder, which the walk would silently skip.
    entries = workspace.walk(top, enters=lambda name: deep and name != ".git")
    files = (
        _listed(path, found) for path, info in entries if (found := workspace.target(path, info))
    )
    shown = sorted(islice(files, MAX_LISTED_FILES), key=lambda file: file.path)
    return Listing(shown, truncated=any(files))


def _listed(path: str, info: os.stat_result) -> File:
    is_dir = stat.S_ISDIR(info.st_mode)
    return File(path, 0 if is_dir else info.st_size, is_dir)


def _disposition(name: str) -> str:
    plain = re.sub(r"[^ !#$&-\[\]-~]", "_", name)
    exact = "" if plain == name else f"; filename*=UTF-8''{quote(name, safe='')}"
    return f'attachment; filename="{plain}"{exact}'


def _chunks(file: BinaryIO, size: int) -> Iterator[bytes]:
    with file:
        while chunk := file.read(min(size, _CHUNK_BYTES)):
            size -= len(chunk)
            yield chunk


def _target(workspace: Workspace, path: str) -> tuple[str, os.stat_result | None]:
    """The resolved path, and the file that is there now, if any."""
    resolved = workspace.resolve(path, "write to", writing=True)
    if not path or path.endswith("/"):
        raise PathRefused("write to", path, "it needs a file's name")
    found = workspace.stat(resolved)
    if found and not stat.S_ISREG(found.st_mode):
        raise HTTPException(409, "The path is taken by a folder or a special file")
    return resolved, found


def _store(
    workspace: Workspace, path: str, received: IO[bytes], quota: int | None
) -> tuple[File, bool]:
    resolved, old = _target(workspace, path)
    size = received.tell()
    added = size - old.st_size if old else size + ENTRY_BYTES
    if quota and added > 0 and size_of(workspace) + added > quota:
        raise HTTPException(
            507, f"This would take the workspace past its quota of {quota >> 20} MB"
        )
    received.seek(0)
    with workspace.replacing(resolved) as file:
        shutil.copyfileobj(received, file)
    return File(resolved, size, is_dir=False), old is None
