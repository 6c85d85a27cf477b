"""A number in a run's output, and where it came from. Stored, so new fields need defaults."""

from typing import Literal

from msgspec import Struct


class Source(Struct, frozen=True, omit_defaults=True):
    """`step` indexes the result's `steps`; `detail` is the expression, path or URL."""

    kind: Literal["goal", "calculation", "file", "script", "web", "tool"]
    step: int | None = None
    detail: str = ""


class Number(Struct, frozen=True, omit_defaults=True):
    """`text` is as written; `where` is `answer` or a file's path."""

    text: str
    where: str
    status: Literal["traced", "untraced"]
    source: Source | None
