"""What the service answers with, besides the result object and the reports."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from starlette.responses import Response

from tallystick.core.tool import Effect
from tallystick.views.checks import Remark
from tallystick.views.result import Result
from tallystick.views.why import Item
from tallystick.workspace.diff import FileDiff


class Problem(Struct):
    detail: str


class Fault(Struct):
    loc: list[str | int]
    msg: str
    type: str


class Invalid(Struct):
    detail: list[Fault]


class Health(Struct, omit_defaults=True):
    status: Literal["ok", "unavailable"]
    model: str
    timestamp: str
    detail: str = ""


class Accepted(Struct):
    run_id: str


class ListedRun(Result, frozen=True, kw_only=True):
    created_at: datetime


class RunPage(Struct):
    """`next` is the `before` of the next page, or null on the last."""

    runs: list[ListedRun]
    next: str | None


class Changes(Struct):
    changes: list[FileDiff]


class Answer(Struct):
    """`nodes` are the answer's Markdown as a tree; `notes` are what a receipt adds.

    `tables` say which tables the run's queries read, and how. `checks` are about the user's check
    and the tests. `inputs` are the files that a refresh could swap.
    """

    nodes: list[str | dict[str, Any]]
    notes: list[str]
    tables: list[str]
    checks: list[Remark] = []
    inputs: list[str] = []


class Report(Struct):
    nodes: list[str | dict[str, Any]]


class Conversation(Struct):
    """`turns` are the latest ones, oldest first, and `earlier` counts the others."""

    turns: list[Result]
    earlier: int
    always_allowed: list[str]


class Explained(Struct):
    """An explanation in words. `notice` is set if the files have changed."""

    notice: str
    places: list[Item]


class TableView(Struct):
    """`names` are all the file's tables. `rows` are one page of the one named, as text."""

    names: list[str]
    name: str
    row_count: int
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]
    warnings: list[str]


class OfferedTool(Struct):
    name: str
    description: str
    effect: Effect


class Tools(Struct):
    tools: list[OfferedTool]


class File(Struct):
    path: str
    size: int
    is_dir: bool


class Listing(Struct):
    files: list[File]
    truncated: bool


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")
