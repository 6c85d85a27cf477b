"""A number in a run's output, and where it came from. Stored, so new fields need defaults."""

from typing import Literal

from msgspec import Struct

SourceKind = Literal["goal", "calculation", "file", "script", "web", "tool", "query", "derived"]


class Source(Struct, frozen=True, omit_defaults=True):
    """`step` indexes the result's `steps`, and is None for the goal or an earlier run's call.

    `detail` is the expression, path, SQL, URL or tool; `excerpt` is the source's text at the
    number. `locator` is where to look it up, such as `book.xlsx#Sheet2!H13` or `notes.txt#L14`.
    """

    kind: SourceKind
    step: int | None = None
    detail: str = ""
    excerpt: str = ""
    locator: str = ""


class Number(Struct, frozen=True, omit_defaults=True):
    """`text` is as written; `where` is `answer` or a file's path.

    In the answer, `start` and `end` count code points. A `weak` match could well be chance.
    `assumptions` are the operands behind a calculated number that had no source themselves.
    `warnings` are reasons to doubt a traced number, or what contradicts an untraced one.
    """

    text: str
    where: str
    status: Literal["traced", "untraced"]
    source: Source | None
    start: int | None = None
    end: int | None = None
    weak: bool = False
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def is_contradicted(self) -> bool:
        return self.status == "untraced" and bool(self.warnings)

    @property
    def caveats(self) -> list[str]:
        """Each reason to doubt the number, in words."""
        notes = ["weak: could be a chance match"] if self.weak else []
        notes += self.warnings
        if self.assumptions:
            notes.append(f"assumes {', '.join(self.assumptions)}")
        return notes
