"""Turning a conversation's calls into the texts that a number may come from."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from tallystick.core.facts import Calculated, PagesFound, ScriptRan
from tallystick.core.files import FileRead
from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import SourceKind
from tallystick.receipts.index import Index
from tallystick.receipts.meanings import shown
from tallystick.receipts.numerals import Numeral, Span, blank
from tallystick.receipts.patterns import pattern
from tallystick.receipts.quantities import Quantity
from tallystick.receipts.spelled import find_spelled, with_digits
from tallystick.receipts.written import Written

LISTING = "get_files_info"
SEARCH = "search_files"

_WEB_TOOLS = ("web_search", "web_fetch")
_DATUM = pattern(r"(?<![\w.])(?!10*\b(?!\.))[0-9]{2,}+(?:\.[0-9]++)?(?![\w.])")
_CALCULATORS = ("calculator", "calculate")
# Indexes, widths, steps and precisions: they shape a script's output without being in it.
_MACHINERY = pattern(
    r"(?<=[\w\])])\[-?[0-9]*:?-?[0-9]*\]|:[<>^+,0-9]*\.?[0-9]*[dfeg%]?\}|%[0-9]*\.[0-9]f"
    r"|\brange\([^()\n]*+|,\s*[0-9]\)|(?:[-+*/%<>=!]=|[*/%<>+]|\s-\s)\s*[0-9](?![0-9.])"
    r"|= ?\[?[01](?:, ?[012])?(?![0-9._]|,[0-9])"
)


class Origin(Struct, eq=False, dict=True):
    """One text that numbers may come from. `position` orders it among the conversation's calls.

    `own_words` is what the model wrote that could reappear here, as pieces of `Written`.
    """

    kind: SourceKind
    detail: str
    index: Index
    position: int = -1
    done: FinishedCall | None = None
    own_words: Sequence[tuple[str, str]] = ()
    warning: str = ""
    calculated: Calculated | None = None
    read: FileRead | None = None
    _echoed: dict[object, bool] = {}

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        for numeral in self.index.find(quantity):
            if not self._echoes(numeral):
                yield numeral

    def find_restated(self, quantity: Quantity) -> Iterator[Numeral]:
        """In words, in a table that counts in thousands, or in a calculation's fraction."""
        if self.calculated is None:
            words = find_spelled(quantity.text, quantity.after, self.index.text)
            if words and not any(words[0] in new for new, _ in self.own_words):
                yield Numeral(*words.span(), quantity.numeral.value)
            for scale in self.index.scales:
                if scaled := quantity.counted_in(scale):
                    yield from self.find(scaled)
        elif quantity.is_in_fraction and any(self._fraction.find(quantity)):
            yield Numeral(0, len(self.index.text), quantity.numeral.value)

    def pasted(self) -> Iterator[str]:
        """The literals in the model's own code and arguments that are long enough to be data."""
        for new, _ in self.own_words:
            yield from (literal[0] for literal in _DATUM.finditer(_MACHINERY.sub(" ", new)))

    @cached_property
    def _fraction(self) -> Index:
        text = self.done.outcome.text if self.done else ""
        reply = json.loads(text) if text.startswith("{") else {}
        answers = (each for each in reply.get("results", [reply]) if "fraction" in each)
        return Index(" ".join(a["fraction"] for a in answers if a["expression"] == self.detail))

    def _echoes(self, numeral: Numeral) -> bool:
        if not self.own_words:
            return False
        value = numeral.value
        key = value.as_tuple(), numeral.percent
        if key not in self._echoed:
            span = shown(value) if len(value.as_tuple().digits) > 2 else Span(value, value)
            printed = Quantity("", numeral, (span, span.times(-1)))
            self._echoed[key] = any(
                any(new.find(printed)) and not any(old.find(printed)) for new, old in self._literals
            )
        return self._echoed[key]

    @cached_property
    def _literals(self) -> list[tuple[Index, Index]]:
        """Code may hold both `"4,217"` and `[120,450]`, so its commas are read both ways."""
        return [
            (Index(_MACHINERY.sub(" ", new).replace(",", comma)), Index(old.replace(",", comma)))
            for new, old in self.own_words
            for comma in ("", ",", "\t")
        ]


def said_origins(said: Sequence[str]) -> list[Origin]:
    """The user's turns, newest first, with `ten years` read as `10 years`."""
    return [Origin("goal", "", Index(with_digits(text))) for text in reversed(said)]


def call_origins(calls: Sequence[FinishedCall]) -> list[Origin]:
    """Oldest first."""
    origins = []
    written = Written()
    by_scripts: dict[str, list[tuple[str, str]]] = {}
    unread = _partly_read(calls)
    for position, done in enumerate(calls):
        written.apply(done)
        for origin in _origins_of(done, written, by_scripts):
            origin.position, origin.done = position, done
            if origin.kind == "file" and origin.detail in unread:
                origin.warning = f"only part of {origin.detail} was read"
            origins.append(origin)
    return origins


