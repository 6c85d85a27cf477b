"""Rules about file names: which are secret, and how any name is written as text."""

import os
import re
import unicodedata

INSTALLED = frozenset({"node_modules", "site-packages"})
"""The folders into which package managers put other people's code."""

_SECRET = re.compile(r"\.env([._~ :-].*)?", re.IGNORECASE | re.DOTALL)
_TEMPLATE = re.compile(r".*[._-](example|sample|template|dist)", re.IGNORECASE)
_TEMPORARY = re.compile(r"\.tally-[0-9a-f]{16}\.tmp")
_LOOKS_ESCAPED = re.compile(rb"\\(?=x(?:[89a-f][0-9a-f]|5c))")
_ESCAPE = re.compile(rb"\\x([89a-f][0-9a-f]|5c)")


def is_secret(path: str) -> bool:
    """Whether a file is `.env` or a variant such as `.env.local`, but not `.env.example`."""
    name = os.path.basename(path)
    return bool(_SECRET.fullmatch(name)) and not _TEMPLATE.fullmatch(name)


def is_hidden(name: str) -> bool:
    """Whether a file manager hides the name. Office makes `~$a.xlsx` while `a.xlsx` is open."""
    return name.startswith((".", "~$"))


def fold_lookalikes(name: str) -> str:
    """A form that look-alike names share. macOS puts a narrow space in a screenshot's name."""
    return name if name.isascii() else re.sub(r"\s", " ", unicodedata.normalize("NFC", name))


def temporary_name() -> str:
    return f".tally-{os.urandom(8).hex()}.tmp"


def is_temporary(name: str) -> bool:
    """Whether this is a file of ours that is still being written, or whose writer was killed."""
    return bool(_TEMPORARY.fullmatch(name))


def portable(name: str) -> str:
    r"""A name as valid Unicode: a byte that is not UTF-8 becomes `\xNN`. `native` reverses it."""
    if name.isascii() and "\\" not in name:
        return name
    return _LOOKS_ESCAPED.sub(rb"\\x5c", os.fsencode(name)).decode("utf-8", "backslashreplace")


def native(name: str) -> str:
    if name.isascii() and "\\" not in name:
        return name
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), name.encode()))


def join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def split(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder or ".", name


def ancestors(path: str) -> list[str]:
    """The folders that lead to a path, outermost first, without the workspace itself."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts))]
