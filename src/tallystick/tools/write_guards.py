"""Telling when a model's write would damage a file, or lose a part that it has not read."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Sequence

from tallystick.core import suffixes
from tallystick.core.facts import Fact
from tallystick.core.files import FileRead, FileWritten

MAX_PARSED_CHARS = 5 * 2**20

_TABLES = suffixes.WORKBOOK + suffixes.PARQUET
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_OTHER_BINARIES = (
    *suffixes.WORD, *suffixes.PDF,
    ".doc", ".odt", ".pptx", ".ppt", ".odp", ".zip", ".gz", ".sqlite",
)  # fmt: skip
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\{/\*|<!--|--|;|%|\[|\(|\.\.\.|…)")
_ELLIPSIS = re.compile(r"\.\.\.|…")
_PLACEHOLDER = re.compile(
    r"(?i)\b(?:rest|remainder|remaining|other|existing|previous|original|everything else)\b.*"
    r"\b(?:unchanged|same|as (?:is|before|above)|omitted|here|intact|remains?|kept)\b"
    r"|\b(?:rest|remainder) of (?:the |your )?\w+\W*$|\bfor brevity\b|^\W*unchanged\W*$"
)
_MIN_LOST_LINES = 3


def binary_objection(path: str, content: str) -> str:
    """Why text can't be this file, as the end of a sentence. Empty if it can."""
    name = path.lower()
    if name.endswith(".pdf") and content.startswith("%PDF-"):
        return ""
    ways = {_TABLES: "save_table or ", _PICTURES: "make_chart or ", _OTHER_BINARIES: ""}
    for endings, way in ways.items():
        if name.endswith(endings):
            return (
                f"a .{name.rpartition('.')[2]} file is not text, and no program could open this "
                f"one. Use {way}a script, or choose a name such as .csv or .md."
            )
    return ""


def placeholder_comment(old: str, new: str) -> str:
    """A comment like `# rest unchanged` that `new` has in place of lines of `old`, or empty."""
    before, after = ({line.strip() for line in text.splitlines()} - {""} for text in (old, new))
    lost = len(before - after)
    if lost < _MIN_LOST_LINES or len(new) >= len(old):
        return ""
    for line in (each.strip()[:200] for each in new.splitlines() if each.strip() not in before):
        # An ellipsis has other uses, so it counts only if most of the old lines are gone.
        is_gap = _ELLIPSIS.search(line) and lost * 2 > len(before) and line != "..."
        if _COMMENT.match(line) and (is_gap or _PLACEHOLDER.search(line)):
            return line
    return ""


def new_syntax_error(path: str, old: str, new: str) -> str:
    """Empty unless the file parsed before, and no longer does."""
    name, parse = _PARSERS.get(path.lower().rpartition(".")[2], ("", None))
    if parse is None or max(len(old), len(new)) > MAX_PARSED_CHARS:
        return ""
    error = _error_of(parse, new)
    return f"valid {name}: {error}" if error and old.strip() and not _error_of(parse, old) else ""


def _error_of(parse: Callable[[str], object], text: str) -> str:
    try:
        parse(text)
    except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
        return " ".join(str(error).split())[:300] or "it is nested too deeply"
    return ""


def _parse_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(text, "the file")


def _parse_yaml(text: str) -> None:
    """Check only the syntax: nothing is built, so no tag is run and no alias is expanded."""
    import yaml  # type: ignore[import-untyped]

    try:
        for _ in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            pass
    except yaml.YAMLError as error:
        raise ValueError(error) from None


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    "json": ("JSON", json.loads),
    "ipynb": ("JSON", json.loads),
    "toml": ("TOML", tomllib.loads),
    "yaml": ("YAML", _parse_yaml),
    "yml": ("YAML", _parse_yaml),
    "py": ("Python", _parse_python),
}
PARSED_SUFFIXES = tuple(f".{each}" for each in _PARSERS)


def objection_to_overwriting(facts: Sequence[Fact], path: str, version: str) -> str | None:
    """Why the file must not be overwritten, as the end of a sentence, or None.

    A file that the model never looked at may be replaced. Reads are tracked by file version, so
    they count again once an undo restores that version.
    """
    pages: dict[str, list[FileRead]] = {}
    whole: set[str] = set()
    for fact in facts:
        if isinstance(fact, FileRead) and fact.path == path:
            pages.setdefault(fact.version, []).append(fact)
            if _first_unread(pages[fact.version]) is None:
                whole.add(fact.version)
        elif isinstance(fact, FileWritten) and fact.path == path:
            if fact.base is None or fact.base in whole:
                whole.add(fact.version)
            elif fact.base in pages:
                pages.setdefault(fact.version, [])
    if version in whole or not (pages or whole):
        return None
    if version in pages:
        return (
            "you have read only part of it, and the rest would be lost. Use edit_file or "
            f"append=true, or read on from offset={_first_unread(pages[version])}."
        )
    return "it has changed since you last read or wrote it. Read it again first."


def _first_unread(pages: list[FileRead]) -> int | None:
    reached = 0
    for page in sorted(pages, key=lambda page: page.start):
        if page.start > reached:
            break
        if page.reached_end:
            return None
        reached = max(reached, page.end)
    return reached
