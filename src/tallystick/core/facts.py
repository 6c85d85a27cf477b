"""What a tool call established, beside the text that the model reads.

Receipts and the tools' guards rely on these facts. They are stored, so new fields need defaults.
"""

from typing import Literal

from msgspec import Struct

from tallystick.core.files import FileRead, FileWritten


class Calculated(Struct, frozen=True, omit_defaults=True, tag="calculated"):
    """`operands` are the expression's literals in plain decimal, unsigned, `15%` as `15`.

    `fraction` is the exact value, such as `11/12`, where `text` is rounded.
    """

    expression: str
    text: str
    operands: tuple[str, ...] = ()
    digits: int | None = None
    fraction: str = ""


class ScriptRan(Struct, frozen=True, omit_defaults=True, tag="script_ran"):
    """`exit_code` is None if a limit stopped the script; `sandbox` is the tier, or `none`.

    `appended` are the files that the script appended to. Each of `swaps` is a path, and the file
    that was opened in its place. If `is_command`, `path` is a shell command line.
    """

    path: str
    args: tuple[str, ...]
    exit_code: int | None
    sandbox: str
    truncated: bool = False
    appended: tuple[str, ...] = ()
    swaps: tuple[tuple[str, str], ...] = ()
    is_command: bool = False


class PagesFound(Struct, frozen=True, omit_defaults=True, tag="pages_found"):
    urls: tuple[str, ...]


class Authored(Struct, frozen=True, omit_defaults=True, tag="authored"):
    """The model's own words in a file, which are a claim and never a source.

    `text` became the whole file, was appended to it, or took the place of `replaced`.
    """

    path: str
    text: str
    how: Literal["whole", "appended", "edited"] = "whole"
    replaced: str = ""


class TableUse(Struct, frozen=True):
    """`rows_used` of the table's rows passed the joins and filters; None if that is unknown."""

    name: str
    rows_read: int
    rows_used: int | None


GROUPS_OVERLAP = "so the groups add up to more than the whole"
"""How a query's note ends if its join puts a row into several groups."""


class Queried(Struct, frozen=True, omit_defaults=True, tag="queried"):
    """`notes` say how the tables were read, and `warnings` why the result may mislead.

    `unseen` holds checksums of the data that the query left out, so that new data there is noticed.
    It is None in a run that was stored without them.
    """

    sql: str
    rows: int
    tables: tuple[TableUse, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unseen: tuple[int, ...] | None = None


Fact = FileRead | FileWritten | Authored | Calculated | ScriptRan | PagesFound | Queried
