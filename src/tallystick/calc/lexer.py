"""Cutting an expression into tokens, which are the same for ASCII, Unicode and LaTeX."""

import re
import unicodedata
from collections.abc import Iterator

from flint import fmpz

from tallystick.calc.errors import CalcError, excerpt
from tallystick.calc.limits import MAX_LENGTH, MAX_NESTING, check_time, too_deep, too_long
from tallystick.calc.tokens import Token, ends_operand, is_name

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_THIN_SPACES = "\u00a0\u2009\u202f"
_LOOK_ALIKES = {
    "*": "×·⋅∙•∗✕✖⨯",
    "/": "÷∕⁄➗",
    "-": "−–—‐‑‒➖",
    "+": "➕",
    "°": "º˚",
    "'": "’",
    " ": "\ufeff\u200b\u200e\u200f\u2060\ufe0f",
}
_PLAIN_FORMS = {char: plain for plain, chars in _LOOK_ALIKES.items() for char in chars}

_LETTER = rf"[^\W\d{_RAISED}{_LOWERED}{_FRACTIONS}π]"
_WORD = rf"{_LETTER}(?:{_LETTER}|[0-9{_LOWERED}])*"
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_GROUPED = rf"[1-9][0-9]{{0,2}}(?:(?:['{_THIN_SPACES}]|\\,|\{{,\}}|,\\!)[0-9]{{3}})+(?![0-9])"
_PATTERN = rf"""
    (?P<bar> \\{{1,2}} (?: (?:left|right) \s* \| | [lr]vert(?![A-Za-z]) ) )
  | (?P<blank> [^\S\n]+ | \#[^\n]* | ```(?:(?i:python|py|math|latex|text)(?=\s))? | `
      | \\{{1,2}} (?: [,;:!\ ] | (?:left|right|[bB]igg?[lr]?|q?quad|displaystyle)(?![A-Za-z]) ) )
  | (?P<delimiter> \\{{1,2}} [()\[\]] )
  | (?P<radix> (?<![0-9][xX]) 0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*
           | 0[bB][01]+(?:_[01]+)* | 0o[0-7]+ )
  | (?P<fraction> (?:[0-9]+\ ?)? (?: [{_FRACTIONS}] | [⁰¹²³⁴-⁹]+/[{_LOWERED}]+ ) )
  | (?P<number> (?: (?:{_GROUPED}|{_DIGITS}) (?:\.(?:{_DIGITS})?)? | \.{_DIGITS} )
                (?:[eE][+-]?[0-9]+)? )
  | (?P<index> (?<![\w)}}]) [⁰¹²³⁴-⁹]+ √ )
  | (?P<raised> [{_RAISED}]+ )
  | (?P<degree> \^ \s* (?: \\{{1,2}}circ | \{{ \s* \\{{1,2}}circ \s* \}} ) )
  | (?P<log> \\{{0,2}} (?i:log) (?: _(?=[0-9{{(]|e\b) | [{_LOWERED}]+ ) )
  | (?P<upright> \\{{1,2}} (?:operatorname|mathrm|text) \{{ \s* [A-Za-z]+ \s* \}} )
  | (?P<command> \\{{1,2}} (?: [A-Za-z]+ | [%{{}}] ) )
  | (?P<phrase> (?i: (?:divided|multiplied)\ by | (?:raised\ )?to\ the\ power(?:\ of)? )\b )
  | (?P<name> {_WORD} (?:\.{_WORD})* )
  | (?P<symbol> \*\* | // | << | >> | !! | [-+*/^%!°()\[\]{{}}⌊⌋⌈⌉|&,;=?√∛∜π\n] )
  | (?P<other> \\{{0,2}}\$ | . )
"""
_WRAPPED = r"(?s)[\s`]*\\{1,2}[(\[].*\\[)\]][\s`=?]*"
_EURO_THOUSANDS = r"€[1-9][0-9]{0,2}\.[0-9]{3}"
_SYMBOLS = {"**": "^", "π": "pi"}
# Divided by, multiplied by, raised to the power, to the power.
_PHRASES_BY_INITIAL = {"d": "/", "m": "*", "r": "^", "t": "^"}
_COMMANDS = {
    **dict.fromkeys(("times", "cdot", "ast"), "*"),
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), ":frac"),
    **dict.fromkeys(("binom", "dbinom", "tbinom"), ":binom"),
    "vert": "|",
    "div": "/",
    "sqrt": "√",
    "bmod": "mod",
    "degree": "°",
    "boxed": "float",
    "%": "%",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
    "{": "{",
    "}": "}",
}
_COMPARING = "comparisons are not supported; subtract, and look at the sign"
_HINTS = {
    **dict.fromkeys("<>≤≥≠", _COMPARING),
    ":": "write a ratio with /, and a time as a number of minutes",
    "~": "for the bitwise complement use bitnot(x)",
    **dict.fromkeys("\ufffd\x00", "the text was not UTF-8; save it as that"),
    "±": "calculate the two signs separately",
    ".": "write a number with one decimal point and no other dots",
    **dict.fromkeys("'\"", "leave out quotes and units"),
}


