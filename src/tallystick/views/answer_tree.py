"""An answer's Markdown as a JSON tree, which the web page and the saved receipt both show.

A node is a string, or `{"tag", "children"}` with at most one more field: a link's `href`, a list
item's `marker`, a cell's `align`, a code block's `language`, or a number's `index` in the result.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from urllib.parse import quote, unquote

from markdown_it.token import Token

from tallystick.core.messages import Json
from tallystick.core.numbers import Number
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.quantities import quantities
from tallystick.views.markdown import PLACEHOLDER, parse, verbatim

Node = str | Json

_MARK = re.compile(f"{PLACEHOLDER}([0-9]+){PLACEHOLDER}")
_MARK_IN_URL = re.compile(f"{quote(PLACEHOLDER)}([0-9]+){quote(PLACEHOLDER)}")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MAX_DEPTH = 40


def answer_tree(
    answer: str,
    numbers: Sequence[Number],
    *,
    is_markdown: bool = True,
    where: str = "answer",
    files: Set[str] = frozenset(),
) -> list[Node]:
    """Each of `numbers` that appears in the text becomes a `number` node, exactly as written.

    `where` is `answer` or a report's path. A link or an image that names one of `files` becomes a
    `file` or a `picture` node, with its `path`.
    """
    marked = _marked(answer, numbers, where)
    builder = _Builder(numbers, posixpath.dirname(where), files)
    return builder.nodes(parse(marked) if is_markdown else verbatim(marked))


def _marked(answer: str, numbers: Sequence[Number], where: str) -> str:
    """Inline tokens have no offsets, so each number is parsed as a placeholder with its index."""
    answer = answer.replace(PLACEHOLDER, "\ufffd")
    if where == "answer":
        spans = sorted(
            (number.start, number.end, index)
            for index, number in enumerate(numbers)
            if number.where == where and number.start is not None and number.end is not None
        )
    else:
        spans = _spans_in_report(answer, numbers, where)
    pieces, position = [], 0
    for start, end, index in spans:
        if start >= position and answer[start:end] == numbers[index].text:
            before = answer[position:start]
            is_escaped = answer[start:end].startswith(("$", "-", "+"))
            pieces += [before.removesuffix("\\") if is_escaped else before]
            pieces += [f"{PLACEHOLDER}{index}{PLACEHOLDER}"]
            position = end
    return "".join(pieces) + answer[position:]


def _spans_in_report(text: str, numbers: Sequence[Number], path: str) -> list[tuple[int, int, int]]:
    """A report's numbers have no offsets, so they are matched in order, if the counts agree."""
    indexes: dict[str, list[int]] = defaultdict(list)
    places: dict[str, list[Numeral]] = defaultdict(list)
    for index, number in enumerate(numbers):
        indexes[number.text] += [index] * (number.where == path)
    for each in quantities(text):
        places[each.text].append(each.numeral)
    return sorted(
        (numeral.start, numeral.end, index)
        for written, found in places.items()
        if len(found) == len(indexes[written])
        for numeral, index in zip(found, indexes[written], strict=True)
    )


class _Builder:
    def __init__(self, numbers: Sequence[Number], folder: str, files: Set[str]) -> None:
        self._folder = folder
        self._files = files
        self._numbers = numbers

    def nodes(self, tokens: Iterable[Token], depth: int = 0) -> list[Node]:
        opened: list[tuple[Token, list[Node]]] = [(Token("root", "", 1), [])]
        for token in tokens:
            if token.nesting == 1:
                opened.append((token, []))
                continue
            if token.nesting == 0:
                made = self._leaf(token, depth + len(opened))
            else:
                opening, children = opened.pop()
                # Emphasis can nest without limit, which would overflow a JSON encoder's stack.
                is_shown = not opening.hidden and depth + len(opened) < _MAX_DEPTH
                made = self._wrap(opening, children) if is_shown else children
            opened[-1][1].extend(made)
        return opened[0][1]

    def _leaf(self, token: Token, depth: int) -> list[Node]:
        match token.type:
            case "inline":
                return self.nodes(token.children or [], depth)
            case "image":
                # Loading an image would tell its host whatever the model put in the address.
                return self._link(token, "src", self.nodes(token.children or [], depth))
            case "hardbreak" | "hr":
                return [_element(token.tag, [])]
            case "code_inline":
                return [_element("code", self._text(token.content))]
            case "fence" | "code_block":
                code = self._text(token.content.removesuffix("\n"))
                return [_element("pre", code, language=self._plain(token.info.strip()))]
            case _:
                return self._text(token.content)

    def _wrap(self, token: Token, children: list[Node]) -> list[Node]:
        match token.tag:
            case "a":
                return self._link(token, "href", children)
            case "li":
                # A browser would renumber the items, and hide the sign of `- 5` in a column sum.
                return [_element("li", children, marker=token.info + token.markup)]
            case "td" | "th":
                align = str(token.attrs.get("style", "")).removeprefix("text-align:")
                return [_element(token.tag, children, align=align)]
            case _:
                return [_element(token.tag, children)]

    def _link(self, token: Token, attribute: str, label: list[Node]) -> list[Node]:
        """Decoding a target or title could forge a placeholder, so neither gets number nodes."""
        target = _MARK_IN_URL.sub(
            lambda mark: quote(self._written(mark)), str(token.attrs[attribute])
        )
        title = [self._plain(f" ({token.attrs['title']})")] if token.attrs.get("title") else []
        if _SAFE_LINK.match(target):
            return [_element("a", label or [target], href=target), *title]
        target = unquote(target)
        if (path := posixpath.normpath(posixpath.join(self._folder, target))) in self._files:
            tag = "picture" if attribute == "src" else "file"
            return [_element(tag, label or [target], path=path), *title]
        is_repeated = label == [target] or token.markup == "autolink"
        return [*label, *([] if is_repeated else [f" ({target})"]), *title]

    def _text(self, text: str) -> list[Node]:
        nodes: list[Node] = []
        position = 0
        for mark in _MARK.finditer(text):
            number = {"tag": "number", "children": [self._written(mark)], "index": int(mark[1])}
            nodes += [text[position : mark.start()], number]
            position = mark.end()
        return [node for node in (*nodes, text[position:]) if node]

    def _plain(self, text: str) -> str:
        return _MARK.sub(self._written, text)

    def _written(self, mark: re.Match[str]) -> str:
        index = int(mark[1][:9])
        return self._numbers[index].text if index < len(self._numbers) else mark[0]


def _element(tag: str, children: list[Node], **fields: str) -> Json:
    return {"tag": tag, "children": children} | {key: text for key, text in fields.items() if text}
