"""The receipt that closes a run in the terminal, as plain lines with the name of a style."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from tallystick.cli.terminal import one_line
from tallystick.core.numbers import Number
from tallystick.core.state import RunState
from tallystick.core.wording import first_few
from tallystick.views import wording
from tallystick.views.checks import Remark
from tallystick.views.receipt import Receipt, receipt_of, urgency

_Item = TypeVar("_Item")

_MOST_ROWS = 8
_WIDEST_DETAIL = 70
_KINDS = {
    "query": "from queries",
    "script": "from scripts",
    "file": "from files",
    "web": "from the web",
    "tool": "from tools",
    "calculation": "calculated",
    "derived": "derived from others",
}


class Line(NamedTuple):
    """`text` may hold a model's or a file's words, so it must be cleaned before it is printed."""

    text: str
    style: Literal["dim", "warn"] = "dim"


def receipt_lines(state: RunState, *, is_full: bool = False) -> list[Line]:
    receipt = receipt_of(state)
    sections = {
        "check": [*map(_remark, receipt.checks), *_signs(receipt)],
        "files": _files(receipt),
        "queries": _queries(receipt),
        "scripts": _scripts(receipt),
        "outside": list(map(_remark, receipt.outside)),
        "numbers": _numbers(receipt, is_full=is_full),
        "usage": [Line(receipt.usage)],
    }
    return _titled(sections)


def refresh_lines(state: RunState) -> list[Line]:
    """What a refresh changed, and what it leaves to the user. Nothing is left out."""
    if not (state.started.refresh and state.status == "completed"):
        return []
    updates = [
        Line(f"{each.where}: {each.old} → {each.new}")
        for each in dict.fromkeys(state.ending.updates)
    ]
    review = [
        Line(f"{each.where}: “{_short(each.text, 3)}” {_short(each.reason, 4)}", "warn")
        for each in state.ending.review
    ]
    return _titled({"updated": updates or [Line("no number changed")], "review": review})


def _titled(sections: dict[str, list[Line]]) -> list[Line]:
    return [
        Line(f"{'' if row else title:<8} {line.text}", line.style)
        for title, lines in sections.items()
        for row, line in enumerate(lines)
    ]


def _remark(remark: Remark) -> Line:
    return Line(_short(remark.text, 4), "warn" if remark.is_warning else "dim")


def _files(receipt: Receipt) -> list[Line]:
    """Build output is counted by folder. A deleted or changed ignored file is still reported."""
    split = len(receipt.files) - receipt.ignored
    lines = _first([Line(f"{change.kind} {change.path}") for change in receipt.files[:split]])
    groups = Counter((c.kind, "".join(c.path.partition("/")[:2])) for c in receipt.files[split:])
    lines += _first(
        [
            Line(f"{kind} {f'{count:,} in ' * top.endswith('/')}{top} (ignored)")
            for (kind, top), count in groups.items()
        ]
    )
    lines += [Line(_short(note, 4), "warn") for note in receipt.about_files]
    if lines and receipt.is_undone:
        since = f"(since undone{wording.but_for(receipt.not_undone)})"
        lines.append(Line(since, "warn" if receipt.not_undone else "dim"))
    return lines or [Line("no files changed")]


def _queries(receipt: Receipt) -> list[Line]:
    """A line that several queries share, such as how a file was read, is printed once."""
    lines, shown = _latest(receipt.queries, keeps=lambda query: bool(query.warnings))
    for query in shown:
        lines.append(Line(_short(query.sql, 6)))
        lines += _first([Line(f"  {_short(each, 2)}") for each in wording.tables_read(query)])
        lines += [Line(f"  Warning: {_short(each, 5)}", "warn") for each in query.warnings]
    return list(dict.fromkeys(lines))


def _scripts(receipt: Receipt) -> list[Line]:
    """The latest script runs, since the last is the verdict, and every one that ran unconfined."""
    lines, shown = _latest(receipt.scripts, keeps=lambda ran: ran.sandbox == "none")
    for ran in shown:
        text = f"{_short(wording.command(ran))}: {wording.ending(ran)}"
        lines.append(Line(text, "dim" if wording.is_routine(ran) else "warn"))
    return lines


def _signs(receipt: Receipt) -> list[Line]:
    """Every untraced or doubted number. Those with the same reason share a line."""
    groups: dict[tuple[str, str], list[Number]] = {}
    for number in sorted(receipt.numbers, key=urgency):
        if number.caveats or not number.source:
            reason = number.warnings[0] if number.is_contradicted else "; ".join(number.caveats)
            where = "" if number.source else number.where
            groups.setdefault((where, reason), []).append(number)
    return [Line(_sign(each, reason), "warn") for (_, reason), each in groups.items()]


def _sign(numbers: list[Number], reason: str) -> str:
    first, texts = numbers[0], list(dict.fromkeys(each.text for each in numbers))
    if first.source is None:
        place = wording.place(first.where)
        return f"UNTRACED in {place}: {'; '.join(texts)}" + f" ({_short(reason, 4)})" * bool(reason)
    if len(texts) == 1:
        return f"{first.text} ← {_short(wording.source(first.source))} ({_short(reason, 4)})"
    return f"{first_few(texts, _MOST_ROWS, '; ')} ({_short(reason, 4)})"


def _numbers(receipt: Receipt, *, is_full: bool) -> list[Line]:
    """The numbers with no warning: listed with their sources if few, or else counted."""
    sound = [(n.text, n.source) for n in receipt.numbers if n.source and not n.caveats]
    given = dict.fromkeys(text for text, source in sound if source.kind == "goal")
    found = {
        f"{text} ← {_short(wording.source(source))}": source.kind
        for text, source in sound
        if source.kind != "goal"
    }
    lines = [Line(text) for text in found]
    if len(lines) > _MOST_ROWS and not is_full:
        kinds = Counter(found.values()).most_common()
        sources = ", ".join(f"{count} {_KINDS[kind]}" for kind, count in kinds)
        lines = [
            Line(f"{len(lines)} traced with no sign: {sources}. `tally show --full` lists them")
        ]
    if given:
        lines.append(Line(f"{_short('; '.join(given))} ← your request"))
    return lines + _first([Line(note) for note in receipt.unseen])


def _latest(
    items: Sequence[_Item], *, keeps: Callable[[_Item], bool]
) -> tuple[list[Line], list[_Item]]:
    """A line that counts what is left out, and the latest items after any earlier ones to keep."""
    shown = [*filter(keeps, items[:-_MOST_ROWS]), *items[-_MOST_ROWS:]]
    hidden = len(items) - len(shown)
    return [Line(f"… {hidden} earlier")] if hidden else [], shown


def _first(lines: list[Line]) -> list[Line]:
    if len(lines) <= _MOST_ROWS + 1:
        return lines
    return [*lines[:_MOST_ROWS], Line(f"… {len(lines) - _MOST_ROWS} more", lines[-1].style)]


def _short(text: str, lines: int = 1) -> str:
    return one_line(text, lines * _WIDEST_DETAIL)