def _origins_of(
    done: FinishedCall, written: Written, by_scripts: dict[str, list[tuple[str, str]]]
) -> Iterator[Origin]:
    name, text = done.call.name, done.outcome.text
    for fact in done.outcome.facts:
        match fact:
            case Calculated():
                yield Origin("calculation", fact.expression, Index(fact.text), calculated=fact)
            case ScriptRan():
                own = _script_words(fact, written)
                for change in done.outcome.changes:
                    by_scripts[change.path] = by_scripts.get(change.path, []) + own
                warning = f"the output of {fact.path} was cut short" * fact.truncated
                yield Origin("script", fact.path, Index(text), own_words=own, warning=warning)
                return
            case FileRead():
                own = [*written.pieces.get(fact.path, ()), *by_scripts.get(fact.path, ())]
                page = Index(text, fact.path)
                yield Origin("file", fact.path, page, own_words=own, read=fact)
                return
    facts = done.outcome.facts
    if done.outcome.is_error or name in _CALCULATORS:
        return
    if name in _WEB_TOOLS or any(isinstance(fact, PagesFound) for fact in facts):
        yield from _web_origins(done)
    elif name == SEARCH:
        yield from _search_origins(text, written, by_scripts)
    elif name == LISTING:
        yield Origin("tool", f"listing of {done.call.args.get('directory', '.')}", Index(text))
    elif not any(isinstance(fact, Calculated) for fact in facts):
        arguments = [(value, "") for value in _leaves(done.call.args)]
        # A tool of the user's may be a second way to read the run's files.
        own = arguments + _pieces(written, _named_in(arguments, written))
        yield Origin("tool", name, Index(text), own_words=own)


def _script_words(ran: ScriptRan, written: Written) -> list[tuple[str, str]]:
    """Its arguments, any code that the model wrote, and the model's files that those name."""
    code = [path for path in written.pieces if path.endswith(".py")]
    own = [(argument, "") for argument in ran.args] + _pieces(written, code)
    others = [path for path in written.pieces if path not in code]
    # A script that the model didn't write may open anything.
    named = _named_in(own, written) if ran.path in code else others
    return own + _pieces(written, (path for path in others if path in named))


def _named_in(pieces: list[tuple[str, str]], written: Written) -> list[str]:
    texts = [text for text, _ in pieces]
    if any(mark in text for text in texts for mark in ("glob", "listdir", "iterdir", "walk(")):
        return list(written.pieces)
    return [path for path in written.pieces if any(path.rpartition("/")[2] in t for t in texts)]


def _pieces(written: Written, paths: Iterable[str]) -> list[tuple[str, str]]:
    return [piece for path in paths for piece in written.pieces[path]]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _leaves(each)
    else:
        yield str(value)


def _search_origins(
    text: str, written: Written, by_scripts: dict[str, list[tuple[str, str]]]
) -> Iterator[Origin]:
    lines: dict[str, list[str]] = {}
    for path, line in re.findall(r"(?m)^(.+?):[0-9]+: (.*?)(?:  \[offset=[0-9]+\])?$", text):
        lines.setdefault(path, []).append(line)
    for path, found in lines.items():
        own = [*written.pieces.get(path, ()), *by_scripts.get(path, ())]
        yield Origin("file", path, Index("\n".join(found), path), own_words=own)


def _web_origins(done: FinishedCall) -> Iterator[Origin]:
    """A search result is an origin for each of its hits, so that a number names its own page."""
    args, text = done.call.args, done.outcome.text
    if query := str(args.get("query", "")):
        text = re.sub(f"[\"'“]{re.escape(query)}[\"'”]", blank, text)
    for hit in re.split(r"^[0-9]+\. (?=.*\n\s*URL: )", text, flags=re.MULTILINE):
        url = re.search(r"^\s*URL: (\S+)", hit, re.MULTILINE)
        yield Origin("web", str(args.get("url") or (url[1] if url else query)), Index(hit))


def _partly_read(calls: Sequence[FinishedCall]) -> set[str]:
    """The files of which the reads, taken together, leave something out."""
    reads = [fact for done in calls for fact in done.outcome.facts if isinstance(fact, FileRead)]
    reached: dict[tuple[str, str], int] = {}
    whole = set()
    for read in sorted(reads, key=lambda read: read.start):
        so_far = reached.get((read.path, read.version), 0)
        if read.start <= so_far:
            reached[read.path, read.version] = max(so_far, read.end)
            if read.reached_end:
                whole.add(read.path)
    return {read.path for read in reads} - whole
