"""Rendering an answer's Markdown in a terminal without losing or changing any of its text."""

from rich.console import Console
from rich.markdown import Markdown

from tallystick.cli.terminal import plain
from tallystick.views.markdown import parse


def markdown(text: str) -> Markdown:
    # rich's own parser would swallow `<name>` as HTML, and hide a link's target behind its text.
    rendered = Markdown("", hyperlinks=False)
    rendered.parsed = parse(plain(text))
    return rendered


def print_markdown(text: str) -> None:
    Console().print(markdown(text))
