"""The data that explains a number, as `--why` shows it."""

from typing import Literal

from msgspec import Struct

from tallystick.core.numbers import SourceKind
from tallystick.tables.provenance.results import LeftOut, SourceRows


class Link(Struct, frozen=True):
    """One link of a chain: a figure, its source, and the links that went into that.

    `detail` is the formula, SQL, path, URL or tool, and `line` the source's line with the figure.
    A script has its `code` and the `files` that it opened. A query has its `rows` and what was
    `left_out`, or else `untold` says why not. If its files have changed, the rows are today's,
    and give the value `now`.
    """

    text: str
    kind: SourceKind | Literal["constant", "untraced"]
    detail: str = ""
    locator: str = ""
    line: str = ""
    operands: list["Link"] = []
    code: str = ""
    files: list[str] = []
    rows: list[SourceRows] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    untold: str = ""
    now: str | None = None


class Explanation(Struct, frozen=True):
    """`where` is `answer` or a file's path, and `sentence` has the words around the number."""

    text: str
    where: str
    sentence: str
    chain: Link
    assumptions: list[str] = []
    warnings: list[str] = []


class Why(Struct, frozen=True):
    """A number may stand in several places, with a source of its own in each.

    `changed_files` are those behind it that have changed since the run read them.
    """

    run_id: str
    number: str
    changed_files: list[str]
    explanations: list[Explanation]
