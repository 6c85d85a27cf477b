"""The receipt that closes a run in the terminal, as plain lines with the name of a style."""

from typing import Literal, NamedTuple

from tallystick.core.state import RunState
from tallystick.views import wording
from tallystick.views.receipt import Receipt, receipt_of

_MOST_ROWS = 8
_WIDEST_DETAIL = 70


class Line(NamedTuple):
    """`text` may hold a model's or a file's words, so it must be cleaned before it is printed."""

    text: str
    style: Literal["dim", "warn"] = "dim"


def receipt_lines(state: RunState) -> list[Line]:
    receipt = receipt_of(state)
    sections = {
        "files": _files(receipt),
        "queries": _queries(receipt),
        "scripts": _scripts(receipt),
        "outside": [
            Line(each.text, "warn" if each.is_warning else "dim") for each in receipt.outside
        ],
        "numbers": _numbers(receipt),
        "usage": [Line(receipt.usage)],
    }
    return [
        Line(f"{'' if row else title:<8} {line.text}", line.style)
        for title, lines in sections.items()
        for row, line in enumerate(lines)
    ]


def _files(receipt: Receipt) -> list[Line]:
    lines = [Line(f"{change.kind} {change.path}") for change in receipt.files]
    if lines and receipt.is_undone:
        return [*_first(lines), Line("(since undone)")]
    return _first(lines) or [Line("no files changed")]


def _queries(receipt: Receipt) -> list[Line]:
    """What several queries share, such as how a file was read, is said once."""
    lines: list[Line] = []
    for query in receipt.queries[-_MOST_ROWS:]:
        lines.append(Line(_short(query.sql, 6)))
        lines += _first([Line(f"  {_short(each, 2)}") for each in wording.tables_read(query)])
        lines += [Line(f"  Warning: {_short(each, 5)}", "warn") for each in query.warnings]
    return list(dict.fromkeys(lines))


def _scripts(receipt: Receipt) -> list[Line]:
    """The latest runs, since the last one is the verdict. None that ran unconfined is left out."""
    scripts = receipt.scripts
    earlier, latest = scripts[:-_MOST_ROWS], scripts[-_MOST_ROWS:]
    unconfined = [ran for ran in earlier if ran.sandbox == "none"]
    hidden = len(earlier) - len(unconfined)
    lines = [Line(f"… {hidden} earlier")] if hidden else []
    for ran in unconfined + latest:
        text = f"{_short(wording.command(ran))}: {wording.ending(ran)}"
        lines.append(Line(text, "dim" if wording.is_routine(ran) else "warn"))
    return lines


def _numbers(receipt: Receipt) -> list[Line]:
    """Untraced numbers are never left out. The user's own figures share one line."""
    untraced: dict[str, list[str]] = {}
    given, plain, doubtful = [], [], []
    for number in receipt.numbers:
        if number.source is None:
            untraced.setdefault(number.where, []).append(number.text)
        elif number.source.kind == "goal":
            given.append(number.text)
        else:
            text = f"{number.text} ← {_short(wording.source(number.source))}"
            if caveats := number.caveats:
                doubtful.append(Line(f"{text} ({_short('; '.join(caveats), 2)})", "warn"))
            else:
                plain.append(Line(text))
    lines = _first(list(dict.fromkeys(plain))) + _first(list(dict.fromkeys(doubtful)))
    if given:
        lines.append(Line(f"{_short('; '.join(dict.fromkeys(given)))} ← your request"))
    for where, texts in untraced.items():
        place = "the answer" if where == "answer" else where
        lines.append(Line(f"UNTRACED in {place}: {'; '.join(dict.fromkeys(texts))}", "warn"))
    return lines + _first([Line(note) for note in receipt.unseen])


def _first(lines: list[Line]) -> list[Line]:
    if len(lines) <= _MOST_ROWS + 1:
        return lines
    return [*lines[:_MOST_ROWS], Line(f"… {len(lines) - _MOST_ROWS} more", lines[-1].style)]


def _short(text: str, lines: int = 1) -> str:
    text, limit = " ".join(text.split()), lines * _WIDEST_DETAIL
    return text if len(text) <= limit else text[: limit - 1] + "…"