def tokenize(expression: str, notes: list[str]) -> list[Token]:
    text = expression if expression.isascii() else "".join(map(_plain, expression))
    pattern = re.compile(_PATTERN, re.VERBOSE)
    tokens: list[Token] = []
    currencies: set[str] = set()
    # `\(…\)` around everything is only a marker, but around a part it groups.
    wrapped = len(re.findall(r"\\[(\[]", text)) == 1 and re.fullmatch(_WRAPPED, text)
    at = depth = prefixes = 0
    while match := pattern.match(text, at):
        kind, found = match.lastgroup, match[0]
        start, at = match.span()
        if kind == "blank" or (kind == "delimiter" and wrapped):
            continue
        if kind == "other":
            _check_currency(found[-1], currencies, start)
            continue
        if kind == "name" and re.match(r"[xX][0-9]", found) and _means_times(found, tokens, text):
            found, at = found[0], start + 1
        if kind == "fraction" and text[start - 1 : start].isdecimal():
            raise _unexpected(found[0], start, "only a whole number takes a fraction after it")
        if kind == "number" and re.fullmatch(_EURO_THOUSANDS, text[max(start - 1, 0) : at]):
            notes.append("a dot is the decimal point, and never separates thousands")
        if kind == "radix" and re.fullmatch("0[xX][0-9]+", found):
            notes.append("0x starts a hexadecimal number")
        tokens += [Token(each, start, at) for each in _normalized(kind, found, start)]
        depth += (found == "(") - (found == ")")
        prefixes = 0 if ends_operand(tokens[-1].text) else prefixes + (found != "\n")
        if depth > MAX_NESTING or prefixes > 3 * MAX_NESTING:
            raise too_deep()
        if len(tokens) > MAX_LENGTH:  # A character such as ½ is several tokens.
            raise too_long()
    return tokens


def _unexpected(char: str, index: int, hint: str) -> CalcError:
    return CalcError(
        f"unexpected character '{excerpt(char) or ascii(char)[1:-1]}'", hint, index + 1
    )


def _plain(char: str) -> str:
    """Maps a character to exactly one plain character, so that positions don't shift."""
    if char in _PLAIN_FORMS:
        return _PLAIN_FORMS[char]
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    if char in _THIN_SPACES or unicodedata.decomposition(char).startswith(
        ("<super>", "<sub>", "<circle>")
    ):
        return char
    folded = unicodedata.normalize("NFKC", char)
    return folded if len(folded) == 1 else char


def _check_currency(char: str, seen: set[str], index: int) -> None:
    if unicodedata.category(char) != "Sc" or char == "¢":
        raise _unexpected(char, index, _HINTS.get(char, "use numbers, + - * / % ^ and functions"))
    seen.add(char)
    if len(seen) > 1:
        hint = "convert to one currency, and leave the signs out"
        raise CalcError(f"mixed currencies {' and '.join(sorted(seen))}", hint, index + 1)


def _means_times(name: str, before: list[Token], text: str) -> bool:
    """Whether `x4` is the end of `3x4` rather than a variable."""
    check_time()
    if not before or not ends_operand(before[-1].text):
        return False
    return "=" not in text or not re.search(rf"\b{re.escape(name)}\s*=\s*[^\s?]", text)


def _normalized(kind: str | None, found: str, start: int) -> Iterator[str]:
    match kind:
        case "number":
            yield re.sub(r"[^0-9.e+-]", "", found.lower())
        case "symbol":
            yield _SYMBOLS.get(found, found)
        case "name":
            if not is_name(found):
                raise _unexpected(found[0], start, "use ordinary digits")
            yield found
        case "radix":
            yield str(fmpz(int(found, 0)))
        case "fraction":
            whole = re.sub("[^0-9]", "", found)
            part = unicodedata.normalize("NFKC", found[len(whole) :].strip())
            above, below = re.split("[/⁄]", part)
            yield from ("(", *((whole, "+") if whole else ()), above, "/", below, ")")
        case "raised":
            plain = unicodedata.normalize("NFKC", found).replace("−", "-")
            yield from (":sup", *re.findall("[0-9]+|.", plain), ":/sup")
        case "index":
            yield from ("√", "[", unicodedata.normalize("NFKC", found[:-1]), "]")
        case "delimiter":
            yield "(" if found[-1] in "([" else ")"
        case "bar":
            yield ":abs" if found.lstrip("\\")[0] == "l" else ":/abs"
        case "degree":
            yield "°"
        case "log":
            yield ":log"
            if not found.endswith("_"):
                yield unicodedata.normalize("NFKC", found.lstrip("\\")[3:])
        case "upright":
            yield found[found.index("{") + 1 : -1].strip()
        case "command":
            yield _COMMANDS.get(found.lstrip("\\"), found.lstrip("\\"))
        case "phrase":
            yield _PHRASES_BY_INITIAL[found[0].lower()]
