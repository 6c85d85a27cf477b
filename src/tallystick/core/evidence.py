"""What a tool declares of its outcome: which parts are data, and what they depend on.

Receipts read this and the outcome's facts, so they know no tool's name, argument or wording. It is
stored, so new fields need defaults.
"""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from tallystick.core.numbers import SourceKind


class Lines(Struct, frozen=True, omit_defaults=True, tag="lines"):
    """Lines of a text file, of which the span starts in line `first`: `notes.txt#L14`."""

    first: int = 1


class Page(Struct, frozen=True, tag="page"):
    """Text from one page of a PDF: `invoice.pdf#page=2`."""

    number: int


class SheetRow(Struct, frozen=True, omit_defaults=True, tag="sheet_row"):
    """Cells of one row, with a tab between them: `book.xlsx#Sheet2!H13`. Both count from 1."""

    sheet: str
    row: int
    first_column: int = 1


class ResultRows(Struct, frozen=True, tag="result_rows"):
    """A query's rows, starting at the first: one per line, with a tab between the cells."""

    columns: tuple[str, ...]


class Part(Struct, frozen=True, tag="part"):
    """A named part of a document that has no pages, such as `footnote 2`, or a column."""

    name: str


class FolderEntry(Struct, frozen=True, omit_defaults=True, tag="folder_entry"):
    """The size in bytes of a listed file or folder. `path` starts at the workspace."""

    path: str
    is_folder: bool = False


class RowCount(Struct, frozen=True, omit_defaults=True, tag="row_count"):
    """How many rows a query returned, or how many it read or used from its nth table."""

    of: Literal["result", "read", "used"]
    table: int = 0


Place = Lines | Page | SheetRow | ResultRows | Part | FolderEntry | RowCount


class Span(Struct, frozen=True, omit_defaults=True):
    """`text[start:end]` of the outcome is data, which came from `place` in its source."""

    start: int
    end: int
    place: Place | None = None


class FileVersion(Struct, frozen=True):
    """`version` is a token of `workspace.versions`, which differs once the content does."""

    path: str
    version: str


class Pitfall(Struct, frozen=True):
    """A figure that a known mistake would give, such as a sum that counts a total row too.

    A number that equals `value` is contradicted if `is_certain`, and otherwise only doubted.
    """

    value: str
    reason: str
    is_certain: bool = True


def is_long_enough(figure: Decimal | float) -> bool:
    """Whether a figure is long enough for a pitfall. A short one would be printed by chance."""
    digits = str(figure).replace(".", "").lstrip("-0")
    return len(digits) > 2 and len(digits.rstrip("0")) > 1


class Evidence(Struct, frozen=True, omit_defaults=True):
    """The data that came from one source. Text outside every span is the tool's own wording.

    `detail` is the source's path, expression, SQL, URL or tool. `files` are the files that the
    data depends on. `literals` are texts that the model supplied and that could come back in the
    data, where they prove nothing. `warnings` apply to every number taken from the data.
    `is_partial` means that the spans hold only some of the source's lines, so these can't be
    counted. `listings` are globs that the data depends on. `currencies` are those of its cells.
    """

    kind: SourceKind
    detail: str
    spans: tuple[Span, ...] = ()
    files: tuple[FileVersion, ...] = ()
    literals: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_partial: bool = False
    listings: tuple[FileVersion, ...] = ()
    currencies: tuple[str, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()
