"""Rendering an answer's Markdown in a terminal without losing or changing any of its text."""

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console
from rich.markdown import Markdown

from tallystick.cli.terminal import plain


def markdown(text: str) -> Markdown:
    # rich's own parser would swallow `<name>` as HTML, and hide a link's target behind its text.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    rendered = Markdown("", hyperlinks=False)
    rendered.parsed = parser.disable("entity").parse(plain(text))
    for block in rendered.parsed:
        _keep_literal(block.children or [])
    return rendered


def print_markdown(text: str) -> None:
    Console().print(markdown(text))


def _keep_literal(tokens: list[Token]) -> None:
    """Keep line breaks, the stars of `2*3*4` and the underscores of `__init__.py`."""
    literal: list[bool] = []
    before = ""
    for token in tokens:
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type in ("em_open", "strong_open"):
            literal.append(token.markup == "__" or before.isalnum() or before == ")")
            _make_text(token, literal[-1])
        elif token.type in ("em_close", "strong_close"):
            _make_text(token, literal.pop())
        before = token.content[-1:]


def _make_text(token: Token, is_literal: bool) -> None:
    if is_literal:
        token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
