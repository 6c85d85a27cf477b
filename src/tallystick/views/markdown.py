"""Reading an answer as Markdown without losing or changing any of its text."""

from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token

PLACEHOLDER = "\ufdd0"
"""A Unicode noncharacter to put in place of a number. It is parsed as a digit would be."""


def parse(text: str) -> list[Token]:
    """HTML, entities and link definitions stay text, and so does markup that would drop words."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    parser.disable(["entity", "reference", "text_join"])
    # A table drops the cells that its header has no column for.
    for switch in (parser.enable, parser.disable):
        tokens = switch("table").parse(text)
        if _letters_kept(tokens) >= _letters(text):
            for block in tokens:
                _keep_literal(block.children or [])
            return tokens
    return verbatim(text)


def verbatim(text: str) -> list[Token]:
    return [Token("code_block", "code", 0, content=text, block=True)]


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _letters_kept(tokens: Iterable[Token]) -> int:
    count = 0
    for token in tokens:
        targets = (str(token.attrs.get(name, "")) for name in ("href", "src", "title"))
        count += sum(map(_letters, targets))
        if token.type in ("fence", "list_item_open"):
            count += _letters(token.info)
        count += _letters_kept(token.children) if token.children else _letters(token.content)
    return count


def _keep_literal(tokens: list[Token]) -> None:
    r"""Keep line breaks, the stars of `2*3*4`, and `__init__.py` and `C:\me\.env` whole."""
    literal: list[bool] = []
    before = ""
    for token in tokens:
        follows_word = before.isalnum() or before in (")", "%", PLACEHOLDER)
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type == "text_special":
            in_path = token.content == "\\" or (token.content == "." and before.isalpha())
            token.type, token.content = "text", token.markup if in_path else token.content
        elif token.type in ("em_open", "strong_open"):
            literal.append(token.markup == "__" or follows_word)
            _make_text(token, literal[-1])
        elif token.type in ("em_close", "strong_close"):
            _make_text(token, literal.pop())
        elif token.children:
            _keep_literal(token.children)
        # The parser leaves empty text where it took a delimiter away.
        if token.content or token.type != "text":
            before = token.content[-1:]


def _make_text(token: Token, is_literal: bool) -> None:
    if is_literal:
        token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
