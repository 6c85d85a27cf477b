"""The web page and its assets."""

from pathlib import Path, PurePath

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parent.parent / "static"
_REVALIDATE = {"Cache-Control": "no-cache"}


@router.api_route("/", methods=["GET", "HEAD"])
async def get_page() -> Response:
    return FileResponse(_FOLDER / "index.html", headers=_REVALIDATE)


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=_FOLDER)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATE)
        # Windows' registry may call scripts plain text, which browsers then refuse to run.
        if PurePath(path).suffix == ".js":
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
