"""What a tool call established, beside the text that the model reads.

Receipts and the tools' own guards rest on these. Stored, so new fields need defaults.
"""

from msgspec import Struct

from tallystick.core.files import FileRead, FileWritten


class Calculated(Struct, frozen=True, omit_defaults=True, tag="calculated"):
    """`operands` are the expression's literals in plain decimal, unsigned, `15%` as `15`."""

    expression: str
    text: str
    operands: tuple[str, ...] = ()
    digits: int | None = None


class ScriptRan(Struct, frozen=True, omit_defaults=True, tag="script_ran"):
    """`exit_code` is None when a limit stopped it; `sandbox` is the tier, or `none`."""

    path: str
    args: tuple[str, ...]
    exit_code: int | None
    sandbox: str
    truncated: bool = False


class PagesFound(Struct, frozen=True, omit_defaults=True, tag="pages_found"):
    urls: tuple[str, ...]


Fact = FileRead | FileWritten | Calculated | ScriptRan | PagesFound
