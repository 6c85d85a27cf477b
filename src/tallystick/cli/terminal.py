"""Writing to the terminal. Everything goes through here, so that no text can act as a command."""

import os
import re
import sys
from typing import Any

import click

_ESCAPE_SEQUENCE = re.compile(
    r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNSEEN = re.compile(f"{_CONTROL.pattern}|[\u2028\u2029]")

STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "dim": {"dim": True},
    "bold": {"bold": True},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
    "info": {"fg": "cyan"},
}


def plain(text: str) -> str:
    """Strips escape sequences, direction overrides, and control characters but tab and newline."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


def visible(text: str) -> str:
    """Shows the characters that `plain` strips as escapes, for text that is being reviewed."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int) -> str:
    line = " ".join(plain(text[: 8 * width]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def out(text: str = "", style: str = "") -> None:
    click.echo(_styled(text, style))


def err(text: str = "", style: str = "") -> None:
    click.echo(_styled(text, style), err=True)


def out_json(value: object, *, indent: int = -1) -> None:
    """Prints UTF-8 in any locale, escaping the control characters that JSON leaves raw."""
    from msgspec import json

    text = json.format(json.encode(value), indent=indent).decode()
    click.echo(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode())


def out_diff(diff: str, *, to_stderr: bool = False) -> None:
    styles = {"+": "good", "-": "bad", "@": "info", "~": "warn"}
    for line in visible(diff).splitlines():
        style = "bold" if line.startswith(("+++", "---")) else styles.get(line[:1], "")
        click.echo(_styled(line, style), err=to_stderr)


def is_interactive() -> bool:
    """Whether someone can be asked a question."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _styled(text: str, style: str) -> str:
    if not style or os.environ.get("NO_COLOR"):
        return plain(text)
    return click.style(plain(text), **STYLES[style])
