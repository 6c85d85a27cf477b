"""The literal text that any match of a regular expression contains, to rule out files quickly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import stringzilla

_TOKEN = re.compile(
    r"""(?sx)
    (?P<letter>   \\[^\w\r\n] | [^\\()\[\]{}|.^$*+?\r\n] )
  | (?P<optional> (?: [*?] | \{0*(?:,[0-9]*)?\} ) [?+]? )
  | (?P<repeated> (?: \+ | \{[0-9]+(?:,[0-9]*)?\} ) [?+]? )
  | (?P<other>    [.^$] | \\[sSwWdDbBAZtn] | \[\^?+(?:[^\\\[\]]|\\.)+\] )
  | (?P<open>     \( (?: \?: | \?P<\w+> | (?![?*]) ) )
  | (?P<look>     \(\?<?[=!] )
  | (?P<close>    \) )
  | (?P<bar>      \| )
  | (?P<unknown>  . )
    """
)
_IGNORE_CASE = "(?i)"
_MAX_TEXTS = 16


class RequiredText(NamedTuple):
    """Every match holds at least one of `texts`, which are ASCII."""

    texts: tuple[bytes, ...]
    ignores_case: bool

    def is_missing_from(self, data: bytes) -> bool:
        """StringZilla searches with vector instructions, ten times as fast as `in`."""
        if not self.ignores_case:
            find = stringzilla.find
        elif data.isascii():
            find = stringzilla.utf8_uncased_search
        else:
            # Letters such as the Turkish dotted I match ASCII ones, in any encoding.
            return False
        for text in self.texts:  # noqa: SIM110 (a generator costs more than the search)
            if find(data, text) >= 0:
                return False
        return True


def required_text(pattern: str) -> RequiredText | None:
    """The pattern must be valid. None if it requires no literal text, or uses unusual syntax."""
    tokens = list(_TOKEN.finditer(pattern.removeprefix(_IGNORE_CASE)))
    if any(token.lastgroup == "unknown" or token[0] == "{}" for token in tokens):
        return None
    texts = _in_alternatives(iter(tokens))
    if not 0 < len(texts) <= _MAX_TEXTS:
        return None
    return RequiredText(tuple(map(str.encode, sorted(texts))), pattern.startswith(_IGNORE_CASE))


def _in_alternatives(tokens: Iterator[re.Match[str]]) -> set[str]:
    """Read to the group's end. Each alternative is a list of pieces, all of which must match."""
    alternatives: list[list[str | set[str]]] = [[]]
    for token in tokens:
        pieces = alternatives[-1]
        match token.lastgroup:
            case "close":
                break
            case "bar":
                alternatives.append([])
            case "letter" if token[0].isascii():
                pieces.append(token[0][-1])
            case "open" | "look":
                inner = _in_alternatives(tokens)
                pieces.append(inner if token.lastgroup == "open" else set())
            case "optional":
                pieces[-1:] = [set()]
            case _:
                pieces.append(set())
    rarest = [_rarest(pieces) for pieces in alternatives]
    return set().union(*rarest) if all(rarest) else set()


def _rarest(pieces: list[str | set[str]]) -> set[str]:
    """Choose the longest run of letters or group of texts, as it is likely in the fewest files."""
    runs = "".join(piece if isinstance(piece, str) else "\n" for piece in pieces).split("\n")
    choices = [{run} for run in runs if run] + [p for p in pieces if p and isinstance(p, set)]
    return max(choices, key=lambda texts: min(map(len, texts)) - len(texts), default=set())
